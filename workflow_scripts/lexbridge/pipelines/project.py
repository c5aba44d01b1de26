"""Projecting one vector file into another's space."""

from pathlib import Path
from typing import Literal

from pydantic import StrictBool

from lexbridge.errors import LexbridgeError
from lexbridge.formats.vectors import Vectors, read_vectors, write_vectors
from lexbridge.pipelines import Place
from lexbridge.pipelines.output_file import output_file
from lexbridge.settings.base import Count, checked
from lexbridge.translation import projection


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
