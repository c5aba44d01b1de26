"""Word vectors, and files in word2vec's formats."""

import itertools
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from lexbridge.atomic import writing
from lexbridge.errors import LexbridgeError
from lexbridge.formats.reading import compose, read_lines


@dataclass(frozen=True)
class Vectors:
    """Row i of `matrix` belongs to `words[i]`."""

    words: list[str]
    matrix: np.ndarray

    @cached_property
    def rows(self) -> dict[str, int]:
        return {word: row for row, word in enumerate(self.words)}

    def of(self, words: list[str]) -> "Vectors":
        """The vectors of `words`, with zeros for those that it lacks."""
        rows = np.array([self.rows.get(word, -1) for word in words])
        return Vectors(words, self.matrix[rows] * (rows >= 0)[:, None])

    def is_lowercase(self) -> bool:
        """Whether the words come from lower-cased text. A few, such as UNK, may be exceptions."""
        return 100 * sum(word != word.lower() for word in self.words) < len(self.words)


def write_vectors(path: Path, vectors: Vectors) -> None:
    """Write word2vec text, with enough digits for each fp32 value to be read back exactly."""
    count, size = vectors.matrix.shape
    numbers = " %.9g" * size + "\n"
    with writing(path) as file:
        file.write(f"{count} {size}\n")
        for word, row in zip(vectors.words, vectors.matrix, strict=True):
            file.write(word + numbers % tuple(row.tolist()))


def read_vectors(
    path: Path, encoding: str | None = None, *, limit: int | None = None, lowercase: bool = False
) -> Vectors:
    """Read word2vec text, with or without its header, or binary if the name has `.bin`.

    Of several rows for one word, the first is kept. Reading stops after `limit` words.
    """
    rows: dict[str, int] = {}
    values = bytearray()
    for word, row in _binary(path, encoding) if ".bin" in path.suffixes else _text(path, encoding):
        if not np.isfinite(row).all():
            raise LexbridgeError(f"{path}: the vector of {word!r} holds NaN or infinity.")
        if (word := compose(word.lower() if lowercase else word)) not in rows:
            rows[word] = len(rows)
            values += row.tobytes()
        if len(rows) == limit:
            break
    if not rows:
        raise LexbridgeError(f"{path} holds no vectors.")
    return Vectors(list(rows), np.frombuffer(values, dtype=np.float32).reshape(len(rows), -1))


def _binary(path: Path, encoding: str | None) -> Iterator[tuple[str, np.ndarray]]:
    from gensim.models import KeyedVectors

    try:
        loaded = KeyedVectors.load_word2vec_format(
            str(path.absolute()), binary=True, encoding=encoding or "utf-8"
        )
    except (OSError, EOFError, ValueError, LookupError) as error:
        raise LexbridgeError(f"Can't read {path} as binary word2vec: {error}.") from error
    return ((word, loaded.vectors[row]) for word, row in loaded.key_to_index.items())


def _text(path: Path, encoding: str | None) -> Iterator[tuple[str, np.ndarray]]:
    hint = "If it is binary word2vec, give it a name that ends in .bin."
    # Only ASCII blanks separate: a no-break or ideographic space may be part of a word.
    lines = (
        (number, fields)
        for number, line in enumerate(read_lines(path, encoding, hint), 1)
        if (fields := list(filter(None, line.replace("\t", " ").split(" "))))
    )
    first = next(lines, None)
    if first is None:
        return
    if len(first[1]) == 2 and all(field.isdecimal() for field in first[1]):
        promised, size = map(int, first[1])
        body: Iterator[tuple[int, list[str]]] = lines
    else:
        promised, size = None, len(first[1]) - 1
        body = itertools.chain([first], lines)
    found = 0
    for number, (word, *numbers) in body:
        where = f"{path}, line {number}"
        if len(numbers) != size or not size:
            raise LexbridgeError(
                f"{where}: expected a word and {size or 'its'} numbers, with spaces between them, "
                f"but found {len(numbers)} values after {word[:40]!r}."
            )
        try:
            yield word, np.array(numbers, dtype=np.float32)
        except ValueError as error:
            raise LexbridgeError(f"{where}: {error}. Numbers must look like -0.25.") from error
        found += 1
    if promised not in (None, found):
        raise LexbridgeError(
            f"{path} has {found} vectors, but its first line says {promised}. If you cut the file "
            "on purpose, correct or remove that line."
        )
