"""From the files of one text to a Source for each language."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path

from lexbridge.corpus.codes import full_code, matching_codes
from lexbridge.errors import LexbridgeError
from lexbridge.formats import labels
from lexbridge.formats.columns import has_columns, is_bare_pairs, is_marked_as_table, no_header
from lexbridge.formats.reading import is_pipe
from lexbridge.formats.registry import LINES, TABLE, Contents, contents_of, files_by_language
from lexbridge.formats.source import SOURCE, TABLES, TARGET, Labels, Source

Text = str | PathLike[str] | Mapping[str, str | PathLike[str]]

_CODE = re.compile(r"[A-Za-z][A-Za-z0-9_]*")


def locate_text(
    corpus: Text,
    columns: Mapping[str, str | int] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    *,
    languages: Collection[str] = (),
    unnamed: Sequence[str] = (),
) -> dict[str, Source]:
    """Each language's place, in one file, folder or archive, or in one for each language code."""
    columns = columns or {}

    def opened(path: str | PathLike[str]) -> Source:
        return Source(Path(path), sheet=sheet, encoding=encoding).rereadable()

    if isinstance(corpus, Mapping):
        files = {path: opened(path) for path in set(corpus.values())}
        sources = {c: replace(files[path], column=columns.get(c)) for c, path in corpus.items()}
    elif columns:
        whole = opened(corpus)
        sources = {code: replace(whole, column=column) for code, column in columns.items()}
        sources |= {_name(code): whole for code in languages if _name(code) not in sources}
    else:
        sources = _all_languages(opened(corpus), languages, unnamed)
    for code in {*sources, *columns}:
        if not _CODE.fullmatch(code) or code not in sources:
            raise LexbridgeError(f"{code!r} is not the code of a language here, like en or pt_BR.")
    if languages:
        sources = {code: sources[code] for code in pick(languages, sources)}
    if len(sources) < 2:
        raise LexbridgeError("Two languages or more are needed: name a file or a column for each.")
    return sources


def sides_of(source: Source, languages: Sequence[str]) -> dict[str, Source]:
    """Known languages in one file, folder or archive: by their codes, or else in order."""
    source = source.rereadable()
    if files_by_language(source):
        return dict.fromkeys(languages, source)
    contents = _with_languages(source)
    if contents.format is TABLE and is_bare_pairs(contents.files[""]):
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
        return not is_marked_as_table(contents.files[""])
    return contents.format.holds == "one"


def _all_languages(
    source: Source, wanted: Collection[str], unnamed: Sequence[str]
) -> dict[str, Source]:
    if files := files_by_language(source):
        return {full_code(code): file for code, file in files.items()}
    if wanted:
        return sides_of(source, list(map(_name, wanted)))
    contents = _with_languages(source)
    if contents.format is TABLE and unnamed and is_bare_pairs(contents.files[""]):
        return sides_of(source, unnamed)
    found = labels.survey(contents)
    by_code = labels.languages(found, contents)
    if len(by_code) > 1:
        if contents.format.holds == "columns":
            return {code: replace(source, column=names[0]) for code, names in by_code.items()}
        return dict.fromkeys(by_code, replace(source, labels=found))
    if unnamed and contents.format.holds == "two" and sum(map(bool, found.counts.values())) == 2:
        roles = zip(unnamed, (SOURCE, TARGET), strict=True)
        return {code: replace(source, column=role) for code, role in roles}
    raise _too_few(source, contents, found)


def _too_few(source: Source, contents: Contents, found: Labels) -> LexbridgeError:
    filled = [name for name, count in found.counts.items() if count]
    empty = [name for name in found.counts if name not in filled]
    if contents.format is TABLE:
        if empty and not filled:
            return LexbridgeError(f"{source} has no sentences under its header.")
        if empty:
            return LexbridgeError(f"{source} has no sentences under {empty}.")
        if source.suffix not in TABLES and not has_columns(contents.files[""]):
            return LexbridgeError(
                f"{no_header(contents.files[''])} If it has one language, give each its own file, "
                f"as in en={source.path.name} es=ANOTHER."
            )
        return no_header(contents.files[""])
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


def _with_languages(source: Source) -> Contents:
    """The contents of a source that is to hold several languages. Plain text is then a table."""
    contents = contents_of(source)
    if contents.format is LINES:
        return replace(contents, format=TABLE)
    if contents.format.holds == "one":
        raise LexbridgeError(
            f"{source} is {contents.format.name}, which has one language. Give each language its "
            f"own, as in en={source.path.name} es=ANOTHER."
        )
    return contents


def pick(wanted: Collection[str], codes: Collection[str]) -> list[str]:
    """The codes that a user means, who may spell them in another way."""
    picked = []
    for code in wanted:
        fitting = matching_codes(code, codes)
        if len(fitting) != 1:
            raise LexbridgeError(f"`{code}` is not one of the languages: {', '.join(codes)}.")
        picked += fitting
    return picked


def _name(code: str) -> str:
    return code.strip().replace("-", "_")
