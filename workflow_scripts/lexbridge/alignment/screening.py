"""Finding the stretches of a parallel text that are out of step or unrelated, before learning.

Each source sentence is in one state: its translation stands at some offset, or nowhere near. The
likeliest sequence of states proposes stretches, and a rank test, which trusts no model's scale,
confirms each. The stem model then learns from the pairs that result, and the search is repeated.
`sound_pairs` and `sound_rows` have the stretches repaired, and `Faults` tells the user of them.
"""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import combinations, pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pydantic import TypeAdapter

from lexbridge.alignment.beads import CONFIDENT
from lexbridge.alignment.evidence import FARTHEST, OFFSETS, Bags, StemModel, length_evidence
from lexbridge.alignment.repair import repair_stretches
from lexbridge.atomic import write_text
from lexbridge.compiled import compiled
from lexbridge.corpus.codes import Pair
from lexbridge.corpus.segments import Row, Tally
from lexbridge.errors import LexbridgeError

_IN_STEP, _UNRELATED = FARTHEST, len(OFFSETS)  # any other state is a place in OFFSETS
_FEWEST_PAIRS = 10  # that can be judged
_MOST_ROUNDS = 4
_SETTLED = 0.01  # the search ends when a smaller share of the states changes
_HELD_OUT = 200  # pairs among which a sentence must find its partner, for the health score

# These are in units of evidence.
_MOST_FOR, _MOST_AGAINST = 4.0, 3.0  # one pair
_CHANGE_OF_STATE = 7.0
_FAULTY_PAIR = 0.3  # the cost of calling a pair faulty, so that a text in doubt stays as it is
_LEAST_FOR_A_MOVE = -1.0
_LEAST_FOR_THE_BEST = 2.0

# A pair's standing is the share of the targets nearby that fit its source worse than its own does.
# The mean is 0.5 among unrelated pairs, 0.75 in loose subtitles, and over 0.9 in most texts.
_FREE_TRANSLATION = 0.65
_FAR_BELOW_THE_REST = 0.3
_GAIN_BY_A_SHIFT = 0.2
_STANDING_DEVIATION = 0.29  # of one unrelated pair, whose standing is uniform
_FEWEST_TO_REFUTE = 25  # distinct pairs, for a lack of evidence to count against them
_FEWEST_STEMS = 4  # in the median sentence, for the same: a word list gives no evidence

OUT_OF_STEP = "out of step or unrelated"  # a reason for leaving pairs out

_PAIRS_AT_ONCE, _CHARACTERS_AT_ONCE = 40_000, 12_000_000
_LEAST_SOUND_SHARE = 0.2  # under which a text is no translation


class Run(NamedTuple):
    """Consecutive faulty pairs. Source sentence n is translated by target sentence n + `offset`."""

    pairs: range
    offset: int | None  # None if no sentence nearby translates it


class Health(NamedTuple):
    score: float  # the share of held-out sentences, in %, that find their translation
    chance: float  # what random guesses would score


@dataclass(frozen=True)
class Screening:
    runs: list[Run]
    health: Health | None = None


class Match(NamedTuple):
    """A row's source, with the rows whose targets translate it: its own, others or none."""

    row: Row
    partners: Sequence[Row]
    probability: float


def screen(sources: Sequence[str], targets: Sequence[str]) -> Screening:
    """Find the pairs whose source is translated by another target, or by none."""
    if len(sources) < _FEWEST_PAIRS:
        return Screening([])
    bags = Bags.of(sources), Bags.of(targets)
    by_lengths = length_evidence(*bags)
    states = _likeliest_states(by_lengths)
    states[states == _UNRELATED] = _IN_STEP  # lengths alone can't tell
    partners = _partners(states, by_lengths)
    for _ in range(_MOST_ROUNDS):
        model = StemModel(*bags, partners)
        evidence = model.nearby() + by_lengths
        earlier, states = states, _likeliest_states(evidence)
        for rows in _stretches(states):
            states[rows] = _confirmed(states[rows.start], rows, evidence, bags)
        partners = _partners(states, evidence)
        if np.mean(states != earlier) < _SETTLED or (states == _UNRELATED).all():
            break
    return Screening(_runs(states, partners), _health(model, partners))


def _likeliest_states(evidence: np.ndarray) -> np.ndarray:
    bounded = np.nan_to_num(evidence.clip(-_MOST_AGAINST, _MOST_FOR))
    if _standing(evidence, _IN_STEP) > _FREE_TRANSLATION:
        # Beating every neighbour speaks for a pair, even where the model expects too much of it.
        is_best = evidence[:, _IN_STEP] >= np.nanmax(evidence, axis=1)
        bounded[is_best, _IN_STEP] = np.maximum(bounded[is_best, _IN_STEP], _LEAST_FOR_THE_BEST)
    scores = np.column_stack([bounded, np.zeros(len(evidence))]) - _FAULTY_PAIR
    scores[:, _IN_STEP] += _FAULTY_PAIR
    return _viterbi(scores, _IN_STEP, _CHANGE_OF_STATE)


@compiled
def _viterbi(scores: np.ndarray, first: int, change: float) -> np.ndarray:
    """The path through [steps, states] with the highest sum. It is `first` before the start."""
    steps, states = scores.shape
    totals = np.full(states, -change)
    totals[first] = 0
    origins = np.empty((steps, states), np.int8)
    for step in range(steps):
        best = totals.argmax()
        after_a_change = totals[best] - change
        for state in range(states):
            origins[step, state] = state if totals[state] >= after_a_change else best
            totals[state] = max(totals[state], after_a_change) + scores[step, state]
    path = np.empty(steps, np.int64)
    path[-1] = totals.argmax()
    for step in range(steps - 1, 0, -1):
        path[step - 1] = origins[step, path[step]]
    return path


def _stretches(states: np.ndarray) -> list[range]:
    changes = np.flatnonzero(np.diff(states)) + 1
    return [range(*ends) for ends in pairwise([0, *changes.tolist(), len(states)])]


def _confirmed(state: int, rows: range, evidence: np.ndarray, bags: Sequence[Bags]) -> int:
    """The state proposed for a stretch, if the rank test bears it out; or else the one it shows."""
    stretch = evidence[rows]
    standing = _standing(stretch, _IN_STEP)  # of the pairs as the text has them
    distinct_pairs = np.sum(bags[0].is_first[rows] & bags[1].is_first[rows])
    error = _STANDING_DEVIATION / np.sqrt(max(distinct_pairs, 1))  # the standard error of that
    median_stems = [np.median(side.sizes[rows]) for side in bags]
    is_long = distinct_pairs >= _FEWEST_TO_REFUTE
    is_word_list = np.mean(median_stems) < _FEWEST_STEMS
    is_clearly_poor = standing + 2 * error < _FREE_TRANSLATION

    if is_word_list and not is_long:  # sorted neighbours look alike
        return _IN_STEP
    if state != _UNRELATED:  # an offset was proposed, and must fit much better than none
        has_targets = not np.isnan(stretch[:, state]).all()  # it may point past the end
        needed = standing + max(_GAIN_BY_A_SHIFT, 3 * error)
        if has_targets and _standing(stretch, state) > needed:
            return state
        is_unrelated = is_long and is_clearly_poor and not is_word_list
    elif min(median_stems) < _FEWEST_STEMS + 1:  # short sentences, as in a list of similar names
        is_unrelated = is_clearly_poor
    elif len(rows) < len(evidence):  # a part of the text is held against the rest
        rest = _standing(np.delete(evidence, rows, axis=0), _IN_STEP)
        at_best = standing + error  # the worst part of a sound text looks worse than it is
        is_unrelated = at_best < max(_FREE_TRANSLATION, rest - _FAR_BELOW_THE_REST)
    else:  # the whole text
        is_unrelated = is_long and standing <= _FREE_TRANSLATION
    return _UNRELATED if is_unrelated else _IN_STEP


def _standing(evidence: np.ndarray, state: int) -> float:
    """The mean standing of the pairs at one offset. Ties, as between copies, don't count."""
    margins = evidence[:, [state]] - evidence
    wins, losses = np.sum(margins > 0), np.sum(margins < 0)
    return float((wins + 1) / (wins + losses + 1))


def _partners(states: np.ndarray, evidence: np.ndarray) -> np.ndarray:
    """The targets to learn from, or -1. A shifted pair must not look wrong, nor share a target."""
    rows = np.flatnonzero(states != _UNRELATED)
    fits, targets = evidence[rows, states[rows]], rows + OFFSETS[states[rows]]
    trusted = (targets == rows) | (fits > _LEAST_FOR_A_MOVE)
    trusted &= (targets >= 0) & (targets < len(states))
    best_first = np.flatnonzero(trusted)[np.argsort(-fits[trusted], kind="stable")]
    _, firsts = np.unique(targets[best_first], return_index=True)
    partners = np.full(len(states), -1)
    partners[rows[best_first[firsts]]] = targets[best_first[firsts]]
    return partners


def _runs(states: np.ndarray, partners: np.ndarray) -> list[Run]:
    """A pair beside a shifted stretch, whose target that stretch has taken, belongs to it."""
    sources = np.flatnonzero(partners >= 0)
    targets = partners[sources]
    states = states.copy()
    states[targets] = np.where(states[targets] == _IN_STEP, states[sources], states[targets])
    runs = []
    for rows in _stretches(states):
        state = states[rows.start]
        if state != _IN_STEP:
            runs.append(Run(rows, None if state == _UNRELATED else int(OFFSETS[state])))
    return runs


def _health(model: StemModel, partners: np.ndarray) -> Health | None:
    """Match up some sentences of one fold, none of which the model for that fold has seen."""
    rows = model.learnt[(model.folds[model.learnt] == 0) & (partners[model.learnt] >= 0)]
    rows = rows[:: max(len(rows) // _HELD_OUT, 1)][:_HELD_OUT]
    if len(rows) < 2:
        return None
    evidence = model.between(rows, partners[rows])
    hits = [evidence.argmax(axis=axis) == np.arange(len(rows)) for axis in (0, 1)]
    return Health(100 * float(np.mean(hits)), 100 / len(rows))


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

    @property
    def longest(self) -> Stretch:
        return max(self.stretches, key=lambda stretch: len(stretch.rows))

    def warning(self, languages: Sequence[str]) -> str | None:
        if not self.stretches:
            return None
        warning = self.longest.describe(languages)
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

    Without `repair` no sentence is moved.
    """
    for row, partners, _ in matches(rows, languages, faults, CONFIDENT if repair else None):
        yield Row(row.ref, (row.texts[0], " ".join(partner.texts[1] for partner in partners)))


def matches(
    rows: Iterable[Row],
    languages: Sequence[str],
    faults: Faults,
    min_score: float | None,
    known: Sequence[Pair] = (),
) -> Iterator[Match]:
    """A faulty row gets partners only if they have the probability `min_score`.

    `faults` is filled in along the way. At the end, a text that is no translation is refused.
    """
    translated = 0
    for part in _parts(rows):
        sources, targets = zip(*(row.texts for row in part), strict=True)
        screening = screen(sources, targets)
        faults.health = faults.health or screening.health
        is_faulty, is_translated = np.zeros(len(part), bool), np.ones(len(part), bool)
        for pairs, offset in screening.runs:
            faults.stretches.append(Stretch(part[pairs.start : pairs.stop], offset))
            is_faulty[pairs], is_translated[pairs] = True, offset is not None
        beads = {}
        if screening.runs and min_score is not None:
            beads = repair_stretches(
                (sources, targets), is_faulty, is_translated, languages, known, min_score
            )
            is_translated[[n for n, bead in beads.items() if bead.probability >= CONFIDENT]] = True
        translated += int(is_translated.sum())
        for number, (row, faulty) in enumerate(zip(part, is_faulty.tolist(), strict=True)):
            if not faulty:
                match = Match(row, [row], 1.0)
            elif bead := beads.get(number):
                match = Match(row, [part[n] for n in bead.target], bead.probability)
                faults.moved += match.partners != [row]
            else:
                match = Match(row, [], 0.0)
            faults.kept += bool(match.partners)
            faults.left_out += not match.partners
            yield match
    total = faults.kept + faults.left_out
    if translated < _LEAST_SOUND_SHARE * total:
        start = faults.longest.rows[0].ref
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

    # A first look at the text as it is given settles which languages give way.
    order = sorted(languages, key=lambda code: -sum(map(bool, given[code])))
    first_look = {pair: screened(given, pair) for pair in in_order(order)}
    first_faults = {pair: faults for pair, (_, faults) in first_look.items()}
    order.sort(key=lambda code: _blame(code, first_faults))

    # Each pair's second language is then mended in turn, from the text as mended so far.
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
