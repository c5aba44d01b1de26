"""The command that learns a lexicon from a parallel text."""

import argparse
import sys
from pathlib import Path
from typing import Any

from lexbridge.cli import options as shared
from lexbridge.cli.options import add_command, by_language, corpus
from lexbridge.formats.manifest import REPORT
from lexbridge.reports.lexicon_summary import first_direction, summary_lines, warnings_of

_TEXT = (
    "CODE=FILE for each language (text, USFM, a Paratext folder, Bible XML), or one file, folder "
    "or zip with them all (a table, TMX, XLIFF, PO, .flextext, .jsonl); - is standard input"
)


def add_commands(commands: Any) -> None:
    summary = "learn a lexicon, word alignments and vectors from a parallel text"
    example = (
        "en=story.en lv=story.lv --out story/\n"
        '  lexbridge embed field.xlsx --column lv=Text --column en="Free translation" --out field/'
    )
    embed = add_command(commands, "embed", summary, example, _embed)
    embed.add_argument("text", nargs="+", metavar="TEXT", help=_TEXT)
    embed.add_argument(
        "--method",
        default="quick",
        metavar="NAME",
        help="quick (the default), lexbridge (adds a neural model), encoder_decoder or sentence_id",
    )
    embed.add_argument(
        "--dictionary", type=Path, metavar="FILE", help="to score on, for the first two languages"
    )
    embed.add_argument(
        "--known",
        action="append",
        type=Path,
        metavar="FILE",
        help="to learn from: a reviewed workbook, or a dictionary (may be given again)",
    )
    for flag, metavar, what in (
        ("--tokenizer", "CODE=NAME", "words, learned, moses, none, udpipe:FILE or kytea:FILE"),
        ("--letters", "CODE=CHARS", "further characters that belong to words, as in lv=-=:"),
        ("--keep-case", "CODE", "don't lower-case this language"),
    ):
        embed.add_argument(flag, action="append", default=[], metavar=metavar, help=what)
    embed.add_argument(
        "--languages", default="", metavar="CODES", help="only these of the text's, as in en,de,fr"
    )
    embed.add_argument("--pairs-with", metavar="CODE", help="only the pairs with this language")
    shared.add_reading(embed)
    shared.add_running(embed)


def _embed(options: argparse.Namespace) -> None:
    from lexbridge.pipelines.embed import embed

    lexicon = embed(
        corpus(options.text, "embed"),
        options.out,
        method=options.method,
        tokenizers=by_language(options.tokenizer, "--tokenizer"),
        letters=by_language(options.letters, "--letters"),
        keep_case=[code.replace("-", "_") for code in options.keep_case],
        languages=options.languages.replace(",", " ").split(),
        pairs_with=options.pairs_with,
        dictionary=options.dictionary,
        known=options.known,
        device=options.device,
        **shared.reading(options),
        **shared.running(options),
    )
    print(*summary_lines(lexicon.summary), sep="\n", flush=True)
    for warning in warnings_of(lexicon.summary):
        print(f"lexbridge: warning: {warning}", file=sys.stderr)
    workbook = options.out / f"lexicon.{first_direction(lexicon.summary)}.xlsx"
    print(f"Open {options.out / REPORT} to read the result, and {workbook} to correct it.")
