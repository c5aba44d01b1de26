"""A published model around its fine-tuning: opening it, its new vocabulary, and its folder."""

import copy
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

from lexbridge import progress
from lexbridge.atomic import replacing_folder
from lexbridge.corpus.segments import stored_lines
from lexbridge.corpus.text import UNSPACED
from lexbridge.corpus.tokenizers import WORD_START
from lexbridge.pipelines.domains import sample_rows
from lexbridge.pipelines.fitting import Start
from lexbridge.pipelines.recipe import Recipe
from lexbridge.pipelines.translation import check_lengths
from lexbridge.settings.methods import AlignerSettings, Compute
from lexbridge.settings.translation import Decoding, Training
from lexbridge.training.device import Device
from lexbridge.translation.bitext import ALIGNED_PAIRS, Bitext
from lexbridge.translation.folder import SIDES
from lexbridge.translation.pretrained.direction import (
    TAG,
    Direction,
    with_prefix,
)
from lexbridge.translation.pretrained.fine_tuner import FineTuner
from lexbridge.translation.pretrained.model import Pretrained, point
from lexbridge.translation.pretrained.tokenizer import PieceModel, piece_models, token_ids
from lexbridge.translation.pretrained.vocabulary import LONGEST_ALIGNED, NewRows, choose_vocabulary
from lexbridge.translation.translator import Translator, open_translator

Pair = Sequence[str]  # a sentence and its translation


class PretrainedModel:
    """A `Model` that is a Hugging Face folder or hub name. A faulty one is refused at once."""

    manifest: dict[str, Any] | None = None
    is_published = True

    def __init__(self, origin: Path | str) -> None:
        self.origin = origin
        model = Pretrained.load(str(origin))
        self._loaded: Pretrained | None = model  # until training has changed it
        stored = Direction.stored(model.network.config)
        labels = [getattr(model.tokenizer, f"{side}_lang", "") for side in SIDES]
        self.languages = stored.languages if stored else (labels if all(labels) else None)

    def point(self, languages: list[str] | None, prefix: str | None, may_add: bool = True) -> None:
        """Without `may_add`, a language that the model has no token for is refused."""
        self._point = partial(point, languages=languages, prefix=prefix, may_add=may_add)
        self._point(self._model())

    def translator(self, decoding: Decoding, max_tokens: int, compute: Compute) -> Translator:
        with tempfile.TemporaryDirectory() as scratch:  # once open, a translator needs no file
            folder = Path(scratch)
            self._model().write_folder(_any_repeats(decoding), max_tokens, folder, adapted=False)
            return open_translator(
                folder, threads=compute.threads, device=compute.device, **dict(decoding)
            )

    def starts(
        self, text: Path, recipe: Recipe, seeds: Sequence[int], scratch: Path
    ) -> Iterator[Start]:
        for seed in seeds:
            model, self._loaded = self._model(), None
            with progress.titled("Preparing the vocabulary and the sentence pairs"):
                start = _start(model, text, recipe, seed)
            progress.log.info("  %s", start.vocabulary["summary"])
            yield start

    def package(self, trained: Path, decoding: Decoding, max_tokens: int, folder: Path) -> None:
        Pretrained.load(str(trained)).write_folder(decoding, max_tokens, folder, adapted=True)

    def _model(self) -> Pretrained:
        if not self._loaded:
            self._loaded = Pretrained.load(str(self.origin))
            self._point(self._loaded)
        return self._loaded


def import_model(
    origin: str,
    languages: list[str],
    prefix: str | None,
    decoding: Decoding,
    max_tokens: int,
    out: Path,
) -> None:
    """Write a Hugging Face folder or hub model, as it is, as a model folder for these languages."""
    model = Pretrained.load(str(origin))
    point(model, languages, prefix, may_add=True)
    with replacing_folder(out) as folder:
        model.write_folder(decoding, max_tokens, folder, adapted=False)


def _any_repeats(decoding: Decoding) -> Decoding:
    """A limit would stay in the model's generation config, and pass for the model's own."""
    return decoding.changed(no_repeat_ngram_size=None)


def _start(model: Pretrained, text: Path, recipe: Recipe, seed: int) -> Start:
    """Give the model its new vocabulary, and encode the text in that."""
    direction = Direction.stored(model.network.config)
    assert direction
    width, max_tokens = model.network.config.d_model, min(recipe.max_tokens, model.positions)
    model.set_generation(_any_repeats(recipe.decoding), max_tokens, adapted=False)
    old, old_ids = piece_models(model.tokenizer), token_ids(model.tokenizer)

    def lines(part: str, side: int) -> Iterator[str]:
        return stored_lines(text / f"{part}.{direction.languages[side]}")

    def raw(side: int) -> Iterator[str]:
        paired = lines("train", side)
        if recipe.raw_text == "halves":
            paired = islice(paired, side, None, 2)
        return (TAG.sub("", line) for line in chain(paired, lines("raw", side)))

    total = sum(1 for _ in lines("train", 0))
    chosen = sample_rows(total, recipe.pairs, recipe.data_seed) if recipe.pairs else range(total)

    def pairs(limit: int | None = None) -> Iterator[Pair]:
        rows = enumerate(zip(lines("train", 0), lines("train", 1), strict=True))
        return islice((pair for row, pair in rows if row in chosen), limit)

    words, min_counts = [], []
    for side in (0, 1):
        in_raw = old[side].count_words(raw(side))
        in_pairs = old[side].count_words(TAG.sub("", pair[side]) for pair in pairs())
        words.append(in_raw | in_pairs)
        # Raw text helps to choose the pieces, but only the pairs can train them.
        share = in_pairs.total() / max(1, in_raw.total())
        min_counts.append(recipe.min_count / min(1, share or 1))
    words[0].update(old[0].words(TAG.sub("", direction.prefix)))
    mode = recipe.vocabulary_mode
    new = choose_vocabulary(old, old_ids, words, mode, recipe.vocabulary_size, min_counts)
    if recipe.swap.projection == "none":
        new = replace(new, mode="keep", models=old, tokens=list(old_ids))
    else:
        rows = NewRows(new, old, old_ids, recipe.swap, seed)
        rows.learn(raw, pairs(ALIGNED_PAIRS), recipe.aligner, recipe.cbow, width)
        model.set_tokens(new.models, new.tokens, rows)
    facts = new.describe(old_ids, direction.languages, given=bool(mode) or new.mode == "keep")

    texts = {"train": pairs(), "dev": zip(lines("dev", 0), lines("dev", 1), strict=True)}
    if recipe.phrases:
        texts["phrases"] = _phrases(
            pairs(ALIGNED_PAIRS), new.models, recipe.aligner, recipe.data_seed
        )
    parts = {
        name: Bitext.build(_encoded(model, direction.prefix, part, max_tokens), end=())
        for name, part in texts.items()
    }
    check_lengths(parts["train"], parts["dev"], len(chosen) - len(parts["train"]), max_tokens)
    has_trials = len(recipe.training_for(facts["is_new"]).learning_rates) > 1

    def build(device: Device, training: Training) -> FineTuner:
        # Training changes the network in place, and each trial needs it as it is now.
        own = replace(model, network=copy.deepcopy(model.network)) if has_trials else model
        sparse = training.table_optimizer == "rows"
        return FineTuner(own, parts["train"], device, sparse=sparse, dropout=training.dropout)

    return Start(parts, width, build, FineTuner.save, facts["is_new"], facts)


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
    for phrase in phrase_pairs(
        [pair for pair in cut if max(map(len, pair)) <= LONGEST_ALIGNED], seed, aligner
    ):
        yield ["".join(side).replace(WORD_START, " ").strip() for side in phrase]
