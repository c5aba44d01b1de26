"""How a rule calls a function of the package, and what makes Snakemake call it again."""

import inspect
import json
import shlex
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

import lexbridge
from lexbridge.pipelines.cache import revision
from lexbridge.pipelines.configuration import usable_cores
from lexbridge.settings.config import Config

Wildcards = Any  # Snakemake's named lists, as are a job's input and output
OfWildcards = Callable[[Wildcards], Any]

_PACKAGE_FOLDER = Path(".snakemake/lexbridge")


def step(function: str) -> str:
    """The shell command that calls `function`, whose name is given below the package."""
    command = f"{{params.python}} -m lexbridge.experiments.job {function}"
    return command + " {log:q} {params.settings:q} {params.job:q}"


def ask(question: Callable[..., Any]) -> OfWildcards:
    """An input function, which gives `question` the wildcards that its parameters are named for."""
    names = inspect.signature(question).parameters
    if list(names) == ["wildcards"]:
        return question
    return lambda wildcards: question(**{k: v for k, v in wildcards.items() if k in names})


class Calls:
    """Makes the params of the rules."""

    def __init__(self, config: Config, *, is_local: bool, in_conda: bool) -> None:
        self._config, self._in_conda = config, in_conda
        threads = config.compute.threads
        self.threads = min(threads, usable_cores()) if is_local else threads

    def setting(self, key: str) -> OfWildcards:
        """The checked value at a dotted key, such as `languages.{language}.reading`."""

        def look_up(wildcards: Wildcards) -> Any:
            value: Any = self._config
            for name in (part.format(**wildcards) for part in key.split(".")):
                value = value[name] if isinstance(value, Mapping) else getattr(value, name)
            return value

        return look_up

    def stage(
        self, name: str, /, *groups: str | Callable[..., Mapping[str, Any]], **settings: Any
    ) -> dict[str, Callable[..., str]]:
        """A rule's params. Each of the `settings` is a value, or a function of wildcards.

        Each of the `groups` is a function that gives several, or a key of the config, whose last
        part names the setting.

        A job runs again when `settings` changes: sorted JSON of the revision of the stage `name`
        and its settings. Snakemake misses changes to several other kinds of param. It doesn't track
        those that depend on a job's threads, so the others hold what must not cause a rerun.
        """

        def tracked(wildcards: Wildcards) -> str:
            values = {"revision": revision(name)}
            for group in groups:
                if isinstance(group, str):
                    values[group.rpartition(".")[2]] = self.setting(group)(wildcards)
                else:
                    values |= ask(group)(wildcards)
            for key, value in settings.items():
                values[key] = ask(value)(wildcards) if callable(value) else value
            return json.dumps(to_jsonable_python(values), sort_keys=True)

        return {"settings": tracked, "job": self._job, "python": self._python}

    def _job(self, wildcards: Wildcards, input: Wildcards, output: Wildcards, threads: int) -> str:
        compute = self._config.compute.model_dump() | {"threads": threads}
        offered = {**wildcards, **output, "compute": compute, "threads": threads}
        return json.dumps({"input": {**input}, "offered": offered})

    def _python(self, wildcards: Wildcards, threads: int) -> str:
        """A conda environment has the dependencies, and takes the package from beside the rules."""
        if not self._in_conda:
            return shlex.quote(sys.executable)
        link, package = _PACKAGE_FOLDER / "lexbridge", Path(lexbridge.__file__).parent
        if link.resolve() != package.resolve():
            link.parent.mkdir(parents=True, exist_ok=True)
            link.unlink(missing_ok=True)
            with suppress(FileExistsError):
                link.symlink_to(package)
        return f"PYTHONPATH={_PACKAGE_FOLDER} python"
