"""The dictionary's commands: embed, lookup, export, check and align."""

import argparse
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Any

from lexbridge import progress
from lexbridge.alignment import POSTERIOR, SYMMETRIZATIONS
from lexbridge.cli import options as shared
from lexbridge.cli.options import add_command, by_language, corpus
from lexbridge.errors import LexbridgeError, some
from lexbridge.formats.manifest import REPORT
from lexbridge.reports.lexicon_summary import first_direction, summary_lines, warnings_of

if TYPE_CHECKING:
    from lexbridge.formats.dictionary import Candidate, Listing
    from lexbridge.lexicon.store import SentencePair
    from lexbridge.pipelines import Texts
    from lexbridge.pipelines.align import Alignment
    from lexbridge.pipelines.stored_lexicon import Lexicon

_FORMS, _TERMS, _SENTENCES, _REFS = 8, 3, 5, 200  # how many `lookup` shows
_TEXT = (
    "CODE=FILE for each language (lines, documents, USFM, a Paratext folder, Bible XML), or one "
    "file, folder or zip with them all (a table, TMX, XLIFF, PO, .flextext, .jsonl); - is standard "
    "input"
)
# The options of `align` that serve with a folder and without.
_LINKING = "symmetrize", "encoder", "device", "cores"


def add_commands(commands: Any) -> None:
    _add_embed(commands)
    _add_lookup(commands)
    _add_export(commands)
    _add_check(commands)
    _add_align(commands)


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
        help="to learn from: a reviewed workbook, a dictionary, TBX or LIFT (repeatable)",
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
    summary = "show the translations of a word or a term, or the sentences that have any text"
    example = 'memory/ branch "working tree" --from en --to de'
    parser = add_command(commands, "lookup", summary, example, _lookup)
    parser.add_argument("folder", type=Path, metavar="DIR", help="written by embed")
    parser.add_argument("words", nargs="+", metavar="WORD", help="or several words, in quotes")
    _add_direction(parser)


def _add_direction(parser: argparse.ArgumentParser, default: str = "the first language") -> None:
    parser.add_argument("--from", dest="source", metavar="CODE", help=f"(default: {default})")
    parser.add_argument("--to", dest="target", metavar="CODE", help="(default: the other one)")


def _lookup(options: argparse.Namespace) -> None:
    from lexbridge.pipelines.stored_lexicon import Lexicon

    lexicon = Lexicon(options.folder)
    source, target = lexicon.direction(options.source, options.target)
    for word in options.words:
        print(*_answer(lexicon, word, source, target), sep="\n")


def _answer(lexicon: "Lexicon", word: str, source: str, target: str) -> Iterator[str]:
    from lexbridge.lexicon.search import search_key

    listings = lexicon.find(word, source, target)
    normalise = lexicon.tokenizer(source).normalise
    is_exact = any(normalise(word) in map(normalise, [e.text, *e.forms]) for e in listings)
    entries: dict[str, list[Listing]] = {}  # a word, and the term that it is a form of
    for listing in listings:
        entries.setdefault("" if is_exact else normalise(listing.text), []).append(listing)
    for first, *terms in entries.values():
        yield from _entry(first)
        for term in terms:
            yield f"  term {term.text}: {_pooled(term)}"
            yield from (f"      {line}" for line in _facts(term) if line not in _facts(first))
        if not lexicon.has_only_words:
            yield from _related(lexicon, first.text, source, target, [first, *terms])
    if is_exact or any(search_key(listing.text) == search_key(word) for listing in listings):
        return
    code, sentences = source, lexicon.sentences(word, source, target)
    if not sentences:
        code, sentences = target, lexicon.sentences(word, target, source)
    if not listings:
        yield " ".join(_not_found(lexicon, word, source, target, is_in_text=bool(sentences)))
    if sentences:
        yield f"  The `{code}` text has it in {len(sentences):,} sentence(s):"
        yield from _sentences(sentences)


def _entry(listing: "Listing") -> Iterator[str]:
    yield listing.text
    for candidate in listing.translations:
        yield f"  {candidate.word}  ({_support(candidate)})"
        if len(candidate.forms) > 1:
            yield f"      its forms: {some(candidate.forms, _FORMS)}"
        if candidate.example:
            yield from _example(*candidate.example, candidate.ref)
    yield from (f"  {line}" for line in _facts(listing))


def _facts(listing: "Listing") -> Iterator[str]:
    if listing.part_of_speech:
        yield f"part of speech: {listing.part_of_speech}"
    if listing.definition:
        yield f"definition: {listing.definition}"
    if listing.termhood is not None:
        yield f"termhood: {listing.termhood:.2f}"
    if len(listing.forms) > 1:
        yield f"its forms: {some(listing.forms, _FORMS)}"


def _example(source: str, target: str, ref: str | None) -> Iterator[str]:
    yield f"      {source}"
    yield f"      {target}  [{ref}]" if ref else f"      {target}"


def _sentences(pairs: Sequence["SentencePair"]) -> Iterator[str]:
    for pair in pairs[:_SENTENCES]:
        yield from _example(pair.source, pair.target, pair.ref)
    if refs := [pair.ref for pair in pairs[_SENTENCES:] if pair.ref]:
        yield f"  The others: {some(refs, _REFS)}"


def _related(
    lexicon: "Lexicon", word: str, source: str, target: str, shown: Sequence["Listing"]
) -> Iterator[str]:
    """Lines about the word's headword, and about the longer terms that it is part of."""
    for headword in lexicon.headwords(source, target, word=word):
        is_new = all(headword.forms != listing.forms for listing in shown)
        if is_new and len(headword.forms) > 1 and len(word.split()) == 1:
            yield f"  headword {headword.text}: {_pooled(headword)}"
            yield f"      its forms: {some(headword.forms, _FORMS)}"
    terms = lexicon.terms(source, target, word=word)
    longer = [term for term in terms if len(term.text.split()) > len(word.split())]
    for term in longer[:_TERMS]:
        yield f"  term {term.text}: {_pooled(term, 1)}"


def _pooled(listing: "Listing", most: int = 3) -> str:
    return ", ".join(
        f"{found.word} ({found.together}{found.status and ', '}{found.status})"
        for found in listing.translations[:most]
    )


def _support(candidate: "Candidate") -> str:
    remark = candidate.status or ("accepted" if candidate.accepted else "")
    remark = "a guess" if candidate.guess else remark
    return f"score {candidate.score:.2f}, count {candidate.together}{remark and ', '}{remark}"


def _not_found(
    lexicon: "Lexicon", word: str, source: str, target: str, *, is_in_text: bool
) -> Iterator[str]:
    is_phrase = len(word.split()) > 1
    partners = [code for code in lexicon.partners(source) if code != target]
    if others := [code for code in partners if lexicon.lookup(word, source, code)]:
        yield f"{word}: no translation into `{target}`. Try --to {' or --to '.join(others)}."
        return
    yield f"{word}: not among the `{source}` {'terms' if is_phrase else 'words'}."
    if is_phrase and lexicon.has_only_words:
        yield "This folder is from an earlier lexbridge: run embed again to get terms."
    elif lexicon.lookup(word, target, source):
        yield f"It is among the `{target}` ones: use --from {target} --to {source}."
    elif not is_in_text and (similar := lexicon.similar(word, source)):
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
        help=".tbx (terms), .lift (headwords, for FLEx) or .csv (terms and words)",
    )
    _add_direction(parser, "the first language; for LIFT, the vernacular")
    parser.add_argument(
        "--min-score",
        type=shared.score,
        metavar="P",
        help="the least probability of a term, or score of a word's translation; 1 keeps only what "
        "you have accepted",
    )
    parser.add_argument(
        "--tbx",
        type=int,
        choices=[2008, 3],
        default=2008,
        help="the edition: 2008, which most CAT tools read (the default), or 3",
    )
    parser.add_argument(
        "--examples",
        action="store_true",
        help="add a sentence pair of your text to each translation, in .tbx or .lift",
    )
    shared.add_force(parser)


def _export(options: argparse.Namespace) -> None:
    from lexbridge.pipelines.export import directions, export
    from lexbridge.pipelines.stored_lexicon import Lexicon

    how = shared.keywords(options, "source", "target", "min_score", "tbx", "examples", "force")
    counts = export(options.folder, options.out, **how)
    pairs = directions(Lexicon(options.folder), options.out, options.source, options.target)
    print(
        f"{options.out}: {counts['entries']:,} entries in {pairs[0][0]}, "
        f"{counts['translations']:,} translations in {', '.join(code for _, code in pairs)}"
    )


def _add_check(commands: Any) -> None:
    summary = "list where a translation breaks a glossary, or departs from what is usual"
    example = (
        "memory/ new.xliff --glossary client.tbx\n\n"
        "exit status: 0 with no breach, 1 with a breach of the glossary or of numbers or\n"
        "placeholders, 2 after an error. Hints alone give 0."
    )
    parser = add_command(commands, "check", summary, example, _check)
    parser.set_defaults(error_status=2)
    parser.add_argument("folder", type=Path, metavar="DIR", help="written by embed")
    parser.add_argument(
        "text", nargs="*", metavar="TEXT", help=f"{_TEXT} (default: the text of DIR)"
    )
    parser.add_argument(
        "--glossary",
        action="append",
        type=Path,
        metavar="FILE",
        help="terms to enforce, in any file that embed's --known takes (may be given again)",
    )
    parser.add_argument("--out", type=Path, metavar="FILE.xlsx", help="also write a workbook")
    _add_direction(parser, "an XLIFF or PO file's source, or else the first language")
    shared.add_reading(parser)
    shared.add_force(parser)


def _check(options: argparse.Namespace) -> int:
    from lexbridge.lexicon.findings import COLUMNS
    from lexbridge.pipelines.check import check, direction
    from lexbridge.pipelines.stored_lexicon import Lexicon

    lexicon, named, text = Lexicon(options.folder), (options.source, options.target), None
    if options.text:
        text = _text(options.text, lambda: lexicon.direction(*named), options.encoding, "check")
    pair = direction(lexicon, None if options.column else text, *named, options.encoding)
    how = shared.keywords(options, "glossary", "out", "source", "target", "force")
    findings = check(options.folder, text, **how, **shared.reading(options))
    for cells in [(*COLUMNS, *pair), *(finding.cells for finding in findings)]:
        print(*map(_as_cell, cells), sep="\t")
    sys.stdout.flush()
    breaches = sum(finding.is_breach for finding in findings)
    print(f"{breaches:,} breach(es), {len(findings) - breaches:,} hint(s)", file=sys.stderr)
    return 1 if breaches else 0


def _as_cell(text: str) -> str:
    return " ".join(text.split())


def _add_align(commands: Any) -> None:
    summary = "print word links, such as 0-1, for each sentence pair"
    example = (
        "text.en-de > links\n"
        "  lexbridge align en=story.en lv=story.lv --format json --known words.tsv\n"
        "  lexbridge align story/ lv=new.lv en=new.en > links"
    )
    align = add_command(commands, "align", summary, example, _align)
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
        help="a dictionary, or a reviewed workbook, to start from (repeatable)",
    )
    align.add_argument(
        "--symmetrize",
        choices=SYMMETRIZATIONS,
        default=POSTERIOR,
        metavar="NAME",
        help=f"{POSTERIOR} (the default), {', '.join(SYMMETRIZATIONS[1:])}",
    )
    align.add_argument(
        "--encoder",
        metavar="NAME",
        help="a Hugging Face encoder, by folder or name, whose links are joined with ours: better "
        "and far slower. Try google-bert/bert-base-multilingual-cased",
    )
    shared.add_device(align)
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
    with ExitStack() as shown:
        if sys.stderr.isatty() or options.encoder:
            shown.enter_context(progress.reporting())
        pairs = _by_folder(options) if _names_a_folder(options.text) else _learned(options)
        _print_links(pairs, options)


def _print_links(pairs: Iterator["Alignment"], options: argparse.Namespace) -> None:
    from lexbridge.evaluation.aer import format_links
    from lexbridge.formats.sentence_pairs import json_line

    for pair in pairs:
        if options.format == "json":
            line = json_line(_as_record(pair))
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
    for argument in arguments:
        if not (_exists(argument) or "=" in argument):
            raise LexbridgeError(f"There is no file or folder {argument}.")
    return (first / MANIFEST).exists() or (first / INDEX).exists()


def _exists(argument: str) -> bool:
    return argument == "-" or Path(argument).exists()


def _text(
    arguments: list[str], codes: Callable[[], Sequence[str]], encoding: str | None, command: str
) -> "Texts":
    """Two files of one language each, without codes, get these `codes`."""
    from lexbridge.formats.texts import has_one_language

    def is_one_side(argument: str) -> bool:
        return _exists(argument) and has_one_language(Path(argument), encoding)

    if len(arguments) == 2 and all(map(is_one_side, arguments)):
        return dict(zip(codes(), arguments, strict=True))
    return corpus(arguments, command)


def _learned(options: argparse.Namespace) -> Iterator["Alignment"]:
    from lexbridge.pipelines.align import UNNAMED, align

    text = _text(options.text, lambda: UNNAMED, options.encoding, "align")
    how = shared.keywords(options, "known", "tokenized", "config", *_LINKING)
    with progress.titled("Aligning the words") if sys.stderr.isatty() else nullcontext():
        return align(text, **shared.reading(options), **how)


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
    text = _text(arguments, lambda: lexicon.direction(None, None), options.encoding, "align")
    is_named = isinstance(text, dict) or (isinstance(text, str) and how["columns"])
    sources = locate(text, **how, languages=() if is_named else lexicon.direction(None, None))
    return lexicon.align(
        read_pairs(sources),
        *sources,
        tokenized=bool(options.tokenized),
        **shared.keywords(options, *_LINKING),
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
