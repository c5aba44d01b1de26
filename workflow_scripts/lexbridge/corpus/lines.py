"""Text files that a stage wrote, read as a stream: a sentence, or its tokens, on each line."""

from collections.abc import Iterable, Iterator
from pathlib import Path


def stored_lines(path: Path) -> Iterator[str]:
    with path.open(encoding="utf-8", newline="\n") as file:
        yield from (line[:-1] for line in file)


def stored_tokens(paths: Iterable[Path]) -> Iterator[list[str]]:
    return (line.split() for path in paths for line in stored_lines(path))
