"""Inspect's jobs and corrections in SQLite. Every change is on disk before its call returns."""

import json
import sqlite3
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

from pydantic import TypeAdapter

from pipeline.errors import SegueError
from pipeline.inspection.records import record_of, result_of
from pipeline.inspection.results import Segmented
from pipeline.turns import Turn

VERSION = 1  # SQLite's user_version
_SCHEMA = f"""
PRAGMA auto_vacuum = FULL;
PRAGMA journal_mode = WAL;
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS jobs (
    id TEXT PRIMARY KEY, created REAL NOT NULL, expires REAL, heading TEXT NOT NULL
);
CREATE TABLE IF NOT EXISTS responses (
    job TEXT NOT NULL REFERENCES jobs ON DELETE CASCADE, number INTEGER NOT NULL,
    due TEXT, corrected INTEGER NOT NULL, result TEXT, turn TEXT NOT NULL, PRIMARY KEY (job, number)
);
CREATE INDEX IF NOT EXISTS counts ON responses (job, due, corrected);
PRAGMA user_version = {VERSION};
COMMIT;
"""
_ENTRIES = """
SELECT id, created, expires, heading, count(*), count(due), sum(corrected)
FROM jobs JOIN responses ON job = id WHERE {} GROUP BY id ORDER BY created DESC
"""


@dataclass(frozen=True)
class Heading:
    name: str
    pasted: bool = False  # one response, and not a file
    problems: tuple[str, ...] = ()  # a line for each row left out
    warnings: tuple[str, ...] = ()
    stopped: bool = False  # by Cancel; a job that was killed goes on by itself
    weights: Mapping[str, float] | None = None  # of the ranker learned from its corrections


@dataclass(frozen=True)
class Row:
    turn: Turn
    result: Segmented | None = None
    due: Literal["read", "check"] | None = None


@dataclass(frozen=True)
class Entry:
    id: str
    created: float
    expires: float | None  # never, for the host's
    heading: Heading
    total: int
    due: int
    corrected: int


_HEADING, _TURN = TypeAdapter(Heading), TypeAdapter(Turn)


class Store:
    def __init__(self, path: Path, clock: Callable[[], float] = time.time) -> None:
        self._path, self.clock = path, clock
        self._lock = threading.Lock()
        with self._reasons():
            path.parent.mkdir(parents=True, exist_ok=True)
            path.touch(0o600)
            self._db = sqlite3.connect(path, timeout=30, check_same_thread=False)
            (version,) = self._db.execute("PRAGMA user_version").fetchone()
            if version > VERSION:
                raise SegueError(f"{path.name} has format {version}: upgrade Segue to open your past work")
            self._db.executescript("PRAGMA foreign_keys = ON; PRAGMA secure_delete = ON;")
            if not version:
                self._db.executescript(_SCHEMA)

    def create(self, job: str, heading: Heading, rows: Sequence[Row], lifetime: float | None) -> None:
        """Takes the place of any job with that id."""
        now = self.clock()
        cells = ((job, n, *_cells(row), json.dumps(vars(row.turn))) for n, row in enumerate(rows))
        with self._transaction() as db:
            db.execute("DELETE FROM jobs WHERE id = ?", [job])
            expires = None if lifetime is None else now + lifetime
            db.execute("INSERT INTO jobs VALUES (?, ?, ?, ?)", [job, now, expires, _text(heading)])
            db.executemany("INSERT INTO responses VALUES (?, ?, ?, ?, ?, ?)", cells)

    def update(self, job: str, rows: Mapping[int, Row], heading: Heading | None = None) -> None:
        with self._transaction() as db:
            if heading:
                db.execute("UPDATE jobs SET heading = ? WHERE id = ?", [_text(heading), job])
            db.executemany(
                "UPDATE responses SET due = ?, corrected = ?, result = ? WHERE job = ? AND number = ?",
                ((*_cells(row), job, number) for number, row in rows.items()),
            )

    def rows(self, job: str) -> list[Row]:
        with self._transaction() as db:
            query = "SELECT turn, result, due FROM responses WHERE job = ? ORDER BY number"
            found = db.execute(query, [job]).fetchall()
        turns = (_TURN.validate_python(json.loads(turn)) for turn, _, _ in found)
        return [
            Row(turn, result and result_of(turn, json.loads(result)), due)
            for turn, (_, result, due) in zip(turns, found, strict=True)
        ]

    def entry(self, job: str) -> Entry | None:
        return next(iter(self._entries("id = ?", job)), None)

    def entries(self, visitors: bool = False) -> list[Entry]:
        """The host's, or else the visitors', latest first."""
        return self._entries("(expires IS NOT NULL) = ?", visitors)

    def delete(self, job: str) -> None:
        self._erase("id = ?", job)

    def _entries(self, condition: str, value: object) -> list[Entry]:
        self._erase("expires <= ?", self.clock())
        with self._transaction() as db:
            found = db.execute(_ENTRIES.format(condition), [value]).fetchall()
        return [
            Entry(job, created, expires, _HEADING.validate_python(json.loads(heading)), *counts)
            for job, created, expires, heading, *counts in found
        ]

    def _erase(self, condition: str, value: object) -> None:
        """The text leaves the file and its log, and the space is given back."""
        with self._transaction() as db:
            if db.execute(f"SELECT 1 FROM jobs WHERE {condition}", [value]).fetchall():
                db.execute(f"DELETE FROM jobs WHERE {condition}", [value])
                db.commit()
                db.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchall()

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        with self._reasons(), self._lock, self._db:
            yield self._db

    @contextmanager
    def _reasons(self) -> Iterator[None]:
        try:
            yield
        except (sqlite3.Error, OSError) as error:
            cause = error.strerror if isinstance(error, OSError) else error
            raise SegueError(
                f"work cannot be kept in {self._path.name} in the data folder ({cause})"
            ) from error


def _text(heading: Heading) -> str:
    return json.dumps(asdict(heading))


def _cells(row: Row) -> tuple[str | None, bool, str | None]:
    if row.result is None:
        return row.due, False, None
    return row.due, row.result.corrected, json.dumps(record_of(row.result))
