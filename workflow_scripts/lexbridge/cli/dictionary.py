"""The commands that learn a dictionary, look words up in it and hand it to other programs."""

import argparse
import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lexbridge.cli import options as shared
from lexbridge.cli.options import add_command, by_language, corpus
from lexbridge.formats.manifest import REPORT
from lexbridge.reports.lexicon_summary import first_direction, summary_lines, warnings_of

if TYPE_CHECKING:
    from lexbridge.formats.dictionary import Candidate
    from lexbridge.pipelines.stored_lexicon import Lexicon

_FORMS, _TERMS = 8, 3  # how many `lookup` shows
_TEXT = (
    "CODE=FILE for each language (text, USFM, a Paratext folder, Bible XML), or one file, folder "
    "or zip with them all (a table, TMX, XLIFF, PO, .flextext, .jsonl); - is standard input"
)


def add_commands(commands: Any) -> None:
    _add_embed(commands)
    _add_lookup(commands)
    _add_export(commands)


def _add_embed(commands: Any) -> None:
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
        **shared.reading(options),
        **shared.running(options),
    )
    print(*summary_lines(lexicon.summary), sep="\n", flush=True)
    for warning in warnings_of(lexicon.summary):
        print(f"lexbridge: warning: {warning}", file=sys.stderr)
    workbook = options.out / f"lexicon.{first_direction(lexicon.summary)}.xlsx"
    print(f"Open {options.out / REPORT} to read the result, and {workbook} to correct it.")


def _add_lookup(commands: Any) -> None:
    summary = "show the translations of a word or a term, with examples"
    example = 'memory/ branch "working tree" --from en --to de'
    parser = add_command(commands, "lookup", summary, example, _lookup)
    parser.add_argument("folder", type=Path, metavar="DIR", help="written by embed")
    parser.add_argument("words", nargs="+", metavar="WORD", help="or a term, in quotes")
    _add_direction(parser)


def _add_direction(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--from", dest="source", metavar="CODE", help="(default: the first language)"
    )
    parser.add_argument("--to", dest="target", metavar="CODE", help="(default: the other one)")


def _lookup(options: argparse.Namespace) -> None:
    from lexbridge.pipelines.stored_lexicon import Lexicon

    lexicon = Lexicon(options.folder)
    source, target = lexicon.direction(options.source, options.target)
    for word in options.words:
        if not (found := lexicon.lookup(word, source, target)):
            print(" ".join(_not_found(lexicon, word, source, target)))
            continue
        print(word)
        for candidate in found:
            print(f"  {candidate.word}  ({_support(candidate)})")
            if candidate.example:
                print(f"      {candidate.example[0]}\n      {candidate.example[1]}", end="")
                print(f"  [{candidate.ref}]" if candidate.ref else "")
        if not lexicon.has_only_words:
            print(*_related(lexicon, word, source, target), sep="", end="")


def _related(lexicon: "Lexicon", word: str, source: str, target: str) -> Iterator[str]:
    """Lines about the word's headword, and about the longer terms that it is part of."""
    for headword in lexicon.headwords(source, target, word=word):
        translations, forms = headword.translations, headword.forms
        if len(forms) > 1 and len(word.split()) == 1:
            more = f" and {len(forms) - _FORMS} more" if len(forms) > _FORMS else ""
            pooled = ", ".join(f"{found.word} ({found.together})" for found in translations[:3])
            yield f"  headword {headword.text}: {pooled}\n"
            yield f"      its forms: {', '.join(forms[:_FORMS])}{more}\n"
    terms = lexicon.terms(source, target, word=word)
    longer = [term for term in terms if len(term.text.split()) > len(word.split())]
    for term in longer[:_TERMS]:
        best = term.translations[0]
        yield f"  term {term.text}: {best.word} ({best.together})\n"


def _support(candidate: "Candidate") -> str:
    remark = ", accepted" if candidate.accepted else ", a guess" if candidate.guess else ""
    return f"score {candidate.score:.2f}, count {candidate.together}{remark}"


def _not_found(lexicon: "Lexicon", word: str, source: str, target: str) -> Iterator[str]:
    is_phrase = len(word.split()) > 1
    yield f"{word}: not among the `{source}` {'terms' if is_phrase else 'words'}."
    if is_phrase and lexicon.has_only_words:
        yield "This folder is from an earlier lexbridge: run embed again to get terms."
    elif lexicon.lookup(word, target, source):
        yield f"It is among the `{target}` ones: use --from {target} --to {source}."
    elif similar := lexicon.similar(word, source):
        yield f"The nearest spellings: {', '.join(similar)}"


def _add_export(commands: Any) -> None:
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
    _add_direction(parser)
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
    shared.add_force(parser)


def _score(text: str) -> float:
    with suppress(ValueError):
        if 0 <= (score := float(text)) <= 1:
            return score
    raise argparse.ArgumentTypeError(f"{text!r} is not a number from 0 to 1, such as 0.7")


def _export(options: argparse.Namespace) -> None:
    from lexbridge.pipelines.stored_lexicon import export

    how = shared.keywords(options, "source", "target", "min_score", "examples", "force")
    counts = export(options.folder, options.out, **how)
    print(f"{options.out}: {counts['entries']:,} entries, {counts['translations']:,} translations")
