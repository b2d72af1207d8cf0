from dataclasses import replace

import pytest

from pipeline.decoding.replies import Controls, Request
from pipeline.evaluation import dependencies
from pipeline.evaluation.dependencies import behind, canaries, changed_replies, changed_weights, digests
from pipeline.evaluation.tables import Table
from pipeline.generator.models import Models
from pipeline.turns import Turn

STRUCTURE = "flan-t5-base/structures/encyclopedic"


def test_a_reply_needs_only_its_own_structure_and_styles():
    assert behind(Request(Turn(), ("plain",), Controls(decoding="greedy"))) == {"reader", STRUCTURE}
    planned = Request(Turn(), ("plain",), Controls(structure="casual", plan=("context", "formal")))
    assert behind(planned) == {
        "reader", "ranker", "flan-t5-base/structures/casual", "flan-t5-base/styles/formal",
    }  # fmt: skip


def test_only_a_checkpoint_that_was_used_outdates_a_table(monkeypatch, tmp_path):
    monkeypatch.setattr(dependencies, "SHIPPED", tmp_path)

    def write(text, *files):
        for file in files:
            (tmp_path / file).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / file).write_text(text)

    unused, used = ("selector/card.json", "ranker/weights.json"), ("reader/card.json", "selector/fit.json")
    write("old", *unused, *used)
    table = Table("t", "", digests(["reader", "selector"]), ())
    write("newer", *unused)
    assert changed_weights(table) == []
    write("newer", *used)
    assert changed_weights(table) == ["reader", "selector"]


@pytest.mark.slow
def test_a_change_to_the_decoder_outdates_a_table(monkeypatch, tmp_path):
    models, used = Models(fast=False), ["reader", STRUCTURE]
    Table("t", "", digests(used), (), canaries(models, used)).save(tmp_path)
    table = Table.load("t", tmp_path)
    assert list(table.canaries) == ["greedy", "sampled"] and changed_replies(table, models) == []
    assert changed_replies(replace(table, checkpoints={"reader": ""}), models) == []
    for limit in ("LONG_REPLY", "LONGEST_REPLY"):
        monkeypatch.setattr(f"pipeline.decoding.writer.{limit}", 2)
    assert changed_replies(table, Models(fast=False)) == ["greedy", "sampled"]
