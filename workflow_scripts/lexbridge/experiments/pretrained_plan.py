"""The runs and rows that the config asks of results/pretrained.csv."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from lexbridge.settings.config import Config

UNADAPTED = "unadapted"


class Line(NamedTuple):
    """A row of the table."""

    task: str
    test_set: str
    cpu_minutes: str
    system: str


def lines(config: Config) -> Iterator[Line]:
    for name, task in config.pretrained.tasks.items():
        for test_set, sample in task.tests.items():
            if not task.skip_unadapted:
                yield Line(name, test_set, "0", UNADAPTED)
            for runs in (task.long,) if sample.long_only else (task.short, task.long):
                yield from (Line(name, test_set, f"{runs.cpu_minutes:g}", s) for s in runs.systems)


def run_overlay(config: Config, task: str, system: str, cpu_minutes: float) -> dict[str, Any]:
    """All of the config that one run depends on."""
    unused = {"languages", "source_domain", "target_domain", "model"}
    translation = config.translation.model_dump(exclude=unused)
    training = config.systems[system].training | {"cpu_minutes": cpu_minutes}
    return {
        "translation": translation | {"pairs": config.pretrained.tasks[task].pairs},
        "systems": {system: config.systems[system].changed(training=training)},
        "aligner": config.aligner,
        "seeds": config.seeds[:1],
        "data_seed": config.data_seed,
    }


def provenance(config: Config) -> dict[str, Any]:
    keys = ("data_seed", "seeds", "synthetic_verses", "aligner", "translation", "pretrained")
    systems = {line.system for line in lines(config)} - {UNADAPTED}
    return {key: getattr(config, key) for key in keys} | {
        "domains": {
            task.domain: config.domains[task.domain] for task in config.pretrained.tasks.values()
        },
        "systems": {name: config.systems[name] for name in sorted(systems)},
    }
