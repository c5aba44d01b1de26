"""Time and memory of `lexbridge embed`, of repeating it, and of `lookup`, beside another checkout.

python benchmarks/embed_speed.py --beside ../released data/alignments/enfr.src-tgt \
    --column en=1 --column fr=2 --method quick --cores 1

Every argument but `--beside` and `--runs` goes to `embed`. Each figure is the least of the runs.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def measure(checkout: Path, *arguments: object) -> tuple[float, float, float]:
    """CPU seconds, wall seconds, and the largest process's peak in MB."""
    start = time.perf_counter()
    command = [sys.executable, "-m", "lexbridge", *map(str, arguments)]
    environment = os.environ | {"PYTHONPATH": str(checkout.resolve() / "workflow_scripts")}
    quiet = subprocess.DEVNULL
    process = subprocess.Popen(command, env=environment, stdout=quiet, stderr=quiet)
    _, status, used = os.wait4(process.pid, 0)
    assert status == 0, command
    return used.ru_utime + used.ru_stime, time.perf_counter() - start, used.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--beside", type=Path, help="a checkout of another commit")
    parser.add_argument("--runs", type=int, default=3)
    options, embed = parser.parse_known_args()
    checkouts = list(filter(None, [Path(__file__).parents[1], options.beside]))
    runs: dict[str, list[tuple[float, float, float]]] = {}
    for checkout in checkouts * options.runs:  # in turns, so that both meet the same load
        with tempfile.TemporaryDirectory() as scratch:
            out = Path(scratch) / "out"
            for name, arguments in {
                "embed": ["embed", *embed, "--out", out],
                "embed again": ["embed", *embed, "--out", out],
                "lookup": ["lookup", out, "the"],
            }.items():
                runs.setdefault(f"{checkout}, {name}", []).append(measure(checkout, *arguments))
    for name, figures in runs.items():
        print("{}: {:.2f} CPU s, {:.2f} s, {:.0f} MB".format(name, *min(figures)))


if __name__ == "__main__":
    main()
