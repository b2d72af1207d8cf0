"""The turns and settings that the lessons start from. The turns are model-written, from no data set."""

from pipeline.errors import SegueError
from pipeline.turns import CONTEXT, PLAIN, Turn

LONGEST_TEXT = 240  # characters: a lesson draws every token
PLAN = (CONTEXT, PLAIN, "positive")
STRENGTHS = (0.0, 0.25, 0.5, 0.75, 1.0, 1.25, 1.5)
STRUCTURES = ("general", "encyclopedic", "casual")

EXAMPLES = {
    "Animal": Turn(
        ("I saw an octopus at the aquarium today.",),
        ("The octopus has three hearts and can change colour to hide from predators.",),
        "Lucky you! They have three hearts, and I read that they change colour when something scares them.",
    ),
    "Film": Turn(
        ("Have you seen Frozen?",),
        ("Frozen is a 2013 animated musical film produced by Walt Disney Animation Studios.",),
        "Yes, twice! It is an animated musical from Disney and my niece knows every song.",
    ),
    "Place": Turn(
        ("I am going to Paris next week.",),
        ("The Eiffel Tower was completed in 1889 and is the most visited monument in the world.",),
        "Have a good trip! Book ahead for the Eiffel Tower, as it is the most visited monument of all.",
    ),
}


def own_turn(knowledge: str, said: str, response: str) -> Turn:
    """A student's turn. Its knowledge is one text, and every part is needed by some lesson."""
    parts = {"fact": knowledge, "utterance": said, "response": response}
    for name, text in parts.items():
        if not text.strip():
            raise SegueError(f"the {name} is empty")
        if len(text) > LONGEST_TEXT:
            raise SegueError(f"the {name} has {len(text):,} characters, and a lesson takes {LONGEST_TEXT}")
    knowledge, said, response = (" ".join(text.split()) for text in parts.values())
    return Turn((said,), (knowledge,), response)
