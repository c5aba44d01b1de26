"""The commands for users' own vector files: scoring two, and projecting one into another."""

from pathlib import Path
from typing import Literal

from pydantic import StrictBool

from lexbridge.errors import LexbridgeError
from lexbridge.evaluation.neighbours import gold_ranks, summarise, usable_entries
from lexbridge.formats.dictionary import read_dictionary
from lexbridge.formats.vectors import Vectors, read_vectors, write_vectors
from lexbridge.pipelines import Place
from lexbridge.pipelines.workspace import output_file
from lexbridge.settings.base import Count, checked
from lexbridge.translation import projection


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


@checked
def project(
    new: Place,
    old: Place,
    out: Place,
    *,
    method: str = "llm",
    shared: Literal["copy", "rebuild"] | None = None,
    neighbours: Count = 10,
    encoding: str | None = None,
    force: StrictBool = False,
) -> dict[str, int]:
    """Write a vector in `old`'s space for each word of `new`. Returns `words` and `shared`.

    Only `force` replaces a file that is not an unedited output of ours.
    """
    new, old, out = map(Path, (new, old, out))
    if out.resolve() in (new.resolve(), old.resolve()):
        raise LexbridgeError(f"{out} is one of the inputs. Choose another --out.")
    if projection.find_projection(method).needs in ("pieces", "links"):
        raise LexbridgeError(f"{method} needs a translation model: use `adapt`.")
    with output_file(out, force=force) as scratch:
        request = projection.Request(
            read_vectors(new, encoding), read_vectors(old, encoding), int(neighbours)
        )
        placed = projection.project(request, method, shared)
        write_vectors(scratch, Vectors(request.new.words, placed))
    return {"words": len(request.new.words), "shared": len(request.anchors)}
