"""Responses to try. All are model-written, and the two "systems" of the sample file do not exist."""

from pathlib import Path

from pipeline.turns import Table, open_table

RESPONSES = {
    "An opinion and two facts": {
        "response": "Oh, I love Lisbon! Its yellow trams have been running since 1901, and they climb hills "
        "that are too steep for buses. Sadly the trams are terribly crowded in summer. Have you been there?",
        "knowledge": "Lisbon's yellow electric trams have been running since 1901.\n"
        "The trams climb hills whose streets are too narrow and steep for buses.",
        "context": "I'm thinking of a weekend in Portugal.",
    },
    "Chat with no punctuation": {
        "response": "yeah i saw that one its about a rat who wants to become a chef in paris "
        "i watched it twice because my kids made me",
        "knowledge": "Ratatouille is a 2007 animated film about a rat who wants to become a chef in Paris.",
        "context": "have you seen ratatouille",
    },
    "An assistant that adds a claim": {
        "response": "Great question! An octopus has three hearts: two pump blood through the gills, while "
        "the third serves the rest of the body. Scientists believe that this lets them survive for decades. "
        "Let me know if you would like to hear more.",
        "knowledge": "An octopus has three hearts. Two pump blood through the gills, and the third pumps it "
        "around the rest of the body. Most species live for only one or two years.",
        "context": "Why does an octopus need more than one heart?",
    },
    "No knowledge": {
        "response": "After the rain stopped we walked to the harbour to see the boats that had come in.",
        "knowledge": "",
        "context": "",
    },
}


def sample_file() -> Table:
    return open_table(Path(__file__).with_name("two-systems.csv"))
