"""Scoring two vector files on a dictionary."""

from pathlib import Path

from lexbridge.errors import LexbridgeError
from lexbridge.evaluation.bli import gold_ranks, summarise, usable_entries
from lexbridge.formats.dictionary import read_dictionary
from lexbridge.formats.vectors import read_vectors
from lexbridge.pipelines import Place
from lexbridge.settings.base import Count, checked


@checked
def bli(
    source: Place, target: Place, dictionary: Place, *, k: Count = 10, encoding: str | None = None
) -> dict[str, float]:
    """Score two vector files on every covered word of a dictionary in `encoding`.

    A side of the dictionary is lower-cased if that side's vectors are.
    """
    source, target, dictionary = map(Path, (source, target, dictionary))
    spaces = one, other = read_vectors(source), read_vectors(target)
    if one.matrix.shape[1] != other.matrix.shape[1]:
        raise LexbridgeError(
            f"{source} has vectors of size {one.matrix.shape[1]} and {target} of size "
            f"{other.matrix.shape[1]}, so they are not in one space."
        )
    whole = read_dictionary(dictionary, [space.is_lowercase() for space in spaces], encoding)
    entries = usable_entries(whole, one.rows, other.rows, dictionary)
    scores = summarise(gold_ranks(one, other, entries, k).values())
    return vars(scores) | {"coverage": 100 * len(entries) / len(whole)}
