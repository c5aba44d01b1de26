"""The stage that splits one language's sentences into tokens."""

import logging
from itertools import chain
from pathlib import Path

from lexbridge.atomic import replacing
from lexbridge.corpus.own_tokenizers import learn_segmenter
from lexbridge.corpus.scripts import is_unsegmented
from lexbridge.corpus.tokenizers import SEGMENTING, make_tokenizer
from lexbridge.corpus.verses import read_verses, write_verses
from lexbridge.errors import LexbridgeError
from lexbridge.formats.reading import copy_unpacked
from lexbridge.settings.corpus import Tokenizing

log = logging.getLogger(__name__)


def tokenize(
    settings: Tokenizing, sentences: Path, model: Path | None, out: Path, used: Path
) -> None:
    """`sentences` is named after its language. `used` gets the tokenizer's model, or is empty."""
    name, language, limit = settings.tokenizer, sentences.stem, settings.max_tokens
    texts = {ref: text for ref, text in read_verses(sentences).items() if text}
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
        elif name == "learned":
            scratch.write_bytes(learn_segmenter(texts.values(), settings.letters))
        else:
            scratch.write_bytes(b"")
    tokenizer = make_tokenizer(
        name, language, model or used, lowercase=settings.lowercase, letters=settings.letters
    )
    tokenized = ((ref, tokenizer(text)) for ref, text in texts.items())
    kept = {ref: " ".join(tokens) for ref, tokens in tokenized if 0 < len(tokens) <= limit}
    log.info("%d sentences; skipped %d of over %d tokens", len(kept), len(texts) - len(kept), limit)
    write_verses(out, kept)
