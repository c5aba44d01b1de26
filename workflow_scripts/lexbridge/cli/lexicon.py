"""The commands for someone with a parallel text."""

import argparse
import sys
from pathlib import Path
from typing import Any

from lexbridge.cli import options as shared
from lexbridge.cli.options import add_command, by_language, corpus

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
        default="lexbridge",
        metavar="NAME",
        help="lexbridge (the default), quick, encoder_decoder or sentence_id",
    )
    embed.add_argument(
        "--dictionary", type=Path, metavar="FILE", help="to score on, for the first two languages"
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

    summary = "show a word's translations, with examples"
    lookup = add_command(commands, "lookup", summary, "story/ suns --from lv --to en", _lookup)
    lookup.add_argument("folder", type=Path, metavar="DIR", help="written by embed")
    lookup.add_argument("words", nargs="+", metavar="WORD")
    lookup.add_argument(
        "--from", dest="source", metavar="CODE", help="(default: the first language)"
    )
    lookup.add_argument("--to", dest="target", metavar="CODE", help="(default: the other one)")


def _embed(options: argparse.Namespace) -> None:
    from lexbridge.tasks.embed import embed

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
        device=options.device,
        **shared.reading(options),
        **shared.running(options),
    )
    summary, direction = lexicon.summary, "-".join(lexicon.languages[:2])
    for pair, own in summary["pairs"].items():
        print(f"{pair}: {own['read']:,} sentence pairs read, {own['skipped']:,} skipped")
        if own["health"] is not None:
            print(
                f"  health: {own['health']:.0f}% of held-out sentences find their translation "
                f"(by chance: {own['chance']:g}%)"
            )
        if own["warning"]:
            print(f"lexbridge: warning: {own['warning']}", file=sys.stderr)
    print("words:", ", ".join(f"{summary['words'][code]:,} {code}" for code in lexicon.languages))
    print("for example:", ", ".join(" = ".join(own) for own in summary["samples"][direction]))
    if (scored := summary.get("dictionary")) and scored["words"]:
        print(
            "P@1 on the dictionary, as {pair}: {p_at_1:.1f}% of {words:,} words "
            "({coverage:.1f}% of its words are covered)".format(**scored)
        )
    elif scored:
        print("No pair of the dictionary occurs in the text, in either direction: there is no P@1.")
    print(f"Open {options.out / f'lexicon.{direction}.xlsx'}. The other files are beside it.")


def _lookup(options: argparse.Namespace) -> None:
    from lexbridge.tasks.stored_lexicon import Lexicon

    lexicon = Lexicon(options.folder)
    source, target = lexicon.direction(options.source, options.target)
    for word in options.words:
        if not (found := lexicon.lookup(word, source, target)):
            similar = ", ".join(lexicon.similar(word, source))
            hint = f" The nearest spellings: {similar}" if similar else ""
            print(f"{word}: not among the `{source}` words.{hint}")
            continue
        print(word)
        for own in found:
            print(f"  {own.word}  (score {own.score:.2f}, count {own.together})")
            for sentence in own.example or ():
                print(f"      {sentence}")
