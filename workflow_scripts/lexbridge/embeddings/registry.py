"""The one list of methods. A method's module is imported only when the method runs."""

import pkgutil
from dataclasses import dataclass
from typing import Any, Literal, Self

from pydantic import SerializeAsAny, ValidationInfo, field_validator

from lexbridge.settings import methods
from lexbridge.settings.base import Settings
from lexbridge.settings.config import Config


@dataclass(frozen=True)
class Method:
    """`kind` says how `code` is called.

    neural    code(corpus, settings, device, seed) is a `training.loop.Task` with `vectors()`
    counting  code(corpus, settings, seed) gives the vectors by language, and a history of scores
    mapping   code(spaces, settings, seed) gives the matrix that maps one space into the other
    lexicon   has no `code`: it ranks translations without vectors, in a stage of its own
    """

    kind: Literal["neural", "counting", "mapping", "lexicon"]
    settings: type[methods.MethodSettings]
    code: str = ""  # module:name, in this package
    revision: int = 1  # raise it whenever a change alters the method's results
    takes_subword_init: bool = False  # as a last argument of its `code`
    supervised: bool = False  # it learns from a dictionary
    has_vectors: bool = True
    ranking: str = "csls"  # for the signature of its scores

    def load(self) -> Any:
        return pkgutil.resolve_name(f"{__package__}.{self.code}")


_ENCODER_DECODER = "encoder_decoder:MultilingualTask"

METHODS = {
    "sentence_id": Method(
        "counting", methods.SentenceIdSettings, "gensim_vectors:train_sentence_id"
    ),
    "encoder_decoder": Method(
        "neural", methods.EncoderDecoderSettings, _ENCODER_DECODER, revision=4
    ),
    "encoder_decoder_2021": Method(
        "neural",
        methods.EncoderDecoder2021Settings,
        _ENCODER_DECODER,
        revision=3,
        takes_subword_init=True,
    ),
    "lexbridge": Method("lexicon", methods.LexbridgeSettings, revision=4, ranking="lexbridge"),
    "eflomal": Method(
        "lexicon", methods.EflomalSettings, revision=2, has_vectors=False, ranking="eflomal_links"
    ),
    "mnlm": Method(
        "neural", methods.LanguageModelSettings, "language_model:LanguageModelTask", revision=4
    ),
    "shared_lm": Method(
        "neural", methods.LanguageModelSettings, "language_model:TiedModelTask", revision=4
    ),
    "xlm": Method("neural", methods.XlmSettings, "language_model:XlmTask", revision=2),
    "vecmap": Method("mapping", methods.VecmapSettings, "mappings:fit_vecmap"),
    "procrustes": Method(
        "mapping", methods.ProcrustesSettings, "mappings:fit_procrustes", supervised=True
    ),
    "rcsls": Method("mapping", methods.RcslsSettings, "mappings:fit_rcsls", supervised=True),
}


class ConfiguredMethod(Settings):
    """A method of the list with the settings of one run."""

    name: str
    settings: SerializeAsAny[methods.MethodSettings]

    @field_validator("settings", mode="before")
    @classmethod
    def _by_its_class(cls, settings: Any, info: ValidationInfo) -> methods.MethodSettings:
        return METHODS[info.data["name"]].settings.model_validate(settings)

    @property
    def subwords(self) -> methods.Subwords:
        """For its `SubwordInit`. The neural model of `lexbridge` always takes pieces."""
        if isinstance(self.settings, methods.EncoderDecoder2021Settings):
            return self.settings.subwords
        return "pieces"

    @classmethod
    def of(cls, config: Config, method: str, language_set: str) -> Self:
        """`method` may be a variant."""
        settings = config.method(method).for_set(language_set)
        return cls(name=config.base_of(method), settings=settings)

    @classmethod
    def inside(cls, config: Config, method: str, language_set: str) -> Self | None:
        """The neural model of a `lexbridge` method, unless it goes without."""
        settings = config.inner_model(method, language_set)
        return cls(name="encoder_decoder", settings=settings) if settings else None
