"""Arguments that several commands take."""

import argparse
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from lexbridge.errors import LexbridgeError

_NAMED = re.compile(r"([A-Za-z][A-Za-z0-9_-]*)=(.+)", re.DOTALL)
_COLUMN_NUMBER = re.compile(r"-?[1-9]\d?")


def add_command(
    commands: Any,
    name: str,
    summary: str,
    example: str,
    action: Callable[..., int | None] | None = None,
) -> argparse.ArgumentParser:
    parser = commands.add_parser(
        name,
        help=summary,
        description=summary,
        epilog=f"example:\n  lexbridge {name} {example}",
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.set_defaults(action=action)
    return parser


def add_encoding(parser: argparse.ArgumentParser, of: str = "the text files") -> None:
    parser.add_argument("--encoding", metavar="NAME", help=f"of {of} (default: UTF-8)")


def add_reading(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--column",
        action="append",
        default=[],
        metavar="CODE=NAME",
        help="a language's column in a table: its header or, if there is none, its number",
    )
    parser.add_argument("--sheet", metavar="NAME", help="of a workbook that has several")
    add_encoding(parser)


def reading(options: argparse.Namespace) -> dict[str, Any]:
    columns = {
        code: int(name) if _COLUMN_NUMBER.fullmatch(name) else name
        for code, name in by_language(options.column, "--column").items()
    }
    return {"columns": columns} | keywords(options, "sheet", "encoding")


def add_running(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--out", type=Path, required=True, metavar="DIR", help="the result folder")
    parser.add_argument("--config", type=Path, metavar="FILE", help="settings that override ours")
    parser.add_argument("--cores", type=positive, metavar="N", help="(default: all, up to 8)")
    parser.add_argument("--verbose", action="store_true", help="show each stage's details")
    add_device(parser)


def add_device(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--device", choices=["auto", "cpu", "cuda"], help="for neural models (default: auto)"
    )


def running(options: argparse.Namespace) -> dict[str, Any]:
    return keywords(options, "config", "cores", "verbose", "device")


def keywords(options: argparse.Namespace, *names: str) -> dict[str, Any]:
    """The options that a function takes as they are, under the same names."""
    return {name: getattr(options, name) for name in names}


def positive(text: str) -> int:
    if not text.isdecimal() or not int(text):
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def score(text: str) -> float:
    with suppress(ValueError):
        if 0 <= (value := float(text)) <= 1:
            return value
    raise argparse.ArgumentTypeError(f"{text!r} is not a number from 0 to 1, such as 0.7")


def named(argument: str, flag: str) -> tuple[str, str]:
    """Split CODE=VALUE. A shell doesn't expand a ~ after the = sign, so that is done here."""
    if not (match := _NAMED.fullmatch(argument)):
        raise LexbridgeError(f"{flag} takes a language code, = and a value, not {argument!r}.")
    value = str(Path(match[2]).expanduser()) if match[2].startswith("~/") else match[2]
    return match[1].replace("-", "_"), value


def by_language(arguments: Iterable[str], flag: str) -> dict[str, str]:
    found: dict[str, str] = {}
    for code, value in (named(argument, flag) for argument in arguments):
        if code in found:
            raise LexbridgeError(f"{flag} names `{code}` twice.")
        found[code] = value
    return found


def corpus(arguments: list[str], flag: str) -> str | dict[str, str] | list[str | dict[str, str]]:
    """A text, or a list of several. A text is one file with all the languages, or CODE=FILE each.

    Where codes repeat, the nth file of each language makes the nth such text.
    """
    texts: list[str | dict[str, str]] = []
    by_code: list[dict[str, str]] = []
    for argument in arguments:
        if Path(argument).exists() or not _NAMED.fullmatch(argument):
            texts.append(argument)
            continue
        code, path = named(argument, flag)
        if all(code in files for files in by_code):
            by_code.append({})
            texts.append(by_code[-1])
        next(files for files in by_code if code not in files)[code] = path
    for files in by_code:
        if len(files) == 1:
            ((code, path),) = files.items()
            raise LexbridgeError(
                f"{flag} needs a file for each of two languages, and {code}={path} has no partner."
            )
        if missing := by_code[0].keys() - files.keys():
            raise LexbridgeError(
                f"{flag} needs equally many files for each language, and `{min(missing)}` has too "
                "few to tell which belong together."
            )
    return texts[0] if len(texts) == 1 else texts


def add_force(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--force",
        action="store_true",
        help="replace --out even if lexbridge didn't write it, or you have edited it",
    )
