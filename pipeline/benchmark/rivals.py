"""Segue's base model in two other runtimes: greedy, with no n-gram blocking, for a given number of tokens."""

import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

import ctranslate2
import torch
from tokenizers import Tokenizer
from torch.nn.utils.rnn import pad_sequence
from transformers import AutoModelForSeq2SeqLM
from transformers.utils import logging

from pipeline.generator.tokens import Source
from pipeline.pretrained.hub import HubModel
from pipeline.store import cache

Rival = Callable[[Sequence[Source], int], list[int]]  # (sources, tokens to write) -> how many each row got


def load(base: HubModel, threads: int) -> dict[str, Rival]:
    logging.disable_progress_bar()
    logging.set_verbosity_error()
    return {"transformers": _transformers(base), "ctranslate2": _ctranslate2(base, threads)}


def _transformers(base: HubModel) -> Rival:
    """In float32."""
    model = AutoModelForSeq2SeqLM.from_pretrained(base.folder(), dtype=torch.float32).eval()

    @torch.inference_mode()
    def write(sources: Sequence[Source], length: int) -> list[int]:
        ids = pad_sequence([torch.tensor(source.ids) for source in sources], True, -1)
        written = model.generate(
            ids.clamp(min=0), attention_mask=ids >= 0, num_beams=1, do_sample=False, no_repeat_ngram_size=0,
            early_stopping=False, min_new_tokens=length, max_new_tokens=length,
        )  # fmt: skip
        return [written.shape[1] - 1] * len(sources)  # no row may end before the others

    return write


def _ctranslate2(base: HubModel, threads: int) -> Rival:
    """In int8. The converted model is kept in the cache."""
    folder = cache.entry("ctranslate2", base.name, base.revision, ctranslate2.__version__)
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            converter = ctranslate2.converters.TransformersConverter(str(base.folder()))
            Path(converter.convert(f"{scratch}/new", quantization="int8")).rename(folder)
    translator = ctranslate2.Translator(str(folder), compute_type="int8", intra_threads=threads)
    spell = Tokenizer.from_file(str(base.folder() / "tokenizer.json")).id_to_token

    def write(sources: Sequence[Source], length: int) -> list[int]:
        results = translator.translate_batch(
            [list(map(spell, source.ids)) for source in sources],
            beam_size=1, min_decoding_length=length, max_decoding_length=length,
        )  # fmt: skip
        return [len(result.hypotheses[0]) for result in results]

    return write
