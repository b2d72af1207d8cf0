"""The fast classifiers and the embedder, against transformers."""

import pytest
import torch
import torch.nn.functional as F

from pipeline import SegueError
from pipeline.pretrained import hub
from pipeline.pretrained.classifier import Classifier
from pipeline.pretrained.embedder import Embedder
from pipeline.pretrained.fast_classifier import FastClassifier

pytestmark = pytest.mark.slow
TEXTS = ["What a dull film.", "Café 🎉 NAÏVE, and lovely!", "", "What a dull film.", "Who directed the film?"]


def both(model):
    return Classifier(model.name), FastClassifier(model.folder(), model.name.rpartition("/")[2])


@pytest.mark.parametrize("model", [hub.SENTIMENT, hub.RELEVANCE], ids=lambda model: model.name)
def test_the_classifiers_agree_with_transformers(model):
    pairs = ["The film is dull and long."] * len(TEXTS) if model is hub.RELEVANCE else None
    slow, fast = both(model)
    assert fast.labels == slow.labels
    torch.testing.assert_close(fast.logits(TEXTS, pairs), slow.logits(TEXTS, pairs), atol=0.2, rtol=0)
    assert fast.confidence([], fast.labels[0]) == slow.confidence([], slow.labels[0]) == []


def test_the_end_of_a_long_text_counts():
    start = "The film was shown in the hall on a Monday. " * 47  # over one window
    texts = [start + end * 40 for end in ("I love it, it is wonderful! ", "I hate it, it is awful! ")]
    slow, fast = (classifier.logits(texts) for classifier in both(hub.SENTIMENT))
    assert slow[0, 1] > slow[1, 1] + 1
    torch.testing.assert_close(fast, slow, atol=0.2, rtol=0)


def test_pickled_weights_are_refused(tmp_path):
    (tmp_path / "pytorch_model.bin").touch()
    with pytest.raises(SegueError, match="no safetensors"):
        Classifier(tmp_path)


@torch.no_grad()
def test_the_embedder_agrees_with_transformers():
    from transformers import AutoModel, AutoTokenizer

    folder = hub.EMBEDDING.folder()
    model, tokenizer = AutoModel.from_pretrained(folder), AutoTokenizer.from_pretrained(folder)
    means = [model(**tokenizer(text, return_tensors="pt")).last_hidden_state.mean(1) for text in TEXTS]
    embedder = Embedder(folder)
    found = embedder.embed(TEXTS)
    assert (found * F.normalize(torch.cat(means))).sum(1).tolist() == pytest.approx([1] * 5, abs=0.015)
    assert torch.equal(embedder.embed(TEXTS[1:2])[0], found[1])
    assert embedder.embed([]).shape == (0, 384)
