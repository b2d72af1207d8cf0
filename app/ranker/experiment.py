"""The experiment's charts, from the results that ship with the grammar."""

from collections.abc import Mapping
from typing import Any

import streamlit as st

from app import frame
from app.views import escape
from app.views.charts import draw
from app.views.dutch import charts
from pipeline.grammar.dutch import MODELS
from pipeline.grammar.learning.features import GENERATION, PARSING
from pipeline.grammar.study.experiment import REPEATS, read_results
from pipeline.grammar.study.pairs import PAIRS, pairs_report
from pipeline.grammar.study.report import SYSTEMS, interval, scores_table

_TITLES = {PARSING: "Parsing", GENERATION: "Generation"}


def _verdict(difference: Mapping[str, float]) -> str:
    if difference["low"] <= 0 <= difference["high"]:
        return "no significant difference"
    return "significantly better" if difference["value"] > 0 else "significantly worse"


def _choose(label: str, options: Mapping[str, str], key: str) -> Any:
    return st.segmented_control(
        label, list(options), default=next(iter(options)), format_func=options.__getitem__, required=True,
        key=key, persist_state="session", label_visibility="collapsed",
    )  # fmt: skip


def show() -> None:
    results = read_results()
    st.subheader("Does one model do as well as two?", anchor=False)
    short = f"Up to {results['lengths']['short']['max_words']} words"
    subset = results["lengths"][
        _choose("Sentences", {"short": short, "all": "All lengths"}, "ranker.lengths")
    ]
    for column, (direction, title) in zip(st.columns(2, gap="large"), _TITLES.items(), strict=True):
        with column:
            task = subset[direction]
            differences = {
                f"Reversible against {SYSTEMS[direction].lower()}": task["reversible_minus"][direction],
                "Against the search order": task["reversible_minus"]["search order"],
                "The same without the guides' scores": task["unguided_minus_search_order"],
            }
            lines = [f"{name}: {interval(d, '+')}, {_verdict(d)}." for name, d in differences.items()]
            st.markdown(f"**{title}.** " + " ".join(lines))
            draw(charts.scores(subset[direction], direction), f"scores-{direction}")
    if not frame.presenting():
        st.caption(
            f"{subset['sentences']} test sentences of the Alpino treebank, with 95% paired-bootstrap "
            "intervals. Every system chooses among the same candidates, which a guided search has already "
            "narrowed down; that is why even a random choice scores well above zero."
        )
        st.expander("As a table").markdown(scores_table(subset))

    st.subheader("Does the other direction help when examples are few?", anchor=False)
    for column, direction in zip(st.columns(2, gap="large"), _TITLES, strict=True):
        with column:
            draw(charts.learning_curve(results["curves"][direction], direction), f"curve-{direction}")
    if not frame.presenting():
        st.caption(
            f"{short}; the mean of {REPEATS} samples. Only the ranker's data is scarce here: the grammar, "
            "the guides, the associations and the n-gram models have seen the whole training set."
        )

    st.subheader("Does the grammar refuse bad Dutch?", anchor=False)
    st.markdown(escape.markdown(pairs_report(results["minimal_pairs"]).replace("\n", " ")))
    if not frame.presenting():
        st.caption(
            "The pairs are model-written, and the grammar's constraints were written with them in view."
        )
        st.expander("The pairs").dataframe(
            [dict(zip(("Topic", "Good", "Bad"), pair, strict=True)) for pair in PAIRS], hide_index=True
        )

    st.subheader("Which features matter most?", anchor=False)
    model = _choose("Model", {name: SYSTEMS[name] for name in MODELS}, "ranker.grafted")
    draw(charts.selected_features(results["features"][model]), "grafted")
    if not frame.presenting():
        st.caption(f"In the order in which grafting selects them. All from `{results['command']}`.")
