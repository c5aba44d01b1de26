"""A folder's review: the user's decisions, notes and columns, and the file that holds them."""

import hashlib
import json
from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import Annotated

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError, with_config

from lexbridge.atomic import write_text
from lexbridge.corpus.codes import Pair
from lexbridge.corpus.text import normalise
from lexbridge.corpus.tokenizers import Tokenizer
from lexbridge.errors import LexbridgeError
from lexbridge.formats.sources import read_lines
from lexbridge.lexicon.store import WORDS

ACCEPT, REJECT, WITHDRAWN = "accept", "reject", "withdrawn"
DECISION, NOTE = "decision", "note"
DICTIONARY = "dictionary"
_ALWAYS_SAVED = "source", "target"

Key = tuple[Pair, ...]  # each language with its normalised text, sorted by language


@with_config(ConfigDict(extra="forbid"))
@dataclass(frozen=True)
class Record:
    """All that the user has said about two words, terms or sentences. It holds both ways."""

    languages: Pair
    source: str
    target: str
    decision: Annotated[str, Field(pattern=f"^({ACCEPT}|{REJECT}|{WITHDRAWN})?$")] = ""
    note: str = ""
    columns: dict[str, str] = field(default_factory=dict)  # the user's own, by header
    origin: str = WORDS  # a sheet of the workbook, or DICTIONARY

    @property
    def accepted(self) -> bool:
        return self.decision == ACCEPT

    @property
    def cells(self) -> dict[str, str]:
        """What a workbook shows, by header."""
        decision = "" if self.decision == WITHDRAWN else self.decision
        return {DECISION: decision, NOTE: self.note, **self.columns}

    @property
    def full_note(self) -> str:
        """The note, and then the user's own columns under their headers."""
        columns = (f"{header}: {text}" for header, text in self.columns.items())
        return "; ".join(filter(None, [self.note, *columns]))

    def reversed(self) -> "Record":
        first, second = self.languages
        return replace(self, languages=(second, first), source=self.target, target=self.source)


@with_config(ConfigDict(extra="forbid"))
@dataclass(frozen=True)
class Review:
    """The fields after `records` see to it that an edit is taken in only once."""

    records: list[Record] = field(default_factory=list)
    round: int = 0  # rises with each run that takes in a workbook
    taken_files: list[str] = field(default_factory=list)  # checksums
    taken_cells: dict[str, str] = field(default_factory=dict)  # a digest of place, and of value
    set_aside: list[str] = field(default_factory=list)  # checksums of copies before a fresh start

    @property
    def decisions(self) -> list[Record]:
        """The records that accept or reject a translation."""
        decided = (record for record in self.records if record.decision in (ACCEPT, REJECT))
        return [record for record in decided if record.source and record.target]


def between(records: Iterable[Record], pair: Pair) -> list[Record]:
    """Those about two languages, from the first to the second."""
    return [
        record if record.languages == pair else record.reversed()
        for record in records
        if set(record.languages) == set(pair)
    ]


def word_pairs(
    decisions: Iterable[Record], pair: Pair, tokenizers: Sequence[Tokenizer]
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


def pair_key(languages: Pair, source: str, target: str, keep_case: Collection[str]) -> Key:
    """Equal for all spellings of a pair, in either direction."""
    spelt = (
        (code, normalise(text, code, lowercase=code not in keep_case))
        for code, text in zip(languages, (source, target), strict=True)
    )
    return tuple(sorted(spelt))


def digest(*values: object) -> str:
    """Stands for the values where only their equality matters. White space doesn't count."""
    text = "\0".join("".join(str(value).split()) for value in values)
    return hashlib.sha256(text.encode()).hexdigest()[:12]


def load_review(path: Path) -> Review:
    try:
        return TypeAdapter(Review).validate_json("\n".join(read_lines(path)))
    except ValidationError as error:
        fault = error.errors()[0]
        place = [f"number {part + 1}" if isinstance(part, int) else part for part in fault["loc"]]
        raise LexbridgeError(
            f"{', '.join([str(path), *place])}: {fault['msg']}. Mend the file, or delete it to "
            "start afresh."
        ) from error


def save_review(path: Path, review: Review) -> None:
    """JSON with a record on each line, to be searched and edited by hand."""
    fields = asdict(review)
    filled = (
        {name: value for name, value in record.items() if value or name in _ALWAYS_SAVED}
        for record in fields.pop("records")
    )
    records = ",".join(f"\n    {json.dumps(record, ensure_ascii=False)}" for record in filled)
    lines = [f'  "records": [{records}\n  ]']
    lines += [f'  "{name}": {json.dumps(value)}' for name, value in fields.items()]
    write_text(path, "{\n" + ",\n".join(lines) + "\n}\n")
