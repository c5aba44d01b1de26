"""Writing sentence pairs with their probabilities and references: TMX, TSV or JSON Lines."""

import csv
import json
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from lexbridge import __version__
from lexbridge.atomic import write_lines, writing
from lexbridge.corpus.codes import Pair, language_tag
from lexbridge.formats.tables import guard_formula
from lexbridge.formats.xml import DECLARATION, escaped

# JSON may leave these as they are, but some readers of lines break at them.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


@dataclass(frozen=True)
class ScoredPair:
    """One or more sentences with their translation."""

    source: str
    target: str
    score: float  # the probability that exactly these belong together
    source_refs: tuple[str, ...]
    target_refs: tuple[str, ...]

    @property
    def ref(self) -> str:
        return self.source_refs[0]


@dataclass(frozen=True)
class Unpaired:
    """A sentence that is in no pair."""

    language: str
    ref: str
    text: str
    reason: str  # reads on from a count


@dataclass
class PairedText:
    """Sentence pairs, and what is in none of them."""

    languages: Pair
    pairs: list[ScoredPair] = field(default_factory=list)
    unpaired: list[Unpaired] = field(default_factory=list)
    unpaired_files: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)


def json_line(record: object) -> str:
    return json.dumps(record, ensure_ascii=False).translate(_LINE_BREAKS)


def _write_tmx(path: Path, languages: Pair, pairs: Sequence[ScoredPair]) -> None:
    tags = list(map(language_tag, languages))

    def lines() -> Iterator[str]:
        yield DECLARATION
        yield '<tmx version="1.4">'
        yield (
            f'<header creationtool="lexbridge" creationtoolversion="{__version__}" '
            f'segtype="sentence" o-tmf="lexbridge" adminlang="en" srclang="{tags[0]}" '
            'datatype="plaintext"/>'
        )
        yield "<body>"
        seen: Counter[str] = Counter()  # a paragraph may have several pairs
        for pair in pairs:
            seen[pair.ref] += 1
            tuid = pair.ref if seen[pair.ref] == 1 else f"{pair.ref}#{seen[pair.ref]}"
            yield f'<tu tuid="{escaped(tuid)}">'
            yield f'  <prop type="x-score">{pair.score:.3f}</prop>'
            sides = (pair.source, pair.source_refs), (pair.target, pair.target_refs)
            for tag, (text, refs) in zip(tags, sides, strict=True):
                props = "".join(f'<prop type="x-ref">{escaped(ref)}</prop>' for ref in refs)
                yield f'  <tuv xml:lang="{tag}">{props}<seg>{escaped(text)}</seg></tuv>'
            yield "</tu>"
        yield "</body>"
        yield "</tmx>"

    write_lines(path, lines())


def _write_tsv(path: Path, languages: Pair, pairs: Sequence[ScoredPair]) -> None:
    with writing(path) as file:
        writer = csv.writer(file, delimiter="\t", lineterminator="\n")
        writer.writerow([*languages, "score", *(f"{code} refs" for code in languages)])
        for pair in pairs:
            refs = map("; ".join, (pair.source_refs, pair.target_refs))
            cells = pair.source, pair.target, f"{pair.score:.3f}", *refs
            writer.writerow(guard_formula(" ".join(cell.splitlines())) for cell in cells)


def _write_jsonl(path: Path, languages: Pair, pairs: Sequence[ScoredPair]) -> None:
    source, target = languages
    records = (
        {
            source: pair.source,
            target: pair.target,
            "score": round(pair.score, 3),
            "refs": {source: pair.source_refs, target: pair.target_refs},
        }
        for pair in pairs
    )
    write_lines(path, map(json_line, records))


WRITERS = {".tmx": _write_tmx, ".tsv": _write_tsv, ".jsonl": _write_jsonl}
