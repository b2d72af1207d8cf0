"""Pretrained text classifiers: the style discriminator, and the selector's measure of relevance."""

import threading
from collections.abc import Sequence
from pathlib import Path

import torch
from torch import Tensor

from pipeline.errors import SegueError
from pipeline.pretrained import hub

BATCH = 32
WINDOW = 512  # tokens. A longer text is read in windows, whose logits are averaged by their length


class Classifier:
    """Any sequence classifier with safetensors weights, from a folder or by its name on the hub."""

    def __init__(self, source: str | Path) -> None:
        from transformers import AutoModelForSequenceClassification, AutoTokenizer
        from transformers.utils import logging

        logging.disable_progress_bar()
        folder = hub.locate(source)
        if not any(folder.glob("*.safetensors")):
            raise SegueError(
                f"the classifier {source} has no safetensors weights, the only kind that is loaded"
            )
        try:
            self._tokenizer = AutoTokenizer.from_pretrained(folder, trust_remote_code=False)
            self.model = AutoModelForSequenceClassification.from_pretrained(
                folder, use_safetensors=True, trust_remote_code=False
            ).eval()
        except Exception as error:  # transformers, tokenizers and safetensors share no base class
            reason = str(error).strip().partition("\n")[0]
            raise SegueError(f"could not load the classifier {source}: {reason}") from error
        self.labels = tuple(label.lower() for _, label in sorted(self.model.config.id2label.items()))
        multi_label = self.model.config.problem_type == "multi_label_classification"
        self._independent = len(self.labels) == 1 or multi_label
        positions = getattr(self.model.config, "max_position_embeddings", WINDOW)
        self._window = min(WINDOW, self._tokenizer.model_max_length, positions)
        self._tokenizing = threading.Lock()  # each call sets the tokenizer's padding and truncation

    @torch.inference_mode()
    def logits(self, texts: Sequence[str], pairs: Sequence[str] | None = None) -> Tensor:
        """[texts, labels]. Texts of like length are batched together."""
        order = sorted(range(len(texts)), key=lambda i: len(texts[i]) + (len(pairs[i]) if pairs else 0))
        sums, lengths = torch.zeros(len(texts), len(self.labels)), torch.zeros(len(texts), 1)
        for first in range(0, len(order), BATCH):
            rows = order[first : first + BATCH]
            columns = [[column[i] for i in rows] for column in (texts, pairs) if column]
            with self._tokenizing:
                windows = self._tokenizer(
                    *columns, padding=True, truncation=True, max_length=self._window,
                    return_overflowing_tokens=True, return_tensors="pt",
                )  # fmt: skip
            owners = torch.tensor(rows)[windows.pop("overflow_to_sample_mapping")]
            for part in torch.arange(len(owners)).split(BATCH):
                batch = {name: tensor[part] for name, tensor in windows.items()}
                length = batch["attention_mask"].sum(1, keepdim=True).float()
                sums.index_add_(0, owners[part], self.model(**batch).logits.float() * length)
                lengths.index_add_(0, owners[part], length)
        return sums / lengths

    def confidence(self, texts: Sequence[str], label: str) -> list[float]:
        if label.lower() not in self.labels:
            raise SegueError(f"the classifier has no label '{label}'; it has {', '.join(self.labels)}")
        logits = self.logits(texts)
        probabilities = logits.sigmoid() if self._independent else logits.softmax(-1)
        return probabilities[:, self.labels.index(label.lower())].tolist()
