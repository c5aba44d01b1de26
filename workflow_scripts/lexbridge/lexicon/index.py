"""The SQLite file from which `lookup` answers."""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import NamedTuple

from lexbridge.errors import LexbridgeError

_SCHEMA = """
CREATE TABLE sentences (language, number, text, PRIMARY KEY (language, number)) WITHOUT ROWID;
CREATE TABLE entries (
    source_language, target_language, source, target, rank, score, count, example,
    PRIMARY KEY (source_language, target_language, source, rank)
) WITHOUT ROWID;
"""
_LOOKUP = """
SELECT target, score, count, ours.text, theirs.text FROM entries
LEFT JOIN sentences ours ON (ours.language, ours.number) = (source_language, example)
LEFT JOIN sentences theirs ON (theirs.language, theirs.number) = (target_language, example)
WHERE (source_language, target_language, source) = (?, ?, ?) ORDER BY rank
"""
_WORDS = "SELECT source FROM entries WHERE (source_language, target_language, rank) = (?, ?, 1)"


class Candidate(NamedTuple):
    word: str
    score: float
    together: int  # the sentence pairs that have both words
    example: tuple[str, str] | None


def write_index(
    path: Path,
    sentences: Mapping[str, Sequence[str]],
    entries: Mapping[tuple[str, str], Iterable[tuple]],
) -> None:
    """An entry is the columns of `entries` from `source` on. Only examples are stored."""
    with _opened(path, "mode=rwc") as database, database:
        database.executescript(_SCHEMA)
        for pair, own in entries.items():
            rows: list[tuple] = [(*pair, *entry) for entry in own]
            database.executemany("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?, ?, ?)", rows)
            numbers = sorted({row[-1] for row in rows} - {None})
            texts = ((code, n, sentences[code][n]) for code in pair for n in numbers)
            database.executemany("INSERT OR IGNORE INTO sentences VALUES (?, ?, ?)", texts)


def candidates(path: Path, pair: Sequence[str], word: str) -> list[Candidate]:
    with _opened(path) as database:
        return [
            Candidate(target, score, count, None if ours is None else (ours, theirs))
            for target, score, count, ours, theirs in database.execute(_LOOKUP, (*pair, word))
        ]


def headwords(path: Path, pair: Sequence[str]) -> list[str]:
    with _opened(path) as database:
        return [word for (word,) in database.execute(_WORDS, tuple(pair))]


@contextmanager
def _opened(path: Path, how: str = "immutable=1&mode=ro") -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?{how}", uri=True)) as database:
            yield database
    except sqlite3.Error as error:
        raise LexbridgeError(f"Can't use {path}: {error}.") from error
