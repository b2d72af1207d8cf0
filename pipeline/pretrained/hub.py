"""The pretrained models that Segue builds on, and where their files come from."""

import os
from dataclasses import dataclass
from pathlib import Path

from huggingface_hub import hf_hub_download

from pipeline.errors import SegueError

_WORDPIECE = ("config.json", "model.safetensors", "tokenizer_config.json", "vocab.txt")
_BYTE_PAIR = ("config.json", "model.safetensors", "tokenizer.json")


@dataclass(frozen=True)
class HubModel:
    """A model at a fixed revision, so that once it is downloaded the hub is never asked again."""

    name: str
    revision: str
    files: tuple[str, ...]

    def folder(self) -> Path:
        """Its files: `$SEGUE_MODELS/<name>` where that variable is set, otherwise from the hub."""
        if own := os.environ.get("SEGUE_MODELS"):
            folder = Path(own) / self.name
            for file in self.files:
                if not (folder / file).is_file():
                    raise SegueError(f"SEGUE_MODELS is set, but {folder / file} is missing")
            return folder
        try:
            paths = [hf_hub_download(self.name, file, revision=self.revision) for file in self.files]
        except Exception as error:  # the hub's client raises its own errors, its HTTP library's and OSError
            raise SegueError(
                f"could not download {self.name} from the model hub ({type(error).__name__}): "
                "check the connection and free disk space, or set SEGUE_MODELS to a folder that holds it"
            ) from error
        return Path(paths[0]).parent


BART = HubModel("facebook/bart-base", "aadd2ab0ae0c8268c7c9693540e9904811f36177", _BYTE_PAIR)
FLAN = HubModel("google/flan-t5-base", "7bcac572ce56db69c1ea7c8af255c5d7c9672fc2", _BYTE_PAIR)
SENTIMENT = HubModel(
    "distilbert/distilbert-base-uncased-finetuned-sst-2-english",
    "714eb0fa89d2f80546fda750413ed43d93601a13",
    _WORDPIECE,
)
RELEVANCE = HubModel(
    "cross-encoder/ms-marco-MiniLM-L6-v2", "233902d25c440f23af6f7d6e94d2946bac0bee0a", _WORDPIECE
)
EMBEDDING = HubModel(
    "sentence-transformers/all-MiniLM-L6-v2", "1110a243fdf4706b3f48f1d95db1a4f5529b4d41", _WORDPIECE
)
ROBERTA = HubModel("FacebookAI/roberta-base", "e2da8e2f811d1448a5b465c236feacd80ffbac7b", _BYTE_PAIR)

SERVING = (BART, SENTIMENT, RELEVANCE)  # what the app needs; RoBERTa only ever evaluates
