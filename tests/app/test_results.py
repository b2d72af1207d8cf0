import hashlib
from dataclasses import replace

import pytest
from bs4 import BeautifulSoup

from app.results import claims, figures
from pipeline.evaluation import dependencies, experiments
from pipeline.evaluation.tables import FOLDER, LABELS, Figure, Row, Table
from pipeline.generator.models import Models
from pipeline.grammar.study.experiment import read_results
from pipeline.store.paths import SHIPPED

OF_THE_DEFAULT = [name for name in experiments.EXPERIMENTS if name != "variants"]


@pytest.fixture(scope="module")
def models():
    return Models(fast=False)


@pytest.mark.parametrize("name", sorted(file.stem for file in FOLDER.glob("*.json")))
def test_every_result_file_has_known_measures(name):
    rows = Table.load(name).rows
    assert rows and all(row.turns and set(row.figures) <= set(LABELS) for row in rows)


@pytest.mark.slow
@pytest.mark.parametrize("name", OF_THE_DEFAULT)
def test_every_result_file_is_of_the_shipped_weights_and_decoder(name, models):
    table = Table.load(name)
    assert table.checkpoints and not dependencies.changed_weights(table), f"run `{table.command}`"
    assert not dependencies.changed_replies(table, models), f"run `{table.command}`"


def test_the_variants_are_of_the_checkpoints_on_bart():
    used = Table.load("variants").checkpoints
    for folder in (f for f in used if f.startswith(("structures", "styles"))):
        weights = (SHIPPED / folder / "weights.safetensors").read_bytes()
        assert hashlib.sha1(weights).hexdigest().startswith(used[folder])


@pytest.mark.parametrize(
    ("gap", "verdict"),
    [
        ((-2, -3, -1), "Segue is ahead"),
        ((2, 1, 3), "Segue is behind"),
        ((-2, -4, 0.5), "no clear difference"),
    ],
)
def test_a_finding_follows_the_interval(gap, verdict):
    row = Row("plain BART", "", 9, {"f1_difference": Figure(*gap)}, setting="fine-tuned on 5%")
    assert f"Fine-tuned on 5%: **{verdict}**" in figures.finding(row)


@pytest.mark.parametrize(
    ("second", "no_loss", "verdict"),
    [
        (Figure(2, 1, 3), False, claims.HOLDS),
        (Figure(2, -1, 5), False, claims.FAILS),
        (Figure(-1, -3, 1), True, claims.HOLDS),
        (Figure(-2, -3, -1), True, claims.FAILS),
        (None, False, claims.UNTESTED),
    ],
)
def test_a_verdict_follows_every_interval(second, no_loss, verdict):
    assert claims.judged("", "F1", {"a": Figure(2, 1, 3), "b": second}, no_loss).verdict == verdict


@pytest.mark.parametrize(("gap", "verdict"), [((-2, -3, -1), claims.HOLDS), ((2, 1, 3), claims.FAILS)])
def test_the_claims_against_bart_turn_with_the_figures(gap, verdict):
    rows = [replace(row, figures={"f1_difference": Figure(*gap)}) for row in Table.load("variants").rows]
    before, after, *others = claims.of_dialogue(rows, (), ())
    assert before.verdict == after.verdict == verdict and f"Wizard {'+−'[gap[0] > 0]}2.0" in after.evidence
    assert {claim.verdict for claim in others} == {claims.UNTESTED}


def test_the_shipped_figures_settle_all_but_each_papers_last_claim():
    rows = (Table.load(name).rows for name in ("variants", "sentiment"))
    for *settled, last in (claims.of_dialogue(*rows, ()), claims.of_grammars(read_results())):
        assert last.verdict == claims.UNTESTED and all(claim.verdict != claims.UNTESTED for claim in settled)


def test_a_table_names_segue_and_has_no_empty_column():
    rows = [Row("casual", "a/<b>", 9, {"f1": Figure(2, 1, 3)}), Row("checker", "c", 9, {})]
    head, *cells = BeautifulSoup(figures.table(rows, ["f1", "auc"]), "lxml").select("tr")
    assert [cell.text for cell in head] == ["System", "Data", "Turns", "F1"]
    assert [[cell.text for cell in row] for row in cells] == [
        ["Segue, casual", "a/<b>", "9", "2.0 (1.0 to 3.0)"],
        ["Segue's checker", "c", "9", ""],
    ]
