import csv
import io
from xml.etree import ElementTree

import pytest
from PIL import Image

from pipeline.inspection import charts, paper
from pipeline.inspection.comparisons import Choices, Comparison
from pipeline.inspection.estimates import Estimate
from pipeline.inspection.tables import Table, tables

NAMES = ["=1+1", "_$5, $9 <b>\x07日本"]


@pytest.fixture(scope="module")
def comparison(answer):
    results = [
        answer(0.1 * i + 0.3 * s, (corpus, i), system=system, corpus=corpus)
        for corpus, count in (("wow", 5), ("measure", 3))
        for s, system in enumerate(NAMES)
        for i in range(count)
    ]
    return Comparison(results, Choices(("system", "corpus")))


def test_systems_by_corpus_are_one_table_with_numbers_in_full(comparison):
    means = next(tables(comparison))
    assert means.shown()[0] == ["measure", "system", "wow", "measure+"]
    rows = list(csv.DictReader(io.StringIO(means.to_csv().decode("utf-8-sig"))))
    assert [(row["system"], row["wow"], row["measure+"]) for row in rows[:1]] == [("'=1+1", "5", "3")]
    found = comparison.mean("faithfulness", (NAMES[1], "wow"))
    assert [float(rows[3][f"wow{end}"]) for end in ("", " low", " high", " n")] == [
        found.value,
        *found.interval,
        5,
    ]
    assert found.value == pytest.approx(0.5)


def test_latex_keeps_text_as_text():
    text = "[a]* \\input{x} 5% & $_#^~ <|> --\nb"
    table = Table("t", "A note\n\\evil", ["a_b", "d", "p"], [[text, Estimate(-0.5, 2, (-1, 0.25)), 1e-9]])
    lines = table.to_latex().decode().splitlines()
    assert (
        lines[0] == r"% A note \evil"
        and lines[2] == r"\begin{tabular}{lrr}"
        and lines[4] == r"a\_b & d & p \\"
    )
    assert lines[6] == (
        r"{[}a{]}{*} \textbackslash{}input\{x\} 5\% \& \$\_\#\textasciicircum{}\textasciitilde{} "
        r"\textless{}\textbar{}\textgreater{} -{}- b & $-$0.50 [$-$1.00, 0.25] & \textless{}0.001 \\"
    )


@pytest.mark.parametrize("name", charts.NAMES)
def test_a_chart_is_an_svg_with_names_as_typed(comparison, name):
    drawn = ElementTree.fromstring(charts.drawn(comparison, name, "svg"))
    assert "_$5, $9 <b> 日本 / wow" in [text.strip() for text in drawn.itertext()]


def test_a_chart_is_a_png_fit_for_print(comparison):
    image = Image.open(io.BytesIO(charts.drawn(comparison, charts.MEANS, "png")))
    assert image.width > 1200 and (0x75, 0x6C, 0xF0, 255) in dict(map(reversed, image.getcolors(10**5)))


def test_what_is_left_out_is_said(answer, segmented):
    bare, unchecked = segmented(("Hi", "context"), knowledge=()), segmented(("Hi", "context"))
    assert paper.caveats([answer(1)]) == []
    assert paper.caveats([bare]) == [paper.NO_KNOWLEDGE]
    assert [line[-7:] for line in paper.caveats([answer(1), bare, unchecked, unchecked])] == [
        "1 of 4.",
        "2 of 4.",
    ]
