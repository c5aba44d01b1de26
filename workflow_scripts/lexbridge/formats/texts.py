"""Finding each language of a text, or of several texts that are read as one corpus."""

import os
import re
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from os import PathLike
from pathlib import Path

from lexbridge.corpus.codes import (
    base_code,
    full_code,
    is_code,
    matching_codes,
    names_language,
    script_of,
)
from lexbridge.errors import LexbridgeError
from lexbridge.formats.documents import is_document
from lexbridge.formats.registry import (
    LINES,
    TABLE,
    Contents,
    contents_of,
    files_by_language,
    read_units,
)
from lexbridge.formats.sources import (
    FUZZY,
    ORIGINAL,
    ROLES,
    SOURCE,
    TARGET,
    Source,
    Unit,
    clean,
    is_pipe,
)
from lexbridge.formats.tables import Table

Text = str | PathLike[str] | Mapping[str, str | PathLike[str]]
_Located = Mapping[str, Mapping[str, Source]]  # by the text's name, and by its code for a language
_SourceAt = Callable[[Path], Source]  # adds how the user wants the files read

_CODE = re.compile(r"[A-Za-z][A-Za-z0-9_]*")

_SIDES = {SOURCE: SOURCE, "msgid": SOURCE, TARGET: TARGET, "msgstr": TARGET}

_MOST_LABELS, _MOST_COMBINATIONS = 2000, 100_000
_MOST_KEPT = 120_000_000  # roughly, bytes of units
_SAMPLE = 200  # texts of a column that tell whether it holds sentences
_NUMBER = re.compile(r"[\W\d]+")
# A key such as menu.open or item_7, an address, a time, or a reference such as GEN 1:1.
_IDENTIFIER = re.compile(r"(?=.*(?:\d|\w[_./:]+\w))[!-~]+|(?:[!-~]+ ){1,2}\d+:[\d:.a-z+-]+")
_NUMBERED = re.compile(r"(?:\S+ ){1,2}[\d.]+")  # Step 1 is a text, or else a row's name
_ROW_NAME = re.compile(r"id|no|nr", re.IGNORECASE)
_DOUBTFUL_NAME = re.compile(r"id|[a-z]{3}", re.IGNORECASE)
_WORD, _SENTENCE = re.compile(r"[!-~]+"), re.compile(r"(?s)\S+\s.*")


class Labels:
    """A file's own names for its languages, and what one pass over it shows about them."""

    def __init__(self, contents: Contents) -> None:
        self.contents = contents
        self.counts: Counter[str] = Counter()  # of texts, in the order met
        self.together: set[tuple[str, ...]] = set()  # labels that share a unit
        self.samples: dict[str, list[str]] = defaultdict(list)
        # All the units, if they are few enough to save a second pass.
        self.units: list[Unit] | None = None if contents.format is TABLE else []
        size, has_fuzzy = 0, False
        for unit in read_units(contents):
            has_fuzzy |= FUZZY in unit.left_out.values()
            if len(self.together) < _MOST_COMBINATIONS:
                self.together.add(tuple(unit.texts))
            for label, text in unit.texts.items():
                size += 300 + len(text)
                filled = bool(text.strip())
                self.counts[label] += filled
                if filled and self.counts[label] <= _SAMPLE:
                    self.samples[label].append(text[:200].strip())
            if len(self.counts) > _MOST_LABELS:
                raise LexbridgeError(
                    f"{contents.file} has over {_MOST_LABELS:,} languages or keys."
                )
            if self.units is not None and max(size, 500 * len(self.units)) < _MOST_KEPT:
                self.units.append(unit)
            else:
                self.units = None
        self.filled = [label for label, count in self.counts.items() if count]
        self.awaits_review = has_fuzzy and len(self.filled) < 2  # every translation does

    def by_language(self) -> dict[str, list[str]]:
        """The labels by code. A region is kept only where a unit has two of one language."""
        if self.contents.format.holds == "columns":
            return {full_code(name): [name] for name in self._language_columns()}
        regional = _with_several_regions(
            {full_code(name) for name in unit if self.counts[name]} for unit in self.together
        )
        found = defaultdict(list)
        for name in self.filled:
            if name not in ROLES:
                code = full_code(name) if base_code(name) in regional else base_code(name)
                found[code].append(name)
        return found

    def choose(self, source: Source, code: str, *, as_target: bool) -> list[str]:
        """The labels to read as the language `code`, the best first.

        `as_target` prefers a bilingual file's translations, as for each of en=en.po de=de.po.
        """
        wanted, holds = str(source.column or code), self.contents.format.holds
        sources = {unit[0] for unit in self.together if unit}
        targets = [name for name in self.filled if name not in sources]
        target_fits = len(targets) == 1 and (targets == [TARGET] or matching_codes(wanted, targets))
        if holds == "columns":
            exact = [name for name in self.counts if name.casefold() == wanted.casefold()]
            chosen = exact or matching_codes(wanted, filter(names_language, self.counts))
        elif holds == "two" and wanted.lower() in _SIDES:
            chosen = targets if _SIDES[wanted.lower()] == TARGET else sorted(sources)
        elif as_target and target_fits:
            chosen = targets
        else:
            chosen = self._tags_for(wanted, is_named=bool(source.column))
        _refuse_to_mix(str(source), code, chosen, self.together)
        if not source.column and any((ORIGINAL, name) in self.together for name in chosen):
            chosen = [*chosen, ORIGINAL]  # a message that isn't reworded stands as it is
        if any(self.counts[name] for name in chosen):
            return chosen
        if self.awaits_review or not self.filled:
            raise _too_few(self)
        example = f"source or --column {code}=target" if holds == "two" else self.filled[-1]
        raise LexbridgeError(
            f"{source} has no text in `{wanted}`, only in {self.filled[:30]}. If one of these is "
            f"meant, name it, as in --column {code}={example} (`column` in a config)."
        )

    def _tags_for(self, wanted: str, *, is_named: bool) -> list[str]:
        """The language tags that fit a code. `is_named` if the user gave it as the column."""
        exact = [name for name in self.counts if full_code(name) == full_code(wanted)]
        regions = self.by_language().get(full_code(wanted), [])
        exact_first = sorted(regions, key=lambda name: name not in exact)
        tags = exact_first or matching_codes(wanted, self.counts)
        if is_named and exact and len(set(map(script_of, tags))) > 1:
            return exact
        if not tags and not is_named:  # it is the side that the file doesn't name
            return [role for role in (TARGET, SOURCE, ORIGINAL) if self.counts[role]][:1]
        return tags

    def _language_columns(self) -> list[str]:
        """The columns that are named like a language, and hold more than identifiers."""

        def mostly(name: str, pattern: re.Pattern[str]) -> bool:
            texts = self.samples[name]
            return 2 * sum(bool(pattern.fullmatch(text)) for text in texts) > len(texts)

        names = [name for name in self.filled if names_language(name) and not mostly(name, _NUMBER)]
        for pattern in (_IDENTIFIER, _NUMBERED):
            fitting = [name for name in names if mostly(name, pattern)]
            row_names = list(filter(_ROW_NAME.fullmatch, fitting))
            if len(fitting) == len(names) == 2 and (pattern is _NUMBERED or not row_names):
                continue  # the table has no other text
            unwanted = fitting if pattern is _IDENTIFIER else row_names
            names = [name for name in names if name not in unwanted]
        # Such a name may well be a word, so single words under it count only in a list of words.
        doubtful = {n for n in names if _DOUBTFUL_NAME.fullmatch(n) and mostly(n, _WORD)}
        sure = [name for name in names if name not in doubtful]
        return sure if len(sure) > 1 or any(mostly(name, _SENTENCE) for name in sure) else names


def locate(
    corpus: Text | Sequence[Text],
    columns: Mapping[str, str | int] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    *,
    languages: Collection[str] = (),
    unnamed: Sequence[str] = (),
    to_check: bool = False,
) -> dict[str, Source]:
    """Each language's place in a text, or in several that are read one after another.

    A text is a file, folder or archive, or one of these for each language code. `languages` picks
    some of those that are there. `unnamed` gives codes to the two sides of a file that doesn't
    say what its languages are.
    """
    source_at = partial(Source, sheet=sheet, encoding=encoding, to_check=to_check)
    texts = [corpus] if isinstance(corpus, str | PathLike | Mapping) else _distinct(corpus)
    if len(texts) == 1:
        return _locate_text(texts[0], columns, source_at, languages, unnamed)
    wanted = list(map(_underscored, languages))
    sides = wanted if len(wanted) == 2 else unnamed
    located: dict[str, dict[str, Source]] = {}
    for name, text in _by_name(texts).items():
        if _is_template(text, source_at):
            located[name] = {}
        else:
            fitting = columns if _takes_columns(text, columns or {}) else None
            located[name] = _locate_text(text, fitting, source_at, (), sides)
        for source in located[name].values():
            if source.labels:
                source.labels.units = None  # many files' worth would fill the memory
    nameless = [name for name, sources in located.items() if sources.keys() == set(unnamed)]
    if unnamed and len(wanted) != 2 and 0 < len(nameless) < sum(map(bool, located.values())):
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
    if is_pipe(path) or is_document(source):
        return True
    if files_by_language(source):
        return False
    contents = contents_of(source)
    if contents.format is LINES:
        return not Table(contents.file).is_marked
    return contents.format.holds == "one"


def source_language(text: Text | Sequence[Text], encoding: str | None = None) -> str | None:
    """The language that a bilingual file, such as XLIFF or PO, is translated from."""
    first = text if isinstance(text, str | PathLike | Mapping) else next(iter(text), {})
    source = _single_source(first, partial(Source, encoding=encoding))
    if not source or (contents := contents_of(source)).format.holds != "two":
        return None
    return next((label for unit in read_units(contents) for label in unit.texts), None)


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
    source_at: _SourceAt,
    languages: Collection[str],
    unnamed: Sequence[str],
) -> dict[str, Source]:
    """Each language's place, in one file, folder or archive, or in one for each language code."""
    columns = columns or {}
    wanted = list(map(_underscored, languages))

    def opened(path: str | PathLike[str]) -> Source:
        return source_at(Path(path)).rereadable()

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
    raise _too_few(found)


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


def _too_few(found: Labels) -> LexbridgeError:
    """Why no two languages were found."""
    contents, source, filled = found.contents, found.contents.source, found.filled
    empty = [name for name in found.counts if name not in filled]
    if found.awaits_review:
        return LexbridgeError(
            f"Every translation in {source} is marked fuzzy or as a machine's draft. Review and "
            "confirm them first."
        )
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


def _single_source(text: Text, source_at: _SourceAt = Source) -> Source | None:
    """The text's one file or collection, if it can be looked at before it is read."""
    if isinstance(text, Mapping) or is_pipe(Path(text)):
        return None
    source = source_at(Path(text))
    return None if files_by_language(source) else source


def _is_template(text: Text, source_at: _SourceAt) -> bool:
    """Whether it is a catalogue without translations, such as a pattern like *.xliff takes in."""
    source = _single_source(text, source_at)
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
    return all(name in _SIDES or is_code(name) for name in names)


def _joined(located: _Located, wanted: Sequence[str]) -> dict[str, Source]:
    """Regions merge as they do in one file: unless a text has both, or they are picked apart."""
    all_codes = list(dict.fromkeys(code for sources in located.values() for code in sources))
    apart = _with_several_regions(located.values())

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
        _refuse_to_mix("The text", code, dict.fromkeys(found), codes_together)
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


def _with_several_regions(groups: Iterable[Iterable[str]]) -> set[str]:
    """The languages that some group has two codes of, as pt beside pt_br."""
    counts = (Counter(map(base_code, codes)) for codes in groups)
    return {base for bases in counts for base, count in bases.items() if count > 1}


def _refuse_to_mix(
    where: str, code: str, names: Collection[str], together: Iterable[Sequence[str]]
) -> None:
    """Regions may merge into one language. Scripts may not, nor two texts of one unit."""
    in_a_unit = ({full_code(name) for name in names if name in unit} for unit in together)
    if len(set(map(script_of, names))) > 1 or any(len(codes) > 1 for codes in in_a_unit):
        raise LexbridgeError(
            f"{where} has {' beside '.join(names)}, which can't be read as one language. Pick by "
            f"the full codes with --languages, or choose one as in --column {code}={min(names)} "
            "(`column` in a config)."
        )
