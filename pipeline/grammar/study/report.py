"""The experiment's results as Markdown tables, for the terminal and the docs."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from pipeline.grammar.learning.features import GENERATION, PARSING
from pipeline.grammar.study.pairs import pairs_report

MEASURES = {PARSING: "Concept accuracy", GENERATION: "GTM"}
SYSTEMS = {
    "random": "Random choice",
    "search order": "Search order, no ranker",
    "parsing": "Parsing-only",
    "generation": "Generation-only",
    "unguided": "Reversible, no guide scores",
    "reversible": "Reversible",
    "oracle": "Oracle",
}


def interval(result: Mapping[str, float], sign: str = "") -> str:
    return "{value:{0}.1f} ({low:{0}.1f} to {high:{0}.1f})".format(sign, **result).replace("-", "−")


def _table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    return "\n".join(
        "| " + " | ".join(map(str, row)) + " |" for row in [header, ["---"] * len(header), *rows]
    )


def scores_table(subset: Mapping[str, Any]) -> str:
    def cells(task: Mapping[str, Any], system: str) -> list[str]:
        difference = task["reversible_minus"].get(system)
        return [interval(task["scores"][system]), interval(difference, "+") if difference else ""]

    rows = [
        [label, *cells(subset[PARSING], system), *cells(subset[GENERATION], system)]
        for system, label in SYSTEMS.items()
    ]
    rows.append(
        ["Coverage", f"{subset[PARSING]['coverage']:.1f}%", "", f"{subset[GENERATION]['coverage']:.1f}%", ""]
    )
    return _table(
        ["", MEASURES[PARSING], "Reversible minus this", MEASURES[GENERATION], "Reversible minus this"], rows
    )


def curve_table(direction: str, points: Sequence[Mapping[str, Any]]) -> str:
    rows = [
        (
            p["contexts"],
            f"{p['alone']['value']:.1f}",
            f"{p['with_other']['value']:.1f}",
            interval(p["gain"], "+"),
        )
        for p in points
    ]
    return _table(
        [f"Contexts of {direction}", f"{MEASURES[direction]}, alone", "With the other direction", "Gain"],
        rows,
    )


def features_table(features: Mapping[str, Sequence[Mapping[str, Any]]]) -> str:
    columns = [[f"`{f['name']}` {f['weight']:+.2f}" for f in chosen] for chosen in features.values()]
    return _table([SYSTEMS[name] for name in features], zip(*columns, strict=False))


def report(results: Mapping[str, Any]) -> str:
    parts = []
    for subset in results["lengths"].values():
        lengths = f"up to {subset['max_words']} words" if subset["max_words"] else "all lengths"
        parts += [f"{subset['sentences']} sentences of {lengths}, with 95% intervals:", scores_table(subset)]
        gains = [f"{interval(subset[d]['unguided_minus_search_order'], '+')} in {d}" for d in MEASURES]
        parts.append(f"Without the guides' scores, the ranker minus the search order: {', '.join(gains)}.")
    parts.append(f"{results['spelled']:.1f}% of the words keep their spelling in the logical form.")
    parts.append(pairs_report(results["minimal_pairs"]))
    parts += ["Learning curves:", *(curve_table(*curve) for curve in results["curves"].items())]
    parts += ["The features that grafting selects first:", features_table(results["features"])]
    return "\n\n".join(parts)
