"""The stage that splits one language's sentences into tokens."""

import logging
from collections.abc import Iterable
from itertools import chain
from pathlib import Path

from lexbridge.atomic import replacing
from lexbridge.corpus.segments import read_segments, write_segments
from lexbridge.corpus.text import is_unsegmented
from lexbridge.corpus.tokenizers import LEARN_A_MODEL, SEGMENTING, learn_model, make_tokenizer
from lexbridge.errors import LexbridgeError
from lexbridge.formats.sources import copy_unpacked
from lexbridge.settings.corpus import Tokenizing

log = logging.getLogger(__name__)

_MOST_TRANSLATIONS = 3  # further languages add time, and little evidence


def tokenize(
    settings: Tokenizing,
    sentences: Path,
    model: Path | None,
    out: Path,
    used: Path,
    translations: list[Path],
) -> None:
    """`sentences` is named after its language, and `translations` hold other languages' sentences.

    `used` gets the tokenizer's model, given or learned, and is empty if there is none.
    """
    name, language, limit = settings.tokenizer, sentences.stem, settings.max_tokens
    texts = {ref: text for ref, text in read_segments(sentences).items() if text}
    if name not in SEGMENTING and is_unsegmented(
        chain.from_iterable(map(str.split, texts.values()))
    ):
        raise LexbridgeError(
            f"`{language}` is written without spaces, and the tokenizer `{name}` doesn't find its "
            "words. Use `learned`, or `udpipe` with a model, or segment the text beforehand."
        )
    with replacing(used) as scratch:
        if model:
            copy_unpacked(model, scratch)
        else:
            others = translations[:_MOST_TRANSLATIONS] if name in LEARN_A_MODEL else []
            translated = _translations(texts, others)
            scratch.write_bytes(
                learn_model(name, language, list(texts.values()), translated, settings.letters)
            )
    tokenizer = make_tokenizer(
        name, language, model or used, lowercase=settings.lowercase, letters=settings.letters
    )
    kept, too_long = {}, 0
    for ref, text in texts.items():
        tokens = tokenizer(text)
        if len(tokens) > limit:
            too_long += 1
        elif tokens:
            kept[ref] = " ".join(tokens)
    if too_long and not kept:
        raise LexbridgeError(
            f"Every sentence of `{language}` has over {limit} tokens, which is its `max_tokens`. "
            "Give the text one sentence to a line, or raise that setting."
        )
    if texts and not kept:
        raise LexbridgeError(f"The text of `{language}` has no words, only markup.")
    log.info("%d sentences; skipped %d of over %d tokens", len(kept), too_long, limit)
    write_segments(out, kept)


def _translations(refs: Iterable[str], paths: list[Path]) -> list[str]:
    """For each sentence, its text in the other languages, joined into one string."""
    others = [read_segments(path) for path in paths]
    return [" ".join(other.get(ref, "") for other in others) for ref in refs]
