"""What each paper claims, and whether Segue's figures bear it out. No verdict is written by hand."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from app.results import figures, paper
from app.results.parts import CANDIDATES, CMU, PLAIN_BART, SEEN
from pipeline.evaluation.tables import Figure, Row
from pipeline.turns import PLAIN

HOLDS, FAILS, UNTESTED = "holds", "does not hold", "cannot be tested here"
_SETS = {CANDIDATES: "Wizard", CMU: "CMU_DoG"}  # where knowledge is selected, as in the paper
_SENTIMENTS = ("positive", "negative")
_DIRECTIONS = ("parsing", "generation")

Gaps = Mapping[str, Figure | None]  # differences, by what each is of; None where it was not measured


@dataclass(frozen=True)
class Claim:
    text: str
    verdict: str
    evidence: str


def judged(text: str, measure: str, gaps: Gaps, no_loss: bool = False, digits: int = 1) -> Claim:
    """It holds if every interval lies above zero; or, for a claim of `no_loss`, if none lies below it."""
    ends = {
        name: (gap.value, gap.low, gap.high)
        for name, gap in gaps.items()
        if gap and gap.low is not None and gap.high is not None
    }
    if not ends or len(ends) < len(gaps):
        return Claim(text, UNTESTED, "The result files lack the figures that it needs.")
    holds = all(high >= 0 if no_loss else low > 0 for _, low, high in ends.values())
    shown = "; ".join(
        "{} {:+.{d}f} ({:+.{d}f} to {:+.{d}f})".format(name, *own, d=digits) for name, own in ends.items()
    )
    return Claim(
        text, HOLDS if holds else FAILS, f"{measure}: {shown.replace(' -', ' −').replace('(-', '(−')}."
    )


def less(one: Figure | None, other: Figure | None) -> Figure | None:
    """The difference, taking the two for independent: on the same turns its interval is then too wide."""
    if not (one and other) or one.low is None or one.high is None or other.low is None or other.high is None:
        return None
    gap, reach = one.value - other.value, math.hypot(one.high - one.low, other.high - other.low) / 2
    return Figure(gap, gap - reach, gap + reach)


def _find(rows: Sequence[Row], measure: str, **wanted: str) -> Figure | None:
    fitting = (row for row in rows if all(getattr(row, name) == value for name, value in wanted.items()))
    return next((row.figures[measure] for row in fitting if measure in row.figures), None)


def of_dialogue(
    variants: Sequence[Row], sentiment: Sequence[Row], selection: Sequence[Row]
) -> Iterator[Claim]:
    """Zhao et al., sections 4.3 and 4.4, from the rows of those three tables."""

    def tuned(data: str) -> float:
        own = (row for row in variants if row.data == data and row.style == PLAIN)
        return max(map(figures.amount, own), default=0)

    def at(amount: float, data: str, measure: str, system: str = "Segue") -> Figure | None:
        return _find(variants, measure, system=system, data=data, setting=f"fine-tuned on {amount:g}%")

    def lead(amount: float, data: str) -> Figure | None:
        return less(Figure(0, 0, 0), at(amount, data, "f1_difference", PLAIN_BART))

    def rise(data: str, measure: str) -> Figure | None:
        return less(at(tuned(data), data, measure), at(0, data, measure))

    def fall(data: str, measure: str) -> Figure | None:
        return less(Figure(0, 0, 0), rise(data, measure))

    ahead = "Segue's F1 less plain BART's, both on BART and selecting their knowledge"
    yield judged(
        "Segments and modules beat plain BART before any fine-tuning.",
        ahead, {name: lead(0, data) for data, name in _SETS.items()},
    )  # fmt: skip
    yield judged(
        "They beat it after fine-tuning on a little data.",
        ahead, {name: lead(tuned(data), data) for data, name in _SETS.items()},
    )  # fmt: skip
    yield judged(
        "2% of CMU_DoG is enough to change the model's F1 clearly.",
        "On BART", {"the rise in F1": less(at(2, CMU, "f1"), at(0, CMU, "f1"))},
    )  # fmt: skip
    yield judged(
        "Fine-tuning on Wizard makes the knowledge segments fewer and longer.",
        "On BART", {"the fall in pklg": fall(SEEN, "pklg"), "the rise in lklg": rise(SEEN, "lklg")}, digits=2,
    )  # fmt: skip
    yield judged(
        "Fine-tuning on CMU_DoG shrinks the share of knowledge.",
        "On BART", {f"the fall in {measure}": fall(CMU, measure) for measure in ("pklg", "lklg")}, digits=2,
    )  # fmt: skip
    yield judged(
        "Adapters give a reply the sentiment that is asked for.",
        "On style % of the default generator's greedy replies on Wizard, less that of its plain ones",
        {
            style: less(
                _find(sentiment, "on_style", data=SEEN, style=style, decoding="greedy"),
                _find(sentiment, "on_style", data=SEEN, setting=f"judged as {style}"),
            )
            for style in _SENTIMENTS
        },
    )
    yield judged(
        "A sentiment token does not control style as well as adapters do.",
        "On style % with adapters less with a token, both on BART, where the paper's token was on DialoGPT",
        {
            style: less(
                _find(variants, "on_style", style=style, setting="with adapters"),
                _find(variants, "on_style", style=style, setting="with a token"),
            )
            for style in _SENTIMENTS
        },
    )
    theirs = _find(paper.PLAIN, "f1", system="paper's model, after", data=CANDIDATES)
    ours = _find(selection, "f1", setting="selected sentences")
    assert theirs
    yield Claim(
        f"The model reaches an F1 of {theirs.value} on Wizard, and beats ZRKGC and ECM.",
        UNTESTED,
        "That takes the Reddit corpus, 10% of Wizard and those systems, and Segue has none of them."
        + (f" Its own F1, selecting its knowledge, is {figures.cell(ours, 'f1')}." if ours else ""),
    )


def of_grammars(results: Mapping[str, Any]) -> Iterator[Claim]:
    """The slides of de Kok, Plank and van Noord, from the Dutch experiment."""
    short = results["lengths"]["short"]
    scope = f"in points of concept accuracy and of GTM, up to {short['max_words']} words"
    yield judged(
        "One reversible model loses nothing significant to a model for each direction.",
        f"Reversible less directional, {scope}",
        {way: Figure(**short[way]["reversible_minus"][way]) for way in _DIRECTIONS},
        no_loss=True,
    )
    none, few = ({way: results["curves"][way][point] for way in _DIRECTIONS} for point in (0, 1))
    yield judged(
        "Parsing and generation share preferences.",
        f"A ranker trained only on the other direction, less a random choice, {scope}",
        {way: Figure(**point["gain"]) for way, point in none.items()},
    )
    yield judged(
        "A new model gains significantly from the other direction's data.",
        f"The gain when it has {few['parsing']['contexts']} examples of its own, {scope}",
        {way: Figure(**point["gain"]) for way, point in few.items()},
    )
    yield Claim(
        "This is so for Alpino's own parser and generator.",
        UNTESTED,
        "Segue learns a much smaller grammar from Alpino's treebank, and does not run Alpino.",
    )
