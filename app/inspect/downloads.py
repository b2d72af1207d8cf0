"""The ways to take an inspection away."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

import streamlit as st

from app import report
from pipeline.inspection import exports
from pipeline.inspection.results import Segmented


def buttons(results: Callable[[], Sequence[Segmented]], parts: Callable[[], Iterable[report.Part]]) -> None:
    """Both functions are called on a click, so a download has every result and correction up to then."""
    for label, export, suffix, mime in (
        ("JSON Lines", exports.to_json_lines, "jsonl", "application/jsonl"),
        ("CSV", exports.to_csv, "csv", "text/csv"),
    ):
        st.download_button(
            f"Download {label}", partial(_exported, export, results), f"segue-inspection.{suffix}", mime,
            on_click="ignore", icon=":material/download:", width="stretch",
        )  # fmt: skip
    report.download_button("Segue inspection", parts, "segue-inspection.html")
    st.caption("JSON Lines and CSV hold your corrections, and open here again as a file.")


def _exported(
    export: Callable[[Sequence[Segmented]], bytes], results: Callable[[], Sequence[Segmented]]
) -> bytes:
    return export(results())
