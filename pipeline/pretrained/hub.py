"""The registry: every pretrained model that Segue builds on, and the one way to its files."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_download, snapshot_download, try_to_load_from_cache

from pipeline.errors import SegueError
from pipeline.pretrained.copies import clear_interrupted, intact

WEIGHTS = "model.safetensors"
_WORDPIECE = ("config.json", "tokenizer_config.json", "vocab.txt", WEIGHTS)
_TOKENIZER = ("config.json", "tokenizer.json", WEIGHTS)


@dataclass(frozen=True)
class HubModel:
    """A model at a fixed revision, so that once it is downloaded the hub is never asked again."""

    name: str
    revision: str
    files: tuple[str, ...]
    megabytes: int = 0
    purpose: str = ""

    def folder(self, thorough: bool = False, bar: Any = None) -> Path:
        """Its files: `$SEGUE_MODELS/<name>` where that variable is set, otherwise the local copy, for which
        whatever is missing or damaged is downloaded. The weights report to the progress bar class `bar`."""
        if own := os.environ.get("SEGUE_MODELS"):
            folder = Path(own) / self.name
            for file in self.files:
                if not intact(folder / file, thorough):
                    raise SegueError(f"SEGUE_MODELS is set, but {folder / file} is missing or damaged")
            return folder
        for file in self.files:
            copy = _copy(self.name, file, self.revision)
            if copy is None or not intact(copy, thorough):
                options: Any = {"force_download": bool(copy), "tqdm_class": bar if file == WEIGHTS else None}
                with _downloading(self.name, damaged=bool(copy)):
                    copy = Path(hf_hub_download(self.name, file, revision=self.revision, **options))
            folder = copy.parent
        clear_interrupted(folder)
        return folder


FLAN = HubModel(
    "google/flan-t5-base", "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2", _TOKENIZER, 990, "the generator"
)
SENTIMENT = HubModel(
    "distilbert/distilbert-base-uncased-finetuned-sst-2-english",
    "714eb0fa89d2f80546fda750413ed43d93601a13",
    _WORDPIECE,
    270,
    "ranking by sentiment",
)
RELEVANCE = HubModel(
    "cross-encoder/ms-marco-MiniLM-L6-v2",
    "233902d25c440f23af6f7d6e94d2946bac0bee0a",
    _WORDPIECE,
    90,
    "selecting knowledge",
)
EMBEDDING = HubModel(
    "sentence-transformers/all-MiniLM-L6-v2",
    "1110a243fdf4706b3f48f1d95db1a4f5529b4d41",
    _WORDPIECE,
    90,
    "finding sentences by their meaning",
)
BART = HubModel(
    "facebook/bart-base",
    "aadd2ab0ae0c8268c7c9693540e9904811f36177",
    _TOKENIZER,
    560,
    "the paper's base, fetched only for a checkpoint that was trained on it",
)
ENTAILMENT = HubModel(
    "MoritzLaurer/DeBERTa-v3-base-mnli-fever-anli",
    "6f5cf0a2b59cabb106aca4c287eed12e357e90eb",
    _TOKENIZER,
    380,
    "the reader and the checker",
)
ROBERTA = HubModel(
    "FacebookAI/roberta-base",
    "e2da8e2f811d1448a5b465c236feacd80ffbac7b",
    _TOKENIZER,
    500,
    "the judge in `segue evaluate`; the app does not fetch it",
)

SERVING = (FLAN, SENTIMENT, RELEVANCE, EMBEDDING, ENTAILMENT)  # the app's first download
MODELS = {model.name: model for model in (*SERVING, ROBERTA, BART)}


def locate(source: str | Path) -> Path:
    """The files of a model that a user names: a folder, one of `MODELS`, or any other on the hub.

    Only a folder is ever given to transformers, which would ask the hub to convert a model that it fetches.
    """
    name, own = str(source), os.environ.get("SEGUE_MODELS")
    if name in MODELS:
        return MODELS[name].folder()
    for folder in (Path(source), Path(own or "") / source):
        if folder.is_dir():
            return folder
    with _downloading(name):
        config = _copy(name, "config.json")
        files = list(config.parent.iterdir()) if config else []
        damaged = not all(intact(file) for file in files if file.is_file())
        if config and not damaged and any(file.suffix == ".safetensors" for file in files):
            folder = config.parent
        else:
            wanted = ["*.json", "*.txt", "*.model", "*.codes", "model*.safetensors"]
            folder = Path(
                snapshot_download(name, allow_patterns=wanted, ignore_patterns="*/*", force_download=damaged)
            )
    clear_interrupted(folder)
    return folder


def _copy(name: str, file: str, revision: str | None = None) -> Path | None:
    found = try_to_load_from_cache(name, file, revision=revision)
    return Path(found) if isinstance(found, str) else None


@contextmanager
def _downloading(name: str, damaged: bool = False) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # the hub's client raises its own errors, its HTTP library's and OSError
        what = f"the damaged {name} again" if damaged else name
        check = "the connection" if name in MODELS else "the name, the connection"
        raise SegueError(
            f"could not download {what} from the model hub ({type(error).__name__}): "
            f"check {check} and free disk space, or set SEGUE_MODELS to a folder that holds it"
        ) from error
