"""The formats of corpora, and which of them a file, a folder or an archive holds.

A new format is a function from a Source to its Units, and a line in FORMATS.
"""

import codecs
import os
import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from itertools import filterfalse
from pathlib import Path, PurePosixPath
from typing import Literal, Self

from lexbridge.corpus.codes import base_code, names_language
from lexbridge.errors import LexbridgeError, some
from lexbridge.formats.bibles import SETTINGS, read_bible_xml, read_ebible, read_project, read_usfm
from lexbridge.formats.documents import is_document
from lexbridge.formats.gettext import read_catalogue
from lexbridge.formats.jsonl import read_jsonl
from lexbridge.formats.memories import read_flextext, read_tmx, read_xliff
from lexbridge.formats.sources import ORIGINAL, TARGET, Source, Unit, open_archive, read_plain
from lexbridge.formats.tables import TABLES, ColumnName, read_coded_columns
from lexbridge.formats.unread import refuse_unread

MOST_UNITS, MOST_CHARACTERS = 1_000_000, 200_000_000

_BYTE_ORDER_MARKS = codecs.BOM_UTF8 + codecs.BOM_UTF16
_HIDDEN = re.compile(r"(?:^|/)(?:\.[^./]|~\$|__MACOSX/|thumbs\.db$)", re.IGNORECASE)
_READ_ME = re.compile(
    r"(?:^|/)(?:readme|licen[cs]e|copying|citation)(?:\.(?:txt|md|html?|pdf))?$", re.IGNORECASE
)


@dataclass(frozen=True)
class Format:
    name: str
    read: Callable[[Source], Iterator[Unit]]
    suffixes: str = ""
    start: str | None = None  # matches the start of such a file, if its name doesn't tell
    # Its languages: just one; a source and a target; any number, by their tags; or as columns.
    holds: Literal["one", "two", "tags", "columns"] = "one"
    joined_by: Literal["position", "verse", "key"] = "position"  # to another file's languages
    in_many_files: bool = False  # a folder of them is one corpus


def _root(name: str) -> str:
    return rf"\s*(?:<[?!][^<]*)*<(?:\w+:)?(?:{name})[\s/>]"


LINES = Format("plain text", read_plain)
EBIBLE = Format("eBible", read_ebible, joined_by="verse")
TABLE = Format("a table", read_coded_columns, " ".join(TABLES), holds="columns")
BIBLE = Format("Bible XML", read_bible_xml, ".xml", _root("cesDoc"), joined_by="verse")
USFM = Format("USFM", read_usfm, ".usfm .sfm .ptx", r"\s*\\id\s", "one", "verse", True)
_PO_START = r'(?:#.*\n|\s)*msg(?:id|ctxt)\s*"'
PO = Format("PO", read_catalogue, ".po .pot", _PO_START, "two", "key", True)
MO = Format("MO", read_catalogue, ".mo .gmo", None, "two", "key", True)
TMX = Format("TMX", read_tmx, ".tmx", _root("tmx"), "tags", "position", True)
_XLIFF_SUFFIXES = ".xlf .xliff .sdlxliff .mqxliff .mxliff .txlf"
XLIFF = Format("XLIFF", read_xliff, _XLIFF_SUFFIXES, _root("xliff"), "two", "key", True)
_FLEX_START = _root("document") + r"[^<]*<interlinear-text"
FLEX = Format("FLEx text", read_flextext, ".flextext", _FLEX_START, "tags", "position", True)
JSONL = Format("JSON Lines", read_jsonl, ".jsonl .ndjson .json", r'\{\s*"[^"\n]*"\s*:', "columns")
FORMATS = (TABLE, BIBLE, USFM, PO, MO, TMX, XLIFF, FLEX, JSONL)
_BY_SUFFIX = {suffix: format_ for format_ in FORMATS for suffix in format_.suffixes.split()}


@dataclass(frozen=True)
class Contents:
    """The files that make up one corpus, each with the name that its references begin with."""

    source: Source  # the file, folder or archive
    format: Format
    files: dict[str, Source]
    tables_beside: tuple[str, ...] = ()  # by name; they are not read
    documents_beside: tuple[str, ...] = ()
    columns: Mapping[str, ColumnName] = field(default_factory=dict)  # to be read, by language

    @property
    def file(self) -> Source:
        """The first file, which in most formats is the only one."""
        return next(iter(self.files.values()))

    def read_as(self, format_: Format) -> Self:
        """Plain text may be a table or a Bible, which shows only from what it is read with."""
        return replace(self, format=format_) if self.format is LINES else self


def contents_of(source: Source) -> Contents:
    """What a file is, or which corpus a folder or an archive holds."""
    if not source.is_container:
        return Contents(source, _format_of(source), {"": source})
    files = listing(source)
    if books := _paratext_books(source, files):
        return Contents(source, USFM, books)
    by_format: dict[Format, dict[str, Source]] = {}
    for name, file in files.items():
        if file.suffix in _BY_SUFFIX and file.suffix != ".pot":
            by_format.setdefault(_BY_SUFFIX[file.suffix], {})[name] = file
    if PO in by_format:
        by_format.pop(MO, None)
    documents = tuple(name for name, file in files.items() if is_document(file))
    collections = [format_ for format_ in by_format if format_.in_many_files]
    if len(collections) == 1:
        (format_,) = collections
        tables = tuple(by_format.get(TABLE, ()))
        return Contents(source, format_, by_format[format_], tables, documents)
    known = [file for group in by_format.values() for file in group.values()]
    if len(candidates := known or list(files.values())) == 1:
        return Contents(source, _format_of(candidates[0]), {"": candidates[0]}, (), documents)
    if not files:
        raise LexbridgeError(f"{source} holds no corpus.")
    names = some(list(files), 6)
    if documents:
        raise LexbridgeError(
            f"{source} holds documents, which don't make one corpus: {names}. Give a folder for "
            f"each language, even the same one, as in en={source.path} es={source.path}."
        )
    raise LexbridgeError(
        f"{source} holds several files that don't make one corpus: {names}. Name the files to read "
        "or, of an archive, unpack it first (or set `member` in a config)."
    )


def files_by_language(source: Source) -> dict[str, Source]:
    """In a folder or archive, a file for each language: corpus.en and corpus.de, or en.txt."""
    files = list(listing(source).values()) if source.is_container else []
    if any(_BY_SUFFIX.get(file.suffix, LINES).in_many_files for file in files):
        return {}
    if any(file.file.name == SETTINGS for file in files):  # a Paratext project
        return {}
    by_ending = [
        (file.file.suffix[1:], file)
        for file in files
        if file.suffix not in _BY_SUFFIX and not is_document(file)
    ]
    by_stem = [
        (code, file)
        for file in files
        # A whole name of three letters, as in one.txt, is more likely a word.
        if (code := file.file.stem.rpartition(".")[2]) != file.file.stem
        or len(base_code(code)) == 2
    ]
    for named in (by_ending, by_stem):
        found = [(code, file) for code, file in named if names_language(code)]
        if 1 < len(found) == len(dict(found)):
            return dict(found)
    return {}


def files_in(path: str) -> list[str]:
    """If `path` is a folder, its files: editing one doesn't change the folder's own date."""
    folder = Source(Path(path))
    return [str(file.path) for file in listing(folder).values()] if folder.path.is_dir() else []


def read_units(contents: Contents) -> Iterator[Unit]:
    """The units of all the files, with a message's translations from several files together."""
    units = _each_unit(contents)
    is_merged = len(contents.files) > 1 and contents.format.joined_by == "key"
    return _merged_by_message(units) if is_merged else units


def _each_unit(contents: Contents) -> Iterator[Unit]:
    """Units that aren't joined by position are all in memory at once, so they have a limit."""
    format_ = contents.format
    is_named = len(contents.files) > 1 and format_.joined_by != "verse"
    count = characters = 0
    with open_archive(contents.file.path) if contents.file.member else nullcontext() as archive:
        for name, file in contents.files.items():
            for unit in format_.read(replace(file, archive=archive)):
                if format_.joined_by != "position":
                    count += 1
                    characters += sum(map(len, unit.texts.values()))
                if count > MOST_UNITS or characters > MOST_CHARACTERS:
                    raise LexbridgeError(
                        f"{contents.file}: too large. A corpus in {format_.name} may have "
                        f"{MOST_UNITS:,} segments and {MOST_CHARACTERS:,} characters. Give a part "
                        "of it, or convert it to a table."
                    )
                yield unit._replace(ref=f"{name}:{unit.ref}") if is_named else unit


def _merged_by_message(units: Iterable[Unit]) -> Iterator[Unit]:
    """Put a message's translations from several files into one unit.

    A file in the source language adds no language, but it may reword the message.
    """
    messages: dict[tuple[str, str, int], Unit] = {}
    seen: Counter[tuple[str, str, str]] = Counter()
    for unit in sorted(_without_templates(list(units)), key=lambda unit: ORIGINAL in unit.texts):
        (source, _), (target, translation) = unit.texts.items()
        language = base_code(target if source == ORIGINAL else source)
        seen[unit.key, language, target] += 1
        place = (unit.key, language, seen[unit.key, language, target])
        if not (earlier := messages.get(place)):
            messages[place] = unit
        elif source != ORIGINAL:
            earlier.texts[target] = translation
            messages[place] = earlier._replace(left_out={**earlier.left_out, **unit.left_out})
        elif translation:
            earlier.texts[next(iter(earlier.texts))] = translation
    return iter(messages.values())


def _without_templates(units: list[Unit]) -> list[Unit]:
    """A template names no other language than its source's, and has at most copies of that."""
    translating = set()
    for unit in units:
        (source, text), (target, translation) = unit.texts.items()
        is_foreign = source != ORIGINAL and base_code(target) not in (TARGET, base_code(source))
        if is_foreign or translation not in ("", text):
            translating.add((source, target))
    return [unit for unit in units if tuple(unit.texts) in translating] or units


def _format_of(file: Source) -> Format:
    refuse_unread(file, file.suffix)
    if is_document(file):
        raise LexbridgeError(
            f"{file} is a document, which is read only beside its translation. Give each language "
            f"its own, as in en={file.file.name} es=ANOTHER."
        )
    named = _BY_SUFFIX.get(file.suffix)
    if named not in (None, BIBLE):
        return named
    with file.open() as stream:
        first_bytes = stream.read(4096)
    # The marks of a format are ASCII, which UTF-16 pads with NUL.
    start = first_bytes.lstrip(_BYTE_ORDER_MARKS).replace(b"\0", b"").decode("ascii", "replace")
    for format_ in FORMATS:
        if format_.start and re.match(format_.start, start):
            return format_
    if (named or start.startswith("<?xml")) and (root := re.match(_root(r"(\w+)"), start)):
        refuse_unread(file, root[1])
        return BIBLE
    if first_bytes.startswith((b"PK\3\4", b"\x1f\x8b")):
        raise LexbridgeError(f"{file} is packed. Give it a name that ends in .zip, .xlsx or .gz.")
    return named or LINES


def listing(source: Source, *, read_mes: bool = False) -> dict[str, Source]:
    """The files in a folder or archive by their names in it, without hidden ones and read-mes."""
    if source.path.is_dir():
        files = {}
        for folder, folders, names in os.walk(source.path):
            folders[:] = [name for name in folders if not name.startswith(".")]
            for path in filter(Path.is_file, (Path(folder, name) for name in names)):
                files[path.relative_to(source.path).as_posix()] = replace(source, path=path)
    else:
        with open_archive(source.path) as archive:
            names = [name for name in archive.names() if name.startswith(source.member or "")]
        files = {name: replace(source, member=name) for name in names}
    shown = filterfalse(_HIDDEN.search, sorted(files))
    return {name: files[name] for name in shown if read_mes or not _READ_ME.search(name)}


def _paratext_books(source: Source, files: dict[str, Source]) -> dict[str, Source]:
    projects = [PurePosixPath(name) for name in files if PurePosixPath(name).name == SETTINGS]
    if not projects:
        return {}
    depth = min(len(path.parts) for path in projects)
    top = [path for path in projects if len(path.parts) == depth]
    if len(top) > 1:
        names = ", ".join(str(path.parent) for path in top)
        raise LexbridgeError(f"{source} holds several Paratext projects: {names}. Name one.")
    ending = read_project(files[str(top[0])]).ending.lower()
    return {
        name: file
        for name, file in files.items()
        if ending and PurePosixPath(name).parent == top[0].parent and name.lower().endswith(ending)
    }
