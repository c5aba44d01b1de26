"""CPU seconds to rank every word of two Bibles in both directions, beside other checkouts.

    git worktree add ../release 253b5fd
    python benchmarks/ranking_speed.py data/bible/{Spanish,English}.xml --beside ../release

Each checkout runs in a process of its own, on one thread, with its own aligner and weights. The
time is the best of `--runs`, so compiling is not counted.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace


def measure() -> None:
    """Reads its job from standard input. It uses only names that 253b5fd has too."""
    import numpy as np

    from lexbridge.corpus.prepared import Corpus, Split
    from lexbridge.lexicon import induction

    job = json.load(sys.stdin)
    corpus = Corpus.build(job["texts"], Split(list(job["texts"]["a"]), []), 1)
    [(pair, aligner)] = induction.train_aligners(corpus, SimpleNamespace(**job["aligner"])).items()
    ranker = induction.Ranker.load(sys.modules[induction.Ranker.__module__].weights_file(None))
    seconds = []
    for _ in range(job["runs"]):
        start = time.process_time()
        languages = induction.describe(corpus, pair, job["min_count"], {})
        for direction in induction.directions(aligner, *languages):
            ranker.lexicon(direction.candidates(np.arange(direction.shape[0])), direction.shape)
        seconds.append(time.process_time() - start)
    print(f"{sum(language.listed for language in languages)},{min(seconds):.2f}")


def main() -> None:
    from lexbridge.corpus.tokenizers import Tokenizer
    from lexbridge.formats.parallel import read_rows
    from lexbridge.formats.texts import locate
    from lexbridge.pipelines.configuration import load_config

    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("bibles", type=Path, nargs=2)
    parser.add_argument("--beside", type=Path, nargs="+", default=[])
    parser.add_argument("--min-count", type=int, default=1)
    parser.add_argument("--runs", type=int, default=2)
    options, tokenize = parser.parse_args(), Tokenizer("words", "")
    rows = read_rows(locate(dict(zip("ab", options.bibles, strict=True))))
    rows = [row for row in rows if all(row.texts)]
    texts = {c: {row.ref: tokenize(row.texts[n]) for row in rows} for n, c in enumerate("ab")}
    job = {"texts": texts, "aligner": load_config().aligner.model_dump()}
    job |= {"min_count": options.min_count, "runs": options.runs}
    print("checkout,verses,words,cpu_seconds")
    for checkout in [Path(__file__).resolve().parents[1], *options.beside]:
        print(f"{checkout.name},{len(rows)},", end="", flush=True)
        subprocess.run(
            [sys.executable, __file__, "--measure"],
            input=json.dumps(job).encode(),
            env=os.environ
            | {"PYTHONPATH": str(checkout / "workflow_scripts"), "OMP_NUM_THREADS": "1"},
            check=True,
        )


if __name__ == "__main__":
    measure() if sys.argv[1:] == ["--measure"] else main()
