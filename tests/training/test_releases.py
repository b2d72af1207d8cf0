import json
import shutil

import pytest

from pipeline.cli import main
from pipeline.turns import Turn, read_turns

SHEET = {
    "movieName": "Tide",
    "year": "2001",
    "director": "Unknown",
    "genre": "drama",
    "rating": ["Critics: 80%", "Audience: B"],
    "introduction": "Tide is a film. It is set at sea.",
    "cast": ["A seal as itself"],
    "critical_response": [" Wet. "],
}
CONVERSATION = {
    "wikiDocumentIdx": 3,
    "rating": 2,
    "whoSawDoc": ["user2"],
    "history": [
        {"uid": "user1", "docIdx": 0, "text": "Seen any films?"},
        {"uid": "user2", "docIdx": 0, "text": "Tide.\n"},
        {"uid": "user2", "docIdx": 0, "text": "From 2001."},
        {"uid": "user1", "docIdx": 1, "text": "What happens?"},
        {"uid": "user2", "docIdx": 1, "text": "A boat sinks."},
    ],
}
DIALOGUE = {
    "chosen_topic": "Tides",
    "dialog": [
        {
            "speaker": "0_Wizard",
            "text": "The Moon makes them.",
            "checked_sentence": {"chosen_Tides_0": "Moon."},
        },
        {"speaker": "1_Apprentice", "text": "Really?"},
        {"speaker": "0_Wizard", "text": "Yes!", "checked_sentence": {"no_passages_used": "no_passages_used"}},
    ],
}


def release(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(json.dumps(content))
    return str(folder)


@pytest.mark.parametrize("archive", [None, "zip", "xztar"])
def test_cmu_dog(tmp_path, archive):
    files = {
        "WikiData/Tide.json": {"wikiDocumentIdx": 3, "0": SHEET, "1": "A boat sinks. All swim home."},
        "Conversations/valid/aa.json": CONVERSATION,
        "Conversations/train/aa.json": CONVERSATION,
        "Conversations/train/bb.json": CONVERSATION,
    }
    source = release(tmp_path / "release", files)
    source = shutil.make_archive(source, archive, source) if archive else source
    assert main(["import", "cmu_dog", source, "--out", str(tmp_path)]) == 0
    first, second = read_turns(tmp_path / "cmu_dog/dev.jsonl.gz")
    assert first.response == "Tide. From 2001."
    assert {"Rating: Critics: 80%, Audience: B", "It is set at sea.", "Review: Wet."} < set(first.knowledge)
    assert second.context == ("Seen any films?", "Tide. From 2001.", "What happens?")
    assert second.knowledge == ("A boat sinks.", "All swim home.")
    assert [turn.id for turn in read_turns(tmp_path / "cmu_dog/train.jsonl.gz")] == ["cmu-bb-1", "cmu-bb-3"]


def test_wizard_and_nothing_is_overwritten_unasked(tmp_path):
    source = release(tmp_path / "release", {"test_topic_split.json": [DIALOGUE], "topic_splits.json": {}})
    command = ["import", "wizard", source, "--out", str(tmp_path)]
    assert [main(command), main(command), main([*command, "--replace"])] == [0, 2, 0]
    assert read_turns(tmp_path / "wizard/test_unseen.jsonl.gz") == [
        Turn(("Tides",), ("Moon.",), "The Moon makes them.", "wow-test_unseen-0-0", {"topic": "Tides"}),
        Turn(("The Moon makes them.", "Really?"), (), "Yes!", "wow-test_unseen-0-2", {"topic": "Tides"}),
    ]


@pytest.mark.parametrize(
    ("corpus", "name", "cause"),
    [
        ("cmu_dog", "", "needs WikiData"),
        ("wizard", "", "train.json is not as Wizard"),
        ("wizard", "notes.txt", "tar or zip"),
        ("wizard", "missing.tgz", "No such file"),
    ],
)
def test_a_wrong_release_is_one_line(tmp_path, capsys, corpus, name, cause):
    release(tmp_path, {"train.json": [{}], "notes.txt": "hello"})
    assert main(["import", corpus, str(tmp_path / name), "--out", str(tmp_path)]) == 2
    (line,) = capsys.readouterr().err.splitlines()
    assert cause in line
