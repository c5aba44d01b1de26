"""The runs and rows that the config asks of results/pretrained.csv."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from lexbridge.pipelines.recipe import Choices, Recipe, resolve_recipe
from lexbridge.settings.base import Settings
from lexbridge.settings.config import Config
from lexbridge.settings.translation import TextSettings, TransformerSettings

UNADAPTED = "unadapted"


class Line(NamedTuple):
    """A row of the table."""

    task: str
    test_set: str
    cpu_minutes: str
    system: str


class FromScratch(Settings):
    """Our Transformer, for a system that doesn't start from the published model."""

    transformer: TransformerSettings
    texts: list[TextSettings]  # of the source and the target


def lines(config: Config) -> Iterator[Line]:
    for name, task in config.pretrained.tasks.items():
        for test_set, sample in task.tests.items():
            if not task.skip_unadapted:
                yield Line(name, test_set, "0", UNADAPTED)
            for runs in (task.long,) if sample.long_only else (task.short, task.long):
                yield from (Line(name, test_set, f"{runs.cpu_minutes:g}", s) for s in runs.systems)


def recipe(config: Config, task: str, system: str, cpu_minutes: float) -> Recipe:
    resolved = resolve_recipe(config, system, None, Choices(), {"cpu_minutes": cpu_minutes})
    return resolved.changed(pairs=config.pretrained.tasks[task].pairs, seeds=config.seeds[:1])


def from_scratch(config: Config, task: str, system: str) -> FromScratch | None:
    if config.systems[system].trains_on == "source_then_target":
        return None
    translation, languages = config.translation, config.pretrained.tasks[task].languages
    texts = list(map(translation.text_of, languages))
    return FromScratch(transformer=translation.transformer, texts=texts)


def provenance(config: Config) -> dict[str, Any]:
    keys = ("data_seed", "seeds", "synthetic_verses", "aligner", "translation", "pretrained")
    systems = {line.system for line in lines(config)} - {UNADAPTED}
    return {key: getattr(config, key) for key in keys} | {
        "domains": {
            task.domain: config.domains[task.domain] for task in config.pretrained.tasks.values()
        },
        "systems": {name: config.systems[name] for name in sorted(systems)},
    }
