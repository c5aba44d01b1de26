"""The one list of our methods, and the way to a user's.

A method's module is imported only when the method runs.
"""

import importlib.util
import pkgutil
import sys
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal, Self

from pydantic import SerializeAsAny, ValidationInfo, field_validator

from lexbridge.atomic import fingerprint
from lexbridge.errors import LexbridgeError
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


_ENCODER_DECODER = "encoder_decoder:MultilingualTask"

METHODS = {
    "sentence_id": Method(
        "counting", methods.SentenceIdSettings, "gensim_vectors:train_sentence_id"
    ),
    "encoder_decoder": Method(
        "neural", methods.EncoderDecoderSettings, _ENCODER_DECODER, revision=5
    ),
    "encoder_decoder_2021": Method(
        "neural",
        methods.EncoderDecoder2021Settings,
        _ENCODER_DECODER,
        revision=4,
        takes_subword_init=True,
    ),
    "lexbridge": Method("lexicon", methods.LexbridgeSettings, revision=6, ranking="lexbridge"),
    "eflomal": Method(
        "lexicon", methods.EflomalSettings, revision=2, has_vectors=False, ranking="eflomal_links"
    ),
    "mnlm": Method(
        "neural", methods.LanguageModelSettings, "language_model:LanguageModelTask", revision=5
    ),
    "shared_lm": Method(
        "neural", methods.LanguageModelSettings, "language_model:TiedModelTask", revision=5
    ),
    "xlm": Method("neural", methods.XlmSettings, "language_model:XlmTask", revision=2),
    "vecmap": Method("mapping", methods.VecmapSettings, "mappings:fit_vecmap"),
    "procrustes": Method(
        "mapping", methods.ProcrustesSettings, "mappings:fit_procrustes", supervised=True
    ),
    "rcsls": Method("mapping", methods.RcslsSettings, "mappings:fit_rcsls", supervised=True),
}


class ConfiguredMethod(Settings):
    """A method of the list, or of the user's, with the settings of one run."""

    name: str
    settings: SerializeAsAny[methods.MethodSettings]
    revision: str = ""  # of its code, for the caches

    @field_validator("settings", mode="before")
    @classmethod
    def _by_its_class(cls, settings: Any, info: ValidationInfo) -> methods.MethodSettings:
        if info.data["name"] in METHODS:
            return METHODS[info.data["name"]].settings.model_validate(settings)
        return methods.OwnMethod.class_of(dict(settings)["kind"]).model_validate(settings)

    @property
    def entry(self) -> Method:
        own = self.settings
        if isinstance(own, methods.OwnMethod):
            supervised = isinstance(own, methods.OwnMapping) and own.supervised
            return Method(own.kind, type(own), own.code, supervised=supervised)
        return METHODS[self.name]

    def load(self) -> Any:
        """The function or class that is the method."""
        if self.name in METHODS:
            return pkgutil.resolve_name(f"{__package__}.{self.entry.code}")
        place, _, name = self.entry.code.rpartition(":")
        if place.endswith(".py"):
            file = _source_file(self.entry.code)
            sys.path.append(str(file.parent))  # so that it can import the files beside it
            spec = importlib.util.spec_from_file_location(f"lexbridge_method_{self.name}", file)
            assert spec and spec.loader
            module = sys.modules[spec.name] = importlib.util.module_from_spec(spec)
            spec.loader.exec_module(module)
        else:
            module = importlib.import_module(place)
        if not hasattr(module, name):
            raise LexbridgeError(f"The method `{self.name}` is not in {place}: it has no `{name}`.")
        return getattr(module, name)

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
        return cls.named(config.base_of(method), settings)

    @classmethod
    def inside(cls, config: Config, method: str, language_set: str) -> Self | None:
        """The neural model of a `lexbridge` method, unless it goes without."""
        settings = config.inner_model(method, language_set)
        return cls.named("encoder_decoder", settings) if settings else None

    @classmethod
    def named(cls, name: str, settings: methods.MethodSettings) -> Self:
        """A method of the user's has a new revision whenever its file changes."""
        if isinstance(settings, methods.OwnMethod):
            revision = fingerprint(_source_file(settings.code))[:12]
        else:
            revision = str(METHODS[name].revision)
        return cls(name=name, settings=settings, revision=revision)


def _source_file(code: str) -> Path:
    place = code.rpartition(":")[0]
    file = Path(place).expanduser()
    if not place.endswith(".py"):
        with suppress(ImportError, ValueError):
            spec = importlib.util.find_spec(place)
            file = Path(spec.origin) if spec and spec.origin else file
    if not file.is_file():
        raise LexbridgeError(f"The method `{code}` can't be found: {place} is no file or module.")
    return file.resolve()
