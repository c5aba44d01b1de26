"""What a user knows about translations: a reviewed workbook, or a plain dictionary."""

import logging
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, permutations, product
from pathlib import Path
from typing import NamedTuple

import regex

from lexbridge.corpus.codes import Pair, matching_codes
from lexbridge.corpus.normalising import normalise
from lexbridge.corpus.tokenizers import Tokenizer, make_tokenizer
from lexbridge.errors import LexbridgeError
from lexbridge.formats.cells import read_sheets
from lexbridge.formats.dictionary import read_dictionary
from lexbridge.formats.glossary import unguarded
from lexbridge.formats.reading import clean
from lexbridge.formats.source import TABLES, Source
from lexbridge.lexicon.folder import HEADWORDS, TERMS, WORDS
from lexbridge.settings.corpus import Tokenizing

log = logging.getLogger(__name__)

ACCEPT, REJECT = "accept", "reject"

_VERDICTS = dict.fromkeys(
    (ACCEPT, "accepted", "a", "yes", "y", "ok", "true", "1", "+", "✓", "✔"), True
) | dict.fromkeys((REJECT, "rejected", "r", "no", "n", "false", "0", "-", "✗", "✘"), False)
_COLUMNS = {"source", "target", "rank", "score", "decision", "correction"}
_EXAMPLE_COLUMN = re.compile(r"example \((.+)\)")
_HEADER_ROWS = 20  # how far down a sheet its header may stand
_SAMPLE = 20_000  # sentences from which a dictionary's direction is found


class Decision(NamedTuple):
    """That `target` is, or is not, a translation of `source`. Both are as the user wrote them."""

    languages: Pair
    source: str
    target: str
    accepted: bool
    sheet: str | None = None  # on which it was made; None if it is a dictionary's entry

    def reversed(self) -> "Decision":
        first, second = self.languages
        return self._replace(languages=(second, first), source=self.target, target=self.source)


@dataclass(frozen=True)
class Orthography:
    """Brings what a user has typed to the spelling and the tokens of a language's text."""

    settings: Tokenizing
    model: Path  # the tokenizer's; it is named after the language

    def normalise(self, text: str) -> str:
        return normalise(text, self.model.stem, lowercase=self.settings.lowercase)

    @cached_property
    def tokenize(self) -> Tokenizer:
        how = self.settings
        return make_tokenizer(
            how.tokenizer, self.model.stem, self.model, lowercase=how.lowercase, letters=how.letters
        )


class _Row(NamedTuple):
    source: str
    target: str
    accepted: bool
    sheet: str | None
    place: str  # for messages
    implied: bool = False  # a rejection that only follows from a typed correction


def read_known(
    paths: Sequence[Path], texts: Mapping[str, Iterable[str]], encoding: str | None = None
) -> list[Decision]:
    """The decisions in the files, one for each pair of words.

    `texts` has each language's sentences. They are read only if a file doesn't name its languages.
    A reviewer's word counts for more than a dictionary's, and two that conflict are refused.
    """
    vocabularies: dict[str, set[str]] = {}
    chosen: dict[frozenset[Pair], tuple[Pair, _Row]] = {}
    for path in paths:
        labels, rows = _read_file(Source(path, encoding=encoding).rereadable(), list(texts))
        if not rows:
            log.warning("%s has nothing under `decision` or `correction`. Was it saved?", path)
            continue
        languages = _named_languages(path, labels, list(texts))
        if languages is None:
            vocabularies = vocabularies or {code: _words(texts[code]) for code in texts}
            languages = _likeliest_languages(path, rows, vocabularies)
        for row in rows:
            key = frozenset(zip(languages, (row.source, row.target), strict=True))
            if key not in chosen or _overrides(row, chosen[key][1]):
                chosen[key] = languages, row
    return [
        Decision(languages, row.source, row.target, row.accepted, row.sheet)
        for languages, row in chosen.values()
    ]


def between(decisions: Iterable[Decision], pair: Pair) -> list[Decision]:
    """Those about two languages, from the first to the second. A decision holds both ways."""
    return [
        decision if decision.languages == pair else decision.reversed()
        for decision in decisions
        if set(decision.languages) == set(pair)
    ]


def word_pairs(
    decisions: Iterable[Decision], pair: Pair, tokenizers: Sequence[Tokenizer]
) -> tuple[list[Pair], list[Pair]]:
    """The pairs of tokens that an aligner should link, and those that it should not.

    A word is linked to each word of the phrase that translates it. Two phrases don't tell which of
    their words belong together, and a rejected phrase doesn't tell which of its words is wrong.
    """
    accepted: list[Pair] = []
    rejected: list[Pair] = []
    inside_accepted: set[Pair] = set()
    for decision in between(decisions, pair):
        source, target = (
            [token for token in tokenize(text) if any(map(str.isalnum, token))]
            for tokenize, text in zip(tokenizers, (decision.source, decision.target), strict=True)
        )
        if decision.accepted:
            inside_accepted.update(product(source, target))
            if 1 in (len(source), len(target)):
                accepted += product(source, target)
        elif len(source) == len(target) == 1:
            rejected.append((source[0], target[0]))
    return list(dict.fromkeys(accepted)), [p for p in rejected if p not in inside_accepted]


def _read_file(source: Source, codes: Sequence[str]) -> tuple[list[str], list[_Row]]:
    """The two languages, if the file names them, and its decisions."""
    if source.suffix in (".ods", ".xls", ".xlsb", ".numbers"):
        raise LexbridgeError(f"Can't read {source}. Save it as an Excel workbook (.xlsx).")
    if source.suffix in TABLES and (found := _read_review(source) or _read_columns(source, codes)):
        return found
    entries = read_dictionary(source.path, (False, False), source.encoding)
    pairs = [(word, translation) for word in entries for translation in entries[word]]
    return [], [_Row(*pair, True, None, str(source)) for pair in pairs]


def _read_review(source: Source) -> tuple[list[str], list[_Row]] | None:
    """Columns are found by their headers, so that a reviewer may sort, move, add and delete."""
    labels: list[str] = []
    rows: list[_Row] = []
    reviewed = ranked = False
    for title, cells in read_sheets(source):
        headers = ([clean(cell).lower() for cell in row] for _, row in islice(cells, _HEADER_ROWS))
        header = next((names for names in headers if len(_COLUMNS.intersection(names)) > 2), [])
        ranked |= {"rank", "score"} <= set(header)
        if "decision" not in header and "correction" not in header:
            continue
        reviewed = True
        sheet = HEADWORDS if "forms" in header else TERMS if TERMS in title.lower() else WORDS
        labels = labels or [m[1] for name in header if (m := _EXAMPLE_COLUMN.fullmatch(name))]
        for number, row in cells:
            place = f"{source}, sheet {title}, row {number}" if title else f"{source}, row {number}"
            rows += _decisions(dict(zip(header, row, strict=False)), sheet, place)
    if ranked and not reviewed:
        raise LexbridgeError(
            f"{source} lists candidates, but has no `decision` column. Add one, with {ACCEPT} or "
            f"{REJECT} in it; or, to accept every row, keep only the first two columns."
        )
    return (labels, rows) if reviewed else None


def _decisions(cells: Mapping[str, str], sheet: str, place: str) -> Iterator[_Row]:
    """A typed correction replaces the row's translation, unless that is accepted as well."""
    if not cells.get("decision") and not cells.get("correction"):
        return
    source, target, verdict, correction = (
        clean(cells.get(name, "")) for name in ("source", "target", "decision", "correction")
    )
    typed = [text.strip() for text in correction.split(";") if text.strip()]
    if not verdict and not typed:
        return
    if verdict and verdict.lower() not in _VERDICTS:
        raise LexbridgeError(
            f"{place}: the decision is {verdict[:40]!r}. Write {ACCEPT} or {REJECT}, and type a "
            "translation in the column `correction`."
        )
    if not source or not (target or typed):
        raise LexbridgeError(f"{place}: a decision needs both a `source` and a `target`.")
    for text in typed:
        yield _Row(source, text, True, sheet, place)
    if target and target.casefold() not in map(str.casefold, typed):
        accepted = _VERDICTS.get(verdict.lower(), False)
        yield _Row(source, target, accepted, sheet, place, implied=not verdict)


def _read_columns(source: Source, codes: Sequence[str]) -> tuple[list[str], list[_Row]] | None:
    """A table under two of the languages' codes, as `export` writes it, or source and target."""
    for _, cells in read_sheets(source):
        for _, header in islice(cells, _HEADER_ROWS):
            names = [clean(cell).lower() for cell in header]
            labels = [name for name in names if matching_codes(name, codes)]
            wanted = labels if len(set(labels)) == len(labels) == 2 else ["source", "target"]
            if set(wanted) <= set(names):
                columns = list(map(names.index, wanted))
                filled = (row for _, row in cells if len(row) > max(columns))
                pairs = ([unguarded(clean(row[n])) for n in columns] for row in filled)
                return labels, [_Row(a, b, True, None, str(source)) for a, b in pairs if a and b]
            if sum(map(bool, names)) > 1:  # no title, so the entries have begun
                break
    return None


def _named_languages(path: Path, labels: Sequence[str], codes: Sequence[str]) -> Pair | None:
    found = [code for label in labels for code in matching_codes(label, codes)[:1]]
    if not found or len(labels) != 2:
        return None
    if len(set(found)) != 2:
        raise LexbridgeError(
            f"{path} is about {' and '.join(labels)}, but the text has {', '.join(codes)}."
        )
    return found[0], found[1]


def _likeliest_languages(
    path: Path, rows: Sequence[_Row], vocabularies: Mapping[str, set[str]]
) -> Pair:
    """The two languages whose texts have most of the two columns' words; in a tie, the first."""
    columns = _words(row.source for row in rows), _words(row.target for row in rows)

    def shared(pair: Pair) -> int:
        return sum(len(columns[side] & vocabularies[code]) for side, code in enumerate(pair))

    best = max(permutations(vocabularies, 2), key=shared)
    if not shared(best):
        log.warning("No word of %s occurs in the text. Is it about these languages?", path)
    return best


def _words(texts: Iterable[str]) -> set[str]:
    return set(regex.findall(r"\w+", " ".join(islice(texts, _SAMPLE)).casefold()))


def _overrides(later: _Row, earlier: _Row) -> bool:
    weights = [0 if row.sheet is None else 1 if row.implied else 2 for row in (later, earlier)]
    if weights[0] == weights[1] and later.accepted != earlier.accepted:
        accepting, rejecting = (later, earlier) if later.accepted else (earlier, later)
        raise LexbridgeError(
            f"{later.source} = {later.target} is accepted in {accepting.place}, but rejected in "
            f"{rejecting.place}. Change one of the two."
        )
    return weights[0] > weights[1]
