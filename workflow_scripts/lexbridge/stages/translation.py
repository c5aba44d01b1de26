"""The steps around training a translation model: its start, its ids, its folder, its output."""

import logging
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

from lexbridge.adaptation.bitext import Bitext, save_bitexts
from lexbridge.adaptation.domain import sample_rows
from lexbridge.adaptation.folder import SIDES
from lexbridge.adaptation.package import check_tables, copy_tokenizer, finish_folder
from lexbridge.adaptation.swap import fresh_weights, swap_vocabularies
from lexbridge.adaptation.translator import Translator
from lexbridge.adaptation.units import CBOW, Units
from lexbridge.adaptation.weights import Architecture, Weights, table_heights
from lexbridge.adaptation.words import CASING
from lexbridge.atomic import replacing_folder, write_lines
from lexbridge.corpus.lines import own_lines, own_tokens
from lexbridge.errors import LexbridgeError
from lexbridge.formats.word2vec import Vectors

log = logging.getLogger(__name__)

_ALIGNED_PAIRS = 50_000  # phrases come from at most this many


def start(
    settings: dict[str, Any], units: list[Path], base: list[Path], base_units: list[Path], out: Path
) -> None:
    """The weights that a system's training starts from. `base` is the source domain's model."""
    new, seed = list(map(Units.load, units)), settings["seed"]
    if not base:
        architecture = Architecture(**settings["transformer"])
        fresh_weights(architecture, new, list(map(_cbow, units)), seed).save(out)
        return
    model, old = Weights.load(base[0]), list(map(Units.load, base_units))
    check_tables(table_heights(base[0]), old, base[0].parent)
    if settings["projection"] != "none":
        vectors = [Vectors(u.vocabulary.words, _cbow(p)) for u, p in zip(new, units, strict=True)]
        options = {key: settings[key] for key in ("shared", "neighbours", "fit_scale", "seed")}
        model = swap_vocabularies(model, old, vectors, settings["projection"], **options)
        for side, before, after in zip(SIDES, old, vectors, strict=True):
            shared = sum(word in before.vocabulary for word in after.words)
            log.info("%s: %d of %d tokens are shared", side, shared, len(after.words))
    model.save(out)


def _cbow(folder: Path) -> np.ndarray:
    return safetensors.numpy.load_file(folder / CBOW)["vectors"]


def bitext(settings: dict[str, Any], units: list[Path], tokens: list[Path], out: Path) -> None:
    """`tokens` has both languages of each domain in turn. The last domain gives the dev set."""
    sides, limit = list(map(Units.load, units)), settings["max_tokens"]
    skipped: Counter[str] = Counter()

    def words(domain: int, part: str) -> Iterator[tuple[list[str], ...]]:
        files = [folder / part for folder in tokens[2 * domain : 2 * domain + 2]]
        count, chosen = settings["pairs"][domain], None
        if count and part == "train":
            total = sum(1 for _ in own_lines(files[0]))
            chosen = sample_rows(total, count, settings["seed"])
            if total < count:
                log.warning("%d pairs were asked for, and there are only %d", count, total)
        pairs = enumerate(zip(*(own_tokens([file]) for file in files), strict=True))
        return (pair for row, pair in pairs if chosen is None or row in chosen)

    def ids(
        pairs: Iterable[Sequence[Sequence[str]]], domain: int, part: str
    ) -> Iterator[list[np.ndarray]]:
        for pair in pairs:
            split = [side.split(own) for side, own in zip(sides, pair, strict=True)]
            if all(0 < len(own) <= limit for own in split):
                split[1][:0] = settings["tags"][domain : domain + 1]
                yield [side.vocabulary.encode(own) for side, own in zip(sides, split, strict=True)]
            else:
                skipped[part] += 1

    last = len(tokens) // 2 - 1
    train = Bitext.build(p for n in range(last + 1) for p in ids(words(n, "train"), n, "train"))
    dev = Bitext.build(ids(words(last, "dev"), last, "dev"))
    log.info("%d training pairs; skipped %d of over %d tokens", len(train), skipped["train"], limit)
    if not len(train) or not len(dev):
        raise LexbridgeError(f"No pair has at most {limit} tokens. Raise `translation.max_tokens`.")
    parts = {"train": train, "dev": dev}
    if settings.get("phrases"):
        from lexbridge.alignment.phrases import phrase_pairs

        fitting = (pair for pair in words(last, "train") if max(map(len, pair)) <= limit)
        found = phrase_pairs(list(islice(fitting, _ALIGNED_PAIRS)), settings["seed"])
        log.info("%d phrase pairs", len(found))
        parts["phrases"] = Bitext.build(ids(found, last, "phrases"))
    save_bitexts(out, **parts)


def package(
    settings: dict[str, Any],
    weights: Path,
    units: list[Path],
    tokenizers: list[Path],
    tokens: list[Path],
    out: Path,
) -> None:
    with replacing_folder(out) as folder:
        for side, tokenizer, domain in zip(SIDES, tokenizers, tokens, strict=True):
            copy_tokenizer(tokenizer, folder / side)
            shutil.copyfile(domain / CASING, folder / side / CASING)
        finish_folder(
            folder, Weights.load(weights), list(map(Units.load, units)), settings["notes"]
        )


def decode(settings: dict[str, Any], threads: int, model: Path, text: Path, out: Path) -> None:
    translator = Translator(model, threads=threads, **settings["decoding"])
    write_lines(out, translator.translate(own_lines(text / settings["file"])))
