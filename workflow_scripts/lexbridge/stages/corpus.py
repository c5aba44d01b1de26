"""The steps from a language's file to a prepared corpus."""

import json
import logging
from dataclasses import asdict
from pathlib import Path

from lexbridge.atomic import write_json
from lexbridge.corpus.prepared import Corpus
from lexbridge.corpus.split import Split, split_verses
from lexbridge.corpus.verses import read_tokens, read_verses, write_verses
from lexbridge.errors import LexbridgeError
from lexbridge.formats.parallel import read_side, unequal_lengths
from lexbridge.formats.source import Source
from lexbridge.settings.corpus import Reading, Splitting

log = logging.getLogger(__name__)


def read(settings: Reading, corpus: Path, out: Path) -> None:
    """Empty sentences stay, so that files can be checked for equal length."""
    verses = dict(read_side(Source(corpus, **dict(settings)), out.stem))
    filled = sum(map(bool, verses.values()))
    if not filled:
        raise LexbridgeError(f"{corpus} has no text in `{out.stem}`.")
    log.info("%d sentences, and %d empty ones", filled, len(verses) - filled)
    write_verses(out, verses)


def split(
    settings: Splitting,
    seed: int,
    partial: bool,
    line_files: dict[str, str],
    sentences: list[Path],
    out: Path,
) -> None:
    """`line_files` names, by language, the files that must be of equal length."""
    texts = {path.stem: read_verses(path) for path in sentences}
    lines = {name: list(texts[code].values()) for code, name in line_files.items()}
    shortest = min(map(len, lines.values()), default=0)
    if any(any(own[shortest:]) for own in lines.values()):
        raise unequal_lengths((name, len(own)) for name, own in lines.items())
    drawn = split_verses(
        [[key for key, text in own.items() if text] for own in texts.values()],
        train=settings.train,
        dev=settings.dev,
        seed=seed,
        partial=partial,
    )
    if settings.train_on_dev:
        drawn.train.extend(drawn.dev)
    log.info("%d training and %d dev sentences", len(drawn.train), len(drawn.dev))
    write_json(out, asdict(drawn))


def vocabulary(min_count: int, tokens: list[Path], split: Path, out: Path) -> None:
    texts = {path.stem: read_tokens(path) for path in tokens}
    corpus = Corpus.build(texts, Split(**json.loads(split.read_bytes())), min_count)
    for language, known in corpus.vocabularies.items():
        count = len(corpus.train[language].ids)
        log.info("%s: %d words in %d training tokens", language, len(known.words), count)
    corpus.save(out)
