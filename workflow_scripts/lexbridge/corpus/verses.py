"""The workflow's file of one language's verses: an id, a tab and the text on each line."""

import sys
from collections.abc import Mapping
from pathlib import Path

from lexbridge.atomic import write_text


def write_verses(path: Path, verses: Mapping[str, str]) -> None:
    write_text(path, "".join(f"{key}\t{text}\n" for key, text in verses.items()))


def read_verses(path: Path) -> dict[str, str]:
    lines = path.read_text("utf-8").split("\n")[:-1]
    return dict(line.split("\t") for line in lines)


def read_tokens(path: Path) -> dict[str, list[str]]:
    return {key: list(map(sys.intern, text.split(" "))) for key, text in read_verses(path).items()}
