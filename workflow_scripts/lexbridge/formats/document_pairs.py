"""Telling documents from texts that are paired already, and pairing two folders' files by name."""

import re
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path

from lexbridge.corpus.codes import Pair, base_code, full_code
from lexbridge.errors import LexbridgeError
from lexbridge.formats.documents import is_document
from lexbridge.formats.registry import (
    JSONL,
    LINES,
    TABLE,
    TMX,
    XLIFF,
    contents_of,
    files_by_language,
    listing,
)
from lexbridge.formats.sources import Source
from lexbridge.formats.unread import UNREAD_DOCUMENTS

_PLAIN = ".txt"
# Files with text that a user may expect to be read with a folder's documents.
_UNPAIRABLE = (*UNREAD_DOCUMENTS, *f"{TMX.suffixes} {XLIFF.suffixes} {TABLE.suffixes}".split())


@dataclass(frozen=True)
class DocumentFile:
    name: str  # its path in the folder or archive, or else its own name
    source: Source


def are_documents(sources: Mapping[str, Source], *, plain_too: bool = False) -> bool:
    """Whether each language is a document or a folder of them. Plain text counts beside one.

    With `plain_too`, it counts by itself, and is not taken for a file of lines. Documents then go
    before a memory in their folder. Without it, a folder that could be read as either is refused.
    """
    if any(source.column for source in sources.values()):
        return False
    if any(map(_holds_documents, sources.values())):
        return True
    if _pair_beside_memories(sources):
        if plain_too:
            return True
        _refuse_if_both(sources)
    files = [_place(source) for source in sources.values() if not source.is_container]
    is_table = len(set(files)) < len(files)  # one file with several languages
    return plain_too and not is_table and all(map(_is_plain, sources.values()))


def pair_files(
    sources: Mapping[str, Source], languages: Pair
) -> tuple[list[tuple[DocumentFile, DocumentFile]], list[Source]]:
    """Each document with its translation, and the files that have none or can't be read.

    Names pair if they are the same; or else without their language's code; or else without their
    ending too. The two folders may be one, or one may lie in the other.
    """
    first, second = (sources[code] for code in languages)
    if not first.is_container and not second.is_container:
        if _place(first) == _place(second):
            raise LexbridgeError(f"{first} has one language. Give each language its own document.")
        return [(_alone(first), _alone(second))], []
    marks = [_mark(code, other) for code, other in (languages, languages[::-1])]
    waiting = _own_files([_documents(first), _documents(second)], marks)
    keys: list[Callable[[str, int], str]] = [
        lambda name, side: name,
        lambda name, side: marks[side].sub("", name),
        lambda name, side: _without_ending(marks[side].sub("", name)).casefold(),
    ]
    pairs = []
    for key in keys:
        names: dict[str, tuple[list[str], list[str]]] = defaultdict(lambda: ([], []))
        for side, files in enumerate(waiting):
            for name in files:
                names[key(name, side)][side].append(name)
        for found in names.values():
            # A file that names its language goes before one that doesn't.
            marked = [list(filter(marks[side].search, found[side])) for side in (0, 1)]
            ones, others = (marked[side] or found[side] for side in (0, 1))
            if len(ones) == len(others) == 1:
                one, other = waiting[0][ones[0]], waiting[1][others[0]]
                if _place(one.source) != _place(other.source):
                    pairs.append((waiting[0].pop(one.name), waiting[1].pop(other.name)))
    if not pairs:
        raise LexbridgeError(
            f"No document of {first} has a partner in {second}. Files pair by name, as "
            f"guide.md does with guide.md, or guide.{languages[0]}.md with guide.{languages[1]}.md."
        )
    paired = {_place(file.source) for pair in pairs for file in pair}
    left = {_place(file.source): file.source for files in waiting for file in files.values()}
    for folder in (source for source in (first, second) if source.is_container):
        left |= {_place(f): f for f in listing(folder).values() if f.suffix in _UNPAIRABLE}
    pairs.sort(key=lambda pair: pair[0].name)
    return pairs, [source for place, source in left.items() if place not in paired]


def _holds_documents(source: Source) -> bool:
    """A folder doesn't if it is a corpus with some notes beside it."""
    if not source.is_container:
        return is_document(source)
    if by_language := files_by_language(source):
        return any(map(_holds_documents, by_language.values()))
    try:
        contents = contents_of(source)
    except LexbridgeError:
        return any(map(_may_be_document, listing(source, read_mes=True).values()))
    documents = list(filter(_may_be_document, listing(source).values()))
    return len(documents) > len(contents.files) and not contents.format.in_many_files


def _pair_beside_memories(sources: Mapping[str, Source]) -> bool:
    """Whether folders' documents pair by name, beside tables or memories such as earlier output."""
    if len(sources) != 2 or not all(source.is_container for source in sources.values()):
        return False
    first, second = sources
    try:
        formats = {contents_of(source).format for source in sources.values()}
        if not formats <= {LINES, TABLE, TMX, JSONL}:
            return False
        pairs, _ = pair_files(sources, (first, second))
    except LexbridgeError:
        return False
    without_read_mes = listing(sources[first])
    return any(file.name in without_read_mes for file, _ in pairs)


def _refuse_if_both(sources: Mapping[str, Source]) -> None:
    for contents in map(contents_of, sources.values()):
        if contents.documents_beside:
            folders = " ".join(f"{code}={source.path}" for code, source in sources.items())
            raise LexbridgeError(
                f"{contents.source} holds both {contents.format.name} and documents, such as "
                f"{contents.documents_beside[0]}. To read the former, name its files, such as "
                f"{contents.file}. To read the documents, pair them first: lexbridge bitext "
                f"{folders} --out FILE.tmx"
            )


def _may_be_document(file: Source) -> bool:
    return is_document(file) or file.suffix == _PLAIN


def _is_plain(source: Source) -> bool:
    if source.is_container:
        return all(map(_may_be_document, listing(source).values()))
    return contents_of(source).format is LINES


def _alone(source: Source) -> DocumentFile:
    if not is_document(source) and not _is_plain(source):
        raise LexbridgeError(
            f"{source} is {contents_of(source).format.name}, and can't be paired with a document."
        )
    return DocumentFile(source.file.name, source)


def _documents(source: Source) -> dict[str, DocumentFile]:
    if not source.is_container:
        return {source.file.name: _alone(source)}
    files = listing(source, read_mes=True)
    return {
        name: DocumentFile(name, file) for name, file in files.items() if _may_be_document(file)
    }


def _own_files(
    sides: list[dict[str, DocumentFile]], marks: list[re.Pattern[str]]
) -> list[dict[str, DocumentFile]]:
    """A file that both sides list is of the language that it names, or else of the inner folder."""
    names = [{_place(file.source): name for name, file in side.items()} for side in sides]
    for place in names[0].keys() & names[1].keys():
        claims = [
            (bool(marks[side].search(names[side][place])), -len(names[side][place]))
            for side in (0, 1)
        ]
        if claims[0] != claims[1]:
            loser = claims.index(min(claims))
            del sides[loser][names[loser][place]]
    return sides


def _mark(code: str, other: str) -> re.Pattern[str]:
    """A language's code in a path, with its separator: en/a.md, en_a.md, a.en.md or a-en-GB.md."""
    if base_code(code) == base_code(other):
        tag = re.escape(full_code(code)).replace("_", "[-_]")
    else:
        tag = re.escape(base_code(code)) + r"(?:[-_](?:[a-z]{2}|han[st]|\d{3}))?"
    leading = rf"(?<![^/]){tag}(?:[/_ -]|\.(?=[^/]*\.)|(?=\.\w+$))"
    trailing = rf"[._ -]{tag}(?=\.\w+(?:\.(?:gz|bz2|xz))?$)"
    return re.compile(f"{trailing}|{leading}", re.IGNORECASE)


def _without_ending(name: str) -> str:
    return Source(Path(name)).file.with_suffix("").as_posix()


def _place(source: Source) -> tuple[Path, str | None]:
    return source.path.resolve(), source.member
