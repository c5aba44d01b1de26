"""The methods that give word vectors, word links or a lexicon, and where they run."""

from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field, model_validator

from lexbridge.settings.base import (
    Code,
    Count,
    DataPath,
    DropRate,
    EvenCount,
    Flag,
    Named,
    Natural,
    NonNegative,
    OneOrMore,
    OrNull,
    Positive,
    PositiveShare,
    Settings,
    Share,
    Text,
    Unchecked,
    matching,
)

Directions = Literal["both", "forward", "random"]
Keep = Literal["last", "best"]
Precision = Literal["auto", "fp32", "bf16"]
Subwords = Literal["pieces", "ngrams"]


class Compute(Settings):
    device: Literal["auto", "cpu", "cuda"]
    jobs_per_gpu: Count
    threads: Count
    checkpoint_seconds: NonNegative


class MethodSettings(Settings):
    """An entry of `methods`."""

    def for_set(self, name: str) -> Self:
        """The settings with which the method trains on one language set."""
        return self


class EpochsBySet(MethodSettings):
    epochs: Natural
    epoch_factors: Named[Text, Positive]

    def for_set(self, name: str) -> Self:
        epochs = self.epochs and max(1, round(self.epoch_factors.get(name, 1) * self.epochs))
        return self.changed(epochs=epochs, epoch_factors={})


class NeuralSettings(EpochsBySet):
    """What the training loop needs."""

    size: Count
    batch_size: Count
    epochs: Count
    keep: Keep
    learning_rate: Positive
    weight_decay: NonNegative
    table_optimizer: Literal["adam", "sgd", "rows"]
    table_learning_rate: Positive
    table_weight_decay: NonNegative
    schedule: Literal["constant", "linear"]
    clip: Positive
    precision: Precision


class WordPredictionSettings(NeuralSettings):
    dropout: DropRate
    softmax_samples: OrNull[Count]


class EncoderDecoderSettings(WordPredictionSettings):
    hidden: EvenCount
    decoder_layers: Count
    tied: Flag
    start: Literal["auto", "uniform", "copying"]
    dropout_ramp: Share
    update: Literal["batch", "pass"]
    directions: Directions
    translation_sources: OrNull[Count]
    reconstruction: Share
    softmax_correction: Flag
    subsample: OrNull[Positive]
    table_optimizer: Literal["adam", "rows"]


class EncoderDecoder2021Settings(EncoderDecoderSettings):
    subwords: Subwords

    @model_validator(mode="after")
    def _check_sizes(self) -> Self:
        if self.size != self.hidden:
            raise ValueError("`hidden` must equal `size`, since word vectors are added to states.")
        return self


class LanguageModelSettings(WordPredictionSettings):
    hidden: Count
    layers: Count
    directions: Directions
    min_gain: OrNull[NonNegative]
    optimizer: Literal["adam", "sgd"]


class XlmSettings(WordPredictionSettings):
    feed_forward: Count
    heads: Count
    layers: Count
    masked: PositiveShare
    objectives: Literal["all", "sampled"]
    table_optimizer: Literal["adam", "rows"]

    @model_validator(mode="after")
    def _check_heads(self) -> Self:
        if self.size % self.heads:
            raise ValueError("`heads` must divide `size`.")
        return self


class SentenceIdSettings(MethodSettings):
    size: Count
    negatives: Count
    learning_rate: Positive
    epochs: OneOrMore[Count]


class EflomalSettings(MethodSettings):
    prefix: Count


class LexbridgeSettings(EpochsBySet):
    size: EvenCount


class LinearMapSettings(MethodSettings):
    centre: Flag


class VecmapSettings(LinearMapSettings):
    seed_words: OneOrMore[Count]
    words: Count
    first_share: PositiveShare
    patience: Count
    neighbours: Count


class ProcrustesSettings(LinearMapSettings):
    dictionary_words: Count


class RcslsSettings(ProcrustesSettings):
    neighbours: Count
    learning_rate: Positive
    steps: Count


class OwnMethod(MethodSettings):
    """A method in the user's own code. Its further keys are settings that only it knows."""

    model_config = ConfigDict(extra="allow")
    __pydantic_extra__: dict[str, Unchecked] = Field(init=False)

    kind: Literal["counting", "neural", "mapping"]
    code: Annotated[
        Text, matching(r".+:\w+", "a place such as my_file.py:train or my.module:train")
    ]

    @staticmethod
    def class_of(kind: object) -> type["OwnMethod"]:
        if kind == "neural":
            return OwnNeuralMethod
        return OwnMapping if kind == "mapping" else OwnMethod


class OwnNeuralMethod(NeuralSettings, OwnMethod):
    model_config = OwnMethod.model_config


class OwnMapping(LinearMapSettings, OwnMethod):
    model_config = OwnMethod.model_config

    supervised: Flag = False


class MappingSettings(Settings):
    pivot: Code
    vectors: Named[Code, DataPath]
    max_words: Count


class FastTextSettings(Settings):
    size: Count
    window: Count
    negatives: Count
    subsample: NonNegative
    shortest_ngram: Count
    longest_ngram: Natural
    buckets: Count
    epochs: Count
    learning_rate: Positive


class AlignerSettings(Settings):
    unordered_rounds: Count
    ordered_rounds: Count
