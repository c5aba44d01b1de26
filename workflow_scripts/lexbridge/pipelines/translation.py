"""Translation models of both kinds, ours and the published: opening and preparing them."""

import copy
import importlib.util
import os
import shutil
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lexbridge import progress
from lexbridge.atomic import replacing_folder
from lexbridge.corpus.segments import stored_lines
from lexbridge.errors import LexbridgeError
from lexbridge.formats.manifest import MANIFEST
from lexbridge.pipelines import Place, domains
from lexbridge.pipelines.recipe import Recipe
from lexbridge.settings.methods import Compute
from lexbridge.settings.translation import Decoding, Level, Training
from lexbridge.translation.bitext import ALIGNED_PAIRS, Bitext, check_lengths
from lexbridge.translation.direction import TAG, point, published_pair
from lexbridge.translation.folder import (
    HUGGINGFACE,
    SIDES,
    WEIGHTS,
    Architecture,
    Weights,
    check_tables,
    finish_folder,
    is_pretrained,
    mixed_weights,
    open_folder,
    save_side,
)
from lexbridge.translation.pretrained_tokenizer import piece_models, token_ids
from lexbridge.translation.pretrained_vocabulary import NewRows, choose_vocabulary, phrases
from lexbridge.translation.projection import fresh_weights, swap_vocabularies
from lexbridge.translation.translator import Translator, open_translator
from lexbridge.translation.units import Units

if TYPE_CHECKING:
    from lexbridge.pipelines.fitting import Start
    from lexbridge.translation.pretrained import Pretrained

# A model knows a pair of languages if its loss on so many pairs is below this, in nats a token.
_PROBED_PAIRS, _MOST_FAMILIAR_LOSS = 40, 3.0


def open_model(model: Place) -> "TransformerModel | PretrainedModel":
    folder = Path(model)
    manifest = open_folder(folder) if (folder / MANIFEST).exists() else None
    if not manifest or is_pretrained(manifest):
        return open_published(model)
    architecture = Architecture(**manifest["architecture"])
    is_published = bool(manifest["imported_from"])
    return TransformerModel(folder, manifest, manifest["languages"], architecture, is_published)


def open_published(model: Place) -> "PretrainedModel":
    """A Hugging Face folder, the one inside a model folder, or a name on the hub."""
    if not importlib.util.find_spec("transformers"):
        raise LexbridgeError(
            f"{model} is not a folder of lexbridge's own Transformer. To read it as a published "
            "model, install lexbridge's extra `pretrained`."
        )
    folder = Path(model)
    if (folder / MANIFEST).exists():
        return PretrainedModel(folder / HUGGINGFACE)
    return PretrainedModel(folder if folder.exists() else os.fspath(model))


@dataclass
class TransformerModel:
    """A `Model` that is a folder of our Transformer or, without a manifest, is yet to be made."""

    origin: Path | str  # has a tokenizer for each side
    manifest: dict[str, Any] | None
    languages: list[str] | None
    architecture: Architecture
    is_published: bool = False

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
        level: Level = self.manifest["level"] if self.manifest else "subword"
        if swap.projection == "fvt" and level == "word":
            raise LexbridgeError(f"fvt needs a subword model, and {origin} has words.")
        old = [] if is_fresh else [Units.load(origin / side) for side in SIDES]
        if old:
            check_tables(origin / WEIGHTS, old)
        tokens = [scratch / side for side in SIDES]
        units = []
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
            parts = domains.encode_pairs(
                [recipe.pairs], [], recipe.max_tokens, aligner, recipe.data_seed, units, tokens
            )

        def save(network: Any, folder: Path) -> None:
            network.save(folder / WEIGHTS)
            for side, name in enumerate(SIDES):
                save_side(folder / name, origin / name, tokens[side], units[side])

        for seed in seeds:
            if is_fresh:
                weights = fresh_weights(self.architecture, units, swap, seed)
            else:
                with progress.titled("Giving the vocabulary its rows"):
                    base = Weights.load(origin / WEIGHTS)
                    weights = swap_vocabularies(
                        base, old, units, swap, seed, parts["train"], recipe.aligner
                    )
            yield transformer_start(weights, parts, save=save, is_new=(False, is_fresh))

    def package(
        self, trained: Path, share: float, decoding: Decoding, max_tokens: int, folder: Path
    ) -> None:
        shutil.copytree(trained, folder, dirs_exist_ok=True)
        if share < 1:
            mixed_weights(trained, Path(self.origin), share).save(folder / WEIGHTS)
        facts = {
            "tags": [],
            "imported_from": self.manifest and self.manifest["imported_from"],
            "languages": self.languages,
            "decoding": dict(decoding, max_tokens=max_tokens),
        }
        finish_folder(folder, facts)


class PretrainedModel:
    """A `Model` that is a Hugging Face folder or hub name. A faulty one is refused at once."""

    manifest: dict[str, Any] | None = None
    is_published = True

    def __init__(self, origin: Path | str) -> None:
        self.origin = origin
        model = _load(origin)
        self._untrained: Pretrained | None = model
        labels = [getattr(model.tokenizer, f"{side}_lang", "") for side in SIDES]
        self.languages = model.languages or (labels if all(labels) else None)

    def pair(self, asked: Sequence[str], prefix: str | None) -> list[str]:
        """The pair that it will translate as it is. One that it lacks is refused."""
        return published_pair(str(self.origin), self._model(), asked, prefix)

    def point(self, languages: list[str], prefix: str | None) -> None:
        self._point = partial(point, languages=languages, prefix=prefix)
        self._point(self._model())
        self.languages = self._model().languages

    def translator(self, decoding: Decoding, max_tokens: int, compute: Compute) -> Translator:
        with tempfile.TemporaryDirectory() as scratch:  # once open, a translator needs no file
            folder = Path(scratch)
            self._model().write_folder(
                _without_repeat_limit(decoding), max_tokens, folder, adapted=False
            )
            return open_translator(
                folder, threads=compute.threads, device=compute.device, **dict(decoding)
            )

    def starts(
        self, text: Path, recipe: Recipe, seeds: Sequence[int], scratch: Path
    ) -> Iterator["Start"]:
        for seed in seeds:
            model = self._model()
            self._untrained = None  # training changes it in place
            with progress.titled("Preparing the vocabulary and the sentence pairs"):
                start = _pretrained_start(model, text, recipe, seed)
            progress.log.info("  %s", start.vocabulary["summary"])
            yield start

    def package(
        self, trained: Path, share: float, decoding: Decoding, max_tokens: int, folder: Path
    ) -> None:
        model = _load(trained)
        if share < 1:
            model.mix_with(self._model(), share)
        model.write_folder(decoding, max_tokens, folder, adapted=True)

    def _model(self) -> "Pretrained":
        if not self._untrained:
            self._untrained = _load(self.origin)
            self._point(self._untrained)
        return self._untrained


def _load(origin: Path | str) -> "Pretrained":
    from lexbridge.translation.pretrained import Pretrained

    return Pretrained.load(str(origin))


def _without_repeat_limit(decoding: Decoding) -> Decoding:
    """A limit would stay in the model's generation config, and pass for the model's own."""
    return decoding.changed(no_repeat_ngram_size=None)


def _pretrained_start(model: "Pretrained", text: Path, recipe: Recipe, seed: int) -> "Start":
    """Give the model its new vocabulary, and encode the text in that."""
    from lexbridge.pipelines.fitting import Start
    from lexbridge.translation.fine_tuner import FineTuner

    languages = model.languages
    assert languages
    width, max_tokens = model.network.config.d_model, min(recipe.max_tokens, model.positions)
    model.set_generation(_without_repeat_limit(recipe.decoding), max_tokens, adapted=False)

    def lines(part: str, side: int) -> Iterator[str]:
        return stored_lines(text / f"{part}.{languages[side]}")

    def raw(side: int) -> Iterator[str]:
        paired = lines("train", side)
        if recipe.raw_text == "halves":
            paired = islice(paired, side, None, 2)
        return (TAG.sub("", line) for line in chain(paired, lines("raw", side)))

    pairs = domains.training_pairs(text, languages, recipe.pairs, recipe.data_seed)
    dev = list(zip(lines("dev", 0), lines("dev", 1), strict=True))
    is_familiar = model.mean_loss(dev[:_PROBED_PAIRS], max_tokens) < _MOST_FAMILIAR_LOSS
    old, old_ids = piece_models(model.tokenizer), token_ids(model.tokenizer)
    words, min_counts = [], []
    for side in (0, 1):
        in_raw = old[side].count_words(raw(side))
        in_pairs = old[side].count_words(TAG.sub("", pair[side]) for pair in pairs())
        words.append(in_raw | in_pairs)
        # Raw text helps to choose the pieces, but only the pairs can train them.
        share = in_pairs.total() / max(1, in_raw.total())
        min_counts.append(recipe.min_count / min(1, share or 1))
    words[0].update(old[0].words(TAG.sub("", model.prefix)))
    mode = recipe.vocabulary_mode
    new = choose_vocabulary(old, old_ids, words, mode, recipe.vocabulary_size, min_counts)
    if recipe.swap.projection == "none":
        new = replace(new, mode="keep", models=old, tokens=list(old_ids))
    else:
        rows = NewRows(new, old, old_ids, recipe.swap, seed)
        rows.learn(raw, islice(pairs(), ALIGNED_PAIRS), recipe.aligner, recipe.cbow, width)
        model.set_tokens(new.models, new.tokens, rows)
    facts = new.describe(old_ids, languages, given=bool(mode) or new.mode == "keep")

    texts = {"train": pairs(), "dev": dev}
    if recipe.phrases:
        aligned = islice(pairs(), ALIGNED_PAIRS)
        texts["phrases"] = phrases(aligned, new.models, recipe.aligner, recipe.data_seed)
    parts = {name: Bitext.build(model.encode(texts[name], max_tokens), end=()) for name in texts}
    skipped = sum(1 for _ in pairs()) - len(parts["train"])
    check_lengths(parts["train"], parts["dev"], skipped, max_tokens)
    # A model may spell a language that it doesn't know. That may be the source, so all is trained.
    is_new = facts["is_new"] if any(facts["is_new"]) else [not is_familiar, False]
    has_trials = len(recipe.training_for(is_new).learning_rates) > 1
    # Training a known language's rows would push away the words that the text lacks.
    ids = token_ids(model.tokenizer)
    keeps_rows = not any(is_new) and recipe.swap.shared != "rebuild"
    frozen = [ids[token] for token in ids if keeps_rows and token in old_ids]

    def build(device: Any, training: Training) -> FineTuner:
        # Training changes the network in place, and each trial needs it as it is now.
        own = replace(model, network=copy.deepcopy(model.network)) if has_trials else model
        sparse = training.table_optimizer == "rows"
        return FineTuner(
            own, parts["train"], device, sparse=sparse, dropout=training.dropout, frozen=frozen
        )

    return Start(parts, width, build, FineTuner.save, is_new, facts)


def import_model(
    origin: str,
    languages: list[str],
    prefix: str | None,
    decoding: Decoding,
    max_tokens: int,
    out: Path,
) -> None:
    """Write a Hugging Face folder or hub model, as it is, as a model folder for these languages."""
    model = _load(origin)
    point(model, languages, prefix)
    with replacing_folder(out) as folder:
        model.write_folder(decoding, max_tokens, folder, adapted=False)
