"""Choosing files, saying which column is which, and starting the job."""

import streamlit as st

from app.inspect import job
from app.inspect.samples import sample_file
from app.views import escape
from pipeline.errors import SegueError
from pipeline.inspection.exports import is_export
from pipeline.inspection.sources import Material, Source, gather
from pipeline.turns import Table, Turn, read_table
from pipeline.turns.columns import recognise
from pipeline.turns.files import LONGEST_RESPONSE
from pipeline.turns.tables import MAX_BYTES, MAX_ROWS, Row

BIG = 2_000  # responses; from here a sample is the default
SAMPLE = 1_000
_FILES, _TABLES, _GATHERED = "inspect.files", "inspect.tables", "inspect.gathered"


def show() -> None:
    st.file_uploader(
        "CSV, TSV, xlsx, JSON, JSON Lines or a response a line. Add several files to compare them.",
        accept_multiple_files=True, key=_FILES, on_change=_read_files, max_upload_size=MAX_BYTES // 10**6,
    )  # fmt: skip
    tables: list[Table | str] = st.session_state.get(_TABLES, [])  # a str is why a file could not be read
    if not tables:
        st.caption(
            f"Only a column of responses is needed; with their knowledge you get modules, pklg and lklg too. "
            f"Up to {MAX_ROWS:,} rows a file, and {LONGEST_RESPONSE:,} characters a response."
        )
        if st.button("Try a sample: two made-up systems", icon=":material/science:"):
            job.start(gather([Source(sample_file(), {})]), "the sample file")
            st.rerun()
        return
    for reason in tables:
        if isinstance(reason, str):
            st.error(escape.markdown(reason))
    sources = [_source(table) for table in tables if isinstance(table, Table)]
    if sources and all(source.responses or is_export(source.table) for source in sources):
        _offer(_gathered(sources), ", ".join(source.table.name for source in sources))


def _read_files() -> None:
    """Kept apart from the widget, which forgets its files when the user visits another page."""
    tables: list[Table | str] = []
    for file in st.session_state[_FILES]:
        try:
            tables.append(read_table(file.getvalue(), file.name))
        except SegueError as error:
            tables.append(str(error))
    st.session_state[_TABLES] = tables
    st.session_state.pop(_GATHERED, None)


def _source(table: Table) -> Source:
    with st.container(border=True):
        st.markdown(f"**{escape.markdown(table.name)}**: {len(table.rows):,} rows")
        if is_export(table):
            st.caption("An export from Segue: its segments and corrections open as they were saved.")
            return Source(table, {})
        usual, key = recognise(table.columns), f"inspect.column.{id(table)}"
        first, *others = st.columns([3, 2, 2, 2])
        responses = first.multiselect(
            "Response", table.columns, usual.get("response"), key=f"{key}.response", persist_state="session",
            help="Choose several where each column is one system's answer to the same turn.",
        )  # fmt: skip
        options, chosen = [None, *table.columns], {}
        for place, field in zip(others, ("knowledge", "context", "id"), strict=True):
            chosen[field] = place.selectbox(
                field.title(), options, options.index(usual.get(field)), key=f"{key}.{field}",
                format_func=lambda name: "(none)" if name is None else name, persist_state="session",
            )  # fmt: skip
        opening = [row.cells for row in table.rows[:3] if isinstance(row, Row)]
        st.dataframe([{name: str(cell)[:200] for name, cell in cells.items()} for cells in opening])
        if not responses:
            st.info("Choose the column that holds the responses.")
        return Source(table, chosen, responses)


def _gathered(sources: list[Source]) -> Material:
    choices = [(source.columns, source.responses) for source in sources]
    if st.session_state.get(_GATHERED, (None,))[0] != choices:
        st.session_state[_GATHERED] = choices, gather(sources)
    return st.session_state[_GATHERED][1]


def _offer(material: Material, name: str) -> None:
    job.show_problems(material)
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
            material, name = material.sample(size), f"{name} (a random {size:,} of {count:,})"
    verb = "Segment" if any(isinstance(item, Turn) for item in material.items) else "Open"
    if st.button(f"{verb} {job.responses(len(material.items))}", type="primary"):
        job.start(material, name)
        del st.session_state[_TABLES], st.session_state[_GATHERED]
        st.rerun()
