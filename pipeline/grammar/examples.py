"""Sentences that show what the grammar does. They and their English are model-written."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Showcase:
    topic: str
    sentence: str
    note: str


SHOWCASES = (
    Showcase(
        "Subject or object", "Jan zag de man",
        "Dutch may put subject or object first, so the grammar allows both. Only the weights prefer one.",
    ),
    Showcase(
        "Case", "Hem zag de man",
        "Hem is accusative, like English him. It cannot be the subject, whatever the weights say.",
    ),
    Showcase(
        "Agreement", "De mannen zag Jan",
        "The verb is singular and de mannen is plural, so the first phrase cannot be the subject.",
    ),
    Showcase(
        "Verb second", "Gisteren heeft de minister het boek gelezen",
        "Any one phrase may come first, and the finite verb always comes second.",
    ),
    Showcase(
        "Verb cluster", "Ik denk dat hij het boek heeft willen lezen",
        "In a subordinate clause the verbs gather at the end, after their subject and object.",
    ),
    Showcase(
        "Relative clause", "De vrouw die Jan kent, schrijft een brief",
        "Die may be the subject or the object of its clause: the word order is the same.",
    ),
    Showcase(
        "Attachment", "De politie zag de man met de auto",
        "Who has the car? The phrase may belong to the man or to the seeing.",
    ),
    Showcase(
        "No full parse", "Hij zien de man",
        "Hij is singular and zien is plural. Unification fails, and only fragments are left.",
    ),
)  # fmt: skip
