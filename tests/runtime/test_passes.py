"""Texts that share passes and threads get what they get alone."""

import pytest
import torch

from pipeline.pretrained.encoder import Encoder, Shape
from pipeline.pretrained.graphs import encoder_graph
from pipeline.runtime import passes
from pipeline.runtime.sessions import Session

WIDTH = 64


@pytest.fixture(scope="module", params=[1, 3], ids=["one thread", "three threads"])
def session(request):
    torch.manual_seed(0)
    graph = encoder_graph(Encoder(Shape(0, WIDTH, 2, 2, 128, 0)), torch.randn(1, 40, WIDTH))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(torch, "get_num_threads", lambda: request.param)
        return Session(graph)


def test_each_text_has_exactly_its_own_result_in_its_own_place(session):
    texts = [torch.randn(length, WIDTH) for length in [7, 1, 30, 7, 200, 30, 7] * 9]
    sizes = []
    found = passes.through(
        session, texts, lambda stacked: sizes.append(len(stacked)) or {"embedded": stacked}
    )
    for text, (states,) in zip(texts, found, strict=True):
        assert torch.equal(states, session(embedded=text[None])[0][0])
    assert len(sizes) < len(texts) / 2


def test_only_a_few_texts_are_held_at_once(session):
    texts = (torch.randn(3, WIDTH) for _ in range(2 * passes.AT_ONCE))
    next(passes.through(session, texts))
    assert len(list(texts)) == passes.AT_ONCE


@pytest.mark.parametrize("bad", range(1, 5))
def test_an_error_on_any_thread_reaches_the_caller(session, bad):
    texts = [torch.randn(length, WIDTH + (length == bad)) for length in range(1, 5)]
    with pytest.raises(Exception, match="LayerNorm"):
        list(passes.through(session, texts))
