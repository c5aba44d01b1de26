"""The commands for an engineer with a translation model."""

import argparse
import sys
from collections.abc import Iterable
from dataclasses import asdict
from pathlib import Path
from typing import Any

from lexbridge.cli import options as shared
from lexbridge.cli.options import add_command, corpus, named, positive
from lexbridge.errors import LexbridgeError
from lexbridge.progress import exact_stdout

_MODEL = "a lexbridge model folder, or a Hugging Face folder or hub name (T5, Marian, M2M100, NLLB)"
_PREFIX = "goes before each source sentence: T5's task, or a tag such as >>por<<"
_PAIRS = "one file with both languages, or CODE=FILE for each; several texts are joined"


def add_commands(commands: Any) -> None:
    _add_adapt(commands)
    _add_translate(commands)
    _add_project(commands)


def _add_adapt(commands: Any) -> None:
    summary = "adapt a translation model and its vocabulary to a new domain or language"
    example = "general/ --parallel law.tsv --mono en=law.en --mono ja=law.ja --out law/"
    adapt = add_command(commands, "adapt", summary, example, _adapt)
    adapt.add_argument("model", metavar="MODEL", help=_MODEL)
    adapt.add_argument(
        "--parallel", nargs="+", action="extend", required=True, metavar="FILE", help=_PAIRS
    )
    adapt.add_argument(
        "--mono",
        nargs="+",
        action="extend",
        default=[],
        metavar="CODE=FILE",
        help="the domain's raw text, a sentence a line",
    )
    held_out = "(default: held out of --parallel)"
    adapt.add_argument("--dev", nargs="+", action="extend", metavar="FILE", help=held_out)
    adapt.add_argument(
        "--test",
        nargs="+",
        action="append",
        default=[],
        metavar="FILE",
        help=f"repeatable {held_out}",
    )
    _add_glossary(adapt)
    adapt.add_argument(
        "--method",
        default="lexbridge",
        metavar="NAME",
        help="lexbridge (the default); a projection, such as aligned, llm or fvt; or none: plain "
        "fine-tuning",
    )
    adapt.add_argument("--prefix", metavar="TEXT", help=_PREFIX)
    adapt.add_argument(
        "--vocabulary",
        choices=["extend", "replace"],
        help="keep or drop a published model's unused pieces (default: by how well they fit)",
    )
    adapt.add_argument("--updates", type=positive, metavar="N", help="train on so many batches")
    shared.add_reading(adapt)
    shared.add_running(adapt)


def _add_translate(commands: Any) -> None:
    summary = "translate a PO, XLIFF or text file, or standard input line for line"
    example = "law/ < new.en > new.ja\n  lexbridge translate law/ app.pot --out ja.po"
    translate = add_command(commands, "translate", summary, example, _translate)
    translate.add_argument("model", metavar="MODEL", help=_MODEL)
    # With nargs="?", Python 3.11 would refuse a FILE that follows an option.
    file = translate.add_argument("file", type=Path, metavar="[FILE]", help="needs --out")
    file.required = False
    translate.add_argument(
        "--out", type=Path, metavar="FILE", help="FILE, with its untranslated segments filled"
    )
    _add_glossary(translate)
    translate.add_argument(
        "--format",
        choices=["text", "json"],
        default="text",
        help="json prints each segment with its confidence and failed checks",
    )
    translate.add_argument("--beam", type=positive, metavar="N", help="(default: the model's)")
    translate.add_argument("--prefix", metavar="TEXT", help=_PREFIX)
    translate.add_argument("--from", dest="source", metavar="CODE", help="the source language")
    translate.add_argument(
        "--to", dest="target", metavar="CODE", help="the target, if the model has several"
    )
    shared.add_device(translate)
    translate.add_argument("--cores", type=positive, metavar="N", help="(default: all)")
    shared.add_encoding(translate)
    shared.add_force(translate)


def _add_glossary(command: argparse.ArgumentParser) -> None:
    command.add_argument(
        "--glossary",
        action="append",
        type=Path,
        default=[],
        metavar="FILE",
        help="terms to use: what embed's --known takes, or a lexicon folder (may be given again)",
    )


def _add_project(commands: Any) -> None:
    summary = "give the words of one vector file places in another's space"
    project = add_command(commands, "project", summary, "new.vec old.vec --out both.vec", _project)
    project.add_argument("new", type=Path, metavar="NEW.vec")
    project.add_argument("old", type=Path, metavar="OLD.vec")
    project.add_argument("--out", type=Path, required=True, metavar="OUT.vec")
    project.add_argument(
        "--method", default="llm", metavar="NAME", help="llm (the default), linear, focus or random"
    )
    project.add_argument(
        "--shared",
        choices=["copy", "rebuild"],
        help="the words that both have (default: rebuild for llm and linear, otherwise copy)",
    )
    project.add_argument("--neighbours", type=positive, default=10, metavar="K", help="for llm")
    shared.add_encoding(project, "the vector files")
    shared.add_force(project)


def _adapt(options: argparse.Namespace) -> None:
    from lexbridge.evaluation.translation import with_interval
    from lexbridge.formats.manifest import TRANSLATION, read_manifest
    from lexbridge.pipelines.adapt import adapt
    from lexbridge.reports.adaptation_page import share_kept
    from lexbridge.reports.lexicon_summary import pairs_used

    mono: dict[str, list[str]] = {}
    for code, path in (named(argument, "--mono") for argument in options.mono):
        mono.setdefault(code, []).append(path)
    scores = adapt(
        options.model,
        corpus(options.parallel, "--parallel"),
        options.out,
        mono=mono,
        dev=corpus(options.dev, "--dev") if options.dev else None,
        tests=[corpus(files, "--test") for files in options.test],
        **shared.keywords(options, "glossary", "method", "prefix", "vocabulary", "updates"),
        **shared.reading(options),
        **shared.running(options),
    )
    manifest = read_manifest(options.out, TRANSLATION)
    print(pairs_used(manifest["training_pairs"]))
    print(share_kept(manifest["mixture"]))
    for row in scores:
        before, after = row["before"], row["after"]
        print(f"{row['test_set']} ({after['sentences']:,} sentences):")
        for key, name in (("bleu", "BLEU"), ("chrf", "chrF")):
            old, new = with_interval(before, key), with_interval(after, key)
            print(f"  {name} {old} before, {new} after: {with_interval(after, f'{key}_gain')}")
    print(f"The adapted model is in {options.out}.")
    if options.glossary:
        print("It doesn't keep the glossary: give that to `translate` too.")


def _translate(options: argparse.Namespace) -> None:
    from lexbridge.formats.sentence_pairs import json_line
    from lexbridge.formats.sources import stream_lines
    from lexbridge.pipelines.translate import draft_lines, load_translator, translate_file

    as_json = options.format == "json"
    if options.out and not options.file:
        raise LexbridgeError(
            "--out needs a FILE to translate. Standard input goes to standard output."
        )
    if options.file and not (options.out or as_json):
        raise LexbridgeError(f"Name a file for the translation of {options.file}, with --out.")
    how = shared.keywords(options, "beam", "prefix", "cores", "device")
    how["languages"] = options.source or "", options.target or ""
    drafts: Iterable[Any]
    if options.file:
        how |= shared.keywords(options, "glossary", "encoding", "force")
        drafts = translate_file(options.model, options.file, options.out, **how)
        if not as_json:
            filled = sum(bool(draft.source.strip()) for draft in drafts)
            print(f"Wrote {options.out}; segments translated: {filled:,}.")
            return
    else:
        translator = load_translator(options.model, **how)
        lines = stream_lines(sys.stdin.buffer, "The input", options.encoding)
        eager = sys.stdin.isatty()
        drafts = draft_lines(translator, lines, options.glossary, options.encoding, eager=eager)
    for draft in drafts:
        print(json_line(asdict(draft)) if as_json else draft.text, file=exact_stdout(), flush=True)


def _project(options: argparse.Namespace) -> None:
    from lexbridge.pipelines.vector_files import project

    how = shared.keywords(options, "method", "shared", "neighbours", "encoding", "force")
    counts = project(options.new, options.old, options.out, **how)
    print(f"Wrote {counts['words']:,} vectors to {options.out}; {counts['shared']:,} were shared.")
