"""The commands for an engineer with a translation model."""

import argparse
import sys
from pathlib import Path
from typing import Any

from lexbridge.cli import options as shared
from lexbridge.cli.options import add_command, corpus, named, positive

_MODEL = "a lexbridge model folder, or a Marian folder or hub name"
_PAIRS = "one file with both languages, or CODE=FILE for each"


def add_commands(commands: Any) -> None:
    summary = "adapt a translation model and its vocabulary to a new domain"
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
    adapt.add_argument(
        "--method",
        default="lexbridge",
        metavar="NAME",
        help="lexbridge (the default), llm, linear, focus, fvt, random; or none: plain fine-tuning",
    )
    shared.add_reading(adapt)
    shared.add_running(adapt)

    summary = "translate standard input, line for line"
    translate = add_command(commands, "translate", summary, "law/ < new.en > new.ja", _translate)
    translate.add_argument("model", metavar="MODEL", help=_MODEL)
    translate.add_argument("--beam", type=positive, metavar="N", help="(default: the model's)")
    translate.add_argument("--cores", type=positive, metavar="N", help="(default: all)")
    shared.add_encoding(translate, "the input")

    summary = "give the words of one vector file places in another's space"
    project = add_command(commands, "project", summary, "new.vec old.vec --out both.vec", _project)
    project.add_argument("new", type=Path, metavar="NEW.vec")
    project.add_argument("old", type=Path, metavar="OLD.vec")
    project.add_argument("--out", type=Path, required=True, metavar="OUT.vec")
    project.add_argument("--method", choices=["llm", "linear", "focus", "random"], default="llm")
    project.add_argument(
        "--shared",
        choices=["copy", "rebuild"],
        help="the words that both have (default: rebuild for llm and linear, otherwise copy)",
    )
    project.add_argument("--neighbours", type=positive, default=10, metavar="K", help="for llm")
    shared.add_encoding(project, "the vector files")


def _adapt(options: argparse.Namespace) -> None:
    from lexbridge.tasks.adapt import adapt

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
        method=options.method,
        **shared.reading(options),
        **shared.running(options),
    )
    for row in scores:
        before, after = row["before"], row["after"]
        print(
            f"{row['test_set']} ({after['sentences']:,} sentences): "
            f"BLEU {before['bleu']:.1f} before, {after['bleu']:.1f} after; "
            f"chrF {before['chrf']:.1f} before, {after['chrf']:.1f} after"
        )
    print(f"The adapted model is in {options.out}.")


def _translate(options: argparse.Namespace) -> None:
    from lexbridge.formats.reading import stream_lines
    from lexbridge.tasks.translate import open_translator

    translator = open_translator(options.model, options.beam, options.cores)
    lines = stream_lines(sys.stdin.buffer, "The input", options.encoding)
    for line in translator.translate(lines, eager=sys.stdin.isatty()):
        print(line, flush=True)


def _project(options: argparse.Namespace) -> None:
    from lexbridge.tasks.project import project

    keys = ("method", "shared", "neighbours", "encoding")
    counts = project(
        options.new, options.old, options.out, **{k: getattr(options, k) for k in keys}
    )
    print(f"Wrote {counts['words']:,} vectors to {options.out}; {counts['shared']:,} were shared.")
