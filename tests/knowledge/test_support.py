from itertools import accumulate, pairwise

import pytest

from pipeline.generator.models import Models
from pipeline.knowledge.entailment import entailment
from pipeline.knowledge.findings import Checked
from pipeline.knowledge.support import check
from pipeline.turns import Segment, Turn

pytestmark = pytest.mark.slow
WEIGHT, PORT = "The X7 weighs 1.2 kg and costs $640.", "It has no HDMI port."
X7 = (f"{WEIGHT} {PORT}",)
MODELS = Models()


def checked(response, knowledge=X7, context=(), module="plain"):
    """A bar divides segments."""
    edges = [0, *accumulate(map(len, response.split("|")))]
    turn = Turn(context, knowledge, response.replace("|", ""))
    return check(MODELS, [(turn, [Segment(a, b, module) for a, b in pairwise(edges)])])[0]


def verdicts(*args, **kwargs):
    return [(support.verdict, support.evidence) for support in checked(*args, **kwargs).supports]


@pytest.mark.parametrize(
    ("response", "verdict", "evidence"),
    [
        ("It's a featherlight 1.2 kg.", "supported", WEIGHT),
        ("The X7 lacks an HDMI socket.", "supported", PORT),
        ("The X7 has an HDMI port.", "contradicted", PORT),
        ("It weighs 640 kg.", "contradicted", WEIGHT),
        ("It weighs 1.2 g.", "contradicted", WEIGHT),
        ("Its battery lasts nine hours.", "not in the knowledge", None),
        ("I don't have the colour.", "no claim", None),
        ("Enjoy!", "no claim", None),
        ("...", "no claim", None),
    ],
)
def test_verdicts_and_their_evidence(response, verdict, evidence):
    assert verdicts(response) == [(verdict, evidence)]
    assert (checked(response).faithfulness > 0.5) == (verdict in ("supported", "no claim"))
    assert (checked(response).contradiction > 0.5) == (verdict == "contradicted")


def test_a_bare_answer_is_judged_with_its_question():
    assert verdicts("Yes, it does.", context=("Does it have HDMI?",)) == [("contradicted", PORT)]
    assert verdicts("Yes, it does.", context=("Does it weigh under 2 kg?",)) == [("supported", WEIGHT)]


def test_a_fall_is_no_rise_and_a_field_is_not_flipped():
    assert checked("Sales rose by a splendid 4%!", ("Sales fell by 4%.",)).contradiction > 0.8
    assert checked("Happily, it is gluten free.", ("Name: Oat bar", "Gluten free: no")).contradiction > 0.8


def test_a_fault_is_placed_within_its_sentence():
    assert verdicts("It weighs 1.2 kg, |and it has an HDMI port. |Enjoy!") == [
        ("supported", WEIGHT), ("contradicted", PORT), ("no claim", None),
    ]  # fmt: skip


def test_segments_and_modules_change_nothing_else_and_cost_no_pass():
    whole = checked("It costs $640, so start saving. It has no HDMI.")
    passes = len(entailment(MODELS).remembered)
    divided = checked("It costs |$640, |so start saving. It |has no HDMI.", module="context")
    assert (divided.faithfulness, divided.contradiction) == (whole.faithfulness, whole.contradiction)
    assert len(divided.supports) == 4 and len(entailment(MODELS).remembered) == passes


def test_the_end_of_long_knowledge_and_of_a_long_response_is_read():
    last = "The ferry carries no cars."
    knowledge = (" ".join([*(f"Shop {n} opens at nine." for n in range(300)), last]),)
    assert verdicts("Vehicles can't go on the boat.", knowledge) == [("supported", last)]
    assert checked("It weighs 1.2 kg, " * 40 + "and it has an HDMI port").faithfulness < 0.5


def test_an_answer_in_a_long_faq_stays_with_its_question():
    faq = (" ".join([*(f"Is shop {n} open late? No." for n in range(40)), "Can I bring a dog? No."]),)
    assert verdicts("You can bring a dog.", faq) == [("contradicted", "Can I bring a dog? No.")]


@pytest.mark.parametrize("knowledge", [(), ("",), (" \n", "--")])
def test_without_knowledge_there_is_no_verdict(knowledge):
    assert checked("It weighs 1.2 kg.", knowledge) == Checked()
