import shutil

import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.errors import SegueError
from pipeline.generator.models import Models
from pipeline.knowledge.entailment import FOLDER, entailment, tokenizer
from pipeline.knowledge.entailment_inputs import SEP, TEXT, Pair, joined
from pipeline.knowledge.entailment_model import LONGEST, Network, Published
from pipeline.pretrained.hub import ENTAILMENT

pytestmark = pytest.mark.slow
KETTLE = "The Halden kettle holds 1.7 litres. It has no keep-warm setting."


@pytest.fixture(scope="module")
def pieces():
    return tokenizer(Models())


def cut(pieces, text):
    return [text[start:end] for start, end in pieces.sentences(text)]


def test_sentences_lines_and_fields_are_told_apart(pieces):
    text = " Dr. Holt came. so did i!\n1. Open the\nlid\nPrice: $4 ; Vegan: no\nweight: 2 kg\n---"
    assert cut(pieces, text) == [
        "Dr. Holt came.", "so did i!", "1. Open the\nlid", "Price: $4", "Vegan: no", "weight: 2 kg",
    ]  # fmt: skip


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from([*"aé7.;?\n ", "word ", "🎉", "漢" * 70, "x1 " * 60, "1. "])).map("".join))
def test_every_letter_is_in_one_sentence_that_fits(pieces, text):
    found = cut(pieces, text)
    assert list(filter(str.isalnum, "".join(found))) == list(filter(str.isalnum, text))
    assert all(pieces.count(sentence) <= TEXT for sentence in found)


def test_a_long_pair_fits_and_a_typed_separator_is_text(pieces):
    assert len(pieces.encode(Pair(*["word " * 400] * 3)).ids) == LONGEST
    assert pieces.encode(Pair("a [SEP] b", "", "c")).ids.count(SEP) == 2


def test_fields_are_joined_by_semicolons():
    assert joined(["Price: $4", "It is red.", " ", "Vegan:  no"]) == "Price: $4 ; It is red. Vegan: no"


@torch.no_grad()
def test_the_untuned_network_is_the_published_one_with_or_without_padding(pieces):
    from transformers import AutoModel

    published = Published(ENTAILMENT.folder())
    network, ids = Network(published), list(pieces.encode(Pair(KETTLE * 10, "", "It is big.")).ids)
    assert len(ids) > 130  # where positions begin to share rows
    padded = torch.tensor([[*ids, 0, 0, 0]])
    x = network.norm(published.words[padded].float())
    for layer in network.layers:
        x = layer(x, (padded == 0)[:, None, None])
    theirs = AutoModel.from_pretrained(ENTAILMENT.folder(), dtype=torch.float32)(padded[:, :-3])
    assert torch.allclose(x[:, :-3], theirs.last_hidden_state, atol=1e-3)


def test_int8_is_close_to_float_at_any_length():
    fast, exact = entailment(Models()), entailment(Models(fast=False))
    for pair in (
        Pair("", "", "Hi"),
        Pair(KETTLE, "Is it big?", "It holds 7 litres."),
        Pair(KETTLE * 30, "", "No."),
    ):
        ours, theirs = fast.logits(pair), exact.logits(pair)
        assert np.abs(ours.verdicts - theirs.verdicts).max() < 1 < np.ptp(theirs.verdicts)
        assert ours.words.shape == theirs.words.shape == (len(ours.ends), 4)


def test_damaged_weights_get_a_message(tmp_path):
    folder = shutil.copytree(FOLDER, tmp_path / "broken")
    (folder / "weights.safetensors").write_bytes(b"half")
    with pytest.raises(SegueError, match="is damaged"):
        entailment(Models(fast=False), folder)


def test_pairs_that_are_read_together_have_exactly_their_own_logits():
    model = entailment(Models())
    pairs = [Pair(KETTLE, "", f"It holds {amount} litres.") for amount in (2, 3, 4, 3, "many, many")]
    together = model.together(pairs)
    model.remembered.clear()
    for pair, found in zip(pairs, together, strict=True):
        assert np.array_equal(found.verdicts, model.logits(pair).verdicts)
        assert np.array_equal(found.words, model.logits(pair).words)
    assert not np.array_equal(together[0].verdicts, together[1].verdicts)


def test_a_foreseen_pair_has_exactly_its_own_logits(monkeypatch):
    monkeypatch.setattr(torch, "get_num_threads", lambda: 2)
    model = entailment(Models())
    pairs = [Pair(KETTLE, "", f"It holds {amount} litres.") for amount in range(4)]
    model.foresee(pairs[:1])
    model._errands._thread.submit(int).result(30)
    assert list(model.remembered) == pairs[:1]
    model.foresee(pairs)
    found = model.together(pairs)
    model.remembered.clear()
    assert all(np.array_equal(a.words, b.words) for a, b in zip(found, model.together(pairs), strict=True))
