"""Domains, translation models, and the systems that adapt them."""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import Field, TypeAdapter, WrapValidator, model_validator

from lexbridge.settings.base import (
    Code,
    Column,
    Count,
    DataPath,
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

Level = Literal["word", "subword"]


def _one_file_or_several(value: Any, _handler: Any) -> Any:
    """Tries one side of the union alone, so that a mistake has one message."""
    kind: Any = Named[Code, DataPath] if isinstance(value, Mapping) else DataPath
    return TypeAdapter(kind).validate_python(value)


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
    limit: OrNull[Count] = None
    sheet: Text | None = None
    encoding: Text | None = None
    note: Text = ""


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
    subword: Count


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
    learning_rates: OneOrMore[Positive]
    trial: PositiveShare
    table_rate_factor: NonNegative
    table_optimizer: Literal["adam", "rows"]
    weight_decay: NonNegative
    schedule: Literal["linear", "inverse_sqrt"]
    warm_up: Count
    clip: Positive
    dropout: DropRate
    label_smoothing: DropRate
    softmax_samples: OrNull[Count]
    checks: Count
    keep: Keep
    precision: Precision


TrainingOverrides = Annotated[dict[str, Any], overrides_of(Training)]


class Decoding(Settings):
    beam: Count
    length_penalty: NonNegative


class Translation(Settings):
    languages: Two[Code]
    source_domain: Name
    target_domain: Name
    model: DataPath | None
    pairs: OrNull[Count]
    raw_text: Literal["whole", "halves"]
    held_out: Count
    max_tokens: Annotated[Count, Field(le=400)]
    text_defaults: TextSettings
    text: Annotated[Named[Code, TextSettings], over("text_defaults")]
    vocabulary: VocabularySizes
    cbow: CbowSettings
    transformer: TransformerSettings
    training: Training
    fine_tuning: TrainingOverrides
    decoding: Decoding


class System(Settings):
    trains_on: Literal["source", "target", "both", "source_then_target"]
    projection: Name
    shared: Literal["copy", "rebuild"] | None
    neighbours: Count
    fit_scale: Flag
    phrases: Share
    vocabulary: Annotated[dict[str, Any], overrides_of(VocabularySizes)]
    training: TrainingOverrides

    @model_validator(mode="after")
    def _check_projection(self) -> Self:
        if self.trains_on != "source_then_target" and self.projection != "none":
            raise ValueError("only source_then_target has a `projection`.")
        return self


class Table3(Settings):
    systems: OneOrMore[Name]
    levels: OneOrMore[Level]


class Table4(Settings):
    level: Level
    examples: Count


class ProjectionTable(Settings):
    systems: OneOrMore[Name]
    level: Level


class Figure3(ProjectionTable):
    pairs: OneOrMore[Count]
