"""The stages around training our Transformer: its ids, its start, its folder, and translating."""

import logging
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from lexbridge import progress
from lexbridge.arrays import load_arrays
from lexbridge.atomic import replacing_folder, writing
from lexbridge.corpus.segments import stored_lines, stored_tokens
from lexbridge.corpus.sentences import RESERVED
from lexbridge.corpus.text import is_unsegmented
from lexbridge.errors import LexbridgeError
from lexbridge.formats.vectors import Vectors
from lexbridge.pipelines.domains import sample_rows
from lexbridge.settings.methods import AlignerSettings, Compute
from lexbridge.settings.translation import Decoding, Swap, TransformerSettings
from lexbridge.translation.bitext import ALIGNED_PAIRS, Bitext, load_bitexts, save_bitexts
from lexbridge.translation.folder import SIDES, check_tables, copy_tokenizer, finish_folder
from lexbridge.translation.projection import LinkCounts, needs_links
from lexbridge.translation.swap import fresh_weights, swap_vocabularies
from lexbridge.translation.translator import open_translator
from lexbridge.translation.units import CASING, CBOW, Units
from lexbridge.translation.weights import Architecture, Weights, table_heights

log = logging.getLogger(__name__)

Pair = Sequence[Sequence[str]]  # the words of a source sentence and of its translation


def bitext(
    pairs: list[int | None],
    tags: list[str],
    max_tokens: int,
    phrase_aligner: AlignerSettings | None,
    seed: int,
    units: list[Path],
    tokens: list[Path],
    out: Path,
) -> None:
    """`tokens` has both languages of each domain in turn, and `pairs` how many to take of each.

    The last domain gives the dev set and, with a `phrase_aligner`, phrase pairs.
    """
    sides = list(map(Units.load, units))
    skipped: Counter[str] = Counter()

    def words(domain: int, part: str) -> Iterator[Pair]:
        files = [folder / part for folder in tokens[2 * domain : 2 * domain + 2]]
        chosen = None
        if pairs[domain] and part == "train":
            chosen = sample_rows(sum(1 for _ in stored_lines(files[0])), pairs[domain], seed)
        rows = enumerate(zip(*(stored_tokens([file]) for file in files), strict=True))
        return (pair for row, pair in rows if chosen is None or row in chosen)

    def ids(found: Iterable[Pair], domain: int, part: str) -> Iterator[list[np.ndarray]]:
        for pair in found:
            split = [side.split(sentence) for side, sentence in zip(sides, pair, strict=True)]
            if all(0 < len(sentence) <= max_tokens for sentence in split):
                split[1][:0] = tags[domain : domain + 1]
                yield [side.vocabulary.encode(s) for side, s in zip(sides, split, strict=True)]
            else:
                skipped[part] += 1

    last = len(tokens) // 2 - 1
    train = Bitext.build(p for n in range(last + 1) for p in ids(words(n, "train"), n, "train"))
    dev = Bitext.build(ids(words(last, "dev"), last, "dev"))
    check_lengths(train, dev, skipped["train"], max_tokens)
    parts = {"train": train, "dev": dev}
    if phrase_aligner:
        fitting = (pair for pair in words(last, "train") if max(map(len, pair)) <= max_tokens)
        phrases = _phrases(list(islice(fitting, ALIGNED_PAIRS)), sides, phrase_aligner, seed)
        parts["phrases"] = Bitext.build(ids(phrases, last, "phrases"))
        log.info("%d phrase pairs", len(parts["phrases"]))
    save_bitexts(out, **parts)


def check_lengths(train: Bitext, dev: Bitext, skipped: int, max_tokens: int) -> None:
    advice = "Raise `translation.max_tokens`."
    if not len(train) or not len(dev):
        raise LexbridgeError(f"No pair has at most {max_tokens} tokens. {advice}")
    log.info("%d training pairs; skipped %d of over %d tokens", len(train), skipped, max_tokens)
    if skipped > len(train) / 10:
        log.warning(
            "%d pairs of over %d tokens are not trained on. %s", skipped, max_tokens, advice
        )


def _phrases(
    pairs: Sequence[Pair], sides: Sequence[Units], aligner: AlignerSettings, seed: int
) -> Iterator[Pair]:
    """A side whose tokenizer doesn't find its words is aligned by its pieces."""
    from lexbridge.alignment.aligner import phrase_pairs

    plain = Units(sides[0].vocabulary)  # splits and joins nothing
    cutters = [
        side if is_unsegmented(chain.from_iterable(pair[n] for pair in pairs)) else plain
        for n, side in enumerate(sides)
    ]
    cut = [[cutter.split(s) for cutter, s in zip(cutters, pair, strict=True)] for pair in pairs]
    for phrase in phrase_pairs(cut, seed, aligner):
        yield [cutter.join(tokens) for cutter, tokens in zip(cutters, phrase, strict=True)]


def fresh_start(transformer: TransformerSettings, seed: int, units: list[Path], out: Path) -> None:
    """The weights that training from scratch starts with."""
    sides, vectors = list(map(Units.load, units)), list(map(_cbow, units))
    fresh_weights(Architecture(**dict(transformer)), sides, vectors, seed).save(out)


def adapted_start(
    swap: Swap,
    aligner: AlignerSettings | None,
    seed: int,
    units: list[Path],
    bitext: Path | None,
    base: Path,
    base_units: list[Path],
    out: Path,
) -> None:
    """The `base` model's weights under new `units`. Only links need the `aligner` and `bitext`."""
    model, old = Weights.load(base), list(map(Units.load, base_units))
    check_tables(table_heights(base), old, base.parent)
    if swap.projection != "none":
        new = [Vectors(Units.load(folder).vocabulary.words, _cbow(folder)) for folder in units]
        links = None
        if needs_links(swap.projection):
            assert bitext and aligner
            links = LinkCounts.learn(_spelt(load_bitexts(bitext)["train"], new), aligner)
        model = swap_vocabularies(model, old, new, swap, seed, links)
        for side, before, after in zip(SIDES, old, new, strict=True):
            shared = sum(word in before.vocabulary for word in after.words)
            log.info("%s: %d of %d tokens are shared", side, shared, len(after.words))
    model.save(out)


def _cbow(folder: Path) -> np.ndarray:
    return load_arrays(folder / CBOW)["vectors"]


def _spelt(pairs: Bitext, vocabularies: Sequence[Vectors]) -> list[Pair]:
    pairs = pairs.take(np.arange(min(len(pairs), ALIGNED_PAIRS)))
    sides = (
        [[tokens.words[n - RESERVED] for n in ids if n >= RESERVED] for ids in side.split()]
        for side, tokens in zip((pairs.source, pairs.target), vocabularies, strict=True)
    )
    return list(zip(*sides, strict=True))


def package(
    decoding: Decoding,
    max_tokens: int,
    languages: list[str],
    notes: dict[str, Any],
    weights: Path,
    units: list[Path],
    tokenizers: list[Path],
    tokens: list[Path],
    out: Path,
) -> None:
    """Write the model folder. `notes`, with the model's domain `tags`, go into its manifest."""
    facts = {"languages": languages, "decoding": dict(decoding) | {"max_tokens": max_tokens}}
    with replacing_folder(out) as folder:
        for side, tokenizer, domain in zip(SIDES, tokenizers, tokens, strict=True):
            copy_tokenizer(tokenizer, folder / side)
            shutil.copyfile(domain / CASING, folder / side / CASING)
        finish_folder(folder, Weights.load(weights), list(map(Units.load, units)), notes | facts)


def decode(
    decoding: Decoding,
    max_tokens: int,
    part: str,
    language: str,
    threads: int,
    model: Path,
    text: Path,
    out: Path,
    compute: Compute | None = None,
) -> None:
    """Translate one `part` of a domain's text from `language`, by default on the CPU."""
    translator = open_translator(
        model,
        threads=threads,
        device=compute.device if compute else "cpu",
        max_tokens=max_tokens,
        **dict(decoding),
    )
    lines = list(stored_lines(text / f"{part}.{language}"))
    with progress.bar(len(lines)) as advance, writing(out) as file:
        for translation in translator.translate(lines):
            file.write(translation + "\n")
            advance()
