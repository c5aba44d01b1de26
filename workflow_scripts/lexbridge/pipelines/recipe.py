"""The settings of one adaptation: the preset for its kind of model, under the user's choices."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field

from lexbridge.pipelines.cache import revision
from lexbridge.settings.base import Count, Name, Named, Settings, overrides_of
from lexbridge.settings.config import Config
from lexbridge.settings.methods import AlignerSettings
from lexbridge.settings.translation import (
    CbowSettings,
    Decoding,
    MaxTokens,
    Swap,
    System,
    Training,
    TrainingOverrides,
    Translation,
    VocabularyMode,
    VocabularySizes,
)

# Settings of `translation` that the model and the command's files decide.
_DECIDED = {
    "languages",
    "source_domain",
    "target_domain",
    "model",
    "text",
    "text_defaults",
    "transformer",
}
_TUNED_SIZE = 128  # the default rates suit a pre-norm Transformer of this size
_POST_NORM_RATE = 0.4  # a post-norm model takes this share of a pre-norm model's rate


class Recipe(Settings):
    """Every setting that an adaptation reads. The defaults' files explain them."""

    held_out: int
    pairs: int | None
    raw_text: str
    max_tokens: int
    vocabulary_size: int
    vocabulary_mode: VocabularyMode | None
    min_count: int
    swap: Swap
    cbow: CbowSettings
    aligner: AlignerSettings
    phrases: float
    training: Training
    new_source_training: Training  # for a published model that lacks the source language
    new_target_training: Training  # for one that lacks only the target
    share: float | None
    decoding: Decoding
    data_seed: int
    seeds: list[int]

    def training_for(self, is_new: Sequence[bool]) -> Training:
        """`is_new` says of the source and of the target whether the model lacks that language."""
        if is_new[0]:
            return self.new_source_training
        return self.new_target_training if is_new[1] else self.training

    def training_key(self) -> object:
        """The settings and the code that the trained weights depend on."""
        return self.model_dump(exclude={"held_out", "share", "decoding"}), revision("adapt")


class _Partial(BaseModel):
    """Some of the config's keys. `Config` checks all of them."""

    model_config = ConfigDict(frozen=True, extra="allow", defer_build=True)


class _PretrainedChoices(_Partial):
    training: TrainingOverrides = {}
    new_language: TrainingOverrides = {}


class _TranslationChoices(_Partial):
    held_out: Count | None = None
    max_tokens: MaxTokens | None = None
    vocabulary: Annotated[dict[str, Any], overrides_of(VocabularySizes)] = {}
    training: TrainingOverrides = {}
    fine_tuning: TrainingOverrides = {}
    own_data: TrainingOverrides = {}
    decoding: Annotated[dict[str, Any], overrides_of(Decoding)] = {}
    pretrained: _PretrainedChoices = Field(default_factory=_PretrainedChoices)


class Choices(_Partial):
    """What a user's config sets, as against what it leaves to the defaults."""

    translation: _TranslationChoices = Field(default_factory=_TranslationChoices)
    systems: Named[Name, Annotated[dict[str, Any], overrides_of(System)]] = {}

    def unused(self, manifest: Mapping[str, Any] | None) -> list[str]:
        """The keys of `translation` that have no say in adapting this model."""
        decided = _DECIDED | {"pretrained"} if manifest else _DECIDED
        keys = self.translation.model_fields_set & decided
        other_levels = self.translation.vocabulary.keys() - {_level(manifest)}
        return sorted([*keys, *(f"vocabulary.{level}" for level in other_levels)])


def resolve_recipe(
    config: Config,
    name: str,
    manifest: Mapping[str, Any] | None,
    choices: Choices,
    length: Mapping[str, Any],
) -> Recipe:
    """The recipe of a system, for our Transformer with this `manifest` or a published model.

    The model's preset goes over the config. The user's `choices` go over that, however general
    they are, then the system's own `training`, and last the settings of the run's `length`.
    """
    translation, system, chosen = config.translation, config.systems[name], choices.translation
    training = chosen.training | chosen.fine_tuning | chosen.own_data
    if manifest or system.trains_on != "source_then_target":
        preset = _transformer_preset(translation, manifest)
    else:
        preset = _pretrained_preset(translation)
        if "learning_rates" in training | system.training:
            training.setdefault("relative_rates", False)
        training |= chosen.pretrained.training
    if name == "lexbridge":
        system = system.changed(**preset.method | choices.systems.get(name, {}))

    def resolved(*layers: Mapping[str, Any]) -> Training:
        values = {key: value for layer in (*layers, length) for key, value in layer.items()}
        return preset.training.changed(**values)

    training |= system.training
    new_language = training | chosen.pretrained.new_language
    sizes = translation.vocabulary.changed(**system.vocabulary)
    return Recipe(
        held_out=chosen.held_out or preset.held_out,
        pairs=translation.pairs,
        raw_text=translation.raw_text,
        max_tokens=chosen.max_tokens or preset.max_tokens,
        vocabulary_size=getattr(sizes, _level(manifest)),
        vocabulary_mode=translation.pretrained.vocabulary,
        min_count=translation.pretrained.min_count,
        swap=system.swap,
        cbow=translation.cbow,
        aligner=config.aligner,
        phrases=system.phrases,
        training=resolved(training),
        # An encoder that has a language to learn is not frozen.
        new_source_training=resolved(preset.new_language, {"frozen_encoder": 0}, new_language),
        new_target_training=resolved(preset.new_language, new_language),
        share=translation.share,
        decoding=preset.decoding.changed(**chosen.decoding),
        data_seed=config.data_seed,
        seeds=config.seeds,
    )


class _Preset(Settings):
    """All that differs between the two kinds of model."""

    held_out: int
    max_tokens: int
    method: dict[str, Any]  # what the system `lexbridge` does differently
    training: Training
    new_language: dict[str, Any]
    decoding: Decoding


def _transformer_preset(translation: Translation, manifest: Mapping[str, Any] | None) -> _Preset:
    """Without a manifest, for a Transformer that is trained from scratch."""
    training = translation.training.changed(**translation.fine_tuning | translation.own_data)
    decoding, max_tokens = translation.decoding, translation.max_tokens
    if manifest:
        stored = dict(manifest["decoding"])
        max_tokens = stored.pop("max_tokens")
        decoding = decoding.changed(**stored)
        training = training.changed(learning_rates=_scaled_rates(training, manifest))
    return _Preset(
        held_out=translation.held_out,
        max_tokens=max_tokens,
        method={},
        training=training,
        new_language={},
        decoding=decoding,
    )


def _pretrained_preset(translation: Translation) -> _Preset:
    pretrained = translation.pretrained
    training = translation.fine_tuning | translation.own_data | pretrained.training
    return _Preset(
        held_out=pretrained.held_out,
        max_tokens=pretrained.max_tokens,
        method={"projection": pretrained.projection, "phrases": pretrained.phrases},
        training=translation.training.changed(**training),
        new_language=pretrained.new_language,
        decoding=pretrained.decoding,
    )


def _scaled_rates(training: Training, manifest: Mapping[str, Any]) -> list[float]:
    """Wider models, and post-norm ones, need lower rates than the default model."""
    architecture = manifest["architecture"]
    factor = min(1, _TUNED_SIZE / architecture["size"])
    factor *= 1 if architecture["pre_norm"] else _POST_NORM_RATE
    # Two rates may round to one.
    return list(dict.fromkeys(float(f"{rate * factor:.2g}") for rate in training.learning_rates))


def _level(manifest: Mapping[str, Any] | None) -> str:
    return manifest["level"] if manifest else "subword"
