"""Everything that a comparison gives to a paper, as files."""

import io
import zipfile
from collections.abc import Sequence

from pipeline.inspection import charts, tables
from pipeline.inspection.comparisons import Comparison
from pipeline.inspection.results import Segmented
from pipeline.inspection.tables import Table

NO_KNOWLEDGE = "No knowledge was found, so there is no faithfulness, pklg, lklg or module to measure."
TABLE_FORMATS = {"csv": Table.to_csv, "tex": Table.to_latex}
_METHOD = "method.txt"
NAMES = (  # of all the files that there can be
    *(f"{name}.{suffix}" for name in tables.NAMES for suffix in TABLE_FORMATS),
    *(f"{name}.{suffix}" for name in charts.NAMES for suffix in charts.FORMATS),
    _METHOD,
)


def caveats(results: Sequence[Segmented]) -> list[str]:
    """What must be known before any figure."""
    knowing = [result for result in results if result.shares.pklg is not None]
    if not knowing:
        return [NO_KNOWLEDGE]
    found = []
    if bare := len(results) - len(knowing):
        found.append(
            f"Left out of every measure that needs knowledge, having none: {bare:,} of {len(results):,}."
        )
    if unchecked := sum(result.faithfulness is None for result in knowing):
        found.append(f"Left out of faithfulness, having no verdicts: {unchecked:,} of {len(results):,}.")
    return found


def provenance(results: Sequence[Segmented], seed: int | None = None) -> str:
    """`seed` is that of the sample, where the results are one and do not record it."""
    origins = dict.fromkeys(
        f"Segue {o.version}, weights {o.weights}, seed {o.seed if seed is None else seed}."
        for result in results
        if (o := result.origin)
    )
    corrected = sum(result.corrected for result in results)
    return " ".join([f"Responses: {len(results):,}, of which corrected: {corrected:,}.", *origins])


def files(comparison: Comparison, seed: int | None = None) -> dict[str, bytes]:
    """Each table as CSV and LaTeX, each chart as SVG and PNG, and how they were made."""
    found: dict[str, bytes] = {}
    method = [provenance(comparison.results, seed), *caveats(comparison.results)]
    for table in tables.tables(comparison):
        found |= {f"{table.name}.{suffix}": write(table) for suffix, write in TABLE_FORMATS.items()}
        method.append(f"{table.name}: {table.note}")
    for name in charts.names(comparison):
        found |= {f"{name}.{suffix}": charts.drawn(comparison, name, suffix) for suffix in charts.FORMATS}
    method.append(f"Files: {', '.join(found)}.")
    return found | {_METHOD: ("\n\n".join(method) + "\n").encode()}


def zipped(comparison: Comparison) -> bytes:
    out = io.BytesIO()
    with zipfile.ZipFile(out, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files(comparison).items():
            archive.writestr(name, content)
    return out.getvalue()
