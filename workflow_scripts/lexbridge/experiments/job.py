"""A workflow job: one call of a typed function, such as a stage.

    python -m lexbridge.experiments.job MODULE.FUNCTION LOG --settings JSON --name VALUE ...

Each key of the JSON, and each further option, fills the function's parameter of that name, and is
converted as its annotation says.
"""

import argparse
import importlib
import json
import logging
import sys
import time
from pathlib import Path
from typing import Any, get_origin, get_type_hints

from pydantic import TypeAdapter

from lexbridge.errors import LexbridgeError
from lexbridge.experiments.launch import tune_process
from lexbridge.experiments.liveness import stay_alive
from lexbridge.pipelines.record import cpu_seconds, peak_mb
from lexbridge.terminal import guard_streams


def main(arguments: list[str]) -> int:
    guard_streams()
    name, log_path, *options = arguments
    log, start = _start_log(Path(log_path)), time.monotonic()
    tune_process()
    stay_alive()
    try:
        module, function = name.rsplit(".", 1)
        step = getattr(importlib.import_module(f"lexbridge.{module}"), function)
        step(**_arguments(get_type_hints(step, include_extras=True), options))
    except (LexbridgeError, OSError) as error:
        log.error("error: %s", str(error).replace("\n", " "))
        return 1
    except KeyboardInterrupt:
        return 130
    except Exception:
        log.exception("unexpected error")
        return 1
    log.debug("%.1f s, %.1f CPU s, %s MB", time.monotonic() - start, cpu_seconds(), peak_mb())
    return 0


def _arguments(annotations: dict[str, Any], options: list[str]) -> dict[str, Any]:
    parser = argparse.ArgumentParser(allow_abbrev=False, argument_default=argparse.SUPPRESS)
    for name in {"settings", *annotations}:
        parser.add_argument(f"--{name}", nargs="*")
    given = vars(parser.parse_args(options))
    values = json.loads(given.pop("settings")[0])
    values.pop("revision", None)
    for name, words in given.items():
        if get_origin(annotations[name]) is list:
            values[name] = words
        elif annotations[name] in (Path, Path | None):
            [values[name]] = words or [None]
        else:
            values[name] = json.loads(words[0])
    return {name: TypeAdapter(annotations[name]).validate_python(values[name]) for name in values}


def _start_log(path: Path) -> logging.Logger:
    """Log to the file and, since jobs share the terminal, to there under the job's name."""
    path.parent.mkdir(parents=True, exist_ok=True)
    log = logging.getLogger("lexbridge")
    log.setLevel(logging.DEBUG)
    logging.raiseExceptions = False  # on a full disk, the step's own error says enough
    terminal = logging.StreamHandler()
    terminal.setLevel(logging.INFO)
    terminal.setFormatter(
        logging.Formatter("[{job}] {message}", style="{", defaults={"job": path.stem})
    )
    log.addHandler(terminal)
    log.addHandler(logging.FileHandler(path, encoding="utf-8"))
    return log


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
