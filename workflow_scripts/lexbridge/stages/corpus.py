"""The steps from a language's file to a prepared corpus."""

import json
import logging
from dataclasses import asdict
from itertools import chain
from pathlib import Path
from typing import Any

from lexbridge.atomic import replacing, write_json
from lexbridge.corpus.own_tokenizers import learn_segmenter
from lexbridge.corpus.prepared import Corpus
from lexbridge.corpus.scripts import is_unsegmented
from lexbridge.corpus.split import Split, split_verses
from lexbridge.corpus.tokenizers import SEGMENTING, make_tokenizer
from lexbridge.corpus.verses import read_tokens, read_verses, write_verses
from lexbridge.errors import LexbridgeError
from lexbridge.formats.parallel import read_side, unequal_lengths
from lexbridge.formats.reading import copy_unpacked
from lexbridge.formats.source import Source

log = logging.getLogger(__name__)


def read(settings: dict[str, Any], corpus: Path, out: Path) -> None:
    """Empty sentences stay, so that files can be checked for equal length."""
    verses = dict(read_side(Source(corpus, **settings["source"]), out.stem))
    filled = sum(map(bool, verses.values()))
    if not filled:
        raise LexbridgeError(f"{corpus} has no text in `{out.stem}`.")
    log.info("%d sentences, and %d empty ones", filled, len(verses) - filled)
    write_verses(out, verses)


def tokenize(
    settings: dict[str, Any], verses: Path, model: list[Path], out: Path, used: Path
) -> None:
    """`used` gets the tokenizer's model, given or learnt. It is empty if there is none."""
    name, language, limit = settings["tokenizer"], settings["language"], settings["max_tokens"]
    texts = {key: text for key, text in read_verses(verses).items() if text}
    if name not in SEGMENTING and is_unsegmented(
        chain.from_iterable(map(str.split, texts.values()))
    ):
        raise LexbridgeError(
            f"`{language}` is written without spaces, and the tokenizer `{name}` doesn't find its "
            "words. Use `learned`, or `udpipe` with a model, or segment the text beforehand."
        )
    letters = settings["letters"]
    with replacing(used) as scratch:
        if model:
            copy_unpacked(model[0], scratch)
        else:
            scratch.write_bytes(
                learn_segmenter(texts.values(), letters) if name == "learned" else b""
            )
    tokenizer = make_tokenizer(
        name, language, [*model, used][0], lowercase=settings["lowercase"], letters=letters
    )
    tokens = ((key, tokenizer(text)) for key, text in texts.items())
    kept = {key: " ".join(words) for key, words in tokens if 0 < len(words) <= limit}
    log.info("%d sentences; skipped %d of over %d tokens", len(kept), len(texts) - len(kept), limit)
    write_verses(out, kept)


def split(settings: dict[str, Any], verses: list[Path], out: Path) -> None:
    texts = {path.stem: read_verses(path) for path in verses}
    lines = {name: list(texts[code].values()) for code, name in settings["line_files"].items()}
    shortest = min(map(len, lines.values()), default=0)
    if any(any(own[shortest:]) for own in lines.values()):
        raise unequal_lengths((name, len(own)) for name, own in lines.items())
    drawn = split_verses(
        [[key for key, text in own.items() if text] for own in texts.values()],
        train=settings["train"],
        dev=settings["dev"],
        seed=settings["seed"],
        partial=settings["partial"],
    )
    if settings["train_on_dev"]:
        drawn.train.extend(drawn.dev)
    log.info("%d training and %d dev sentences", len(drawn.train), len(drawn.dev))
    write_json(out, asdict(drawn))


def vocabulary(settings: dict[str, Any], tokens: list[Path], split: Path, out: Path) -> None:
    texts = {path.stem: read_tokens(path) for path in tokens}
    corpus = Corpus.build(texts, Split(**json.loads(split.read_bytes())), settings["min_count"])
    for language, known in corpus.vocabularies.items():
        count = len(corpus.train[language].ids)
        log.info("%s: %d words in %d training tokens", language, len(known.words), count)
    corpus.save(out)
