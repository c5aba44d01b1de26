"""Projecting one vector file into another's space."""

from pathlib import Path

from lexbridge.adaptation import projection
from lexbridge.errors import LexbridgeError
from lexbridge.formats.word2vec import Vectors, read_vectors, write_vectors
from lexbridge.tasks import Place


def project(
    new: Place,
    old: Place,
    out: Place,
    *,
    method: str = "llm",
    shared: str | None = None,
    neighbours: int = 10,
    encoding: str | None = None,
) -> dict[str, int]:
    """Write a vector in `old`'s space for each word of `new`. Returns `words` and `shared`."""
    new, old, out = map(Path, (new, old, out))
    if out.resolve() in (new.resolve(), old.resolve()):
        raise LexbridgeError(f"{out} is one of the inputs. Choose another --out.")
    if neighbours < 1:
        raise LexbridgeError("There must be at least one neighbour.")
    ours, theirs = read_vectors(new, encoding), read_vectors(old, encoding)
    rows = projection.project(ours, theirs, method, shared=shared, neighbours=neighbours)
    write_vectors(out, Vectors(ours.words, rows))
    return {"words": len(ours.words), "shared": sum(word in theirs.rows for word in ours.words)}
