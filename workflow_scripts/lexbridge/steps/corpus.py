"""The steps from a Bible file to a prepared corpus."""

import json
import logging
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import Any

from lexbridge.atomic import write_json
from lexbridge.errors import LexbridgeError
from lexbridge.text.bible import read_bible
from lexbridge.text.corpus import Corpus
from lexbridge.text.scripts import is_unsegmented
from lexbridge.text.split import Split, split_verses
from lexbridge.text.tokenizers import make_tokenizer
from lexbridge.text.verses import read_verses, write_verses

log = logging.getLogger(__name__)


def read(settings: dict[str, Any], bible: Path, out: Path) -> None:
    found = read_bible(bible)
    counts = len(found.verses), found.empty, found.repeated
    log.info("%d verses; skipped %d empty and %d with a repeated id", *counts)
    write_verses(out, found.verses)


def tokenize(settings: dict[str, Any], verses: Path, model: list[Path], out: Path) -> None:
    name, language, limit = settings["tokenizer"], settings["language"], settings["max_tokens"]
    texts = read_verses(verses)
    if name != "udpipe" and is_unsegmented(chain.from_iterable(map(str.split, texts.values()))):
        raise LexbridgeError(
            f"`{language}` is written without spaces, and the tokenizer `{name}` doesn't find its "
            "words. Give it `tokenizer: udpipe` and a model, or segment the text beforehand."
        )
    tokenizer = make_tokenizer(name, language, *model, lowercase=settings["lowercase"])
    tokens = {key: tokenizer(text) for key, text in texts.items()}
    kept = {key: " ".join(words) for key, words in tokens.items() if len(words) <= limit}
    log.info("%d verses; skipped %d of over %d tokens", len(kept), len(tokens) - len(kept), limit)
    write_verses(out, kept)


def split(settings: dict[str, Any], verses: list[Path], out: Path) -> None:
    drawn = split_verses(
        [read_verses(path).keys() for path in verses],
        train=settings["train"],
        dev=settings["dev"],
        seed=settings["seed"],
        partial=settings["partial"],
    )
    log.info("%d training and %d dev verses", len(drawn.train), len(drawn.dev))
    write_json(out, asdict(drawn))


def vocabulary(settings: dict[str, Any], tokens: list[Path], split: Path, out: Path) -> None:
    texts = {
        path.stem: {key: text.split(" ") for key, text in read_verses(path).items()}
        for path in tokens
    }
    corpus = Corpus.build(texts, Split(**json.loads(split.read_bytes())), settings["min_count"])
    for language, known in corpus.vocabularies.items():
        count = len(corpus.train[language].ids)
        log.info("%s: %d words in %d training tokens", language, len(known.words), count)
    corpus.save(out)
