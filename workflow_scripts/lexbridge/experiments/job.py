"""`python -m lexbridge.experiments.job MODULE.FUNCTION LOG --name VALUE ...` calls one step.

Each option fills the function's parameter of that name, converted as its annotation says.
"""

import argparse
import importlib
import json
import logging
import sys
import time
from pathlib import Path
from typing import Any, get_type_hints

from lexbridge.errors import LexbridgeError
from lexbridge.experiments.liveness import stay_alive
from lexbridge.stages.record import cpu_seconds, peak_mb

_OPTIONS: dict[Any, dict[str, Any]] = {
    int: {"type": int},
    Path: {"type": Path},
    list[Path]: {"type": Path, "nargs": "*"},
    dict[str, Any]: {"type": json.loads},
}


def main(arguments: list[str]) -> int:
    name, log_path, *options = arguments
    log, start = _start_log(Path(log_path)), time.monotonic()
    stay_alive()
    try:
        module, function = name.rsplit(".", 1)
        step = getattr(importlib.import_module(f"lexbridge.{module}"), function)
        parser = argparse.ArgumentParser(prog=name, allow_abbrev=False)
        for parameter, annotation in get_type_hints(step).items():
            if parameter != "return":
                parser.add_argument(f"--{parameter}", required=True, **_OPTIONS[annotation])
        step(**vars(parser.parse_args(options)))
    except (LexbridgeError, OSError) as error:
        log.error("error: %s", str(error).replace("\n", " "))
        return 1
    except KeyboardInterrupt:
        return 130
    except Exception:
        log.exception("unexpected error")
        return 1
    log.debug("%.1f s, %.1f CPU s, %d MB", time.monotonic() - start, cpu_seconds(), peak_mb())
    return 0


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
