"""The worked examples. They are model-written, and the film, the products and the firms are invented.

`python -m app.compare.examples` writes their replies to stored.json, to be shown while the model loads.
"""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from app.views.turns import turn_of
from pipeline.decoding.replies import Reply, Request
from pipeline.serving.saved import load_replies, save_replies

STORED = Path(__file__).with_name("stored.json")


@dataclass(frozen=True)
class Example:
    knowledge: str
    conversation: str  # an utterance a line


EXAMPLES = {
    "Product": Example(
        "The Kestrel 14 laptop costs $1,150, and its battery lasts 11 hours. It has no HDMI port.",
        "Does the battery last more than 8 hours?",
    ),
    "Film": Example(
        "Title: The Lantern Keeper\nRating: IMDb 6.9/10\nRunning time: 112 minutes\nGenre: mystery",
        "I might watch The Lantern Keeper tonight. How long is it?",
    ),
    "Place": Example(
        "Lisbon is the capital of Portugal, and is built on seven steep hills beside the Tagus river.",
        "We are thinking of a weekend in Lisbon. What is it like?",
    ),
    "Science": Example(
        "An octopus has three hearts and blue blood, and can change its colour in under a second.",
        "I saw an octopus at the aquarium today. What do you know about them?",
    ),
    "Policy": Example(
        "Harbour Books accepts returns within 21 days of purchase. Delivery costs $4 and takes five days.",
        "Can I return a book to Harbour Books?",
    ),
    "Food": Example(
        "Kimchi is a Korean dish of fermented cabbage, garlic and chili.",
        "I have never tried kimchi. What is it?",
    ),
    "Music": Example(
        "Jazz began in New Orleans in the late 19th century.",
        "Do you play an instrument?\nNo, but I listen to a lot of music.\nMe too. Where does jazz come from?",
    ),
    "Article": Example(
        "The Eiffel Tower is an iron tower in Paris. It was built for the World's Fair of 1889, and was "
        "meant to stand for only twenty years. Many artists signed a letter of protest against it. It was "
        "saved because it made a useful radio mast.\nThe tower is 330 metres tall. It is repainted about "
        "every seven years, which takes 60 tonnes of paint. In summer the heat makes the iron expand. "
        "More than six million people visit it each year.",
        "How often is the Eiffel Tower painted?",
    ),
}


def stored_replies(request: Request) -> tuple[Reply, ...]:
    """What the shipped model wrote for exactly this request, if it is an example's."""
    return tuple(reply for reply in _stored() if reply.request == request)


@cache
def _stored() -> list[Reply]:
    return load_replies(STORED)


def store() -> None:
    from pipeline.api import Segue

    segue, replies = Segue(), []
    for name, example in EXAMPLES.items():
        for reply in segue.answer(Request(turn_of(example.knowledge, example.conversation))):
            print(f"{name:8} {reply.style:9} {reply.text}", flush=True)
            replies.append(reply)
    save_replies(replies, STORED)


if __name__ == "__main__":
    store()
