"""The `lexbridge` command. Heavy imports wait until a command needs them."""

import argparse
import io
import logging
import os
import sys
from collections.abc import Sequence

from lexbridge import __version__
from lexbridge.cli import bitext, dictionary, translation, workflow
from lexbridge.errors import LexbridgeError
from lexbridge.experiments.launch import run_workflow, tune_process
from lexbridge.progress import guard_streams


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")  # users' words, whatever the locale
    guard_streams()
    warnings = logging.StreamHandler()
    warnings.setLevel(logging.WARNING)
    logging.basicConfig(format="lexbridge: warning: %(message)s", handlers=[warnings])
    tune_process()
    options = argparse.Namespace()
    try:
        if arguments[:1] == ["run"] and arguments[1:] not in (["-h"], ["--help"]):
            run_workflow(arguments[1:])
        options = make_parser().parse_args(arguments)
        return options.action(options) or 0
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (LexbridgeError, OSError) as error:
        print(f"lexbridge: {error}", file=sys.stderr)
        return getattr(options, "error_status", 1)
    except KeyboardInterrupt:
        return 130


def make_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="lexbridge",
        description="Dictionaries, word alignments and vectors from a small parallel text, and "
        "translation models adapted to a new domain.",
    )
    parser.add_argument("--version", action="version", version=f"lexbridge {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    for group in (bitext, dictionary, translation, workflow):
        group.add_commands(commands)
    return parser
