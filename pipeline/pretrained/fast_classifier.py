"""The two classifiers that Segue ships with, on the fast path. A BERT layer is a BART encoder layer."""

import json
from collections.abc import Sequence
from itertools import zip_longest
from pathlib import Path

import torch
import torch.nn.functional as F
from safetensors import SafetensorError
from safetensors.torch import load_file
from tokenizers import BertWordPieceTokenizer
from torch import Tensor, nn

from pipeline.errors import SegueError
from pipeline.pretrained import calibration
from pipeline.pretrained.classifier import LONGEST, Classifier
from pipeline.pretrained.encoder import Encoder, Shape
from pipeline.runtime.sessions import between_graphs, cached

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


class FastClassifier(Classifier):
    """An uncased BERT or DistilBERT. It reads one text at a time, so a score never depends on the others."""

    def __init__(self, folder: Path, name: str) -> None:
        try:
            self._config = json.loads((folder / "config.json").read_bytes())
            self._weights = _load(folder)
        except (SafetensorError, ValueError) as error:
            raise SegueError(
                f"the classifier in {folder} is damaged: delete it to download it again"
            ) from error
        self._distilled = self._config["model_type"] == "distilbert"
        self._pieces = BertWordPieceTokenizer(str(folder / "vocab.txt"))
        self._pieces.enable_truncation(LONGEST)
        self.labels = tuple(label.lower() for label in self._config["id2label"].values())
        self._independent = len(self.labels) == 1
        self._encode = cached(name, folder, lambda: self._graphs(folder))["encoder"]

    @between_graphs()
    def logits(self, texts: Sequence[str], pairs: Sequence[str] | None = None) -> Tensor:
        asked = list(zip_longest(texts, pairs or ()))
        found = {}
        for one in dict.fromkeys(asked):
            (states,) = self._encode(embedded=self._embedded(*one))
            found[one] = self._head(states[0, 0]).tolist()
        return torch.tensor([found[one] for one in asked]).view(len(asked), len(self.labels))

    def _embedded(self, text: str, pair: str | None) -> Tensor:
        pieces = self._pieces.encode(text, pair)
        embedded = self._weights["embeddings.word_embeddings.weight"][pieces.ids]
        embedded += self._weights["embeddings.position_embeddings.weight"][: len(embedded)]
        if not self._distilled:
            embedded += self._weights["embeddings.token_type_embeddings.weight"][pieces.type_ids]
        return embedded[None]

    def _head(self, first: Tensor) -> Tensor:
        def linear(name: str, x: Tensor) -> Tensor:
            return F.linear(x, self._weights[f"{name}.weight"], self._weights[f"{name}.bias"])

        pooled = (
            linear("pre_classifier", first).relu()
            if self._distilled
            else linear("pooler.dense", first).tanh()
        )
        return linear("classifier", pooled)

    def _graphs(self, folder: Path) -> dict[str, bytes]:
        from pipeline.pretrained.graphs import encoder_graph

        weights = _load(folder)  # afresh, so that the matrices leave memory when this returns
        width, heads, layers, feed_forward = (self._config[key] for key in _SIZES[self._distilled].split())
        with torch.device("meta"):
            encoder = Encoder(Shape(0, width, heads, layers, feed_forward, 0))
        stack = "transformer" if self._distilled else "encoder"
        sources = {"norm": ["embeddings.LayerNorm"]} | {
            f"layers.{index}.{ours}": [f"{stack}.layer.{index}.{n}" for n in theirs[self._distilled].split()]
            for index in range(layers)
            for ours, theirs in _PUBLISHED_NAMES.items()
        }
        for ours, theirs in sources.items():
            part = encoder.get_submodule(ours)
            state = {kind: torch.cat([weights[f"{n}.{kind}"] for n in theirs]) for kind in ("weight", "bias")}
            part.load_state_dict(state, assign=True)
            if isinstance(part, nn.LayerNorm):
                part.eps = 1e-12
        example = self._embedded(" ".join(calibration.CONTEXT), " ".join(calibration.REPLIES))
        return {"encoder": encoder_graph(encoder, example)}


def _load(folder: Path) -> dict[str, Tensor]:
    weights = load_file(folder / "model.safetensors")
    return {
        name.removeprefix("distilbert.").removeprefix("bert."): weight for name, weight in weights.items()
    }
