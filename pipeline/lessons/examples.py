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
QUESTIONS = {  # lesson 6's: the answers due are no, yes and unknown
    "Ferry": Turn(
        ("Can I take my car on the ferry?",),
        ("The Harlow ferry carries passengers and bicycles, but no cars.",),
    ),
    "Museum": Turn(
        ("Is the museum open on Saturdays?",),
        ("The Tarn Museum is open on Saturdays and Sundays, and a ticket costs 12 euros.",),
    ),
    "Lamp": Turn(("Is the lamp waterproof?",), ("The Orla lamp weighs 400 grams and costs 32 euros.",)),
}
DENIED = QUESTIONS["Ferry"]


def own_turn(*texts: str) -> Turn:
    """A student's turn, from a fact, an utterance and, for the lessons that need one, a response."""
    parts = dict(zip(("fact", "utterance", "response"), texts, strict=False))
    for name, text in parts.items():
        if not text.strip():
            raise SegueError(f"the {name} is empty")
        if len(text) > LONGEST_TEXT:
            raise SegueError(f"the {name} has {len(text):,} characters, and a lesson takes {LONGEST_TEXT}")
    knowledge, said, *response = (" ".join(text.split()) for text in texts)
    return Turn((said,), (knowledge,), "".join(response))
