"""The public releases of CMU_DoG and Wizard of Wikipedia, as turns."""

import gzip
import json
import lzma
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from itertools import groupby
from pathlib import Path, PurePosixPath
from typing import Any

from pipeline.errors import SegueError
from pipeline.text.sentences import sentences
from pipeline.turns import Turn

UTTERANCES = 4  # of context
Splits = dict[str, list[Turn]]

_CMU_SPLITS = {"test": "test", "valid": "dev", "train": "train"}
_WIZARD_SPLITS = {
    "train.json": "train",
    "valid_random_split.json": "dev",
    "valid_topic_split.json": "dev_unseen",
    "test_random_split.json": "test_seen",
    "test_topic_split.json": "test_unseen",
}
_NO_SENTENCE = "no_passages_used"
_MALFORMED = (KeyError, IndexError, TypeError, AttributeError, ValueError)


def cmu_dog(release: Path) -> Splits:
    """The turns of speakers who saw the document; their knowledge is the section that was on screen.

    The release files some conversations under two splits. Those are kept out of `train`.
    """
    files = dict(_json_files(release, lambda path: path.parent.name in (*_CMU_SPLITS, "WikiData")))
    documents = [content for path, content in files.items() if path.parent.name == "WikiData"]
    held_out = {path.name for path in files if path.parent.name in ("valid", "test")}
    if not documents or len(documents) == len(files):
        raise SegueError(f"{release} is not CMU_DoG's release: it needs WikiData/ and Conversations/")
    splits: Splits = {}
    for path in sorted(files):
        split = _CMU_SPLITS.get(path.parent.name)
        if split and not (split == "train" and path.name in held_out):
            try:
                splits.setdefault(split, []).extend(_cmu_turns(path.stem[:8], files[path], documents))
            except _MALFORMED as error:
                raise SegueError(f"{path} or its document is not as CMU_DoG has it ({error!r})") from None
    return splits


def _cmu_turns(name: str, conversation: Mapping[str, Any], documents: Sequence[Any]) -> Iterator[Turn]:
    document = {d["wikiDocumentIdx"]: d for d in documents}[conversation["wikiDocumentIdx"]]
    extra = {"topic": document["0"]["movieName"], "rating": conversation["rating"]}
    messages = [message for message in conversation["history"] if message["text"].strip()]
    said: list[str] = []
    for speaker, group in groupby(messages, lambda message: message["uid"]):
        run = list(group)
        text = _tidy(" ".join(message["text"] for message in run))
        if said and speaker in conversation["whoSawDoc"]:
            knowledge = _cmu_section(document[str(run[0]["docIdx"])])
            yield Turn(tuple(said[-UTTERANCES:]), knowledge, text, f"cmu-{name}-{len(said)}", extra)
        said.append(text)


def _cmu_section(section: Any) -> tuple[str, ...]:
    """A scene is prose. The first section is a fact sheet."""
    if isinstance(section, str):
        return tuple(sentences([section]))
    lines = [
        *(f"{key[0].upper()}{key[1:]}: {section[key]}" for key in ("movieName", "year", "director", "genre")),
        f"Rating: {', '.join(map(_tidy, section['rating']))}",
        *sentences([section["introduction"]]),
        *(f"Cast: {member}" for member in section["cast"]),
        *(f"Review: {review}" for review in section["critical_response"]),
    ]
    return tuple(map(_tidy, lines))


def wizard(release: Path) -> Splits:
    """The wizard's turns; the knowledge is the sentence the wizard chose, if any."""
    splits: Splits = {}
    for path, dialogues in _json_files(release, lambda path: path.name in _WIZARD_SPLITS):
        split = _WIZARD_SPLITS[path.name]
        try:
            splits[split] = [t for n, d in enumerate(dialogues) for t in _wizard_turns(f"wow-{split}-{n}", d)]
        except _MALFORMED as error:
            raise SegueError(f"{path} is not as Wizard of Wikipedia has it ({error!r})") from None
    if not splits:
        raise SegueError(f"{release} is not Wizard's release: it has none of {', '.join(_WIZARD_SPLITS)}")
    return splits


def _wizard_turns(name: str, dialogue: Mapping[str, Any]) -> Iterator[Turn]:
    said: list[str] = []
    for message in dialogue["dialog"]:
        text = _tidy(message["text"])
        if "Wizard" in message["speaker"] and text:
            chosen = [_tidy(sentence) for sentence in (message.get("checked_sentence") or {}).values()]
            knowledge = tuple(sentence for sentence in chosen if sentence != _NO_SENTENCE)
            topic = dialogue["chosen_topic"]  # all that a wizard who speaks first has to go on
            context = tuple(said[-UTTERANCES:]) or (topic,)
            yield Turn(context, knowledge, text, f"{name}-{len(said)}", {"topic": topic})
        said.append(text)


def _tidy(text: str) -> str:
    return " ".join(text.split())


def _json_files(
    release: Path, wanted: Callable[[PurePosixPath], bool]
) -> Iterator[tuple[PurePosixPath, Any]]:
    """Parses the wanted files of a folder or an archive, one at a time. Nothing is extracted to disk."""
    path = PurePosixPath(release.name)
    try:
        for name, read in _members(release):
            path = PurePosixPath(name)
            if path.suffix == ".json" and not path.name.startswith(".") and wanted(path):
                yield path, json.loads(read().decode("utf-8-sig"))
    except ValueError as error:
        raise SegueError(f"{path} is not valid JSON ({error})") from None
    except (tarfile.TarError, zipfile.BadZipFile, gzip.BadGzipFile, EOFError, zlib.error, lzma.LZMAError):
        raise SegueError(f"{release} is not a folder, or a whole tar or zip archive") from None


def _members(release: Path) -> Iterator[tuple[str, Callable[[], bytes]]]:
    if release.is_dir() or release.suffix == ".json":
        for file in sorted(release.rglob("*.json")) if release.is_dir() else [release]:
            yield file.as_posix(), file.read_bytes
    elif zipfile.is_zipfile(release):
        with zipfile.ZipFile(release) as zipped:
            yield from ((name, partial(zipped.read, name)) for name in zipped.namelist())
    else:
        with tarfile.open(release) as archive:
            for member in archive:
                if member.isfile() and (content := archive.extractfile(member)):
                    yield member.name, content.read
