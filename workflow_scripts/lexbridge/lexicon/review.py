"""A folder's review: the user's decisions, notes and columns, and the file that holds them."""

import hashlib
import json
from collections.abc import Collection, Iterable, Sequence
from dataclasses import asdict, dataclass, field, replace
from itertools import product
from pathlib import Path
from typing import Annotated, Any

from pydantic import ConfigDict, Field, TypeAdapter, ValidationError, with_config

from lexbridge.atomic import write_text
from lexbridge.corpus.codes import Pair
from lexbridge.corpus.text import normalise
from lexbridge.corpus.tokenizers import Tokenizer
from lexbridge.errors import LexbridgeError
from lexbridge.formats.glossary import (
    DEFINITION,
    FORBIDDEN,
    NOTE,
    PART_OF_SPEECH,
    PREFERRED,
    LiftIds,
)
from lexbridge.formats.sources import read_lines
from lexbridge.lexicon.store import SUSPECTS, WORDS

ACCEPT, REJECT, WITHDRAWN = "accept", "reject", "withdrawn"
NOT_A_TERM = "not a term"
REJECTED = "rejected"  # how a workbook and a page mark such a translation
DECISIONS = ACCEPT, REJECT, PREFERRED, FORBIDDEN, NOT_A_TERM
COUNTS_AS = {PREFERRED: ACCEPT, FORBIDDEN: REJECT}
DECISION, MERGE, SPLIT = "decision", "merge into", "split off"
# The columns of a workbook that are fields of a record, each with its field's name.
FIELDS = {name: name.replace(" ", "_") for name in (NOTE, DEFINITION, PART_OF_SPEECH, MERGE, SPLIT)}
DICTIONARY = "dictionary"
_ALWAYS_SAVED = "source", "target"
_Decision = Annotated[str, Field(pattern=f"^({'|'.join(DECISIONS)}|{WITHDRAWN})?$")]

Key = tuple[Pair, ...]  # each language with its normalised text, sorted by language


@with_config(ConfigDict(extra="forbid"))
@dataclass(frozen=True)
class Record:
    """All that the user has said about two words, terms or sentences. It holds both ways.

    Only PREFERRED and FORBIDDEN have a direction: they are said of the target. What is said of the
    source alone (NOT_A_TERM, `merge_into` and `split_off`) stands in a record without a target.
    """

    languages: Pair
    source: str
    target: str
    decision: _Decision = ""
    note: str = ""
    columns: dict[str, str] = field(default_factory=dict)  # the user's own, by header
    origin: str = WORDS  # a sheet of the workbook, or DICTIONARY
    reverse: _Decision = ""  # the decision from target to source, if it doesn't follow
    definition: str = ""
    part_of_speech: str = ""
    merge_into: str = ""  # the entry that the source belongs to
    split_off: str = ""  # forms that don't belong to the source's entry, with ; between them
    lift: LiftIds | None = None
    concept: str = ""  # shared by the pairs of one entry of a client's termbase

    @property
    def accepted(self) -> bool:
        return self.decision in (ACCEPT, PREFERRED)

    @property
    def rejected(self) -> bool:
        return self.decision in (REJECT, FORBIDDEN)

    @property
    def status(self) -> str:
        """The target's: PREFERRED, FORBIDDEN or empty."""
        return self.decision if self.decision in COUNTS_AS else ""

    @property
    def cells(self) -> dict[str, str]:
        """What a workbook shows, by header."""
        decision = "" if self.decision == WITHDRAWN else self.decision
        texts = {header: getattr(self, name) for header, name in FIELDS.items()}
        return {DECISION: decision, **texts, **self.columns}

    @property
    def full_note(self) -> str:
        """The note, and then the user's own columns under their headers."""
        columns = (f"{header}: {text}" for header, text in self.columns.items())
        return "; ".join(filter(None, [self.note, *columns]))

    def with_cell(self, header: str, text: str) -> "Record":
        """With another text under a header of FIELDS, or under one of the user's own."""
        columns = {name: value for name, value in (self.columns | {header: text}).items() if value}
        changes: dict[str, Any] = (
            {FIELDS[header]: text} if header in FIELDS else {"columns": columns}
        )
        return replace(self, **changes)

    def reversed(self) -> "Record":
        first, second = self.languages
        decision = self.reverse or without_status(self.decision)
        follows = self.decision == without_status(decision)
        return replace(
            self,
            languages=(second, first),
            source=self.target,
            target=self.source,
            decision=decision,
            reverse="" if follows else self.decision,
        )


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
        """The records that accept or reject a translation, or say that a source is no term."""
        return [
            record
            for record in self.records
            if record.decision in DECISIONS
            and record.source
            and (record.target or record.decision == NOT_A_TERM)
        ]


def without_status(decision: str) -> str:
    """ACCEPT for PREFERRED, and REJECT for FORBIDDEN."""
    return COUNTS_AS.get(decision, decision)


def between(records: Iterable[Record], pair: Pair) -> list[Record]:
    """Those about two languages, from the first to the second, but none about a target alone."""
    directed = (
        record if record.languages == pair else record.reversed()
        for record in records
        if set(record.languages) == set(pair)
    )
    return [record for record in directed if record.source or record.origin == SUSPECTS]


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
        elif decision.rejected and len(source) == len(target) == 1:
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
