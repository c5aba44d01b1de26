"""The word aligner, and the gold alignments that it is scored on."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from lexbridge.settings.base import Code, Count, DataPath, Name, Natural, OrNull, Settings, Two


class AlignerSettings(Settings):
    unordered_rounds: Count
    ordered_rounds: Count


class GoldAlignmentDefaults(Settings):
    first_index: Annotated[Natural, Field(le=1)]
    dev: Count
    pairs: OrNull[Count]


class GoldAlignment(GoldAlignmentDefaults):
    text: DataPath
    links: DataPath
    languages: Two[Code] = []
    domain: Name | None = None

    @model_validator(mode="after")
    def _check_domain(self) -> Self:
        if self.domain and not self.languages:
            raise ValueError("`domain` needs `languages`.")
        return self
