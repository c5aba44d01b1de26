"""The command `align`."""

import argparse
import json
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lexbridge import progress
from lexbridge.alignment import POSTERIOR, SYMMETRIZATIONS
from lexbridge.cli import options as shared
from lexbridge.errors import LexbridgeError

if TYPE_CHECKING:
    from lexbridge.pipelines import Texts
    from lexbridge.pipelines.align import Alignment

# JSON may leave these as they are, but some readers of lines break at them.
_LINE_BREAKS = {code: f"\\u{code:04x}" for code in (0x85, 0x2028, 0x2029)}


def add_commands(commands: Any) -> None:
    summary = "print word links, such as 0-1, for each sentence pair"
    example = (
        "text.en-de > links\n"
        "  lexbridge align en=story.en lv=story.lv --format json --known words.tsv\n"
        "  lexbridge align story/ lv=new.lv en=new.en > links"
    )
    align = shared.add_command(commands, "align", summary, example, _align)
    align.usage = "%(prog)s [options] [DIR] TEXT [TEXT ...]"
    align.add_argument(
        "text",
        nargs="+",
        metavar="TEXT",
        help="lines of `a ||| b`, or - to read them; CODE=FILE for each language; or one file with "
        "both. Several texts are joined. A folder that embed wrote may come first, to be used "
        "instead of learning from TEXT",
    )
    align.add_argument(
        "--format",
        choices=["pharaoh", "json"],
        default="pharaoh",
        help="json adds references, offsets, probabilities and a score (default: pharaoh)",
    )
    align.add_argument("--tokens", action="store_true", help="print tokens ||| tokens ||| links")
    align.add_argument(
        "--known",
        type=Path,
        action="append",
        default=[],
        metavar="FILE",
        help="a dictionary, or a reviewed workbook, to start from",
    )
    align.add_argument(
        "--symmetrize",
        choices=SYMMETRIZATIONS,
        default=POSTERIOR,
        metavar="NAME",
        help=f"{POSTERIOR} (the default), {', '.join(SYMMETRIZATIONS[1:])}",
    )
    splitting = align.add_mutually_exclusive_group()
    for flag, tokenized, what in (
        ("--tokenized", True, "split only at spaces: the default if no language is named"),
        ("--raw", False, "split off punctuation, and find unspaced words: the default otherwise"),
    ):
        splitting.add_argument(
            flag, action="store_const", dest="tokenized", const=tokenized, help=what
        )
    shared.add_reading(align)
    align.add_argument("--config", type=Path, metavar="FILE", help="settings that override ours")
    align.add_argument("--cores", type=shared.positive, metavar="N", help="(default: all)")


def _align(options: argparse.Namespace) -> None:
    from lexbridge.evaluation.aer import format_links

    for pair in _by_folder(options) if _names_a_folder(options.text) else _learned(options):
        if options.format == "json":
            line = json.dumps(_as_record(pair), ensure_ascii=False).translate(_LINE_BREAKS)
        else:
            sides = [" ".join(pair.source), " ".join(pair.target)] if options.tokens else []
            line = " ||| ".join([*sides, format_links(pair.links)])
        sys.stdout.write(line + "\n")


def _names_a_folder(arguments: list[str]) -> bool:
    """Whether the first is meant as a lexicon folder. Any other folder is a corpus."""
    from lexbridge.formats.manifest import MANIFEST
    from lexbridge.lexicon.store import INDEX

    first = Path(arguments[0])
    if len(arguments) == 1:
        if (first / MANIFEST).exists():
            raise LexbridgeError(
                f"{first} is a folder that lexbridge wrote. Add the text to align."
            )
        return False
    if not (_is_file(arguments[0]) or "=" in arguments[0]):
        raise LexbridgeError(f"There is no file or folder {first}.")
    return (first / MANIFEST).exists() or (first / INDEX).exists()


def _is_file(argument: str) -> bool:
    return argument == "-" or Path(argument).exists()


def _text(
    arguments: list[str], codes: Callable[[], Sequence[str]], encoding: str | None
) -> "Texts":
    """Two files of one language each, without codes, get these `codes`."""
    from lexbridge.formats.texts import has_one_language

    def is_one_side(argument: str) -> bool:
        return _is_file(argument) and has_one_language(Path(argument), encoding)

    if len(arguments) == 2 and all(map(is_one_side, arguments)):
        return dict(zip(codes(), arguments, strict=True))
    return shared.corpus(arguments, "align")


def _learned(options: argparse.Namespace) -> Iterator["Alignment"]:
    from lexbridge.pipelines.align import UNNAMED, align

    text = _text(options.text, lambda: UNNAMED, options.encoding)
    keys = "known", "symmetrize", "tokenized", "config", "cores"
    with ExitStack() as shown:
        if sys.stderr.isatty():
            shown.enter_context(progress.reporting())
            shown.enter_context(progress.titled("Aligning the words"))
        return align(text, **shared.reading(options), **{k: getattr(options, k) for k in keys})


def _by_folder(options: argparse.Namespace) -> Iterator["Alignment"]:
    from lexbridge.formats.texts import locate
    from lexbridge.pipelines.align import read_pairs
    from lexbridge.pipelines.stored_lexicon import Lexicon

    folder, *arguments = options.text
    if options.known or options.config:
        raise LexbridgeError(
            f"--known and --config act on learning, and {folder} has learned already. Give them to "
            "`embed`, or leave the folder out."
        )
    lexicon, how = Lexicon(folder), shared.reading(options)
    text = _text(arguments, lambda: lexicon.direction(None, None), options.encoding)
    is_named = isinstance(text, dict) or (isinstance(text, str) and how["columns"])
    sources = locate(text, **how, languages=() if is_named else lexicon.direction(None, None))
    return lexicon.align(
        read_pairs(sources),
        *sources,
        symmetrize=options.symmetrize,
        tokenized=bool(options.tokenized),
        cores=options.cores,
    )


def _as_record(pair: "Alignment") -> dict[str, object]:
    links = zip(pair.links, pair.probabilities, strict=True)
    return {
        "ref": pair.ref,
        "source_text": pair.source_text,
        "target_text": pair.target_text,
        "source": pair.source,
        "target": pair.target,
        "source_offsets": pair.source_offsets,
        "target_offsets": pair.target_offsets,
        "links": [(i, j, round(probability, 3)) for (i, j), probability in links],
        "score": None if pair.score is None else round(pair.score, 3),
    }
