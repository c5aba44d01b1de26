"""Finding each language of a text, or of several texts that are read as one corpus."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

from lexbridge.corpus.codes import base_code, full_code, is_code, matching_codes
from lexbridge.errors import LexbridgeError
from lexbridge.formats.labels import SIDES, Labels, refuse_to_mix, with_several_regions
from lexbridge.formats.registry import LINES, TABLE, Contents, contents_of, files_by_language
from lexbridge.formats.sources import (
    ORIGINAL,
    ROLES,
    SOURCE,
    TARGET,
    Source,
    clean,
    is_pipe,
)
from lexbridge.formats.tables import Table

Text = str | PathLike[str] | Mapping[str, str | PathLike[str]]
_Located = Mapping[str, Mapping[str, Source]]  # by the text's name, and by its code for a language


_CODE = re.compile(r"[A-Za-z][A-Za-z0-9_]*")


def locate(
    corpus: Text | Sequence[Text],
    columns: Mapping[str, str | int] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    *,
    languages: Collection[str] = (),
    unnamed: Sequence[str] = (),
) -> dict[str, Source]:
    """Each language's place in a text, or in several that are read one after another.

    A text is a file, folder or archive, or one of these for each language code. `languages` picks
    some of those that are there. `unnamed` gives codes to the two sides of a file that doesn't
    say what its languages are.
    """
    texts = [corpus] if isinstance(corpus, str | PathLike | Mapping) else _distinct(corpus)
    if len(texts) == 1:
        return _locate_text(texts[0], columns, sheet, encoding, languages, unnamed)
    wanted = list(map(_underscored, languages))
    sides = wanted if len(wanted) == 2 else unnamed
    located: dict[str, dict[str, Source]] = {}
    for name, text in _by_name(texts).items():
        if _is_template(text, encoding):
            located[name] = {}
        else:
            fitting = columns if _takes_columns(text, columns or {}) else None
            located[name] = _locate_text(text, fitting, sheet, encoding, (), sides)
        for source in located[name].values():
            if source.labels:
                source.labels.units = None  # many files' worth would fill the memory
    nameless = [name for name, sources in located.items() if sources.keys() == set(unnamed)]
    if unnamed and 0 < len(nameless) < sum(map(bool, located.values())):
        raise LexbridgeError(
            f"{nameless[0]} doesn't name its languages, so it can't be joined to the other texts. "
            "Give it a header of language codes, or give its files as CODE=FILE."
        )
    sources = _joined(located, wanted)
    if len(sources) < 2:
        raise LexbridgeError(f"There are no translations to read in {list(located)}.")
    return sources


def sides_of(source: Source, languages: Sequence[str]) -> dict[str, Source]:
    """Known languages in one file, folder or archive: by their codes, or else in order."""
    source = source.rereadable()
    if not files_by_language(source) and _is_bare_pairs(_with_languages(source)):
        return {code: replace(source, column=n) for n, code in enumerate(languages, 1)}
    return dict.fromkeys(languages, source)


def has_one_language(path: Path, encoding: str | None = None) -> bool:
    """Whether it is one side of a text, such as plain lines or a Bible. A pipe is taken for one."""
    source = Source(path, encoding=encoding)
    if is_pipe(path):
        return True
    if files_by_language(source):
        return False
    contents = contents_of(source)
    if contents.format is LINES:
        return not Table(contents.file).is_marked
    return contents.format.holds == "one"


def pick(wanted: Collection[str], codes: Collection[str]) -> list[str]:
    """The codes that a user means, who may spell them in another way."""
    picked = []
    for code in wanted:
        fitting = matching_codes(code, codes)
        if len(fitting) != 1:
            raise LexbridgeError(f"`{code}` is not one of the languages: {', '.join(codes)}.")
        picked += fitting
    return picked


def _underscored(code: str) -> str:
    return code.strip().replace("-", "_")


def _locate_text(
    corpus: Text,
    columns: Mapping[str, str | int] | None,
    sheet: str | None,
    encoding: str | None,
    languages: Collection[str],
    unnamed: Sequence[str],
) -> dict[str, Source]:
    """Each language's place, in one file, folder or archive, or in one for each language code."""
    columns = columns or {}
    wanted = list(map(_underscored, languages))

    def opened(path: str | PathLike[str]) -> Source:
        return Source(Path(path), sheet=sheet, encoding=encoding).rereadable()

    if isinstance(corpus, Mapping):
        files = {path: opened(path) for path in set(corpus.values())}
        sources = {c: replace(files[path], column=columns.get(c)) for c, path in corpus.items()}
    elif columns:
        whole = opened(corpus)
        sources = {code: replace(whole, column=column) for code, column in columns.items()}
        sources |= {code: whole for code in wanted if code not in sources}
    else:
        sources = _all_languages(opened(corpus), wanted, unnamed)
    for code in {*sources, *columns}:
        if not _CODE.fullmatch(code) or code not in sources:
            raise LexbridgeError(f"{code!r} is not the code of a language here, like en or pt_BR.")
    if languages:
        sources = {code: sources[code] for code in pick(languages, sources)}
    if len(sources) < 2:
        raise LexbridgeError("Two languages or more are needed: name a file or a column for each.")
    return sources


def _all_languages(
    source: Source, wanted: Sequence[str], unnamed: Sequence[str]
) -> dict[str, Source]:
    if files := files_by_language(source):
        return {full_code(code): file for code, file in files.items()}
    if wanted:
        return sides_of(source, wanted)
    contents = _with_languages(source)
    if unnamed and _is_bare_pairs(contents):
        return sides_of(source, unnamed)
    found = Labels(contents)
    by_code = found.by_language()
    if len(by_code) > 1:
        if contents.format.holds == "columns":
            return {code: replace(source, column=names[0]) for code, names in by_code.items()}
        return dict.fromkeys(by_code, replace(source, labels=found))
    if unnamed and contents.format.holds == "two" and len(found.filled) == 2:
        roles = zip(unnamed, (SOURCE, TARGET), strict=True)
        return {code: replace(source, column=role) for code, role in roles}
    raise _too_few(source, found)


def _with_languages(source: Source) -> Contents:
    """The contents of a source that is to hold several languages. Plain text is then a table."""
    contents = contents_of(source).read_as(TABLE)
    if contents.format.holds == "one":
        raise LexbridgeError(
            f"{source} is {contents.format.name}, which has one language. Give each language its "
            f"own, as in en={source.path.name} es=ANOTHER."
        )
    return contents


def _is_bare_pairs(contents: Contents) -> bool:
    return contents.format is TABLE and Table(contents.file).is_bare_pairs


def _too_few(source: Source, found: Labels) -> LexbridgeError:
    """Why no two languages were found."""
    contents, filled = found.contents, found.filled
    empty = [name for name in found.counts if name not in filled]
    if contents.format is TABLE:
        if empty and not filled:
            return LexbridgeError(f"{source} has no sentences under its header.")
        if empty:
            return LexbridgeError(f"{source} has no sentences under {empty}.")
        table = Table(contents.file)
        message = (
            f"{table.source} has no header of language codes. {table.describe_top()} Name each "
            'language\'s column, as in --column en="Free translation", or without a header '
            "--column en=1."
        )
        if not table.has_columns:
            message += (
                " If it has one language, give each its own file, as in "
                f"en={source.path.name} es=ANOTHER."
            )
        return LexbridgeError(message)
    if not filled:
        return LexbridgeError(f"{source} has no text. It was read as {contents.format.name}.")
    if len(filled) == 1:
        return LexbridgeError(f"{source} has no translations: all its text is in `{filled[0]}`.")
    if contents.format.holds == "two":
        return LexbridgeError(
            f"{source} doesn't say which two languages it has. Name them, as in "
            "--column en=source --column de=target."
        )
    return LexbridgeError(
        f"{source} has no two language codes among {filled[:12]}. Name each language's key, as in "
        f"--column en={filled[-1]}."
    )


def _distinct(texts: Sequence[Text]) -> list[Text]:
    """Leave out a text that is given twice, or that is a part of a folder that is given too."""
    by_files: dict[frozenset[Path], Text] = {}
    for text in texts:
        by_files.setdefault(frozenset(path.resolve() for path in _files(text)), text)
    return [text for files, text in by_files.items() if not any(files < more for more in by_files)]


def _files(text: Text) -> list[Path]:
    if isinstance(text, Mapping):
        return list(map(Path, text.values()))
    source = Source(Path(text))
    if not source.path.is_dir():
        return [source.path]
    files = files_by_language(source) or contents_of(source).files
    return [file.path for file in files.values()]


def _by_name(texts: Sequence[Text]) -> dict[str, Text]:
    """A text's name is the path of its first file, from the folder that holds them all."""
    firsts = [
        next(iter(text.values()), "") if isinstance(text, Mapping) else text for text in texts
    ]
    paths = [Path(first).absolute() for first in firsts]
    folder = os.path.commonpath([path.parent for path in paths] or [Path()])
    named: dict[str, Text] = {}
    for number, (path, text) in enumerate(zip(paths, texts, strict=True), 1):
        name = clean(os.fsencode(path.relative_to(folder).as_posix()).decode(errors="replace"))
        named[f"{name} ({number})" if name in named else name] = text
    return named


def _single_source(text: Text, encoding: str | None = None) -> Source | None:
    """The text's one file or collection, if it can be looked at before it is read."""
    if isinstance(text, Mapping) or is_pipe(Path(text)):
        return None
    source = Source(Path(text), encoding=encoding)
    return None if files_by_language(source) else source


def _is_template(text: Text, encoding: str | None) -> bool:
    """Whether it is a catalogue without translations, such as a pattern like *.xliff takes in."""
    source = _single_source(text, encoding)
    if not source or (contents := contents_of(source)).format.holds != "two":
        return False
    samples = Labels(contents).samples
    return len({tuple(texts) for label, texts in samples.items() if label != ORIGINAL}) < 2


def _takes_columns(text: Text, columns: Mapping[str, str | int]) -> bool:
    """A table's headers and positions don't apply to a memory or a catalogue beside it."""
    source = _single_source(text)
    if not source or contents_of(source).format.holds not in ("two", "tags"):
        return True
    names = [str(column).lower() for column in columns.values()]
    return all(name in SIDES or is_code(name) for name in names)


def _joined(located: _Located, wanted: Sequence[str]) -> dict[str, Source]:
    """Regions merge as they do in one file: unless a text has both, or they are picked apart."""
    all_codes = list(dict.fromkeys(code for sources in located.values() for code in sources))
    apart = with_several_regions(located.values())

    def common_code(code: str, tag: str) -> str:
        if wanted:
            return next(iter(matching_codes(tag, wanted)), "")
        if base_code(code) in apart:
            return next(iter(matching_codes(tag, all_codes)), code)
        spellings = [other for other in all_codes if base_code(other) == base_code(code)]
        return code if len(spellings) == 1 else base_code(code)

    joined: dict[str, dict[str, Source | None]] = defaultdict(lambda: dict.fromkeys(located))
    tags: dict[str, list[str]] = defaultdict(list)
    for name, sources in located.items():
        for code, source in sources.items():
            for tag in _tags(code, source):
                if common := common_code(code, tag):
                    joined[common][name] = source
                    tags[common].append(tag)
    codes_together = [tuple(sources) for sources in located.values()]
    for code, found in tags.items():
        refuse_to_mix("The text", code, dict.fromkeys(found), codes_together)
    return {code: _as_one(joined[code]) for code in (pick(wanted, joined) if wanted else joined)}


def _tags(code: str, source: Source) -> list[str]:
    """A file's own labels for a language, with the regions and scripts that its code leaves out."""
    if not source.labels:
        return [code]
    names = [name for name in source.labels.filled if name not in ROLES]
    return [name for name in names if full_code(name) == code] or matching_codes(code, names)


def _as_one(joined: Mapping[str, Source | None]) -> Source:
    sources = [source for source in joined.values() if source]
    return Source(sources[0].path, shown=" + ".join(map(str, sources)), joined=joined)
