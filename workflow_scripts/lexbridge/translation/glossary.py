"""The terms that bind a translation, from a user's glossaries and lexicon folders."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from lexbridge.corpus.codes import Pair
from lexbridge.errors import LexbridgeError
from lexbridge.lexicon.intake import read_known
from lexbridge.lexicon.review import Record, between


@dataclass
class Glossary:
    records: list[Record]  # from the source language to the target language


def load_glossary(
    paths: Sequence[Path],
    languages: Sequence[str],
    sentences: Iterable[str] = (),
    encoding: str | None = None,
) -> Glossary:
    """Each path is what `embed` takes as `known`, or a lexicon folder.

    Source `sentences` show the direction of a file that doesn't name its languages. Without them,
    its first column is the source.
    """
    pair: Pair = languages[0], languages[1]
    records = between(read_known(paths, {pair[0]: sentences, pair[1]: ()}, encoding), pair)
    if not any(record.accepted or record.status for record in records):
        names = ", ".join(map(str, paths))
        raise LexbridgeError(f"{names} has no terms in `{pair[0]}` and `{pair[1]}`.")
    return Glossary(records)
