"""Telling a published model its languages: by T5's prefix, Marian's tag, or a language token."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

from lexbridge.corpus.codes import base_code, full_code

TAG = re.compile(r">>[^\s<>]+<<")  # a Marian model's name for a target language

# Labels of OPUS-MT and NLLB that langcodes doesn't trace to the code that people use.
_ALIASES = {"jap": "ja", "fuv": "ff", "pbt": "ps", "quy": "qu"}
_VARIETIES = {"zh_tw": "zho_hant", "zh_hk": "zho_hant", "zh_hant": "zho_hant", "pt_br": "pob"}
_VARIETIES |= {"no": "nob_latn", "tw": "twi_latn"}


@dataclass(frozen=True)
class Direction:
    languages: list[str]  # from and to, in the user's codes
    prefix: str  # goes before each source sentence

    @classmethod
    def stored(cls, config: Any) -> Self | None:
        """What an earlier adaptation left in a model's config."""
        return cls(**config.lexbridge) if hasattr(config, "lexbridge") else None

    def store(self, config: Any) -> None:
        config.lexbridge = asdict(self)


def with_prefix(prefix: str, sentence: str) -> str:
    """A sentence that begins with a tag of its own keeps that."""
    return (
        f"{prefix.strip()} {sentence}" if prefix.strip() and not TAG.match(sentence) else sentence
    )


def is_same_language(code: str, label: str) -> bool:
    """A model's label may list several, as in `fi+sv`."""
    return any(_language(code) == _language(part) for part in label.split("+"))


def find_label(code: str, labels: Iterable[str]) -> str | None:
    """The model's name for the language: spelt as given, or else the first of that language."""
    labels = list(labels)
    wanted = {full_code(code), _VARIETIES.get(full_code(code))}
    exact = [label for label in labels if full_code(label) in wanted]
    return next(iter(exact or [label for label in labels if is_same_language(code, label)]), None)


def in_model_order(codes: Sequence[str], labels: Sequence[str] | None) -> list[str]:
    """Two codes as given, unless the model's own `labels` show them to be the other way round."""

    def matches(order: Sequence[str]) -> int:
        return sum(map(is_same_language, order, labels or ()))

    return list(max([codes, codes[::-1]], key=matches))


def default_prefix(config: Any, tokens: Iterable[str], languages: Sequence[str]) -> str:
    """T5's own prefix for the pair, or Marian's tag for the target, which may be a new one."""
    if tags := [token[2:-2] for token in tokens if TAG.fullmatch(token)]:
        return f">>{find_label(languages[1], tags) or languages[1]}<<"
    for name, task in (getattr(config, "task_specific_params", None) or {}).items():
        pair = re.fullmatch(r"translation_(.+)_to_(.+)", name)
        if pair and all(map(is_same_language, languages, pair.groups())):
            return task.get("prefix", "")
    return ""


def _language(code: str) -> str:
    """One name for all codes of a language, such as sw, swa and swh_Latn."""
    import langcodes

    base = _ALIASES.get(base_code(code), base_code(code))
    try:
        return langcodes.Language.get(base).prefer_macrolanguage().language or base
    except langcodes.LanguageTagError:
        return base
