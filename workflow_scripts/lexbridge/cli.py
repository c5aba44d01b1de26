"""The `lexbridge` command. Heavy imports wait until a command needs them."""

import argparse
import json
import sys
from collections.abc import Sequence
from pathlib import Path

from lexbridge import __version__
from lexbridge.errors import LexbridgeError
from lexbridge.workflow.launch import LOCAL_CONFIG, run_workflow
from lexbridge.workflow.starter import write_starter


def main(arguments: Sequence[str] | None = None) -> int:
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    try:
        if arguments[:1] == ["run"] and arguments[1:] not in (["-h"], ["--help"]):
            run_workflow(arguments[1:])
        options = _parser().parse_args(arguments)
        options.action(options)
    except (LexbridgeError, OSError) as error:
        print(f"lexbridge: {error}", file=sys.stderr)
        return 1
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="lexbridge", description="Multilingual word embeddings from a small parallel corpus."
    )
    parser.add_argument("--version", action="version", version=f"lexbridge {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, summary: str, example: str) -> argparse.ArgumentParser:
        return commands.add_parser(
            name, help=summary, description=summary, epilog=f"example: lexbridge {example}"
        )

    run = command("run", "run the workflow in this folder", "run --cores 8 results/table1.csv")
    run.add_argument(
        "arguments",
        nargs="*",
        metavar="SNAKEMAKE_ARG",
        help=f"passed to Snakemake; without --configfile, {LOCAL_CONFIG} is used if it exists",
    )

    demo = command("demo", "run the whole workflow offline on synthetic text", "demo --out trial")
    demo.add_argument("--out", metavar="DIR", help="the results folder (default: results/demo)")
    demo.set_defaults(action=_demo)

    init = command("init", f"write a commented starter config, {LOCAL_CONFIG}", "init")
    init.set_defaults(action=_init)

    bli = command("bli", "score two vector files on a dictionary", "bli es.vec en.vec es-en.txt")
    bli.add_argument(
        "source", type=Path, metavar="SRC.vec", help="word2vec text, or binary as .bin"
    )
    bli.add_argument("target", type=Path, metavar="TGT.vec")
    bli.add_argument(
        "dictionary", type=Path, metavar="DICT", help="a word and a translation a line"
    )
    bli.add_argument("--encoding", metavar="NAME", help="of the dictionary (default: UTF-8)")
    bli.add_argument("--json", action="store_true", help="print the scores as JSON")
    bli.set_defaults(action=_bli)
    return parser


def _demo(options: argparse.Namespace) -> None:
    # Snakemake reads a value as YAML, which a JSON string is: a folder called `no` stays a folder.
    folder = json.dumps(options.out, ensure_ascii=False)
    out = ["--config", f"results_dir={folder}"] if options.out else []
    run_workflow(["--configfile", "configs/demo.yaml", *out, "--quiet", "rules"])


def _init(_options: argparse.Namespace) -> None:
    write_starter(LOCAL_CONFIG)
    print(f"Wrote {LOCAL_CONFIG}. Edit it, then: lexbridge run --cores 8")


def _bli(options: argparse.Namespace) -> None:
    from lexbridge.api import bli

    scores = bli(options.source, options.target, options.dictionary, encoding=options.encoding)
    summary = (
        "P@1       {p_at_1:.1f}%  (95% interval {p_at_1_low:.1f} to {p_at_1_high:.1f})\n"
        "P@5       {p_at_5:.1f}%\n"
        "P@10      {p_at_10:.1f}%\n"
        "MRR       {mrr:.3f}\n"
        "coverage  {coverage:.1f}% of the dictionary's source words ({words} scored)"
    )
    print(json.dumps(scores) if options.json else summary.format(**scores))
