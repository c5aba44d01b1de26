"""Adapting a model of either kind to a text, for `adapt` and for results/pretrained.csv."""

import json
import shutil
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol

from lexbridge import progress
from lexbridge.atomic import replacing_folder, write_json
from lexbridge.pipelines.recipe import Recipe
from lexbridge.settings.methods import Compute
from lexbridge.settings.translation import Decoding
from lexbridge.translation.bitext import unrepeated_ngram_size
from lexbridge.translation.translator import Translator

if TYPE_CHECKING:
    from lexbridge.pipelines.fitting import Start

_RECORD, _TRAINED = "training.json", "trained"


class Model(Protocol):
    """A model to be adapted: our Transformer, or a published one."""

    origin: Path | str  # its folder, or its name on the hub
    manifest: dict[str, Any] | None  # of our Transformer
    languages: list[str] | None  # its own names for its source and target, if it has one pair
    is_published: bool  # if so, the user's files name its languages

    def point(self, languages: list[str], prefix: str | None) -> None:
        """Set the languages, in the user's codes. This comes before all else."""

    def translator(self, decoding: Decoding, max_tokens: int, compute: Compute) -> Translator:
        """The model as it is, before any training."""

    def starts(
        self, text: Path, recipe: Recipe, seeds: Sequence[int], scratch: Path
    ) -> Iterator["Start"]:
        """For each seed, the model under its new vocabulary, and the text in its ids."""

    def package(self, trained: Path, decoding: Decoding, max_tokens: int, folder: Path) -> None:
        """Make a model folder of what a `Start` has saved."""


def train(model: Model, text: Path, recipe: Recipe, compute: Compute, folder: Path) -> None:
    """Train once for each seed, and keep the weights with the lowest dev loss in `folder`.

    The folder must serve these inputs alone: a run that is killed resumes from what it left there.
    """
    from lexbridge.pipelines.fitting import fit

    def run(start: "Start", seed: int, home: Path, rate: float | None = None) -> None:
        """With a `rate`, a trial of it."""
        training = recipe.training_for(start.is_new)
        if rate:
            training = training.changed(learning_rates=[rate])
        tried = [] if rate else sorted(folder.glob(f"trial*/{_RECORD}"))
        home.mkdir(exist_ok=True)
        network, record = fit(
            start,
            training,
            recipe.phrases,
            seed,
            compute,
            home / _RECORD,
            tried,
            is_trial=bool(rate),
        )
        if not rate:
            with replacing_folder(home / _TRAINED) as trained:
                start.save(network, trained)
            record |= {"seed": seed, "vocabulary": start.vocabulary}
            if start.is_new[1]:  # a model that has a language from one small text tends to loop
                record["no_repeat_ngram_size"] = unrepeated_ngram_size(start.parts["train"].target)
        write_json(home / _RECORD, record)
        for checkpoint in home.glob("*.checkpoint"):
            checkpoint.unlink()

    scratch = folder / "scratch"
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir(parents=True)
    seeds = [seed for seed in recipe.seeds if not (folder / f"seed{seed}" / _RECORD).exists()]
    for seed, start in zip(seeds, model.starts(text, recipe, seeds, scratch), strict=False):
        rates = recipe.training_for(start.is_new).learning_rates
        for number, rate in enumerate(rates if len(rates) > 1 else []):
            if not (folder / f"trial{number}" / _RECORD).exists():
                with progress.titled(f"Trying the rate {rate:g}"):
                    run(start, seed, folder / f"trial{number}", rate)
        with progress.titled(f"Training, seed {seed}" if len(recipe.seeds) > 1 else "Training"):
            run(start, seed, folder / f"seed{seed}")
    shutil.rmtree(scratch)
    best = _best_record(folder, recipe)["seed"]
    for seed in set(recipe.seeds) - {best}:
        shutil.rmtree(folder / f"seed{seed}" / _TRAINED, ignore_errors=True)


def write_model(model: Model, runs: Path, recipe: Recipe, folder: Path) -> dict[str, Any]:
    """Make a model folder of what `train` left in `runs`. Returns the record of its training."""
    record, decoding = _best_record(runs, recipe), recipe.decoding
    if decoding.no_repeat_ngram_size is None:
        decoding = decoding.changed(no_repeat_ngram_size=record.get("no_repeat_ngram_size"))
    trained = runs / f"seed{record['seed']}" / _TRAINED
    model.package(trained, decoding, recipe.max_tokens, folder)
    return record


def _best_record(runs: Path, recipe: Recipe) -> dict[str, Any]:
    records = (json.loads((runs / f"seed{seed}" / _RECORD).read_bytes()) for seed in recipe.seeds)
    return min(records, key=lambda record: record["history"][-1]["dev_loss"])
