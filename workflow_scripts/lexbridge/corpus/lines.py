"""The workflow's own text files, read as a stream: a sentence, or its tokens, on each line."""

from collections.abc import Iterable, Iterator
from pathlib import Path


def own_lines(path: Path) -> Iterator[str]:
    with path.open(encoding="utf-8", newline="\n") as file:
        yield from (line[:-1] for line in file)


def own_tokens(paths: Iterable[Path]) -> Iterator[list[str]]:
    return (line.split() for path in paths for line in own_lines(path))
