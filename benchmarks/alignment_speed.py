"""Time and memory of `lexbridge align` on two Bibles, beside tuned eflomal.

python benchmarks/alignment_speed.py data/bible/{Spanish,English}.xml --cores 1 2 --eflomal
python benchmarks/alignment_speed.py data/bible/{Spanish,English}.xml --copies 12 --tokens 250

Each run is a process of its own. The times of the whole command include starting, reading and
printing. Those of the aligner are for training and aligning alone.
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from random import Random
from string import ascii_lowercase

from lexbridge.atomic import write_lines
from lexbridge.corpus.tokenizers import Tokenizer
from lexbridge.formats.parallel import read_rows
from lexbridge.formats.texts import locate

TokenPair = list[list[str]]


def grown(pairs: list[TokenPair], copies: int) -> Iterator[TokenPair]:
    """Further copies are shuffled, and get new rare words, so that the vocabulary grows too."""
    counts = Counter(word for pair in pairs for side in pair for word in side)
    yield from pairs
    for copy in range(1, copies):
        rng = Random(copy)
        cipher = str.maketrans(ascii_lowercase, "".join(rng.sample(ascii_lowercase, 26)))
        new = {word: word.translate(cipher) for word, count in counts.items() if count <= 20}
        for pair in rng.sample(pairs, len(pairs)):
            yield [[new.get(word, word) for word in side] for side in pair]


def joined(pairs: Iterator[TokenPair], tokens: int) -> Iterator[TokenPair]:
    """Join neighbours while neither side has over so many tokens."""
    held = next(pairs)
    for pair in pairs:
        longer = [before + after for before, after in zip(held, pair, strict=True)]
        if max(map(len, longer)) > tokens:
            yield held
            longer = pair
        held = longer
    yield held


def write_text(bibles: list[Path], copies: int, tokens: int, path: Path) -> dict[str, int]:
    tokenize, sizes = Tokenizer("words", ""), Counter[str]()
    rows = read_rows(locate(dict(zip("ab", bibles, strict=True))))
    pairs = [list(map(tokenize, row.texts)) for row in rows if all(row.texts)]

    def lines() -> Iterator[str]:
        for first, second in joined(grown(pairs, copies), tokens):
            line = f"{' '.join(first)} ||| {' '.join(second)}"
            sizes.update(pairs=1, characters=len(line) - 5, cells=len(first) * len(second))
            yield line

    write_lines(path, lines())
    return sizes


def run(method: str, text: str, cores: str) -> None:
    """Align in this process, and write the aligner's own times to standard error."""
    from lexbridge.alignment import aligner, eflomal
    from lexbridge.cli import main

    def timed(function):
        def call(*arguments, **options):
            wall, cpu = time.perf_counter(), sum(os.times()[:4])
            result = function(*arguments, **options)
            times = sum(os.times()[:4]) - cpu, time.perf_counter() - wall
            print(json.dumps(times), file=sys.stderr)
            return result

        return call

    if method == "eflomal":
        lines = Path(text).read_text("utf-8").splitlines()
        pairs = [[side.split() for side in line.split(" ||| ")] for line in lines]
        bitext = aligner.Bitext.of(pairs)
        timed(eflomal.eflomal_links)(bitext, eflomal.PREFIXES[0])
    else:
        aligner.Aligner.train = timed(aligner.Aligner.train)
        aligner.Aligner.align = timed(aligner.Aligner.align)
        main(["align", text, "--cores", cores])


def measure(method: str, text: Path, cores: int) -> dict[str, float]:
    start = time.perf_counter()
    process = subprocess.Popen(
        [sys.executable, __file__, "--run", method, str(text), str(cores)],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        env=os.environ | {"OMP_NUM_THREADS": str(cores)},
    )
    messages = process.stderr.read().decode()
    _, status, used = os.wait4(process.pid, 0)
    assert status == 0, messages
    timings = [json.loads(line) for line in messages.splitlines() if line.startswith("[")]
    cpu, wall = map(sum, zip(*timings, strict=True))
    return {
        "command_cpu_seconds": used.ru_utime + used.ru_stime,
        "command_wall_seconds": time.perf_counter() - start,
        "cpu_seconds": cpu,
        "wall_seconds": wall,
        "peak_mb": used.ru_maxrss // 1024,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bibles", type=Path, nargs=2)
    parser.add_argument("--copies", type=int, default=1, help="of the text")
    parser.add_argument("--tokens", type=int, default=0, help="join verses up to this length")
    parser.add_argument("--cores", type=int, nargs="+", default=[1])
    parser.add_argument("--eflomal", action="store_true")
    options = parser.parse_args()
    runs = [("lexbridge", cores) for cores in options.cores] + [("eflomal", 1)] * options.eflomal
    with tempfile.TemporaryDirectory() as folder, ProcessPoolExecutor(1) as writer:
        text, table = Path(folder) / "text", csv.writer(sys.stdout, lineterminator="\n")
        write_lines(text, ["a b ||| c d"])
        measure("lexbridge", text, 1)  # compiles, if that is still to be done
        # In another process, since a child's peak memory starts from its parent's.
        how = options.bibles, options.copies, options.tokens, text
        sizes = writer.submit(write_text, *how).result()
        for number, (method, cores) in enumerate(runs):
            row = {"method": method, "cores": cores, **sizes, **measure(method, text, cores)}
            row["ns_per_cell"] = 1e9 * row["cpu_seconds"] / row["cells"]
            if not number:
                table.writerow(row)
            table.writerow(round(x, 2) if isinstance(x, float) else x for x in row.values())


if __name__ == "__main__":
    run(*sys.argv[2:]) if sys.argv[1:2] == ["--run"] else main()
