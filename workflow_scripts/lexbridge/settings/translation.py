"""Domains, translation models, and the systems that adapt them."""

import re
from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, Field, TypeAdapter, WrapValidator, model_validator

from lexbridge.settings.base import (
    Code,
    Column,
    Count,
    DataPath,
    Distinct,
    DropRate,
    EvenCount,
    Flag,
    Name,
    Named,
    Natural,
    NonNegative,
    OneOrMore,
    OrNull,
    Positive,
    PositiveShare,
    Settings,
    Several,
    Share,
    Text,
    Two,
    over,
    overrides_of,
)
from lexbridge.settings.corpus import NEED_A_MODEL
from lexbridge.settings.methods import Keep, Precision

FINE_TUNING = "fine_tuning"  # the plain method, with which the others are compared
OUT_DOMAIN = "out_domain"  # the system that a user's own model stands in for

Level = Literal["word", "subword"]
VocabularyMode = Literal["extend", "replace"]
MaxTokens = Annotated[Count, Field(le=400)]


def _one_file_or_several(value: Any, _handler: Any) -> Any:
    """Tries one side of the union alone, so that a mistake has one message."""
    kind: Any = Named[Code, DataPath] if isinstance(value, Mapping) else DataPath
    return TypeAdapter(kind).validate_python(value)


def _check_pattern(pattern: str) -> str:
    try:
        re.compile(pattern)
    except re.error as error:
        raise ValueError(f"{pattern!r} is no regular expression: {error}.") from None
    return pattern


# Each item is one file with both languages, or a file for each language.
Part = Several[Annotated[str | dict[str, str], WrapValidator(_one_file_or_several)]]


class Domain(Settings):
    train: Annotated[Part, Field(min_length=1)]
    dev: Part = []
    test: Part = []
    other_tests: Named[Name, Part] = {}
    raw: Named[Code, Several[DataPath]] = {}
    archive: DataPath | None = None
    columns: Named[Code, Column] = {}
    test_refs: Annotated[Text, AfterValidator(_check_pattern)] | None = None
    limit: OrNull[Count] = None
    sheet: Text | None = None
    encoding: Text | None = None
    note: Text = ""

    def files(self, languages: Sequence[str]) -> list[str]:
        """The names of the files that hold these languages."""
        if self.archive:
            return [self.archive]
        names = [name for code in languages for name in self.raw.get(code, [])]
        for part in (self.train, self.dev, self.test, *self.other_tests.values()):
            for entry in part:
                names += [entry] if isinstance(entry, str) else [entry[code] for code in languages]
        return sorted(set(names))


class TextSettings(Settings):
    tokenizer: Literal["moses", "kytea", "udpipe", "none"]
    tokenizer_model: DataPath | None
    truecase: Flag
    nfkc: Flag

    @model_validator(mode="after")
    def _check_model(self) -> Self:
        if self.tokenizer in NEED_A_MODEL and not self.tokenizer_model:
            raise ValueError("this needs a `tokenizer_model`.")
        return self


class VocabularySizes(Settings):
    word: Count
    subword: Natural


class CbowSettings(Settings):
    window: Count
    negatives: Count
    subsample: DropRate
    epochs: Count
    learning_rate: Positive
    normalize: Flag


class TransformerSettings(Settings):
    size: EvenCount
    feed_forward: Count
    heads: Count
    encoder_layers: Count
    decoder_layers: Count
    pre_norm: Flag

    @model_validator(mode="after")
    def _check_heads(self) -> Self:
        if self.size % self.heads:
            raise ValueError("`heads` must divide `size`.")
        return self


class Training(Settings):
    batch_size: Count
    epochs: Positive
    min_updates: Natural
    max_updates: OrNull[Count]
    cpu_minutes: OrNull[Positive]
    level_off: OrNull[Share]
    learning_rates: OneOrMore[Positive]
    relative_rates: Flag
    trial: PositiveShare
    trial_margin: Share
    table_rate_factor: NonNegative
    frozen_encoder: Share
    table_optimizer: Literal["adam", "rows"]
    weight_decay: NonNegative
    schedule: Literal["linear", "inverse_sqrt"]
    warm_up: Count
    clip: Positive
    dropout: DropRate
    dropout_after: NonNegative
    label_smoothing: DropRate
    softmax_samples: OrNull[Count]
    checks: Count
    keep: Keep
    precision: Precision


TrainingOverrides = Annotated[dict[str, Any], overrides_of(Training)]


class Decoding(Settings):
    beam: Count
    length_penalty: NonNegative
    no_repeat_ngram_size: OrNull[Natural] = None


class PretrainedSettings(Settings):
    """What differs when `adapt` starts from a published model."""

    vocabulary: VocabularyMode | None
    min_count: Count
    held_out: Count
    max_tokens: MaxTokens
    projection: Name
    phrases: Share
    training: TrainingOverrides
    new_language: TrainingOverrides
    decoding: Decoding


class Translation(Settings):
    languages: Two[Code]
    source_domain: Name
    target_domain: Name
    model: DataPath | None
    pairs: OrNull[Count]
    raw_text: Literal["whole", "halves"]
    held_out: Count
    max_tokens: MaxTokens
    text_defaults: TextSettings
    text: Annotated[Named[Code, TextSettings], over("text_defaults")]
    vocabulary: VocabularySizes
    cbow: CbowSettings
    transformer: TransformerSettings
    training: Training
    fine_tuning: TrainingOverrides
    own_data: TrainingOverrides
    share: OrNull[PositiveShare]
    decoding: Decoding
    pretrained: PretrainedSettings

    def text_of(self, language: str) -> TextSettings:
        return self.text.get(language, self.text_defaults)

    def training_of(self, system: "System") -> Training:
        small = system.trains_on in ("target", "source_then_target")
        return self.training.changed(**(self.fine_tuning if small else {}) | system.training)


class Swap(Settings):
    """How a new vocabulary gets its rows."""

    projection: Name
    shared: Literal["copy", "rebuild"] | None
    neighbours: Count
    fit_scale: Flag


class System(Swap):
    trains_on: Literal["source", "target", "both", "source_then_target"]
    base: Name
    phrases: Share
    vocabulary: Annotated[dict[str, Any], overrides_of(VocabularySizes)]
    training: TrainingOverrides

    @property
    def swap(self) -> Swap:
        return Swap(**{name: getattr(self, name) for name in Swap.model_fields})

    @model_validator(mode="after")
    def _check_projection(self) -> Self:
        if self.trains_on != "source_then_target" and self.projection not in ("none", "random"):
            raise ValueError("only source_then_target has a `projection` other than random.")
        return self


class Table3(Settings):
    systems: OneOrMore[Name]
    levels: OneOrMore[Level]


class Table4(Settings):
    level: Level
    examples: Count


class SystemTable(Settings):
    systems: OneOrMore[Name]
    level: Level


class Figure3(SystemTable):
    pairs: OneOrMore[Count]


class Runs(Settings):
    cpu_minutes: Positive
    systems: Distinct[Name]


class Sample(Settings):
    """Sentences of one part of a domain, drawn by the data seed."""

    part: Name
    sentences: OrNull[Count] = None
    most_words: OrNull[Count] = None
    holding: Literal["pieces", "terms", "neither"] | None = None


class ScoredSample(Sample):
    long_only: Flag = False
    plain: Distinct[Name] = []
    names: Flag = False


class PretrainedTask(Settings):
    domain: Name
    languages: Two[Code]
    prefix: Text | None = None
    pairs: OrNull[Count] = None
    skip_unadapted: Flag = False
    glossary: DataPath | None = None
    short: Runs | None = None
    long: Runs | None = None
    tests: Named[Name, ScoredSample]


class PretrainedTable(Settings):
    model: Text
    held_out: Count
    tasks: Named[Name, PretrainedTask]
