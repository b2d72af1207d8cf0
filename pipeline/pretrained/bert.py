"""An uncased BERT or DistilBERT on the fast path. A BERT layer is a BART encoder layer."""

import json
from collections.abc import Iterable, Iterator
from itertools import starmap, tee
from pathlib import Path

import torch
from safetensors.torch import load_file
from tokenizers import BertWordPieceTokenizer, Encoding
from torch import Tensor, nn

from pipeline.pretrained import calibration
from pipeline.pretrained.encoder import Encoder, Shape
from pipeline.runtime.passes import through
from pipeline.runtime.sessions import cached

# Our name for each part, then BERT's and DistilBERT's.
_PUBLISHED_NAMES = {
    "qkv": (
        "attention.self.query attention.self.key attention.self.value",
        "attention.q_lin attention.k_lin attention.v_lin",
    ),
    "out": ("attention.output.dense", "attention.out_lin"),
    "self_norm": ("attention.output.LayerNorm", "sa_layer_norm"),
    "up": ("intermediate.dense", "ffn.lin1"),
    "down": ("output.dense", "ffn.lin2"),
    "final_norm": ("output.LayerNorm", "output_layer_norm"),
}
_SIZES = (
    "hidden_size num_attention_heads num_hidden_layers intermediate_size",
    "dim n_heads n_layers hidden_dim",
)
_CODE = ("pretrained/bert.py", "pretrained/encoder.py", "pretrained/graphs.py")


class FastBert:
    """A result never depends on the other texts."""

    def __init__(self, folder: Path, name: str, window: int) -> None:
        self.config = json.loads((folder / "config.json").read_bytes())
        self.weights = _load(folder)
        self.distilled = self.config["model_type"] == "distilbert"
        self._pieces = BertWordPieceTokenizer(str(folder / "vocab.txt"))
        self._pieces.enable_truncation(window)
        self._encode = cached(name, folder, lambda: self._graphs(folder), code=_CODE)["encoder"]

    def states(self, texts: Iterable[tuple[str, str | None]]) -> Iterator[list[Tensor]]:
        """For each text and its pair, if any: [tokens, width] for each window. Most texts have one."""
        ahead, behind = tee([first, *first.overflowing] for first in starmap(self._pieces.encode, texts))
        found = through(self._encode, (self._embedded(one)[0] for windows in ahead for one in windows))
        return ([next(found)[0] for _ in windows] for windows in behind)

    def _embedded(self, pieces: Encoding) -> Tensor:
        embedded = self.weights["embeddings.word_embeddings.weight"][pieces.ids]
        embedded += self.weights["embeddings.position_embeddings.weight"][: len(embedded)]
        if not self.distilled:
            embedded += self.weights["embeddings.token_type_embeddings.weight"][pieces.type_ids]
        return embedded[None]

    def _graphs(self, folder: Path) -> dict[str, bytes]:
        from pipeline.pretrained.graphs import encoder_graph

        weights = _load(folder)  # afresh, so that the matrices leave memory when this returns
        width, heads, layers, feed_forward = (self.config[key] for key in _SIZES[self.distilled].split())
        with torch.device("meta"):
            encoder = Encoder(Shape(0, width, heads, layers, feed_forward, 0))
        stack = "transformer" if self.distilled else "encoder"
        sources = {"norm": ["embeddings.LayerNorm"]} | {
            f"layers.{index}.{ours}": [f"{stack}.layer.{index}.{n}" for n in theirs[self.distilled].split()]
            for index in range(layers)
            for ours, theirs in _PUBLISHED_NAMES.items()
        }
        for ours, theirs in sources.items():
            part = encoder.get_submodule(ours)
            state = {kind: torch.cat([weights[f"{n}.{kind}"] for n in theirs]) for kind in ("weight", "bias")}
            part.load_state_dict(state, assign=True)
            if isinstance(part, nn.LayerNorm):
                part.eps = 1e-12
        example = self._embedded(
            self._pieces.encode(*map(" ".join, (calibration.CONTEXT, calibration.REPLIES)))
        )
        return {"encoder": encoder_graph(encoder, example)}


def _load(folder: Path) -> dict[str, Tensor]:
    weights = load_file(folder / "model.safetensors")
    return {
        name.removeprefix("distilbert.").removeprefix("bert."): weight for name, weight in weights.items()
    }
