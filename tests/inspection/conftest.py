import pytest

from pipeline.inspection.results import Segmented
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
