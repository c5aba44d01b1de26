"""Numbers and placeholders that differ between a sentence and its translation."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from lexbridge.corpus.markup import placeholders, remove_markup
from lexbridge.lexicon.findings import ADDED, CONVERSION, NUMBER, OMITTED, PLACEHOLDER, Fault
from lexbridge.lexicon.linked import LinkedText

# A position, a width and spaces, which a translator may change: %2$s is a %s that was moved.
_LAYOUT = re.compile(r"(?<=[%*])(?:\d+\$)?-?\d*(?=[.*<@A-Za-z])|\s")
_NAMED = re.compile(r"\{.*\w|%\(|\$|^%\d$|^%[A-Z_]{4}")
_COUNT = re.compile(r"%\S*[dinu]|%<PRI\w+>|\S*(?:count|num)\S*|\{[n0]?\}")
_PLURAL_REF = re.compile(r"(.+)\[\d\]")  # as formats/gettext.py writes it

_DIGIT = re.compile(r"\d")
_NUMBER = re.compile(
    r"""(?P<whole>
            \d{1,2} (?:,\d\d)+ ,\d{3} (?!\d)                                 # lakhs and crores
          | (?!0) \d{1,3} (?P<mark>[.,'\u2019\u066c\uff0c]|,?\s) \d{3} (?:(?P=mark)\d{3})* (?!\d)
          | \d+ (?:\.\d+){2,}                                                # a date or a version
          | \d+ )
        (?: [.,\u066b\u00b7\uff0e] (?P<fraction>\d+) )?""",
    re.VERBOSE,
)
# With one of these, 1.5 million is 1,500,000, 15 lakh and 150万.
_SCALE = re.compile(
    r"\d\s?(?:[km]\b|bn|mn|md|mio|mrd)|\b(?:[mb]il[ljiyh]|mil\b|mila\b|tril|thousand|tausend|lakh|"
    r"crore|elfu|laki|bin\b|juta|ribu|тыс|мил|мл[нр])|[百千万萬亿億兆만억]|हज|लाख|करोड|अरब|िलियन|مليون|ألف",
    re.IGNORECASE,
)
_IMPERIAL = re.compile(
    r"\d[\s-]?(?:square )?(?:miles?|mph|inch(?:es)?|f[eo]{2}t|ft|yards?|acres?|pounds?|lbs?|"
    r"ounces?|oz|gallons?|°\s?F|degrees)\b"
)
_TWELVE_HOURS = re.compile(r"\d\s?[ap]\.?\s?m\b|o'clock", re.IGNORECASE)
_HAN_NUMERALS = re.compile("[〇零一二三四五六七八九十百千]{2}")
_FEWEST_DIGITS = 3  # besides outer zeros, of a number that is seldom spelt out
_LEAST_KEPT = 0.8  # of such numbers, in a text that doesn't spell them out
_LONE_SURPRISE = 6.0


class _Number(NamedTuple):
    text: str
    value: str  # in ASCII, without grouping or idle zeros
    parts: tuple[str, ...]  # its runs of digits, which may be several numbers

    @property
    def digits(self) -> str:
        return self.value.replace(".", "").strip("0")


def find_placeholders(
    text: LinkedText, sentences: Sequence[int], refs: Sequence[str]
) -> Iterator[Fault]:
    """Their order is free. One that has a name or a number may be used more or less often.

    A message's plural forms, but for its last, may spell the count out: "%d file" is "un fichier".
    """
    sides = text.source, text.target
    last_forms = {found[1]: n for n in sentences if (found := _PLURAL_REF.fullmatch(refs[n]))}
    for number in sentences:
        source, target = (placeholders(side.sentences[number], side.language) for side in sides)
        if source == target:
            continue
        lost, new = _unmatched(source, target), _unmatched(target, source)
        may_lack_count = number < last_forms.get(_PLURAL_REF.sub(r"\1", refs[number]), 0)
        if new or (lost and not (may_lack_count and _COUNT.fullmatch(lost))):
            yield Fault(number, PLACEHOLDER, lost, lost, new)


def _unmatched(wanted: Sequence[str], present: Sequence[str]) -> str:
    def plain(placeholder: str) -> str:
        return _LAYOUT.sub("", placeholder)

    left, unmatched = Counter(map(plain, present)), []
    once = (p for n, p in enumerate(wanted) if not (_NAMED.search(p) and p in wanted[:n]))
    for placeholder in once:
        key = plain(placeholder)
        if left[key] <= 0:
            unmatched.append(placeholder)
        left[key] -= 1
    return " ".join(unmatched)


def find_numbers(text: LinkedText, sentences: Sequence[int]) -> Iterator[Fault]:
    """A breach needs a number on each side that the other lacks, as one alone may be spelt out."""
    sides, lone = (text.source, text.target), []
    seen, unmatched = Counter[str](), Counter[str]()  # of long numbers, by kind of hint
    has_digit = np.zeros(len(text.source.tokens), bool)
    for side in sides:
        is_number = np.array([bool(_DIGIT.search(word)) for word in side.words], bool)
        has_digit[side.tokens.owners[is_number[side.tokens.ids]]] = True
    for number in filter(has_digit.__getitem__, sentences):
        texts = [remove_markup(side.sentences[number], side.language) for side in sides]
        source, target = map(_numbers, texts)
        both = " ".join(texts)
        lost, new = _lacking(source, target, both), _lacking(target, source, both)
        if lost and new:
            lost = [one for one in lost if not _is_spelt_out(one, text, number)]
            new = [one for one in new if not _is_spelt_out(one, text.reversed(), number)]
        if lost and new:
            is_converted = bool(_IMPERIAL.search(texts[0])) != bool(_IMPERIAL.search(texts[1]))
            kind = CONVERSION if is_converted else NUMBER
            yield Fault(number, kind, _listed(lost), _listed(lost), _listed(new))
        elif not _HAN_NUMERALS.search(both):
            seen.update({OMITTED: len(_long(source)), ADDED: len(_long(target))})
            unmatched.update({OMITTED: len(_long(lost)), ADDED: len(_long(new))})
            if shown := _listed(_long(lost)):
                lone.append(Fault(number, OMITTED, shown, shown, "", _LONE_SURPRISE))
            if shown := _listed(_long(new)):
                lone.append(Fault(number, ADDED, "", "", shown, _LONE_SURPRISE))
    yield from (f for f in lone if unmatched[f.kind] <= (1 - _LEAST_KEPT) * seen[f.kind])


def changed_numbers(source: str, target: str) -> tuple[list[str], list[str]]:
    """The numbers that a translation lost, and those that it made up, as they are written.

    A short new one alone doesn't count: the source may have spelt it out.
    """
    in_source, in_target, both = _numbers(source), _numbers(target), f"{source} {target}"
    lost, new = _lacking(in_source, in_target, both), _lacking(in_target, in_source, both)
    kept = Counter(value for one in in_target for value in {one.value, *one.parts})
    for place, one in enumerate(in_source):  # those that stand less often
        if 0 < kept[one.value] <= sum(one.value == other.value for other in in_source[:place]):
            lost.append(one)
    return [one.text for one in lost], [one.text for one in (new if lost else _long(new))]


def _numbers(sentence: str) -> list[_Number]:
    numbers = []
    for found in _NUMBER.finditer(sentence):
        written = _DIGIT.sub(lambda digit: str(unicodedata.decimal(digit[0])), found[0])
        runs = re.findall(r"\d+", written)
        fraction = runs[-1].rstrip("0") if found["fraction"] else ""
        whole = "".join(runs[:-1] if found["fraction"] else runs).lstrip("0") or "0"
        parts = tuple(run.lstrip("0") or "0" for run in runs)
        numbers.append(_Number(found[0], f"{whole}.{fraction}".rstrip("."), parts))
    return numbers


def _lacking(wanted: Sequence[_Number], present: Sequence[_Number], both: str) -> list[_Number]:
    """The `wanted` numbers that no reading of those `present` gives."""
    if not wanted:
        return []
    wanted_values, values = {one.value for one in wanted}, {one.value for one in present}
    # What is one number on a side may be several on the other: 10.30 and 10:30, 3,4 and 3, 4.
    several = [one for one in present if _is_several(one, wanted_values)]
    pooled = values | {part for one in several for part in one.parts}
    lacking = [one for one in wanted if one.value not in pooled and not _is_several(one, values)]
    spare = [one for one in present if one.value not in wanted_values]
    if lacking and _SCALE.search(both):
        scaled = "".join(one.digits for one in spare)  # 2万5000 has the digits of 25,000
        lacking = [one for one in lacking if not _is_rescaled(one, spare, wanted, scaled)]
    if lacking and _TWELVE_HOURS.search(both):
        hours = {str((int(one.parts[0][:2]) + 12) % 24) for one in present} | {"0"}
        hours |= {one.parts[0] for one in present}
        minutes = {part for one in present for part in one.parts[1:]}
        lacking = [one for one in lacking if one.parts[0] not in hours | minutes]
    return [one for one in lacking if not any(_is_one_era(one, other) for other in spare)]


def _is_several(number: _Number, values: set[str]) -> bool:
    return (
        len(number.parts) > 1 and values | {"0"} >= set(number.parts) and number.parts[-1] in values
    )


def _is_rescaled(
    number: _Number, spare: Sequence[_Number], wanted: Sequence[_Number], scaled: str
) -> bool:
    own = "".join(one.digits for one in wanted)
    in_parts = number.digits in scaled and len(spare) > 1
    return in_parts or any(
        one.digits == number.digits or (number.digits in one.digits and one.digits in own)
        for one in spare
    )


def _is_one_era(one: _Number, other: _Number) -> bool:
    """The 90s are the 1990s, and the 19th century is the 1800s."""
    short, long = sorted((one.text, other.text), key=len)
    if len(short) != 2:
        return False
    is_century = 10 < int(short) < 22 and long == f"{int(short) - 1}00"
    return is_century or long in (f"19{short}", f"20{short}")


def _is_spelt_out(number: _Number, text: LinkedText, sentence: int) -> bool:
    """Whether it is short, and is linked to words alone."""
    source, target = (side.tokens_of(sentence) for side in (text.source, text.target))
    linked = [target[j] for i, j in text.links_of(sentence) if source[i] == number.text]
    return not _long([number]) and bool(linked) and all(map(str.isalpha, linked))


def _long(numbers: Sequence[_Number]) -> list[_Number]:
    return [number for number in numbers if len(number.digits) >= _FEWEST_DIGITS]


def _listed(numbers: Sequence[_Number]) -> str:
    return "; ".join(dict.fromkeys(number.text for number in numbers))
