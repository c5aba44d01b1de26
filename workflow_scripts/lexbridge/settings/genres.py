"""The ranker, and the corpora that it is fitted and judged on."""

from typing import Self

from pydantic import model_validator

from lexbridge.settings.base import (
    Code,
    Count,
    DataPath,
    Distinct,
    EvenCount,
    Name,
    Named,
    NonNegative,
    OneOrMore,
    OrNull,
    Pair,
    Positive,
    Settings,
)


class RankerFitting(Settings):
    hidden: EvenCount
    epochs: Count
    learning_rate: Positive
    weight_decay: NonNegative


class RankerSettings(Settings):
    weights: DataPath | None
    fitting: RankerFitting


class GenreCorpus(Settings):
    genre: Name
    pair: Pair
    text: DataPath | dict[Code, DataPath]
    archive: DataPath | None = None
    sentences: OrNull[Count] = None
    samples: Distinct[Count] = []

    @property
    def languages(self) -> list[str]:
        return self.pair.split("-")

    @property
    def files(self) -> list[str]:
        """One with both languages, or one for each, in the pair's order."""
        return [self.archive] if self.archive else self._paths

    @property
    def members(self) -> list[str]:
        return self._paths if self.archive else []

    @property
    def _paths(self) -> list[str]:
        text = self.text
        return [text] if isinstance(text, str) else [text[code] for code in self.languages]

    @model_validator(mode="after")
    def _check_languages(self) -> Self:
        if len(set(self.languages)) < 2:
            raise ValueError("`pair` needs two different languages.")
        if isinstance(self.text, dict) and set(self.text) != set(self.languages):
            raise ValueError(f"`text` needs a file for each language of {self.pair}, and no other.")
        return self


class Genres(Settings):
    corpora: Named[Name, GenreCorpus]
    for_fitting: Named[Name, GenreCorpus]
    eflomal_prefixes: OneOrMore[Count]

    @model_validator(mode="after")
    def _check_names(self) -> Self:
        if twice := set(self.corpora) & set(self.for_fitting):
            raise ValueError(f"`{min(twice)}` is in both `corpora` and `for_fitting`.")
        if "mean" in self.corpora:
            raise ValueError("the last rows are called `mean`. Give the corpus another name.")
        return self
