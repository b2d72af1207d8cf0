"""Choosing files, saying which column is which, and starting the job."""

import streamlit as st

from app.inspect import job
from app.inspect.samples import sample_file
from app.views import columns, escape
from pipeline.inspection.sources import Material, Source, gather
from pipeline.turns import Turn
from pipeline.turns.files import LONGEST_RESPONSE
from pipeline.turns.limits import MAX_ROWS

BIG = 2_000  # responses; from here a sample is the default
SAMPLE = 1_000
_FILES = "inspect.files"


def show() -> None:
    columns.uploader(
        "CSV, TSV, xlsx, Parquet, JSON, a chat log or a response a line. Add several files to compare them.",
        _FILES,
        several=True,
    )
    if not columns.name(_FILES):
        st.caption(
            f"Only a column of responses is needed; with their knowledge you get modules, pklg and lklg too. "
            f"Up to {MAX_ROWS:,} rows a file, and {LONGEST_RESPONSE:,} characters a response."
        )
        if st.button("Try a sample: two made-up systems", icon=":material/science:"):
            job.start(gather([Source(sample_file(), {})]), "the sample file")
            st.rerun()
    elif material := columns.sources(_FILES, gather):
        _offer(material, columns.name(_FILES))


def _offer(material: Material, name: str) -> None:
    columns.show_notes(material.notes)
    for warning in material.warnings:
        st.warning(escape.markdown(f"{warning}. If a column holds it, choose it as Knowledge above."))
    columns.show_problems(material.problems)
    count = len(material.items)
    if sum(isinstance(item, Turn) for item in material.items) > BIG:
        with st.container(horizontal=True, vertical_alignment="bottom"):
            sampling = st.toggle(
                "Only a random sample",
                True,
                help=f"{SAMPLE:,} responses give a mean pklg or lklg to about ±0.03.",
            )
            size = st.number_input("Responses", 1, count, SAMPLE, 500, disabled=not sampling, width=180)
        if sampling:
            material = material.sample(size)
            name = f"{name} (a random {len(material.items):,} of {count:,})"
    verb = "Segment" if any(isinstance(item, Turn) for item in material.items) else "Open"
    if st.button(f"{verb} {job.responses(len(material.items))}", type="primary"):
        job.start(material, name)
        columns.forget(_FILES)
        st.rerun()
