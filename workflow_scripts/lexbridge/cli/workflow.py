"""The commands for a researcher: bli, and run, demo and init for the workflow."""

import argparse
import json
from pathlib import Path
from typing import Any

from lexbridge.cli.options import add_command, add_encoding
from lexbridge.errors import LexbridgeError
from lexbridge.experiments.launch import LOCAL_CONFIG, run_workflow, write_starter


def add_commands(commands: Any) -> None:
    summary = "score two vector files on a dictionary"
    bli = add_command(commands, "bli", summary, "es.vec en.vec es-en.txt", _bli)
    bli.add_argument(
        "source", type=Path, metavar="SRC.vec", help="word2vec text, or binary as .bin"
    )
    bli.add_argument("target", type=Path, metavar="TGT.vec")
    bli.add_argument(
        "dictionary", type=Path, metavar="DICT", help="a word and a translation a line"
    )
    add_encoding(bli, "the dictionary")
    bli.add_argument("--json", action="store_true", help="print the scores as JSON")

    summary = "run the workflow in this folder"
    add_command(commands, "run", summary, "--cores 8 results/table1.csv").add_argument(
        "arguments",
        nargs="*",
        metavar="SNAKEMAKE_ARG",
        help=f"passed to Snakemake; without --configfile, {LOCAL_CONFIG} is used if it exists",
    )

    summary = "run the whole workflow offline on synthetic text"
    demo = add_command(commands, "demo", summary, "--out trial", _demo)
    demo.add_argument("--out", metavar="DIR", help="the results folder (default: results/demo)")

    add_command(commands, "init", f"write a commented starter config, {LOCAL_CONFIG}", "", _init)


def _demo(options: argparse.Namespace) -> None:
    results = Path(options.out or "results/demo")
    is_taken = results.is_file() or any(results.glob("[!.]*"))
    if is_taken and not (results / "synthetic_data").is_dir():
        raise LexbridgeError(
            f"{results} is there already, and isn't an earlier demo's. Name a new or empty folder "
            "with --out."
        )
    # Snakemake reads a value as YAML, which a JSON string is: a folder called `no` stays a folder.
    folder = json.dumps(options.out, ensure_ascii=False)
    out = ["--config", f"results_dir={folder}"] if options.out else []
    run_workflow(["--configfile", "configs/demo.yaml", *out, "--quiet", "rules"])


def _init(_options: argparse.Namespace) -> None:
    write_starter(LOCAL_CONFIG)
    print(f"Wrote {LOCAL_CONFIG}. Edit it, then: lexbridge run --cores 8")


def _bli(options: argparse.Namespace) -> None:
    from lexbridge.pipelines.vector_files import bli

    scores = bli(options.source, options.target, options.dictionary, encoding=options.encoding)
    summary = (
        "P@1       {p_at_1:.1f}%  (95% interval {p_at_1_low:.1f} to {p_at_1_high:.1f})\n"
        "P@5       {p_at_5:.1f}%\n"
        "P@10      {p_at_10:.1f}%\n"
        "MRR       {mrr:.3f}\n"
        "coverage  {coverage:.1f}% of the dictionary's source words ({words} scored)"
    )
    print(json.dumps(scores) if options.json else summary.format(**scores))
