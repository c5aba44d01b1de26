"""From config.yaml and its overlays to checked settings."""

import functools
import os
import sys
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

import yaml

from lexbridge.embeddings.registry import METHODS
from lexbridge.errors import ConfigError, LexbridgeError, choices
from lexbridge.settings import workflow_root
from lexbridge.settings.base import as_text, explained
from lexbridge.settings.config import Config
from lexbridge.settings.methods import EpochsBySet
from lexbridge.settings.translation import OUT_DOMAIN
from lexbridge.translation.projection import PROJECTIONS

_MOST_EPOCH_FACTOR = 3
_MOST_THREADS = 8  # unless the user asks for more: the models are too small to gain from them
_Loader = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


def read_yaml(path: Path) -> dict[str, Any]:
    try:
        content = yaml.load(path.read_bytes(), Loader=_Loader)
    except OSError as error:
        raise LexbridgeError(f"The config {path} can't be read: {error.strerror}.") from None
    except yaml.YAMLError as error:
        raise LexbridgeError(f"{path} is not valid YAML: {' '.join(str(error).split())}") from None
    if not isinstance(content, dict | None):
        raise LexbridgeError(f"{path} is not a group of `key: value` settings.")
    return content or {}


@functools.cache
def default_settings() -> Mapping[str, Any]:
    root = workflow_root()
    files = [root / "config.yaml", *sorted((root / "configs" / "defaults").glob("*.yaml"))]
    return functools.reduce(_merged, map(read_yaml, files))


def load_config(*overlays: Mapping[str, Any]) -> Config:
    """The defaults, with each overlay in turn merged over them as Snakemake would merge it."""
    return _check_config(functools.reduce(_merged, overlays, default_settings()))


def command_config(
    ours: Mapping[str, Any], overlay: Path | None, cores: int | None, device: str | None = None
) -> Config:
    """The settings of a command: the defaults, `ours`, the user's overlay, and then the flags.

    The workflow's languages and their sets play no part.
    """
    default = default_settings()
    removed = {group: dict.fromkeys(default[group]) for group in ("languages", "language_sets")}
    threads = {"compute": {"threads": min(usable_cores(), _MOST_THREADS)}}
    flags = {"threads": cores and min(cores, usable_cores()), "device": device}
    compute = {"compute": {key: value for key, value in flags.items() if value}}
    layers = removed, threads, ours, read_yaml(overlay) if overlay else {}, compute
    return _check_config(functools.reduce(_merged, layers, default), tables=False)


def scaled_epochs(epochs: int, sentences: int) -> int:
    """For a user's corpus: about as many updates as `epochs` give on the default split."""
    factor = min(_MOST_EPOCH_FACTOR, default_settings()["split"]["train"] / sentences)
    return max(1, round(float(factor) * epochs))


def data_folder(config: Config) -> Path:
    return Path(os.environ.get("LEXBRIDGE_DATA") or config.data_dir).expanduser()


def _merged(base: Any, overlay: Any) -> Any:
    if not isinstance(overlay, Mapping):
        return overlay
    group = dict(base) if isinstance(base, Mapping) else {}
    return group | {as_text(k): _merged(group.get(as_text(k)), v) for k, v in overlay.items()}


def _check_config(merged: Mapping[str, Any], *, tables: bool = True) -> Config:
    """Raises a `ConfigError` at the first wrong value or undefined name."""
    classes = {name: method.settings for name, method in METHODS.items()}
    with explained():
        config = Config.model_validate(merged, context=classes)
    # A set that was removed may still be named by a default, and is then left out.
    sets = list(map(as_text, merged["language_sets"]))
    _check_methods(config, sets)
    for code in config.mapping.vectors:
        require(code, config.languages, ["mapping", "vectors"], "languages")
    if tables:
        _check_language_sets(config, sets)
    _check_translation(config)
    _check_bases(config)
    _check_domains(config)
    return config


def require(name: str, known: Collection[str], where: list[str], group: str) -> None:
    if name not in known:
        raise ConfigError(where, f"`{name}` is not defined in `{group}`. {choices(name, known)}")


def _check_methods(config: Config, sets: list[str]) -> None:
    for name, variant in config.variants.items():
        if name in config.methods:
            raise ConfigError(["variants", name], "a method has this name. Choose another.")
        require(variant.base, config.methods, ["variants", name, "base"], "methods")
        for key in variant.model_extra or {}:  # the class of a user's own method takes any key
            if key not in (known := dict(config.methods[variant.base])):
                raise ConfigError(
                    ["variants", name, key], f"unknown setting. {choices(key, known)}"
                )
    names = [*config.methods, *config.variants]
    for name in names:
        where = ["variants" if name in config.variants else "methods", name]
        with explained(*where):
            settings = config.method(name)
        for scaled in settings.epoch_factors if isinstance(settings, EpochsBySet) else ():
            require(scaled, sets, [*where, "epoch_factors"], "language_sets")
    for table, columns in (("table1", config.table1.methods), ("curve", config.curve.methods)):
        for name in columns:
            require(name, names, [table, "methods"], "methods")


def _check_language_sets(config: Config, sets: list[str]) -> None:
    for name in config.table1.sets:
        require(name, config.language_sets, ["table1", "sets"], "language_sets")
    for table, listed in (("table2", config.table2.sets), ("curve", config.curve.sets)):
        for name in listed:
            require(name, sets, [table, "sets"], "language_sets")
    for name, group in config.language_sets.items():
        where = ["language_sets", name]
        for key, codes in (("languages", group.languages), ("split_with", group.split_with)):
            for code in codes:
                require(code, config.languages, [*where, key], "languages")
        for pair in group.pairs:
            if len(set(pair.split("-")) & set(group.languages)) != 2:
                raise ConfigError([*where, "pairs"], f"`{pair}` is not two of the set's languages.")


def _check_translation(config: Config) -> None:
    translation = config.translation
    for key in ("source_domain", "target_domain"):
        require(getattr(translation, key), config.domains, ["translation", key], "domains")
    for table in ("table3", "figure3", "projections", "spaces"):
        for name in getattr(config, table).systems:
            require(name, config.systems, [table, "systems"], "systems")
    for name, task in config.pretrained.tasks.items():
        where = ["pretrained", "tasks", name]
        require(task.domain, config.domains, [*where, "domain"], "domains")
        systems = [system for runs in (task.short, task.long) if runs for system in runs.systems]
        for test in task.tests.values():
            systems += [system for system in test.plain if system != "unadapted"]
        for system in systems:
            require(system, config.systems, where, "systems")
    projections = {("systems", name): system.projection for name, system in config.systems.items()}
    projections["translation", "pretrained"] = translation.pretrained.projection
    for place, projection in projections.items():
        if projection != "none" and projection not in PROJECTIONS:
            problem = f"there is no such projection. {choices(projection, PROJECTIONS)}"
            raise ConfigError([*place, "projection"], problem)


def _check_bases(config: Config) -> None:
    bases = [name for name, system in config.systems.items() if system.trains_on == "source"]
    if OUT_DOMAIN not in bases:
        raise ConfigError(["systems", OUT_DOMAIN], "the others start from it: it must stay.")
    for name, system in config.systems.items():
        if system.base not in bases:
            problem = f"no such system trains on the source alone. {choices(system.base, bases)}"
            raise ConfigError(["systems", name, "base"], problem)


def _check_domains(config: Config) -> None:
    translation = config.translation
    source = [] if translation.model else [translation.source_domain]
    for name in [translation.target_domain, *source]:
        domain = config.domains[name]
        if taken := {"train", "dev", "test", "raw"} & set(domain.other_tests):
            raise ConfigError(["domains", name, "other_tests"], f"`{min(taken)}` is taken.")
        parts = [domain.train, domain.dev, domain.test, *domain.other_tests.values()]
        for entry in [domain.columns or None, *(entry for part in parts for entry in part)]:
            if isinstance(entry, dict) and (missing := set(translation.languages) - set(entry)):
                raise ConfigError(["domains", name], f"nothing is given for `{min(missing)}`.")
