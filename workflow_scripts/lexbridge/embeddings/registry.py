"""The one list of methods. It imports none of them."""

from dataclasses import dataclass
from typing import Literal

from lexbridge.settings import methods as settings


@dataclass(frozen=True)
class Method:
    settings: type[settings.MethodSettings]
    kind: Literal["neural", "counting", "mapping", "lexicon"]
    revision: int = 1  # raise it whenever a change alters the method's results


METHODS = {
    "sentence_id": Method(settings.SentenceIdSettings, "counting"),
    "encoder_decoder": Method(settings.EncoderDecoderSettings, "neural"),
    "lexbridge": Method(settings.LexbridgeSettings, "lexicon"),
    "eflomal": Method(settings.MethodSettings, "lexicon"),
    "mnlm": Method(settings.LanguageModelSettings, "neural"),
    "shared_lm": Method(settings.LanguageModelSettings, "neural"),
    "xlm": Method(settings.XlmSettings, "neural"),
    "vecmap": Method(settings.VecmapSettings, "mapping"),
    "procrustes": Method(settings.ProcrustesSettings, "mapping"),
    "rcsls": Method(settings.RcslsSettings, "mapping"),
}
