"""What the plan tells a table's step about its rows, and the runs behind them."""

from typing import Literal, NamedTuple

from lexbridge.settings.base import Settings
from lexbridge.settings.translation import TextSettings, TransformerSettings

UNADAPTED = "unadapted"  # a published model as it is

# The model's search alone, what `translate` does, and that with the task's glossary.
Way = Literal["plain", "checked", "glossary"]


class Row(NamedTuple):
    """A row of Table 1."""

    label: str
    language_set: str
    pair: str
    languages: list[str]


class Run(NamedTuple):
    """One training of a method. It may be `trained_on` only its set's first so many `verses`."""

    method: str
    language_set: str
    seed: int
    trained_on: str
    verses: int | None = None


class Cell(NamedTuple):
    """One translation model."""

    system: str
    level: str
    pairs: str  # of the target domain: a number, or all
    seed: int

    @property
    def folder(self) -> str:
        return f"{self.system}/{self.level}/{self.pairs}/seed{self.seed}"


class Line(NamedTuple):
    """A row of pretrained.csv."""

    task: str
    test_set: str
    cpu_minutes: str
    system: str
    way: Way


class FromScratch(Settings):
    """Our Transformer, for a system that doesn't start from the published model."""

    transformer: TransformerSettings
    texts: list[TextSettings]  # of the source and the target
