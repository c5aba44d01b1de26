"""Our Transformer around its training: its ids, its start and its folder.

`TransformerModel` takes these steps in memory, and the workflow's rules take one each.
"""

import logging
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from lexbridge import progress
from lexbridge.atomic import replacing_folder
from lexbridge.corpus.segments import stored_lines, stored_tokens
from lexbridge.corpus.text import is_unsegmented
from lexbridge.errors import LexbridgeError
from lexbridge.pipelines import domains
from lexbridge.pipelines.domains import sample_rows
from lexbridge.pipelines.recipe import Recipe
from lexbridge.settings.methods import AlignerSettings, Compute
from lexbridge.settings.translation import Decoding, Swap, TransformerSettings
from lexbridge.translation.bitext import ALIGNED_PAIRS, Bitext, load_bitexts, save_bitexts
from lexbridge.translation.folder import SIDES, WEIGHTS, check_tables, finish_folder, save_side
from lexbridge.translation.swap import fresh_weights, swap_vocabularies
from lexbridge.translation.translator import Translator, open_translator
from lexbridge.translation.units import Units
from lexbridge.translation.weights import Architecture, Weights, table_heights

if TYPE_CHECKING:
    from lexbridge.pipelines.fitting import Start

log = logging.getLogger(__name__)

Pair = Sequence[Sequence[str]]  # the words of a source sentence and of its translation


@dataclass
class TransformerModel:
    """A `Model` that is a folder of our Transformer or, without a manifest, is yet to be made."""

    origin: Path | str  # has a tokenizer for each side
    manifest: dict[str, Any] | None
    languages: list[str] | None
    architecture: Architecture
    is_published: bool = False

    @classmethod
    def open(cls, folder: Path, manifest: dict[str, Any]) -> Self:
        architecture = Architecture(**manifest["architecture"])
        is_published = bool(manifest["imported_from"])
        return cls(folder, manifest, manifest["languages"], architecture, is_published)

    def point(self, languages: list[str], prefix: str | None) -> None:
        self.languages = languages

    def translator(self, decoding: Decoding, max_tokens: int, compute: Compute) -> Translator:
        return open_translator(
            Path(self.origin),
            threads=compute.threads,
            device=compute.device,
            **dict(decoding, max_tokens=max_tokens),
        )

    def starts(
        self, text: Path, recipe: Recipe, seeds: Sequence[int], scratch: Path
    ) -> Iterator["Start"]:
        from lexbridge.pipelines.fitting import transformer_start

        assert self.languages
        origin, swap, is_fresh = Path(self.origin), recipe.swap, not self.manifest
        level = self.manifest["level"] if self.manifest else "subword"
        if swap.projection == "fvt" and level == "word":
            raise LexbridgeError(f"fvt needs a subword model, and {origin} has words.")
        old = [] if is_fresh else [Units.load(origin / side) for side in SIDES]
        tokens, units = [scratch / side for side in SIDES], []
        for side, code in enumerate(self.languages):
            with progress.titled(f"Splitting the {code} text into words"):
                domains.tokenize(code, is_fresh, text, origin / SIDES[side], tokens[side])
            if old and swap.projection == "none":
                units.append(old[side])
                continue
            with progress.titled(f"Learning the {code} vocabulary and its vectors"):
                learnt = domains.learn_units(
                    level,
                    recipe.vocabulary_size,
                    halves=[side if recipe.raw_text == "halves" else None],
                    tags=[],
                    cbow=recipe.cbow,
                    dimensions=self.architecture.size,
                    seed=recipe.data_seed,
                    tokens=[tokens[side]],
                    scratch=scratch,
                )
            units.append(learnt)
        with progress.titled("Preparing the sentence pairs"):
            aligner = recipe.aligner if recipe.phrases else None
            parts = encode_pairs(
                [recipe.pairs], [], recipe.max_tokens, aligner, recipe.data_seed, units, tokens
            )

        def save(network: Any, folder: Path) -> None:
            network.save(folder / WEIGHTS)
            for side, name in enumerate(SIDES):
                save_side(folder / name, origin / name, tokens[side], units[side])

        for seed in seeds:
            if is_fresh:
                weights = fresh_weights(self.architecture, units, seed)
            else:
                with progress.titled("Giving the vocabulary its rows"):
                    base = _base_weights(origin / WEIGHTS, old)
                    weights = swap_vocabularies(
                        base, old, units, swap, seed, parts["train"], recipe.aligner
                    )
            yield transformer_start(weights, parts, save=save, is_new=(False, is_fresh))

    def package(self, trained: Path, decoding: Decoding, max_tokens: int, folder: Path) -> None:
        shutil.copytree(trained, folder, dirs_exist_ok=True)
        facts = {
            "tags": [],
            "imported_from": self.manifest and self.manifest["imported_from"],
            "languages": self.languages,
            "decoding": dict(decoding, max_tokens=max_tokens),
        }
        finish_folder(folder, facts)


def encode_pairs(
    pairs: list[int | None],
    tags: list[str],
    max_tokens: int,
    phrase_aligner: AlignerSettings | None,
    seed: int,
    sides: Sequence[Units],
    tokens: list[Path],
) -> dict[str, Bitext]:
    """`tokens` has both languages of each domain in turn, and `pairs` how many to take of each.

    The last domain gives the dev set and, with a `phrase_aligner`, phrase pairs.
    """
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
    return parts


def check_lengths(train: Bitext, dev: Bitext, skipped: int, max_tokens: int) -> None:
    advice = "Raise `translation.max_tokens`."
    if not len(train) or not len(dev):
        raise LexbridgeError(f"No pair has at most {max_tokens} tokens. {advice}")
    log.info("%d training pairs; skipped %d of over %d tokens", len(train), skipped, max_tokens)
    if skipped > len(train) / 10:
        log.warning(
            "%d pairs of over %d tokens are not trained on. %s", skipped, max_tokens, advice
        )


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
    sides = list(map(Units.load, units))
    save_bitexts(out, **encode_pairs(pairs, tags, max_tokens, phrase_aligner, seed, sides, tokens))


def fresh_start(transformer: TransformerSettings, seed: int, units: list[Path], out: Path) -> None:
    fresh_weights(Architecture(**dict(transformer)), list(map(Units.load, units)), seed).save(out)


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
    old, new = list(map(Units.load, base_units)), list(map(Units.load, units))
    train = load_bitexts(bitext)["train"] if bitext else None
    swap_vocabularies(_base_weights(base, old), old, new, swap, seed, train, aligner).save(out)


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
    facts = {"languages": languages, "decoding": dict(decoding, max_tokens=max_tokens)}
    with replacing_folder(out) as folder:
        shutil.copyfile(weights, folder / WEIGHTS)
        for side, name in enumerate(SIDES):
            save_side(folder / name, tokenizers[side], tokens[side], Units.load(units[side]))
        finish_folder(folder, notes | facts)


def _base_weights(path: Path, units: Sequence[Units]) -> Weights:
    check_tables(table_heights(path), units, path.parent)
    return Weights.load(path)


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
