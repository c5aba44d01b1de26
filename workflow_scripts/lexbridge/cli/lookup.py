"""The command that looks words and terms up in a lexicon folder."""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lexbridge.cli.options import add_command

if TYPE_CHECKING:
    from lexbridge.lexicon.index import Candidate
    from lexbridge.pipelines.stored_lexicon import Lexicon

_FORMS, _TERMS = 8, 3  # how many are shown


def add_commands(commands: Any) -> None:
    summary = "show the translations of a word or a term, with examples"
    example = 'memory/ branch "working tree" --from en --to de'
    parser = add_command(commands, "lookup", summary, example, _lookup)
    parser.add_argument("folder", type=Path, metavar="DIR", help="written by embed")
    parser.add_argument("words", nargs="+", metavar="WORD", help="or a term, in quotes")
    add_direction(parser)


def add_direction(parser: argparse.ArgumentParser) -> None:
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
        if lexicon.summary["format"] > 1:
            print(*_related(lexicon, word, source, target), sep="", end="")


def _related(lexicon: "Lexicon", word: str, source: str, target: str) -> Iterator[str]:
    """Lines about the word's headword, and about the longer terms that it is part of."""
    for headword, translations, forms in lexicon.headwords(source, target, word=word):
        if len(forms) > 1 and len(word.split()) == 1:
            more = f" and {len(forms) - _FORMS} more" if len(forms) > _FORMS else ""
            pooled = ", ".join(f"{found.word} ({found.together})" for found in translations[:3])
            yield f"  headword {headword}: {pooled}\n"
            yield f"      its forms: {', '.join(forms[:_FORMS])}{more}\n"
    terms = lexicon.terms(source, target, word=word)
    longer = [term for term in terms if len(term.text.split()) > len(word.split())]
    for term, (best, *_), _ in longer[:_TERMS]:
        yield f"  term {term}: {best.word} ({best.together})\n"


def _support(candidate: "Candidate") -> str:
    remark = ", accepted" if candidate.accepted else ", a guess" if candidate.guess else ""
    return f"score {candidate.score:.2f}, count {candidate.together}{remark}"


def _not_found(lexicon: "Lexicon", word: str, source: str, target: str) -> Iterator[str]:
    is_phrase = len(word.split()) > 1
    yield f"{word}: not among the `{source}` {'terms' if is_phrase else 'words'}."
    if is_phrase and lexicon.summary["format"] == 1:
        yield "This folder is from an earlier lexbridge: run embed again to get terms."
    elif lexicon.lookup(word, target, source):
        yield f"It is among the `{target}` ones: use --from {target} --to {source}."
    elif similar := lexicon.similar(word, source):
        yield f"The nearest spellings: {', '.join(similar)}"
