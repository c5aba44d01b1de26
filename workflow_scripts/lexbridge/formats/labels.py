"""The languages of a file that has several, and which of its labels stand for each."""

import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence

from lexbridge.corpus.codes import base_code, full_code, matching_codes, names_language, script_of
from lexbridge.errors import LexbridgeError
from lexbridge.formats.registry import TABLE, Contents, read_units
from lexbridge.formats.sources import ORIGINAL, ROLES, SOURCE, TARGET, Labels, Source
from lexbridge.formats.tables import read_coded_columns

SIDES = {SOURCE: SOURCE, "msgid": SOURCE, TARGET: TARGET, "msgstr": TARGET}
_MOST_LABELS = 2000
_MOST_KEPT = 120_000_000  # roughly, bytes of units
_SAMPLE = 200  # texts of a column that tell whether it holds sentences
_NUMBER = re.compile(r"[\W\d]+")
# A key such as menu.open or item_7, an address, a time, or a reference such as GEN 1:1.
_IDENTIFIER = re.compile(r"(?=.*(?:\d|\w[_./:]+\w))[!-~]+|(?:[!-~]+ ){1,2}\d+:[\d:.a-z+-]+")
_NUMBERED = re.compile(r"(?:\S+ ){1,2}[\d.]+")  # Step 1 is a text, or else a row's name
_ROW_NAME = re.compile(r"id|no|nr", re.IGNORECASE)
_DOUBTFUL_NAME = re.compile(r"id|[a-z]{3}", re.IGNORECASE)
_WORD, _SENTENCE = re.compile(r"[!-~]+"), re.compile(r"(?s)\S+\s.*")


def survey(contents: Contents) -> Labels:
    is_table = contents.format is TABLE
    labels, size = Labels(contents.files, units=None if is_table else []), 0
    for unit in read_coded_columns(contents.files[""]) if is_table else read_units(contents):
        if len(labels.together) < 100_000:
            labels.together.add(tuple(unit.texts))
        for label, text in unit.texts.items():
            size += 300 + len(text)
            filled = bool(text.strip())
            labels.counts[label] += filled
            if filled and labels.counts[label] <= _SAMPLE:
                labels.samples[label].append(text[:200].strip())
        if len(labels.counts) > _MOST_LABELS:
            source = next(iter(contents.files.values()))
            raise LexbridgeError(f"{source} has over {_MOST_LABELS:,} languages or keys.")
        if labels.units is not None and max(size, 500 * len(labels.units)) < _MOST_KEPT:
            labels.units.append(unit)
        else:
            labels.units = None
    return labels


def languages(labels: Labels, contents: Contents) -> dict[str, list[str]]:
    """The labels by language code. A region is kept only where a unit has two of one language."""
    names = [name for name in labels.counts if name not in ROLES]
    if contents.format.holds == "columns":
        return {full_code(name): [name] for name in _language_columns(labels)}
    regional = set()
    for together in labels.together:
        bases = Counter(map(base_code, {full_code(n) for n in together if labels.counts[n]}))
        regional |= {base for base, count in bases.items() if count > 1}
    found = defaultdict(list)
    for name in filter(labels.counts.get, names):
        found[full_code(name) if base_code(name) in regional else base_code(name)].append(name)
    return found


def _language_columns(labels: Labels) -> list[str]:
    """The columns that are named like a language, and hold more than identifiers."""

    def mostly(name: str, pattern: re.Pattern[str]) -> bool:
        texts = labels.samples[name]
        return 2 * sum(bool(pattern.fullmatch(text)) for text in texts) > len(texts)

    names = [n for n in filter(labels.counts.get, labels.counts) if names_language(n)]
    names = [name for name in names if not mostly(name, _NUMBER)]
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


def choose(
    source: Source, code: str, labels: Labels, contents: Contents, *, as_target: bool
) -> list[str]:
    """The labels to read as the language `code`, the best first.

    `as_target` prefers a bilingual file's translations, as for each of en=en.po de=de.po.
    """
    wanted, names = str(source.column or code), list(labels.counts)
    firsts = {together[0] for together in labels.together if together}
    targets = [name for name in names if name not in firsts and labels.counts[name]]
    if contents.format.holds == "columns":
        exact = [name for name in names if name.casefold() == wanted.casefold()]
        chosen = exact or matching_codes(wanted, filter(names_language, names))
    elif contents.format.holds == "two" and wanted.lower() in SIDES:
        chosen = targets if SIDES[wanted.lower()] == TARGET else sorted(firsts)
    elif (
        as_target and len(targets) == 1 and (targets == [TARGET] or matching_codes(wanted, targets))
    ):
        chosen = targets
    else:
        exact = [name for name in names if full_code(name) == full_code(wanted)]
        merged = languages(labels, contents).get(full_code(wanted), [])
        chosen = sorted(merged, key=lambda name: name not in exact) or matching_codes(wanted, names)
        if source.column and exact and len(set(map(script_of, chosen))) > 1:
            chosen = exact
        if not chosen and not source.column:  # it is the side that the file doesn't name
            chosen = [role for role in (TARGET, SOURCE, ORIGINAL) if labels.counts[role]][:1]
    refuse_to_mix(str(source), code, chosen, labels.together)
    if not source.column and any((ORIGINAL, name) in labels.together for name in chosen):
        chosen = [*chosen, ORIGINAL]  # a message that isn't reworded stands as it is
    if not any(map(labels.counts.get, chosen)):
        raise _lacking(source, code, wanted, labels, contents)
    return chosen


def _lacking(
    source: Source, code: str, wanted: str, labels: Labels, contents: Contents
) -> LexbridgeError:
    filled = [name for name, count in labels.counts.items() if count]
    if not filled:
        return LexbridgeError(f"{source} has no text.")
    example = f"source or --column {code}=target" if contents.format.holds == "two" else filled[-1]
    return LexbridgeError(
        f"{source} has no text in `{wanted}`, only in {filled[:30]}. If one of these is meant, "
        f"name it, as in --column {code}={example} (`column` in a config)."
    )


def refuse_to_mix(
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
