"""How many planted faults `embed` puts at the top of its suspect pairs.

    python benchmarks/suspect_pairs.py en=data/bible/English.xml sw=data/bible/Swahili-NT.xml

In the second language, one chapter is shifted by a verse, and 30 other verses are replaced by
verses from elsewhere. The peer ranks the pairs by how ill their lengths fit.
"""

import argparse
import tempfile
from collections import defaultdict
from pathlib import Path
from random import Random

import numpy as np

from lexbridge.api import embed
from lexbridge.formats.parallel import read_rows
from lexbridge.formats.texts import locate


def plant(refs, texts, rng, replaced=30):
    """Returns the changed texts, and the numbers of those that are now wrong."""
    chapters = defaultdict(list)
    for number, ref in enumerate(refs):
        chapters[ref.rpartition(".")[0]].append(number)
    chapter = rng.choice([verses for verses in chapters.values() if len(verses) >= 25])
    others = rng.sample(sorted(set(range(len(refs))) - set(chapter)), 2 * replaced)
    origins = dict(zip(chapter, chapter[1:] + chapter[:1], strict=True))
    origins |= zip(others[:replaced], others[replaced:], strict=True)
    return [texts[origins.get(number, number)] for number in range(len(texts))], set(origins)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bibles", nargs=2, metavar="CODE=FILE")
    parser.add_argument("--seeds", type=int, nargs="+", default=[1, 2, 3])
    options = parser.parse_args()
    sources = locate(dict(argument.split("=", 1) for argument in options.bibles))
    rows = [row for row in read_rows(sources) if all(row.texts)]
    refs, first, second = zip(*((row.ref, *row.texts) for row in rows), strict=True)
    print("seed\tpairs\tfaults\tfound\tfound by lengths\truns")
    for seed in options.seeds:
        changed, faults = plant(refs, second, Random(seed))
        with tempfile.TemporaryDirectory() as folder:
            files = {code: Path(folder, code) for code in sources}
            for path, lines in zip(files.values(), (first, changed), strict=True):
                path.write_text("".join(f"{line}\n" for line in lines), "utf-8")
            lexicon = embed(files, Path(folder, "out"), method="quick", cores=1)
            worst = {int(suspect.ref) - 1 for suspect in lexicon.suspects()[: len(faults)]}
        ratios = np.log([len(one) / len(other) for one, other in zip(first, changed, strict=True)])
        by_lengths = set(np.argsort(-np.abs(ratios - np.median(ratios)))[: len(faults)].tolist())
        shares = (
            f"{100 * len(found & faults) / len(faults):.0f}%" for found in (worst, by_lengths)
        )
        runs = (
            f"{refs[int(run.first) - 1]}:{run.pairs}:{run.offset}" for run in lexicon.faulty_runs()
        )
        print(seed, len(refs), len(faults), *shares, " ".join(runs), sep="\t", flush=True)


if __name__ == "__main__":
    main()
