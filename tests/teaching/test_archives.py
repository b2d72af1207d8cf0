import io
import json
import zipfile

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.errors import SegueError
from pipeline.generator import checkpoints
from pipeline.generator.families import Family
from pipeline.generator.model import Style
from pipeline.pretrained import hub
from pipeline.store.cards import CARD, WEIGHTS
from pipeline.teaching import archives
from tests import tiny


@pytest.fixture
def exported(tmp_path, monkeypatch):
    base = tiny.base()
    monkeypatch.setattr(Family, "base", lambda self, whole: base)

    def export(**card):
        return archives.pack(
            checkpoints.write(tmp_path, "style", "mine", Style(base).state_dict(), card, hub.FLAN)
        )

    return export


def load(data, name="mine", replace=False, keep=False):
    return archives.load(archives.unpack(data), name, replace, keep)


def zipped(members, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(packed := io.BytesIO(), "w", compression) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return packed.getvalue()


def test_a_zip_loads_as_it_was_saved_and_overwrites_only_when_asked(exported):
    first, second = exported(), exported()
    assert archives.unpack(first).name == "mine"
    installed = load(first).folder / WEIGHTS
    with pytest.raises(SegueError, match="already a style"):
        load(second)
    assert installed.read_bytes() == archives.unpack(first).weights
    load(second, replace=True)
    assert installed.read_bytes() == archives.unpack(second).weights


def test_a_classifier_is_struck_out_unless_it_is_asked_for_or_here_already(exported):
    foreign = exported(classifier={"model": "someone/model", "label": "joy"})
    assert load(foreign, "a").card().classifier is None
    assert load(foreign, "b", keep=True).card().classifier.model == "someone/model"
    shipped = exported(classifier={"model": hub.SENTIMENT.name, "label": "negative"})
    assert load(shipped, "c").card().classifier


def test_an_export_has_no_local_path_and_a_damaged_checkpoint_has_no_export(exported, tmp_path):
    data = exported(classifier={"model": str(tmp_path / "moods"), "label": "joy"})
    assert archives.unpack(data).card["classifier"]["model"] == "moods"
    installed = load(data)
    (installed.folder / WEIGHTS).write_bytes(b"x")
    with pytest.raises(SegueError, match="damaged"):
        archives.pack(installed)


def test_paths_in_a_zip_are_never_followed(exported, home):
    archive = archives.unpack(exported())
    load(zipped({f"../{CARD}": json.dumps(archive.card), f"x/{WEIGHTS}": archive.weights, "../other": "x"}))
    assert sorted(path.name for path in home.rglob("*") if path.is_file()) == [CARD, WEIGHTS]


@pytest.mark.parametrize(
    ("card", "reason"),
    [
        ({"format_version": 2}, "upgrade Segue"),
        ({"kind": "judge"}, "neither"),
        ({"kind": "structure"}, r"do not fit the model\)$"),
        ({"classifier": "x"}, "classifier"),
        ({"base_model": "other"}, "trained on other"),
        ({"revision": "0" * 40}, "trained on revision 000"),
    ],
)
def test_a_wrong_card_installs_nothing(exported, home, card, reason):
    archive = archives.unpack(exported())
    with pytest.raises(SegueError, match=reason):
        load(zipped({CARD: json.dumps(archive.card | card), WEIGHTS: archive.weights}))
    assert not home.exists()


def test_what_is_not_a_checkpoint_or_is_too_large_is_refused(exported):
    card = json.dumps({"kind": "style"})
    for data, reason in [
        (b"text", "not a zip"),
        (exported()[:-30], "damaged"),
        (zipped({CARD: card}), "should hold one weights"),
        (zipped({CARD: card, WEIGHTS: bytes(archives.LARGEST + 1)}), "larger than the limit"),
        (zipped({CARD: card, WEIGHTS: "x"}, zipfile.ZIP_BZIP2), "compression"),
        (bytes(archives.LARGEST + 1), "larger than 30 MB"),
    ]:
        with pytest.raises(SegueError, match=reason):
            archives.unpack(data)
    with pytest.raises(SegueError, match="a name is"):
        load(exported(), name="../mine")


@settings(derandomize=True, max_examples=300, deadline=None)
@given(st.integers(0, 10**6), st.integers(0, 255))
def test_a_zip_with_any_byte_changed_is_refused_or_unharmed(position, byte):
    data = bytearray(zipped({CARD: json.dumps({"kind": "style"}), WEIGHTS: "weights"}))
    data[position % len(data)] = byte
    try:
        assert archives.unpack(bytes(data)).weights == b"weights"
    except SegueError as error:
        assert "\n" not in str(error)
