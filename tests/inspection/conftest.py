import pytest

from pipeline.inspection.results import Segmented
from pipeline.knowledge.findings import Checked, Support
from pipeline.turns import Segment, Turn


@pytest.fixture(scope="session")
def segmented():
    """Makes a result from (text, module) pieces."""

    def make(*pieces, knowledge=("The X7 weighs 1.2 kg.",), context=(), id="1", extra=None):
        text, segments = "", []
        for piece, module in pieces:
            segments.append(Segment(len(text), len(text) + len(piece), module))
            text += piece
        turn = Turn(tuple(context), tuple(knowledge), text, id, extra or {})
        return Segmented(turn, tuple(segments), tuple(segments), 0.75)

    return make


@pytest.fixture(scope="session")
def answer(segmented):
    """Makes a result of a given faithfulness. Keywords are the file's other columns."""

    def make(faithfulness, question=None, id="", **extra):
        context = () if question is None else (f"Question {question}?",)
        result = segmented(("It weighs 1.2 kg.", "plain"), context=context, id=id, extra=extra)
        verdict = "supported" if faithfulness >= 0.5 else "contradicted"
        return result.with_check(
            Checked((Support(verdict, 0.9, result.turn.knowledge[0]),), float(faithfulness))
        )

    return make
