"""Time and memory of each job that prepares a target domain of a few million pairs.

    python benchmarks/preparation_memory.py data 3000000

The text is KFTT's, repeated with a number after each copy. CBoW takes one epoch.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

from lexbridge.atomic import write_lines
from lexbridge.formats.sources import Source


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("pairs", type=int)
    options = parser.parse_args()
    data, pairs = options.data.absolute(), options.pairs
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        files = {code: str(folder / code) for code in ("en", "ja")}
        for code in files:
            member = f"kftt-data-1.0/data/orig/kyoto-train.{code}"
            lines = list(Source(data / "kftt/kftt-data-1.0.tar.gz", member).lines())
            copies = enumerate(islice(cycle(lines), pairs))
            write_lines(folder / code, (f"{line} {n // len(lines)}" for n, line in copies))
        config = {
            "data_dir": str(data),
            "domains": {"large": {"train": files}},
            "translation": {"target_domain": "large", "pairs": pairs, "cbow": {"epochs": 1}},
        }
        (folder / "lexbridge.yaml").write_text(json.dumps(config))
        target = f"results/work/bitexts/llm.subword.{pairs}.safetensors"
        command = [sys.executable, "-m", "lexbridge", "run", target, "--cores", "1"]
        subprocess.run(command, cwd=folder, check=True)
        for log in sorted(folder.glob("results/logs/*.log")):
            print(f"{log.stem}: {log.read_text('utf-8').splitlines()[-1]}")


if __name__ == "__main__":
    main()
