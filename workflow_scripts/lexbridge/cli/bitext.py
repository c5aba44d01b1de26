"""The command that pairs documents' sentences."""

import argparse
import sys
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lexbridge.cli import options as shared
from lexbridge.errors import some

if TYPE_CHECKING:
    from lexbridge.formats.sentence_pairs import PairedText

_MOST_REFS = 20  # that are shown for one language and one reason


def add_commands(commands: Any) -> None:
    summary = "pair the sentences of documents and their translations, or repair a memory"
    example = (
        "en=report.docx fr=rapport.docx --out report.tmx\n"
        "  lexbridge bitext en=guide/en fr=guide/fr --out guide.tsv\n"
        "  lexbridge bitext memory.tmx --out repaired.tmx"
    )
    parser = shared.add_command(commands, "bitext", summary, example, _bitext)
    parser.add_argument(
        "text",
        nargs="+",
        metavar="CODE=PATH",
        help="for each of two languages, a document (.docx, HTML, Markdown, .srt, .vtt or plain "
        "text) or a folder whose files pair by name; or one memory, in any format that embed reads",
    )
    parser.add_argument(
        "--out", type=Path, required=True, metavar="FILE", help=".tmx, .tsv or .jsonl"
    )
    parser.add_argument(
        "--presplit", action="store_true", help="each line of plain text is a sentence"
    )
    parser.add_argument(
        "--min-score",
        type=shared.score,
        metavar="P",
        help="the least probability of a pair (default: only confident pairs); 0 keeps all",
    )
    parser.add_argument(
        "--known",
        action="append",
        type=Path,
        metavar="FILE",
        help="a dictionary, or a reviewed workbook, to start from (repeatable)",
    )
    shared.add_reading(parser)
    shared.add_force(parser)


def _bitext(options: argparse.Namespace) -> None:
    from lexbridge.pipelines.bitext import bitext

    how = shared.keywords(options, "presplit", "min_score", "known", "force")
    text = shared.corpus(options.text, "bitext")
    result = bitext(text, options.out, **how, **shared.reading(options))
    print(f"{options.out}: {len(result.pairs):,} pairs", *_left_out(result), sep="\n", flush=True)
    for warning in result.warnings:
        print(f"lexbridge: warning: {warning}", file=sys.stderr)


def _left_out(result: "PairedText") -> Iterator[str]:
    for name in result.unpaired_files:
        yield f"  {name} is not paired"
    refs = defaultdict(list)
    for sentence in result.unpaired:
        refs[sentence.language, sentence.reason].append(sentence.ref)
    for (language, reason), found in sorted(refs.items()):
        places = some(list(dict.fromkeys(found)), _MOST_REFS)
        yield f"  {len(found):,} `{language}` sentence(s) {reason}: {places}"
