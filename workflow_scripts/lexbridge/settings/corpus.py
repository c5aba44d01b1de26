"""How a corpus is read, tokenized and split."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from lexbridge.settings.base import (
    Code,
    Column,
    Count,
    DataPath,
    Distinct,
    Flag,
    OrNull,
    PairCode,
    Settings,
    Several,
    Text,
    overrides_of,
)

NEED_A_MODEL = ("udpipe", "kytea")


class Reading(Settings):
    member: Text | None
    column: Column | None
    sheet: Text | None
    encoding: Text | None


class Tokenizing(Settings):
    tokenizer: Literal["words", "learned", "moses", "udpipe", "kytea", "none"]
    letters: Text
    lowercase: Flag
    max_tokens: Count


class LanguageDefaults(Reading, Tokenizing):
    tokenizer_model: DataPath | None

    @property
    def reading(self) -> Reading:
        return Reading(**self.model_dump(include=set(Reading.model_fields)))

    @property
    def tokenizing(self) -> Tokenizing:
        return Tokenizing(**self.model_dump(include=set(Tokenizing.model_fields)))


class Language(LanguageDefaults):
    corpus: DataPath

    @model_validator(mode="after")
    def _check_tokenizer(self) -> Self:
        if self.tokenizer in NEED_A_MODEL and not self.tokenizer_model:
            raise ValueError(f"{self.tokenizer} needs a `tokenizer_model`.")
        if self.letters and self.tokenizer not in ("words", "learned"):
            raise ValueError("`letters` needs `tokenizer: words`.")
        return self


class Splitting(Settings):
    train: OrNull[Count]
    dev: Count
    train_on_dev: Flag


class LanguageSet(Settings):
    languages: Annotated[Distinct[Code], Field(min_length=2)]
    pairs: Distinct[PairCode] = []
    label: Text = ""
    split_with: Several[Code] = []
    partial: Flag = False
    split: Annotated[dict[str, Any], overrides_of(Splitting)] = {}


class VocabularySettings(Settings):
    min_count: Count


class Evaluation(Settings):
    test_words: Count
    csls_k: Count
    dictionary_encoding: Text | None
