"""Time and memory of `lexbridge embed` on growing samples of Tatoeba, and of the quick commands.

python benchmarks/embed_scaling.py data/tatoeba/en-ja.txt.zip 3000 22000 220000
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from random import Random

from lexbridge.atomic import write_lines
from lexbridge.formats.reading import read_lines


def measure(*arguments: object) -> tuple[float, float, float]:
    """Wall seconds, CPU seconds, and the largest process's peak in MB."""
    start = time.perf_counter()
    command = [sys.executable, "-m", "lexbridge", *map(str, arguments)]
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, used = os.wait4(process.pid, 0)
    assert status == 0
    return time.perf_counter() - start, used.ru_utime + used.ru_stime, used.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tatoeba", type=Path)
    parser.add_argument("sizes", type=int, nargs="+")
    options = parser.parse_args()
    texts = {
        c: list(read_lines(options.tatoeba, member=f"Tatoeba.en-ja.{c}")) for c in ("en", "ja")
    }
    for size in options.sizes:
        rows = Random(0).sample(range(len(texts["en"])), size)
        with tempfile.TemporaryDirectory() as scratch:
            folder = Path(scratch)
            for code, lines in texts.items():
                write_lines(folder / code, (lines[row] for row in rows))
            files = [f"{code}={folder / code}" for code in texts]
            wall, cpu, peak = measure("embed", *files, "--out", folder / "out")
            record = next(folder.glob("out.work/results/embeddings/*/*/*/training.json"))
            parts = json.loads(record.read_bytes())["parts"]
            epoch = parts["neural"]["cpu_seconds"] / len(parts["neural"]["history"])
            print(
                f"{size} pairs: {wall:.0f} s, {cpu:.0f} CPU s, {peak:.0f} MB; "
                f"an epoch {epoch:.1f} CPU s, the aligner {parts['aligner']['cpu_seconds']} CPU s; "
                f"lookup {measure('lookup', folder / 'out', 'dog')[0]:.2f} s, "
                f"of an unknown word {measure('lookup', folder / 'out', 'dogg')[0]:.2f} s, "
                f"--help {measure('--help')[0]:.2f} s",
                flush=True,
            )


if __name__ == "__main__":
    main()
