"""Minimal pairs: does the grammar parse the good sentence, and leave only fragments of the bad one?

The pairs are model-written. In each, `[good|bad]` marks the words that differ.
"""

import re
from collections.abc import Mapping
from typing import Any

from pipeline.grammar.dutch import Dutch

_PAIRS = {
    "agreement": (
        "De hond [bijt|bijten] de man", "De kinderen [spelen|speelt] in de tuin", "Ik [slaap|slaapt]",
        "Hij [werkt|werk] in de stad", "Wij [zagen|zag] de man", "Jij [leest|lees] een boek",
        "Morgen [kom|komt] jij", "Jan en Marie [wonen|woont] in Amsterdam", "Ik [heb|heeft] het boek gelezen",
        "Ik denk dat de mannen [komen|komt]",
    ),
    "case": (
        "[Hij|Hem] ziet mij", "Ik zie [hem|hij]", "[Wij|Ons] kennen hem", "Zij helpt [mij|ik]",
        "[Ik|Mij] heb hem gezien", "De man praat met [ons|wij]", "[Jij|Jou] kent hem", "[Zij|Hen] slapen",
        "Hij geeft [mij|ik] een boek", "Ik weet dat [hij|hem] komt",
    ),
    "de and het": (
        "[Het|De] huis is groot", "[De|Het] man slaapt", "Hij leest [het|de] boek", "Zij ziet [de|het] hond",
        "[Het|De] meisje zingt", "Wij wonen in [de|het] stad", "[Dit|Deze] kind speelt",
        "Hij koopt [de|het] nieuwe auto", "[De|Het] boeken liggen op tafel",
        "Het boek [dat|die] hij leest is oud",
    ),
    "verb second": (
        "Gisteren [zag hij|hij zag] hem", "Vandaag [leest de man|de man leest] een boek",
        "Hij [heeft hem|hem heeft] gezien", "In de tuin [speelt het kind|het kind speelt]",
        "Morgen [gaan wij|wij gaan] naar school", "De vrouw [schrijft een brief|een brief schrijft]",
        "Hij [komt vaak|vaak komt]", "Daarna [slaapt Jan|Jan slaapt]", "Het boek [koopt hij|hij koopt] niet",
        "Ik denk dat hij [de man ziet|ziet de man]",
    ),
}  # fmt: skip
PAIRS = [
    (topic, *(re.sub(r"\[(.*)\|(.*)\]", side, pair) for side in (r"\1", r"\2")))
    for topic, pairs in _PAIRS.items()
    for pair in pairs
]


def judge_pairs(dutch: Dutch) -> dict[str, Any]:
    """A bad sentence counts as refused only if none of its readings is a full parse."""

    def parses(sentence: str) -> bool:
        return any(candidate.derivation.complete for candidate in dutch.parse(sentence))

    return {
        "pairs": len(PAIRS),
        "good_refused": [good for _, good, _ in PAIRS if not parses(good)],
        "bad_parsed": [bad for _, _, bad in PAIRS if parses(bad)],
    }


def pairs_report(result: Mapping[str, Any]) -> str:
    count, bad, good = result["pairs"], result["bad_parsed"], result["good_refused"]
    lines = [
        f"Of {count} minimal pairs, {count - len(bad)} bad sentences have no full parse, "
        f"and {count - len(good)} good ones have one.",
        *(f"Parsed, but bad: {sentence}." for sentence in bad),
        *(f"Refused, but good: {sentence}." for sentence in good),
    ]
    return "\n".join(lines)
