"""Word vectors, and files in word2vec's formats."""

import bz2
import gzip
import itertools
import logging
import lzma
import re
from collections.abc import Callable, Iterator
from contextlib import nullcontext
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from typing import Any

import numpy as np

from lexbridge.atomic import replacing
from lexbridge.errors import LexbridgeError
from lexbridge.formats.sources import Source, compose

log = logging.getLogger(__name__)

_FASTTEXT = (793712314).to_bytes(4, "little")
_NUMBER = re.compile(r"[-+]?\.?\d[\d.,eE+-]*")
_LONGEST_WORD = 10_000  # bytes
_BLOCK_ROWS = 256  # that are turned into bytes at once
_PACKERS: dict[str, Callable[..., Any]] = {
    ".gz": lambda file: gzip.GzipFile("", "wb", 6, file, mtime=0),
    ".bz2": lambda file: bz2.open(file, "wb"),  # noqa: SIM115
    ".xz": lambda file: lzma.open(file, "wb"),  # noqa: SIM115
}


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
    """Write what the name says: word2vec text or, for .bin, binary; packed for .gz, .bz2 or .xz.

    Text has enough digits for each fp32 value to be read back exactly.
    """
    count, size = vectors.matrix.shape
    pack = _PACKERS.get(path.suffix.lower(), nullcontext)
    encode = _as_binary if _is_binary(path) else _as_text
    blocks = np.split(vectors.matrix, range(_BLOCK_ROWS, count, _BLOCK_ROWS))
    rows = itertools.chain.from_iterable(map(encode, blocks))
    with replacing(path) as scratch, scratch.open("wb") as plain, pack(plain) as file:
        file.write(f"{count} {size}\n".encode())
        for word, row in zip(vectors.words, rows, strict=True):
            file.write(word.encode() + row + b"\n")


def read_vectors(
    path: Path, encoding: str | None = None, *, limit: int | None = None, lowercase: bool = False
) -> Vectors:
    """Read word2vec text, with or without its header, or binary if the name ends in .bin.

    Of several rows for one word, the first is kept. Reading stops after `limit` words.
    """
    rows: dict[str, int] = {}
    values = bytearray()
    for word, row in _binary(path, encoding) if _is_binary(path) else _text(path, encoding):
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


def _is_binary(path: Path) -> bool:
    return Source(path).suffix == ".bin"


def _as_binary(matrix: np.ndarray) -> list[bytes]:
    return [b" " + row.tobytes() for row in matrix.astype("<f4")]


def _as_text(matrix: np.ndarray) -> list[bytes]:
    """Each row's numbers as " %.9g" writes them, several times as fast.

    From 0.0001 to 1, where nearly all of them lie, that is "0." and up to 12 decimals. An fp32
    value times 10 ** 12 is exact in fp64, so the rounding is too.
    """
    numbers = matrix.astype(np.float32).astype(np.float64)
    is_usual = (np.abs(numbers) >= 1e-4) & (np.abs(numbers) < 1)
    sizes = np.where(is_usual, np.abs(numbers), 0)
    zeros = (sizes < 0.1).astype(int) + (sizes < 0.01) + (sizes < 0.001)  # after the point
    digits = np.rint(sizes * np.take([1e9, 1e10, 1e11, 1e12], zeros)).astype(np.int64)
    decimals = digits * np.take([1000, 100, 10, 1], zeros)
    groups = [np.where(numbers < 0, b" -0.", b" 0.")]  # of 4 bytes, padded with NUL
    for unit in (10**8, 10**4, 1):
        group = decimals // unit
        decimals -= group * unit
        groups.append(_four_digits().take(group + 10**4 * (decimals == 0)))
    cells = np.stack(groups, axis=-1).view("S16")[..., 0]
    cells[~is_usual] = [b" %.9g" % number for number in numbers[~is_usual].tolist()]
    return [row.tobytes().translate(None, b"\0") for row in cells]


@cache
def _four_digits() -> np.ndarray:
    """0000 to 9999, and then the same without the zeros at their ends."""
    groups = [b"%04d" % number for number in range(10**4)]
    return np.array(groups + [group.rstrip(b"0") for group in groups])


def _binary(path: Path, encoding: str | None) -> Iterator[tuple[str, np.ndarray]]:
    damaged = f"Can't read {path} as binary word2vec"
    with Source(path).open() as stream:
        header = stream.readline(50)
        if header.startswith(_FASTTEXT):
            raise LexbridgeError(
                f"{path} is a fastText model, not a file of vectors. Give its .vec."
            )
        if not (found := re.fullmatch(rb"\s*(\d+) ([1-9]\d{0,5})\s*", header)):
            raise LexbridgeError(f"{damaged}: its first line must have two numbers.")
        count, size = map(int, found.groups())
        for number in range(1, count + 1):
            up_to_space = iter(lambda: stream.read(1), b" ")
            word = b"".join(itertools.islice(up_to_space, _LONGEST_WORD)).lstrip(b"\n")
            if len(values := stream.read(4 * size)) < 4 * size:
                raise LexbridgeError(f"{damaged}: it ends in vector {number:,} of {count:,}.")
            try:
                yield word.decode(encoding or "utf-8"), np.frombuffer(values, "<f4")
            except (UnicodeError, LookupError) as error:
                raise LexbridgeError(
                    f"{damaged}: word {number:,} is not {encoding or 'UTF-8'} text."
                ) from error
        if stream.read(100).strip():
            raise LexbridgeError(
                f"{damaged}: it goes on after its {count:,} vectors. If it is text, name it .vec."
            )


def _text(path: Path, encoding: str | None) -> Iterator[tuple[str, np.ndarray]]:
    remedy = (
        "Save it as UTF-8 or, for `project`, name its --encoding. If it is binary word2vec, give "
        "it a name that ends in .bin."
    )
    # Only ASCII blanks separate: a no-break or ideographic space may be part of a word.
    lines = (
        (number, line[0] in " \t", fields)
        for number, line in enumerate(Source(path, encoding=encoding).lines(remedy), 1)
        if (fields := list(filter(None, line.replace("\t", " ").split(" "))))
    )
    first = next(lines, None)
    if first is None:
        return
    _, _, header = first
    if len(header) == 2 and all(re.fullmatch("[0-9]{1,12}", field) for field in header):
        promised, size = map(int, header)
        body: Iterator[tuple[int, bool, list[str]]] = lines
    else:
        promised, size = None, len(header) - 1
        body = itertools.chain([first], lines)
    found = skipped = 0
    for number, indented, (word, *numbers) in body:
        where, extra = f"{path}, line {number}", len(numbers) - size
        is_space = indented and extra == -1
        holds_space = extra > 0 and not _NUMBER.fullmatch(numbers[extra - 1])
        if is_space or holds_space:
            skipped += 1
            continue
        if len(numbers) != size or not size:
            raise LexbridgeError(
                f"{where}: expected a word and {size or 'its'} numbers, with spaces between them, "
                f"but found {len(numbers)} values after {word[:40]!r}."
            )
        try:
            with np.errstate(over="ignore"):  # infinity is refused later
                row = np.array(numbers, dtype=np.float32)
        except ValueError as error:
            raise LexbridgeError(f"{where}: {error}. Numbers must look like -0.25.") from error
        yield word, row
        found += 1
    if skipped:
        log.warning("%s: skipped %d row(s) whose word is or holds a space.", path, skipped)
    if promised not in (None, found + skipped):
        raise LexbridgeError(
            f"{path} has {found} vectors, but its first line says {promised}. If you cut the file "
            "on purpose, correct or remove that line."
        )
