"""The settings of one adaptation, gathered from the config's layers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import reduce
from typing import Any, Self, TypeVar

from lexbridge.settings.base import Settings
from lexbridge.settings.config import Config
from lexbridge.settings.translation import Level, System, Training, Translation
from lexbridge.translation.folder import is_pretrained

Group = TypeVar("Group", bound=Settings)

_POST_NORM_RATE = 0.4  # a post-norm model takes this share of a pre-norm model's rate


@dataclass(frozen=True)
class Recipe:
    config: Config  # its `translation` has the model's `decoding` and `max_tokens`
    system: System
    suited: Mapping[str, Any]  # the training settings that suit the model
    chosen: Mapping[str, Any]  # those that the user gave
    chosen_for_new_language: Mapping[str, Any]

    @classmethod
    def gather(
        cls,
        config: Config,
        system_name: str,
        manifest: dict[str, Any] | None,
        overlay: Mapping[str, Any],
    ) -> Self:
        """For adapting the model with this `manifest`, or a published one if there is none.

        What suits the model goes over the defaults, and all that the user's `overlay` names goes
        over that, however general the setting: `fine_tuning.epochs` beats a system's default.
        """
        translation, system = config.translation, config.systems[system_name]
        pretrained = translation.pretrained

        def given(*place: str) -> Mapping[str, Any]:
            return reduce(lambda group, key: group.get(key) or {}, place, overlay)

        def chosen(values: Mapping[str, Any], *place: str) -> dict[str, Any]:
            return {key: values[key] for key in given(*place)}

        general = chosen(dict(translation.training), "translation", "training")
        general |= chosen(translation.fine_tuning, "translation", "fine_tuning")
        general |= chosen(translation.own_data, "translation", "own_data")
        of_system = chosen(system.training, "systems", system_name, "training")
        if "learning_rates" in general | of_system:
            general.setdefault("relative_rates", False)
        if manifest and not is_pretrained(manifest):
            decoding = dict(manifest["decoding"])
            limits = {"max_tokens": decoding.pop("max_tokens")}
            suited = {"learning_rates": _scaled_rates(translation, manifest["architecture"])}
        else:
            decoding = dict(pretrained.decoding)
            limits = {"max_tokens": pretrained.max_tokens, "held_out": pretrained.held_out}
            suited = pretrained.training
            general |= chosen(suited, "translation", "pretrained", "training")
            if system_name == "lexbridge":
                method = {"projection": pretrained.projection, "phrases": pretrained.phrases}
                system = _unless_given(system, method, given("systems", system_name))
        fitted: dict[str, Any] = {k: n for k, n in limits.items() if k not in given("translation")}
        fitted["decoding"] = _unless_given(
            translation.decoding, decoding, given("translation", "decoding")
        )
        config = config.model_copy(update={"translation": translation.model_copy(update=fitted)})
        new_language = chosen(pretrained.new_language, "translation", "pretrained", "new_language")
        return cls(config, system, suited, general | of_system, new_language)

    def training(self, is_new: Sequence[bool] = ()) -> Training:
        """`is_new` says, of a published model's source and target, whether it is a new language."""
        translation = self.config.translation
        values = {**translation.own_data, **self.suited}
        if any(is_new):
            values |= translation.pretrained.new_language | (
                {"frozen_encoder": 0} if is_new[0] else {}
            )
        values |= {**self.chosen, **(self.chosen_for_new_language if any(is_new) else {})}
        return translation.training_of(self.system).changed(**values)

    def vocabulary_size(self, level: Level) -> int:
        return getattr(self.config.translation.vocabulary.changed(**self.system.vocabulary), level)


def _unless_given(settings: Group, values: Mapping[str, Any], given: Mapping[str, Any]) -> Group:
    return settings.changed(**{key: value for key, value in values.items() if key not in given})


def _scaled_rates(translation: Translation, architecture: Mapping[str, Any]) -> list[float]:
    """The default rates suit the default model. Wider ones, and post-norm ones, need lower."""
    factor = min(1, translation.transformer.size / architecture["size"])
    factor *= 1 if architecture["pre_norm"] else _POST_NORM_RATE
    return [float(f"{rate * factor:.2g}") for rate in translation.training.learning_rates]
