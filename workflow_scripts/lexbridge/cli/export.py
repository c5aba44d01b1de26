"""The command that hands a lexicon to another program."""

import argparse
from contextlib import suppress
from pathlib import Path
from typing import Any

from lexbridge.cli.lookup import add_direction
from lexbridge.cli.options import add_command


def add_commands(commands: Any) -> None:
    summary = "write a glossary for a CAT tool, FLEx or a spreadsheet"
    example = "memory/ --out glossary.tbx --from en --to de --min-score 0.7"
    parser = add_command(commands, "export", summary, example, _export)
    parser.add_argument("folder", type=Path, metavar="DIR", help="written by embed")
    parser.add_argument(
        "--out",
        type=Path,
        required=True,
        metavar="FILE",
        help=".tbx (terms, as TBX-Basic), .lift (headwords, for FLEx) or .csv (terms and words)",
    )
    add_direction(parser)
    parser.add_argument(
        "--min-score",
        type=_score,
        default=0.5,
        metavar="P",
        help="leave out what scores less; 1 keeps only what you have accepted (default: 0.5)",
    )
    parser.add_argument(
        "--examples",
        action="store_true",
        help="add a sentence pair of your text to each translation, in .tbx or .lift",
    )
    add_force(parser)


def add_force(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--force",
        action="store_true",
        help="replace --out even if lexbridge didn't write it, or you have edited it",
    )


def _score(text: str) -> float:
    with suppress(ValueError):
        if 0 <= (score := float(text)) <= 1:
            return score
    raise argparse.ArgumentTypeError(f"{text!r} is not a number from 0 to 1, such as 0.7")


def _export(options: argparse.Namespace) -> None:
    from lexbridge.pipelines.export import export

    names = ("source", "target", "min_score", "examples", "force")
    choices = {name: getattr(options, name) for name in names}
    counts = export(options.folder, options.out, **choices)
    print(f"{options.out}: {counts['entries']:,} entries, {counts['translations']:,} translations")
