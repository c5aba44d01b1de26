"""The stages of one adaptation, in their order, run in this process through the stage cache."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

from lexbridge.errors import LexbridgeError
from lexbridge.pipelines import domains, translate, translation
from lexbridge.pipelines.cache import StageCache, output
from lexbridge.pipelines.recipe import Recipe
from lexbridge.progress import log as announcements
from lexbridge.settings.translation import Decoding, Level, Training
from lexbridge.translation.bitext import load_bitexts, unrepeated_ngram_size
from lexbridge.translation.folder import SIDES, WEIGHTS, is_pretrained, open_folder
from lexbridge.translation.projection import needs_links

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

    def train_transformer(self, tokenizers: list[Path], level: Level, base: Path | None) -> Trained:
        """Adapt the `base` model or, without one, train from scratch."""
        config, system = self.recipe.config, self.recipe.system
        settings = config.translation
        manifest = open_folder(base) if base else {"architecture": dict(settings.transformer)}
        tokens = [self._tokens(side, tokenizers[side], needs_words=not base) for side in (0, 1)]
        units = tokenizers  # a model folder's side has both
        if system.projection != "none" or not base:
            size = manifest["architecture"]["size"]
            units = [self._units(side, tokens[side], level, size) for side in (0, 1)]
        bitext = self.cache.file(
            "bitext",
            "Preparing the sentence pairs",
            translation.bitext,
            pairs=[settings.pairs],
            tags=[],
            max_tokens=settings.max_tokens,
            phrase_aligner=config.aligner if system.phrases else None,
            seed=config.data_seed,
            units=units,
            tokens=tokens,
            out=output("bitext.safetensors"),
        )
        inputs = [(self._start(seed, units, bitext, base), bitext) for seed in config.seeds]
        weights, record = self._fit(inputs, WEIGHTS, self.recipe.training())
        model = self.cache.file(
            "package",
            "Writing the model",
            translation.package,
            decoding=self._decoding(bitext, learns_target=not base),
            max_tokens=settings.max_tokens,
            languages=self.languages,
            notes={"tags": [], "imported_from": manifest.get("imported_from")},
            weights=weights,
            units=units,
            tokenizers=tokenizers,
            tokens=tokens,
            out=output("model"),
        )
        return Trained(model, record, {})

    def test(self, model: Path, part: str, title: str) -> tuple[Path, dict[str, Any]]:
        """The model's translations of one part of the text, and their scores."""
        config = self.recipe.config
        translations = self.cache.file(
            "decode",
            f"Translating {title}",
            translation.decode,
            decoding=config.translation.decoding,
            max_tokens=config.translation.max_tokens,
            part=part,
            language=self.languages[0],
            threads=config.compute.threads,
            compute=config.compute,
            model=model,
            text=self.text,
            out=output(f"{part}.txt"),
        )
        scores = self.cache.file(
            "score_translation",
            f"Scoring {title}",
            translate.score,
            part=part,
            languages=self.languages,
            model=model,
            text=self.text,
            output=translations,
            known=None,
            out=output("scores.json"),
        )
        return translations, json.loads(scores.read_bytes())

    def _tokens(self, side: int, tokenizer: Path, *, needs_words: bool) -> Path:
        return self.cache.file(
            "tokenize_domain",
            f"Splitting the {self.languages[side]} text into words",
            domains.tokenize,
            language=self.languages[side],
            needs_words=needs_words,
            text=self.text,
            tokenizer=tokenizer,
            out=output("tokens"),
        )

    def _units(self, side: int, tokens: Path, level: Level, dimensions: int) -> Path:
        config = self.recipe.config
        return self.cache.file(
            "units",
            f"Learning the {self.languages[side]} vocabulary and its vectors",
            domains.units,
            level=level,
            size=self.recipe.vocabulary_size(level),
            halves=[side if config.translation.raw_text == "halves" else None],
            tags=[],
            cbow=config.translation.cbow,
            dimensions=dimensions,
            seed=config.data_seed,
            tokens=[tokens],
            out=output("units"),
        )

    def _start(self, seed: int, units: list[Path], bitext: Path, base: Path | None) -> Path:
        config, swap = self.recipe.config, self.recipe.system.swap
        title, out = self._titled("Giving the vocabulary its rows", seed), output(WEIGHTS)
        if not base:
            shape = config.translation.transformer
            return self.cache.file(
                "start_model", title, translation.fresh_start, shape, seed, units, out
            )
        return self.cache.file(
            "start_model",
            title,
            translation.adapted_start,
            swap=swap,
            aligner=config.aligner if needs_links(swap.projection) else None,
            seed=seed,
            units=units,
            bitext=bitext if needs_links(swap.projection) else None,
            base=base / WEIGHTS,
            base_units=[base / side for side in SIDES],
            out=out,
        )

    def _adapt_pretrained(self, base: Path) -> Trained:
        from lexbridge.pipelines import pretrained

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
            self._decoding(inputs[0][1], learns_target=vocabulary["is_new"][1]),
            settings.max_tokens,
            weights,
            output("model"),
        )
        return Trained(model, record, vocabulary)

    def _fit(
        self, inputs: Sequence[tuple[Path, Path]], name: str, training: Training
    ) -> tuple[Path, dict[str, Any]]:
        """Train once for each seed, from its start on its bitext, and keep the lowest dev loss."""
        from lexbridge.pipelines.fitting import fit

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

    def _decoding(self, bitext: Path, *, learns_target: bool) -> Decoding:
        """A model that has its target language from one small text tends to repeat itself."""
        decoding = self.recipe.config.translation.decoding
        if decoding.no_repeat_ngram_size is not None or not learns_target:
            return decoding
        targets = load_bitexts(bitext)["train"].target
        return decoding.changed(no_repeat_ngram_size=unrepeated_ngram_size(targets))

    def _titled(self, title: str, seed: int) -> str:
        return f"{title}, seed {seed}" if len(self.recipe.config.seeds) > 1 else title
