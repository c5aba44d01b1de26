"""The word aligner, and the gold alignments that it is scored on."""

from typing import Annotated, Self

from pydantic import Field, model_validator

from lexbridge.settings.base import (
    Code,
    Count,
    DataPath,
    Flag,
    Name,
    Natural,
    OrNull,
    Settings,
    Two,
)


class AlignerSettings(Settings):
    unordered_rounds: Count
    ordered_rounds: Count


class GoldAlignmentDefaults(Settings):
    first_index: Annotated[Natural, Field(le=1)]
    dev: Count
    pairs: OrNull[Count]
    fitted: Flag


class GoldAlignment(GoldAlignmentDefaults):
    text: DataPath | None = None
    links: DataPath | None = None
    tables: DataPath | None = None
    languages: Two[Code] | None = None
    domain: Name | None = None

    @property
    def files(self) -> list[str]:
        if self.tables:
            return [f"{self.tables}/{part}.tsv" for part in ("dev", "test", "train")]
        return [path for path in (self.text, self.links) if path]

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.domain and not self.languages:
            raise ValueError("`domain` needs `languages`.")
        if not bool(self.text) == bool(self.links) != bool(self.tables):
            raise ValueError("give both `text` and `links`, or else `tables`.")
        return self
