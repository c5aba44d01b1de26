"""The languages of a file that has several, and which of its labels stand for each."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence

from lexbridge.corpus.codes import base_code, full_code, matching_codes, names_language, script_of
from lexbridge.errors import LexbridgeError
from lexbridge.formats.columns import read_coded_columns
from lexbridge.formats.registry import TABLE, Contents, read_units
from lexbridge.formats.source import SOURCE, TARGET, Labels, Source

_ROLES = {SOURCE: SOURCE, "msgid": SOURCE, TARGET: TARGET, "msgstr": TARGET}
_MOST_LABELS = 2000
_MOST_KEPT = 120_000_000  # roughly, bytes of units
_SAMPLE = 200  # texts of a column that tell whether it holds sentences
# A number, a key such as menu.open or item_7, an address, or a reference such as GEN 1:1.
_IDENTIFIER = re.compile(r"(?=.*(?:\d|\w[_./:]+\w))[!-~]+(?: [!-~]+)?(?: [\d:.]+)?|[\W\d]+")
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
    names = [name for name in labels.counts if name not in (SOURCE, TARGET)]
    if contents.format.holds == "columns":
        return {full_code(name): [name] for name in _language_columns(labels)}
    regional = set()
    for together in labels.together:
        bases = Counter(map(base_code, set(map(full_code, together))))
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
    names = [name for name in names if not mostly(name, _IDENTIFIER)]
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
    elif contents.format.holds == "two" and wanted.lower() in _ROLES:
        chosen = targets if _ROLES[wanted.lower()] == TARGET else sorted(firsts)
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
            chosen = [role for role in (TARGET, SOURCE) if labels.counts[role]][:1]
    if not any(map(labels.counts.get, chosen)):
        raise _lacking(source, code, wanted, labels, contents)
    refuse_to_mix(source, {code: chosen}, labels)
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


def refuse_to_mix(source: Source, chosen: Mapping[str, Sequence[str]], labels: Labels) -> None:
    """Regions may merge into one language. Scripts may not, nor two texts of one unit."""

    def differ(names: Sequence[str]) -> bool:
        in_a_unit = ({full_code(n) for n in names if n in unit} for unit in labels.together)
        return len(set(map(script_of, names))) > 1 or any(len(codes) > 1 for codes in in_a_unit)

    if mixed := {code: names for code, names in chosen.items() if len(names) > 1 and differ(names)}:
        code, names = next(iter(mixed.items()))
        raise LexbridgeError(
            f"{source} has {', and '.join(' beside '.join(names) for names in mixed.values())}, "
            f"which can't be read as one language. Pick by the full codes with --languages, or "
            f"choose one as in --column {code}={names[0]} (`column` in a config)."
        )
