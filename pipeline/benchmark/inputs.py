"""The turns that are timed: from a file, or made from a few model-written facts."""

from collections.abc import Sequence
from itertools import product

from pipeline.errors import SegueError
from pipeline.text.language import require_english
from pipeline.turns import Turn

COUNT = 24

_FACTS = {
    "the cello": "The cello is a bowed string instrument of the violin family, with four strings that are "
    "usually tuned in perfect fifths.",
    "Iceland": "Iceland is a Nordic island country in the North Atlantic, and the most sparsely populated "
    "country in Europe.",
    "green tea": "Green tea is made from leaves that have not been withered and oxidised, as those of "
    "oolong and black tea have.",
    "chess": "Chess is a board game for two players, played on a board of 64 squares, and is thought to "
    "have come from India before the 7th century.",
    "octopuses": "The octopus is a soft-bodied mollusc with eight limbs and three hearts, and is among the "
    "most intelligent of all invertebrates.",
    "marathons": "The marathon is a long-distance race of about 26 miles, usually run on roads, and was one "
    "of the first modern Olympic events in 1896.",
    "pottery": "Pottery is made by shaping clay and heating it in a kiln, which hardens it for good.",
    "glaciers": "A glacier is a lasting body of dense ice that moves under its own weight, and forms where "
    "more snow falls than melts over many years.",
}
_CONVERSATIONS = (
    ("What can you tell me about {}?",),
    ("Do you know much about {}?", "A little, yes. Why do you ask?", "My sister talks of nothing else."),
    ("I saw a documentary about {} last night.", "Oh, how was it?", "Good, but I fell asleep half way."),
)


def built_in() -> list[Turn]:
    return [
        Turn(tuple(line.format(topic) for line in lines), (fact,))
        for lines, (topic, fact) in product(_CONVERSATIONS, _FACTS.items())
    ]


def spread(turns: Sequence[Turn]) -> list[Turn]:
    """`COUNT` of the turns with knowledge, evenly spaced, so that they come from many conversations."""
    usable = [turn for turn in turns if any(text.strip() for text in turn.knowledge)]
    if len(usable) < COUNT:
        raise SegueError(f"the benchmark needs {COUNT} turns with knowledge, and the file has {len(usable)}")
    chosen = [usable[index * len(usable) // COUNT] for index in range(COUNT)]
    for turn in chosen:
        require_english(turn)
    return chosen
