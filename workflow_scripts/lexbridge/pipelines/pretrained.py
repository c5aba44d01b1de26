"""The stages around fine-tuning a published model: opening it, its new vocabulary, its folder."""

import logging
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from lexbridge.atomic import replacing_folder, write_json
from lexbridge.corpus.segments import stored_lines
from lexbridge.corpus.text import UNSPACED
from lexbridge.corpus.tokenizers import WORD_START
from lexbridge.pipelines.domains import sample_rows
from lexbridge.pipelines.translation import check_lengths
from lexbridge.settings.methods import AlignerSettings
from lexbridge.settings.translation import CbowSettings, Decoding, Swap, VocabularyMode
from lexbridge.translation.bitext import ALIGNED_PAIRS, Bitext, save_bitexts
from lexbridge.translation.folder import HUGGINGFACE
from lexbridge.translation.pretrained.direction import (
    TAG,
    Direction,
    point,
    with_prefix,
)
from lexbridge.translation.pretrained.model import Pretrained, write_folder
from lexbridge.translation.pretrained.tokenizer import PieceModel, piece_models, token_ids
from lexbridge.translation.pretrained.vocabulary import NewRows, choose_vocabulary

log = logging.getLogger(__name__)

__all__ = ["import_model", "model_languages", "package", "start"]

Pair = Sequence[str]  # a sentence and its translation


def model_languages(name: str) -> list[str] | None:
    """The languages that the model itself names, if it has one pair. Refuses a faulty model."""
    model = Pretrained.load(name)
    if stored := Direction.stored(model.network.config):
        return stored.languages
    labels = [getattr(model.tokenizer, f"{side}_lang", "") for side in ("source", "target")]
    return labels if all(labels) else None


def import_model(
    origin: Path | str,
    languages: list[str] | None,
    prefix: str | None,
    decoding: Decoding,
    max_tokens: int,
    out: Path,
    *,
    add_tokens: bool = True,
) -> None:
    """Write a Hugging Face folder or hub model, as it is, as a model folder for these languages.

    Without `add_tokens`, a language that the model has no token for is refused.
    """
    model = Pretrained.load(str(origin))
    with replacing_folder(out) as folder, tempfile.TemporaryDirectory() as scratch:
        point(model, languages, prefix, Path(scratch) if add_tokens else None)
        write_folder(model, decoding, max_tokens, folder, adapted=False)


def start(
    swap: Swap,
    mode: VocabularyMode | None,
    most_pieces: int,
    min_count: int,
    pairs: int | None,
    halves: bool,
    max_tokens: int,
    phrases: bool,
    aligner: AlignerSettings,
    cbow: CbowSettings,
    data_seed: int,
    seed: int,
    base: Path,
    text: Path,
    out: Path,
) -> None:
    """Write the `model` that training starts from, its `bitext`, and `vocabulary.json` about it."""
    model = Pretrained.load(str(base / HUGGINGFACE))
    direction = Direction.stored(model.network.config)
    assert direction
    old, old_ids = piece_models(model.tokenizer), token_ids(model.tokenizer)

    def lines(part: str, side: int) -> Iterator[str]:
        return stored_lines(text / f"{part}.{direction.languages[side]}")

    def raw(side: int) -> Iterator[str]:
        paired = islice(lines("train", side), side * halves, None, 1 + halves)
        return (TAG.sub("", line) for line in chain(paired, lines("raw", side)))

    total = sum(1 for _ in lines("train", 0))
    chosen = sample_rows(total, pairs, data_seed) if pairs else range(total)

    def training() -> Iterator[Pair]:
        rows = enumerate(zip(lines("train", 0), lines("train", 1), strict=True))
        return (pair for row, pair in rows if row in chosen)

    words = [old[side].count_words(raw(side)) for side in (0, 1)]
    paired = [old[side].count_words(TAG.sub("", p[side]) for p in training()) for side in (0, 1)]
    # Raw text helps to choose the pieces, but only the bitext can train them.
    shares = [b.total() / max(1, a.total()) for a, b in zip(words, paired, strict=True)]
    min_counts = [min_count / min(1, share or 1) for share in shares]
    words = [a | b for a, b in zip(words, paired, strict=True)]
    words[0].update(old[0].words(TAG.sub("", direction.prefix)))
    new = choose_vocabulary(old, old_ids, words, mode, most_pieces, min_counts)
    if swap.projection == "none":
        new = replace(new, mode="keep", models=old, tokens=list(old_ids))
    facts = new.describe(old_ids, direction.languages, given=bool(mode) or new.mode == "keep")

    with replacing_folder(out) as folder, tempfile.TemporaryDirectory() as scratch:
        if swap.projection != "none":
            rows, size = NewRows(new, old, old_ids, swap, seed), model.network.config.d_model
            rows.learn(raw, islice(training(), ALIGNED_PAIRS), aligner, cbow, size)
            model.set_tokens(new.models, new.tokens, rows, Path(scratch))
        model.save(folder / "model")
        write_json(folder / "vocabulary.json", facts)

        dev = zip(lines("dev", 0), lines("dev", 1), strict=True)
        parts = {"train": training(), "dev": dev}
        if phrases:
            parts["phrases"] = _phrases(
                islice(training(), ALIGNED_PAIRS), new.models, aligner, data_seed
            )
        limit = min(max_tokens, model.positions)
        ids = {
            name: Bitext.build(_encoded(model, direction.prefix, part, limit), end=())
            for name, part in parts.items()
        }
        check_lengths(ids["train"], ids["dev"], len(chosen) - len(ids["train"]), limit)
        save_bitexts(folder / "bitext.safetensors", **ids)


def package(decoding: Decoding, max_tokens: int, weights: Path, out: Path) -> None:
    with replacing_folder(out) as folder:
        write_folder(Pretrained.load(str(weights)), decoding, max_tokens, folder, adapted=True)


def _encoded(
    model: Pretrained, prefix: str, pairs: Iterable[Pair], max_tokens: int
) -> Iterator[list[list[int]]]:
    tokenizer, forced = model.tokenizer, model.network.generation_config.forced_bos_token_id
    head, pairs = [] if forced is None else [forced], iter(pairs)
    while group := list(islice(pairs, 1000)):
        sources = tokenizer([with_prefix(prefix, source) for source, _ in group]).input_ids
        targets = tokenizer(text_target=[t for _, t in group], add_special_tokens=False).input_ids
        for source, target in zip(sources, targets, strict=True):
            pair = [source, [*head, *target, tokenizer.eos_token_id]]
            if max(map(len, pair)) <= max_tokens:
                yield pair


def _phrases(
    pairs: Iterable[Pair], models: Sequence[PieceModel], aligner: AlignerSettings, seed: int
) -> Iterator[Pair]:
    """Phrases are of whole words, or of pieces in a script that has no spaces."""
    from lexbridge.alignment.aligner import phrase_pairs

    def tokens(model: PieceModel, sentence: str) -> list[str]:
        words = model.words(sentence)
        return [
            t for word in words for t in (model.split(word) if UNSPACED.search(word) else [word])
        ]

    cut = [list(map(tokens, models, pair)) for pair in pairs]
    for phrase in phrase_pairs([pair for pair in cut if max(map(len, pair)) <= 100], seed, aligner):
        yield ["".join(side).replace(WORD_START, " ").strip() for side in phrase]
