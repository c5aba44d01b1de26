"""The corpora and glossaries that terms are scored on."""

from typing import Self

from pydantic import model_validator

from lexbridge.settings.base import Count, DataPath, Name, Named, OneOrMore, Pair, Settings


class TermCorpus(Settings):
    pair: Pair
    text: OneOrMore[DataPath]
    glossaries: OneOrMore[DataPath]

    @model_validator(mode="after")
    def _check_text(self) -> Self:
        if len(set(self.pair.split("-"))) < 2:
            raise ValueError("`pair` needs two different languages.")
        if len(self.text) > 2:
            raise ValueError("`text` is one file with both languages, or a file for each.")
        return self


class TermTable(Settings):
    first: Count
    corpora: Named[Name, TermCorpus]
