"""The folder that `embed` writes: its parts, its entries, and the SQLite file that answers.

A folder of an earlier format is upgraded here, as it is read.
"""

import sqlite3
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from lexbridge.corpus.codes import Pair
from lexbridge.errors import LexbridgeError
from lexbridge.formats.dictionary import Candidate, Listing
from lexbridge.formats.manifest import LEXICON, MANIFEST, check_files, read_manifest
from lexbridge.settings.corpus import Tokenizing

ALIGNER, INDEX = "aligner.safetensors", "lookup.sqlite"
REVIEW = "review.json"  # the one file that is meant to be edited by hand

# Each is a .tsv file, a sheet of the workbook and a view of the page.
WORDS, TERMS, HEADWORDS, SUSPECTS = "lexicon", "terms", "headwords", "suspects"

Forms = tuple[tuple[str, ...], ...]  # the sequences of tokens that stand for a word or phrase

HIGHEST_SCORE = 0.99  # of what was learnt, so that only an accepted entry has 1
LIKELY_TERM = 0.65  # the termhood from which a term is exported without a review
SURE = 0.5  # the score from which a translation needs no other support
FURTHER = 3, 0.25  # the least count and share of an entry's translations after its first
BETWEEN_FORMS = " | "  # of a term, in a table's cell

# `list` is WORDS, TERMS or HEADWORDS; `key` is the source as a query is spelt; `forms` are a
# headword's or term's, as in `Entry.forms`; `form_keys` are a term's, as a query is spelt;
# `example` and `number` count the sentences in file order. `capitals` has the words whose usual
# spelling is not their token.
_SCHEMA = """
PRAGMA journal_mode = OFF;
PRAGMA synchronous = OFF;
CREATE TABLE refs (number INTEGER PRIMARY KEY, ref);
CREATE TABLE sentences (language, number, text, PRIMARY KEY (language, number)) WITHOUT ROWID;
CREATE TABLE suspects (languages, number, score);
CREATE TABLE entries (
    source_language, target_language, list,
    key, source, forms, target, score, count, example, accepted, note,
    termhood, target_forms, form_keys, status, definition, part_of_speech
);
CREATE TABLE capitals (language, word, spelling, PRIMARY KEY (language, word)) WITHOUT ROWID;
"""
_LATER_COLUMNS = """
'' AS note, NULL AS termhood, '' AS target_forms, '' AS form_keys,
'' AS status, '' AS definition, '' AS part_of_speech
"""
_NO_CAPITALS = "CREATE TEMP TABLE capitals (language, word, spelling);"
# A format 1 file has words alone. These views, which hide its tables, give it today's columns.
_FORMAT_1 = f"""
CREATE TEMP VIEW refs AS SELECT NULL AS number, NULL AS ref;
CREATE TEMP VIEW entries AS SELECT
    *, '{WORDS}' AS list, source AS key, '' AS forms, 0 AS accepted, {_LATER_COLUMNS},
    printf('%s %02d', source, rank) AS rowid
FROM main.entries;
"""
_FORMAT_2 = f"CREATE TEMP VIEW entries AS SELECT *, {_LATER_COLUMNS}, rowid FROM main.entries;"
_ENTRIES = """
SELECT source, forms, termhood,
    target, score, count, s.text, t.text, ref, accepted, note, target_forms,
    status, definition, part_of_speech
FROM entries
LEFT JOIN sentences s ON (s.language, s.number) = (source_language, example)
LEFT JOIN sentences t ON (t.language, t.number) = (target_language, example)
LEFT JOIN refs ON refs.number = example
WHERE (source_language, target_language, list) = (?, ?, ?) {} ORDER BY entries.rowid
"""
_KEYS = """
SELECT DISTINCT key FROM entries WHERE (source_language, target_language, list) = (?, ?, ?)
ORDER BY key
"""
_SPELLINGS = """
SELECT key, forms FROM entries WHERE (source_language, target_language, list) = (?, ?, ?)
GROUP BY key ORDER BY min(rowid)
"""
_SENTENCES = """
SELECT ref, s.text, t.text FROM sentences s
JOIN sentences t ON (t.language, t.number) = (?2, s.number)
LEFT JOIN refs ON refs.number = s.number
WHERE s.language = ?1 AND s.text != '' AND t.text != '' ORDER BY s.number
"""
_SUSPECTS = """
SELECT ref, score, s.text, t.text FROM suspects JOIN refs USING (number)
JOIN sentences s ON (s.language, s.number) = (?, suspects.number)
JOIN sentences t ON (t.language, t.number) = (?, suspects.number)
WHERE languages = ? ORDER BY suspects.rowid
"""


class Entry(NamedTuple):
    """One translation of a word, term or headword."""

    source: str
    target: str
    rank: int
    score: float
    together: int = 0  # how often the text shows it
    sentences: Sequence[int] = ()  # the numbers of some that show it, the best example first
    accepted: bool = False
    source_forms: Forms = ()  # empty if `source` is a token, and stands for itself
    target_forms: Forms = ()
    termhood: float | None = None  # of a term that was learnt
    source_spellings: tuple[str, ...] = ()  # a term's `source_forms`, as the text writes them
    target_spellings: tuple[str, ...] = ()
    status: str = ""  # this and the rest are the reviewer's, as in `Candidate`
    note: str = ""
    definition: str = ""
    part_of_speech: str = ""

    @property
    def guess(self) -> bool:
        return not self.together and not self.accepted

    @property
    def forms(self) -> str:
        """A term's forms with bars between them, or a headword's with spaces."""
        spelt = BETWEEN_FORMS.join(self.source_spellings)
        return spelt or " ".join(form[0] for form in self.source_forms if len(form) == 1)


def learnt_score(score: float) -> float:
    return round(min(score, HIGHEST_SCORE), 4)


def by_source(entries: Iterable[Entry]) -> Iterator[tuple[str, list[Entry]]]:
    return ((source, list(group)) for source, group in groupby(entries, lambda e: e.source))


@dataclass(frozen=True, slots=True)
class Suspect:
    """A sentence pair, with a score for how much it looks like a translation."""

    ref: str
    score: float
    source: str
    target: str


@dataclass(frozen=True, slots=True)
class SentencePair:
    ref: str | None  # format 1 has none
    source: str
    target: str


def tokenizer_file(code: str) -> str:
    return f"{code}.tokenizer"


def table_file(name: str, pair: Pair, extension: str = "tsv") -> str:
    return f"{name}.{'-'.join(pair)}.{extension}"


class IndexWriter:
    def __init__(self, database: sqlite3.Connection) -> None:
        self._database = database

    def add_entries(self, pair: Pair, name: str, rows: Iterable[Sequence[object]]) -> None:
        """A row is the columns of `entries` from `key` on."""
        self._database.executemany(
            f"INSERT INTO entries VALUES ({', '.join('?' * 18)})",
            ((*pair, name, *row) for row in rows),
        )

    def add_capitals(self, language: str, spellings: Mapping[str, str]) -> None:
        rows = ((language, *row) for row in spellings.items())
        self._database.executemany("INSERT OR IGNORE INTO capitals VALUES (?, ?, ?)", rows)

    def add_suspects(self, pair: Pair, scores: Iterable[tuple[int, float]]) -> None:
        rows = ((_unordered(pair), *row) for row in scores)
        self._database.executemany("INSERT INTO suspects VALUES (?, ?, ?)", rows)


@contextmanager
def writing_index(
    path: Path, refs: Sequence[str], sentences: Mapping[str, Sequence[str]]
) -> Iterator[IndexWriter]:
    with _opened(path, "mode=rwc") as database, database:
        database.executescript(_SCHEMA)
        database.executemany("INSERT INTO refs VALUES (?, ?)", enumerate(refs))
        rows = ((code, *row) for code in sentences for row in enumerate(sentences[code]))
        database.executemany("INSERT INTO sentences VALUES (?, ?, ?)", rows)
        yield IndexWriter(database)
        database.execute("CREATE INDEX entries_by_key ON entries (key)")


class Store:
    """A folder of any format, read as one of today's. `summary` is its manifest."""

    def __init__(self, folder: Path) -> None:
        self.summary = _upgraded(folder, read_manifest(folder, LEXICON))
        self.has_only_words = self.summary["format"] == 1
        models = map(tokenizer_file, self.summary["order"])
        written = [name for name in models if name in self.summary["files"]]
        check_files(folder, self.summary, [INDEX, *written])
        self._path = folder / INDEX
        self._views = ""
        if ("termhood",) not in self._query("SELECT name FROM pragma_table_info('entries')"):
            self._views = (_FORMAT_1 if self.has_only_words else _FORMAT_2) + _NO_CAPITALS

    def listings(self, pair: Pair, name: str, key: str | None = None) -> list[Listing]:
        """A whole list in its order, or the entry spelt `key`, or the term with that form."""
        if key is None:
            return self._listings("", *pair, name)
        found = self._listings("AND key = ?", *pair, name, key)
        if found or name != TERMS:
            return found
        has_form = "AND instr(' | ' || form_keys || ' | ', ?)"
        return self._listings(has_form, *pair, name, f" | {key} | ") if key else []

    def capitals(self, language: str) -> dict[str, str]:
        """The usual spelling of each word that has capitals, such as a name or a German noun."""
        return dict(self._query("SELECT word, spelling FROM capitals WHERE language = ?", language))

    def containing(self, pair: Pair, name: str, word: str) -> list[Listing]:
        """The headwords that have the word among their forms, or the terms that have it in them."""
        column = "forms" if name == HEADWORDS else "key || ' ' || form_keys"
        return self._listings(f"AND instr(' ' || {column} || ' ', ?)", *pair, name, f" {word} ")

    def keys(self, pair: Pair, name: str) -> list[str]:
        return [key for (key,) in self._query(_KEYS, *pair, name)]

    def spellings(self, pair: Pair, name: str) -> list[tuple[str, list[str]]]:
        """The key and the forms of each word or term, in the list's order."""
        return [(key, _split_forms(forms)) for key, forms in self._query(_SPELLINGS, *pair, name)]

    def sentences(self, pair: Pair) -> list[SentencePair]:
        return [SentencePair(*row) for row in self._query(_SENTENCES, *pair)]

    def suspects(self, pair: Pair) -> list[Suspect]:
        return [Suspect(*row) for row in self._query(_SUSPECTS, *pair, _unordered(pair))]

    def _listings(self, condition: str, *values: str) -> list[Listing]:
        rows = self._query(_ENTRIES.format(condition), *values)
        split = str.split if values[2] == HEADWORDS else _split_forms
        listings = []
        for source, group in groupby(rows, lambda row: row[0]):
            own = list(group)
            _, forms, termhood = max(own, key=lambda row: row[2] or 0)[:3]  # a correction has none
            candidates = [_candidate(row[3:]) for row in own]
            listings.append(Listing(source, candidates, split(forms), termhood=termhood))
        return listings

    def _query(self, statement: str, *values: str) -> list[tuple]:
        with _opened(self._path, "immutable=1&mode=ro") as database:
            database.executescript(self._views)
            return database.execute(statement, values).fetchall()


def _upgraded(folder: Path, summary: dict[str, Any]) -> dict[str, Any]:
    """A manifest of any format, with today's keys."""
    try:
        summary.setdefault("order", list(summary["languages"]))
        for code in summary["order"]:
            language = summary["languages"][code]
            language.setdefault("rules", 1)
            Tokenizing(**{key: language[key] for key in Tokenizing.model_fields})
        whole = bool(summary["pairs"] and summary["files"])
    except (AttributeError, KeyError, TypeError, ValueError):
        whole = False
    if not whole:
        raise LexbridgeError(f"{folder} is damaged: {MANIFEST} is incomplete. Run embed again.")
    return summary


def _candidate(row: tuple) -> Candidate:
    word, score, count, source_text, target_text, ref, accepted, note, forms, *said = row
    example = None if source_text is None else (source_text, target_text)
    return Candidate(
        word, score, count, example, ref, bool(accepted), note, _split_forms(forms), *said
    )


def _split_forms(cell: str) -> list[str]:
    return cell.split(BETWEEN_FORMS) if cell else []


def _unordered(pair: Pair) -> str:
    return " ".join(sorted(pair))


@contextmanager
def _opened(path: Path, how: str) -> Iterator[sqlite3.Connection]:
    try:
        with closing(sqlite3.connect(f"{path.absolute().as_uri()}?{how}", uri=True)) as database:
            yield database
    except sqlite3.Error as error:
        raise LexbridgeError(f"Can't use {path}: {error}.") from error
