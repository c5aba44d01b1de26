"""Keeping a text's faulty stretches from being learnt, and saying what became of them."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from pydantic import TypeAdapter

from lexbridge.alignment.screening import Health, screen
from lexbridge.atomic import write_text
from lexbridge.corpus.codes import Pair
from lexbridge.corpus.segments import Row, Tally
from lexbridge.errors import LexbridgeError

OUT_OF_STEP = "out of step or unrelated"  # a reason for leaving pairs out

_PAIRS_AT_ONCE, _CHARACTERS_AT_ONCE = 40_000, 12_000_000
_LEAST_SOUND_SHARE = 0.2  # under which a text is no translation


class Stretch(NamedTuple):
    """Consecutive faulty pairs, as the text has them."""

    rows: list[Row]
    offset: int | None  # how far down a sentence's translation stands, if it is near

    def reversed(self) -> "Stretch":
        rows = [Row(row.ref, row.texts[::-1]) for row in self.rows]
        return Stretch(rows, self.offset and -self.offset)

    def describe(self, languages: Sequence[str]) -> str:
        where = f"From {self.rows[0].ref} to {self.rows[-1].ref} ({len(self.rows):,} pairs)"
        if self.offset is None:
            return (
                f"{where}, `{languages[0]}` and `{languages[1]}` don't seem to be translations of "
                "each other, or are far out of step."
            )
        distance = f"{abs(self.offset)} line{'s' if abs(self.offset) > 1 else ''}"
        return (
            f"{where}, each `{languages[1]}` sentence stands {distance} "
            f"{'below' if self.offset > 0 else 'above'} its partner in `{languages[0]}`. Look for "
            "a missing or extra sentence at the start."
        )


@dataclass
class Faults:
    """What was found between two languages."""

    stretches: list[Stretch] = field(default_factory=list)
    kept: int = 0  # pairs, with the moved ones
    moved: int = 0
    left_out: int = 0
    health: Health | None = None

    def reversed(self) -> "Faults":
        return replace(self, stretches=[stretch.reversed() for stretch in self.stretches])

    def count(self, tally: Tally, languages: Sequence[str]) -> None:
        if warning := self.warning(languages):
            tally.repaired += self.moved
            tally.left_out[OUT_OF_STEP] += self.left_out
            tally.warnings.append(warning)

    def warning(self, languages: Sequence[str]) -> str | None:
        if not self.stretches:
            return None
        longest = max(self.stretches, key=lambda stretch: len(stretch.rows))
        warning = longest.describe(languages)
        if len(self.stretches) > 1:
            warning += f" This is the longest of {len(self.stretches):,} faulty stretches."
        if self.moved:
            return (
                f"{warning} {self.moved:,} pairs were put back in step, and {self.left_out:,} "
                "left out."
            )
        return f"{warning} {self.left_out:,} pairs were left out."


_STORED = TypeAdapter(list[tuple[Pair, Faults]])


def sound_pairs(
    rows: Iterable[Row], languages: Sequence[str], faults: Faults, *, repair: bool = True
) -> Iterator[Row]:
    """Each row of two texts, with its first text's true partner or, if it has none, with "".

    Without `repair` no sentence is moved. `faults` is filled in along the way. At the end, a text
    that is no translation is refused.
    """
    translated = 0
    for part in _parts(rows):
        screening = screen(*zip(*(row.texts for row in part), strict=True))
        translated += int((screening.partners >= 0).sum())
        faults.health = faults.health or screening.health
        for pairs, offset in screening.runs:
            faults.stretches.append(Stretch(part[pairs.start : pairs.stop], offset))
        for number, partner in enumerate(screening.partners.tolist()):
            ref, (source, _) = part[number]
            if partner == number or (repair and partner >= 0):
                faults.kept += 1
                faults.moved += partner != number
                yield Row(ref, (source, part[partner].texts[1]))
            else:
                faults.left_out += 1
                yield Row(ref, (source, ""))
    total = faults.kept + faults.left_out
    if translated < _LEAST_SOUND_SHARE * total:
        start = max(faults.stretches, key=lambda stretch: len(stretch.rows)).rows[0].ref
        raise LexbridgeError(
            f"`{languages[0]}` and `{languages[1]}` are not translations of each other, sentence "
            f"by sentence: only {translated:,} of {total:,} pairs fit. Check that these are the "
            f"right files, and that no lines are missing or added near {start}."
        )


def sound_rows(
    rows: Sequence[Row],
    languages: Sequence[str],
    pairs: Iterable[Pair] = (),
    *,
    repair: bool = True,
) -> tuple[list[Row], dict[Pair, Faults]]:
    """The rows without a faulty pair in any of these `pairs` of languages, or in any at all.

    Of two languages, the one that disagrees more with the others is moved or left out; then the one
    with fewer sentences; then the later one. The faults are given for both orders of a pair.
    """
    given = {code: [row.texts[n] for row in rows] for n, code in enumerate(languages)}
    wanted = {frozenset(pair) for pair in pairs or combinations(languages, 2)}

    def in_order(codes: Sequence[str]) -> list[Pair]:
        return [pair for pair in combinations(codes, 2) if frozenset(pair) in wanted]

    def screened(texts: Mapping[str, list[str]], pair: Pair) -> tuple[list[str], Faults]:
        """The second language's sentences, in step with the first's."""
        sources, targets, faults = texts[pair[0]], texts[pair[1]].copy(), Faults()
        shared = _shared(texts, pair)
        both = [Row(rows[n].ref, (sources[n], targets[n])) for n in shared]
        for n, row in zip(shared, sound_pairs(both, pair, faults, repair=repair), strict=True):
            targets[n] = row.texts[1]
        return targets, faults

    order = sorted(languages, key=lambda code: -sum(map(bool, given[code])))
    first_look = {pair: screened(given, pair) for pair in in_order(order)}
    found = {pair: faults for pair, (_, faults) in first_look.items()}
    order.sort(key=lambda code: _blame(code, found))
    texts, found = given.copy(), {}
    for pair in in_order(order):
        is_seen = pair in first_look and all(texts[code] == given[code] for code in pair)
        texts[pair[1]], found[pair] = first_look[pair] if is_seen else screened(texts, pair)
    for pair, faults in list(found.items()):  # a third language may have cost the two a sentence
        faults.kept = len(_shared(texts, pair))
        faults.left_out = max(len(_shared(given, pair)) - faults.kept, 0)
        found[pair[1], pair[0]] = faults.reversed()
    sound = [
        Row(row.ref, tuple(texts[code][n] for code in languages)) for n, row in enumerate(rows)
    ]
    return sound, found


def _shared(texts: Mapping[str, list[str]], pair: Pair) -> list[int]:
    """The numbers of the rows that have both languages."""
    sides = zip(texts[pair[0]], texts[pair[1]], strict=True)
    return [n for n, (source, target) in enumerate(sides) if source and target]


def _blame(code: str, found: Mapping[Pair, Faults]) -> tuple[int, int]:
    """Least for a language that many are paired with, and then for one with few faulty pairs."""
    own = [faults for pair, faults in found.items() if code in pair]
    return -len(own), sum(faults.moved + faults.left_out for faults in own)


def save_faults(path: Path, faults: Mapping[Pair, Faults]) -> None:
    write_text(path, _STORED.dump_json(list(faults.items())).decode())


def load_faults(path: Path) -> dict[Pair, Faults]:
    return dict(_STORED.validate_json(path.read_bytes()))


def _parts(rows: Iterable[Row]) -> Iterator[list[Row]]:
    """Parts of a size that bounds the memory."""
    part, characters = [], 0
    for row in rows:
        part.append(row)
        characters += sum(map(len, row.texts))
        if len(part) == _PAIRS_AT_ONCE or characters > _CHARACTERS_AT_ONCE:
            yield part
            part, characters = [], 0
    if part:
        yield part
