import numpy as np
import pytest

from pipeline.errors import SegueError
from pipeline.generator.models import Models
from pipeline.knowledge.answers import decide, read
from pipeline.knowledge.findings import ANSWERS, Answer
from pipeline.turns import Turn

X7 = ("The X7 weighs 1.2 kg and has no HDMI port.",)
MODELS = Models()


def decided(**shares):
    answer = decide(np.array([shares.get(kind, 0) for kind in ANSWERS]), sure_from=0.7)
    return answer.kind, answer.sure


def test_harmless_confusions_are_pooled():
    assert decided(yes=0.6, no=0.4) == ("yes", False)
    assert decided(no=0.45, correction=0.35, yes=0.2) == ("no", True)
    assert decided(detail=0.3, chat=0.25, yes=0.45) == ("detail", True)


def test_an_unknown_kind_is_refused():
    with pytest.raises(SegueError, match="no kind of answer 'maybe'"):
        read(MODELS, [Turn()], "maybe")


@pytest.mark.slow
@pytest.mark.parametrize(
    ("said", "knowledge", "kind"),
    [
        ("Does it have HDMI?", X7, "no"),
        ("Is it under 2 kg?", X7, "yes"),
        ("How heavy is it?", X7, "detail"),
        ("What does it cost?", X7, "unknown"),
        ("I love that it weighs 5 kg.", X7, "correction"),
        ("Ok thanks, bye.", X7, "chat"),
        ("Is it gluten free?", ("Name: Oat bar", "Gluten free: no"), "no"),
        ("Is it gluten free?", ("Name: Oat bar", "Gluten free: yes"), "yes"),
        ("Does it have HDMI?", (), "unknown"),
        ("Ok thanks, bye.", (), "chat"),
        ("Does the X7 have HDMI?", (*(f"Shop {n} opens at nine." for n in range(60)), *X7), "no"),
    ],
)
def test_the_kind_that_is_due(said, knowledge, kind):
    (answer,) = read(MODELS, [Turn((said,), knowledge)])
    assert (answer.kind, answer.sure) == (kind, True)


@pytest.mark.slow
def test_with_nothing_said_a_detail_is_due():
    assert read(MODELS, [Turn((), X7), Turn((" ",), X7)]) == [Answer("detail", 1.0)] * 2


@pytest.mark.slow
def test_overruled_it_gives_that_kinds_probability():
    turn = Turn(("Does it have HDMI?",), X7)
    found = {kind: read(MODELS, [turn], kind)[0] for kind in ANSWERS}
    assert sum(answer.probability for answer in found.values()) == pytest.approx(1, abs=1e-5)
    assert found["yes"].kind == "yes" and found["yes"].sure and found["yes"].probability < 0.1
    assert found["no"] == read(MODELS, [Turn(("Hello",), X7), turn])[1]
