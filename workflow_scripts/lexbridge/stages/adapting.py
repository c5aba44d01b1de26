"""The stages of one adaptation, in their order, run in this process through the stage cache."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from lexbridge.adaptation.folder import SIDES, WEIGHTS, is_pretrained, open_folder
from lexbridge.adaptation.projection import PROJECTIONS
from lexbridge.errors import LexbridgeError
from lexbridge.progress import log as announcements
from lexbridge.settings.translation import Training
from lexbridge.stages import domains, translation, translation_scores
from lexbridge.stages.cache import StageCache, output
from lexbridge.stages.recipe import Recipe

RECORD = "training.json"


class Trained(NamedTuple):
    model: Path  # a model folder
    record: dict[str, Any]  # of its training
    vocabulary: dict[str, Any]  # what became of a published model's


@dataclass(frozen=True)
class Adaptation:
    cache: StageCache
    recipe: Recipe
    languages: list[str]
    text: Path  # from `domains.read`

    def adapt(self, base: Path) -> Trained:
        manifest = open_folder(base)
        if is_pretrained(manifest):
            return self._adapt_pretrained(base)
        if self.recipe.system.projection == "fvt" and manifest["level"] == "word":
            raise LexbridgeError(f"fvt needs a subword model, and {base} has words.")
        return self.train_transformer([base / side for side in SIDES], manifest["level"], base)

    def train_transformer(self, tokenizers: list[Path], level: Any, base: Path | None) -> Trained:
        """Adapt the `base` model or, without one, train from scratch."""
        recipe, settings, system, run = (
            self.recipe,
            self.recipe.config.translation,
            self.recipe.system,
            self.cache.file,
        )
        manifest = open_folder(base) if base else {"architecture": dict(settings.transformer)}
        tokens = [
            run(
                "tokenize_domain",
                f"Splitting the {code} text into words",
                domains.tokenize,
                code,
                not base,
                self.text,
                tokenizer,
                output("tokens"),
            )
            for code, tokenizer in zip(self.languages, tokenizers, strict=True)
        ]
        units = tokenizers  # a model's side has both
        if system.projection != "none" or not base:
            units = [
                run(
                    "units",
                    f"Learning the {code} vocabulary and its vectors",
                    domains.units,
                    level,
                    recipe.vocabulary_size(level),
                    [side if settings.raw_text == "halves" else None],
                    [],
                    settings.cbow,
                    manifest["architecture"]["size"],
                    recipe.config.data_seed,
                    [tokens[side]],
                    output("units"),
                )
                for side, code in enumerate(self.languages)
            ]
        phrase_aligner = recipe.config.aligner if system.phrases else None
        bitext = run(
            "bitext",
            "Preparing the sentence pairs",
            translation.bitext,
            [settings.pairs],
            [],
            settings.max_tokens,
            phrase_aligner,
            recipe.config.data_seed,
            units,
            tokens,
            output("bitext.safetensors"),
        )

        def start(seed: int) -> Path:
            title, out = self._titled("Giving the vocabulary its rows", seed), output(WEIGHTS)
            if not base:
                return run(
                    "start_model",
                    title,
                    translation.fresh_start,
                    settings.transformer,
                    seed,
                    units,
                    out,
                )
            linked = system.projection != "none" and PROJECTIONS[system.projection].needs == "links"
            return run(
                "start_model",
                title,
                translation.adapted_start,
                system.swap,
                recipe.config.aligner if linked else None,
                seed,
                units,
                bitext if linked else None,
                base / WEIGHTS,
                tokenizers,
                out,
            )

        weights, record = self._fit(
            [(start(seed), bitext) for seed in recipe.config.seeds], WEIGHTS, recipe.training()
        )
        notes = {"tags": []} | {key: manifest[key] for key in ("imported_from",) if key in manifest}
        model = run(
            "package",
            "Writing the model",
            translation.package,
            settings.decoding,
            settings.max_tokens,
            self.languages,
            notes,
            weights,
            units,
            tokenizers,
            tokens,
            output("model"),
        )
        return Trained(model, record, {})

    def translate(self, model: Path, part: str, title: str) -> Path:
        settings = self.recipe.config.translation
        return self.cache.file(
            "decode",
            f"Translating {title}",
            translation.decode,
            settings.decoding,
            settings.max_tokens,
            part,
            self.languages[0],
            threads=self.recipe.config.compute.threads,
            compute=self.recipe.config.compute,
            model=model,
            text=self.text,
            out=output(f"{part}.txt"),
        )

    def score(self, model: Path, part: str, title: str, translations: Path) -> dict[str, Any]:
        path = self.cache.file(
            "score_translation",
            f"Scoring {title}",
            translation_scores.score,
            part,
            self.languages,
            model,
            self.text,
            translations,
            None,
            output("scores.json"),
        )
        return json.loads(path.read_bytes())

    def _adapt_pretrained(self, base: Path) -> Trained:
        from lexbridge.stages import pretrained

        recipe, settings = self.recipe, self.recipe.config.translation
        starts = [
            self.cache.file(
                "start_pretrained",
                self._titled("Preparing the vocabulary and the sentence pairs", seed),
                pretrained.start,
                swap=recipe.system.swap,
                mode=settings.pretrained.vocabulary,
                most_pieces=recipe.vocabulary_size("subword"),
                min_count=settings.pretrained.min_count,
                pairs=settings.pairs,
                halves=settings.raw_text == "halves",
                max_tokens=settings.max_tokens,
                phrases=bool(recipe.system.phrases),
                aligner=recipe.config.aligner,
                cbow=settings.cbow,
                data_seed=recipe.config.data_seed,
                seed=seed,
                base=base,
                text=self.text,
                out=output("start"),
            )
            for seed in recipe.config.seeds
        ]
        vocabulary = json.loads((starts[0] / "vocabulary.json").read_bytes())
        announcements.info("  %s", vocabulary["summary"])
        inputs = [(start / "model", start / "bitext.safetensors") for start in starts]
        weights, record = self._fit(inputs, "weights", recipe.training(vocabulary["is_new"]))
        model = self.cache.file(
            "package",
            "Writing the model",
            pretrained.package,
            settings.decoding,
            settings.max_tokens,
            weights,
            output("model"),
        )
        return Trained(model, record, vocabulary)

    def _fit(
        self, inputs: Sequence[tuple[Path, Path]], name: str, training: Training
    ) -> tuple[Path, dict[str, Any]]:
        """Train once for each seed, from its start on its bitext, and keep the lowest dev loss."""
        from lexbridge.stages.fitting import fit

        recipe, rates = self.recipe, training.learning_rates

        def run(title: str, place: int, changes: Mapping[str, Any], **files: Any) -> Path:
            return self.cache.run(
                "fit",
                title,
                fit,
                training.changed(**changes),
                recipe.system.phrases,
                recipe.config.seeds[place],
                compute=recipe.config.compute,
                threads=recipe.config.compute.threads,
                start=inputs[place][0],
                bitext=inputs[place][1],
                record=output(RECORD),
                **files,
            )

        trials = [
            run(f"Trying the rate {rate:g}", 0, {"learning_rates": [rate]}, trials=[], weights=None)
            / RECORD
            for rate in (rates if len(rates) > 1 else [])
        ]
        folders = [
            run(self._titled("Training", seed), place, {}, trials=trials, weights=output(name))
            for place, seed in enumerate(recipe.config.seeds)
        ]
        records = [json.loads((folder / RECORD).read_bytes()) for folder in folders]
        best = min(range(len(records)), key=lambda n: records[n]["history"][-1]["dev_loss"])
        return folders[best] / name, records[best] | {"seed": recipe.config.seeds[best]}

    def _titled(self, title: str, seed: int) -> str:
        return f"{title}, seed {seed}" if len(self.recipe.config.seeds) > 1 else title
