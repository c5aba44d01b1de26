"""CPU time and peak memory of the sentence aligner, on two Bibles as two plain documents.

python benchmarks/sentence_alignment_speed.py data/bible/English.xml data/bible/Japanese.xml
"""

import argparse
import resource
import time
from pathlib import Path

from defusedxml.ElementTree import iterparse

from lexbridge.alignment.beads import CONFIDENT, align_sentences
from lexbridge.corpus.splitting import Sentence


def verses(path: Path) -> list[Sentence]:
    elements = (element for _, element in iterparse(path) if element.get("type") == "verse")
    return [Sentence(e.text.strip(), e.get("id"), 0) for e in elements if (e.text or "").strip()]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("bibles", type=Path, nargs=2, help="of the parallel Bible corpus")
    parser.add_argument("--verses", type=int, nargs="+", default=[1000, 8000, 32000])
    options = parser.parse_args()
    first, second = map(verses, options.bibles)
    align_sentences([(first[:50], second[:50])], ("xx", "yy"))  # loads the compiled code
    print("verses,cpu_seconds,peak_mb,confident_pairs,same_verse")
    for count in options.verses:
        source, target = first[:count], second[:count]
        start = time.process_time()
        [beads] = align_sentences([(source, target)], ("xx", "yy"))
        seconds = time.process_time() - start
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        kept = [bead for bead in beads if bead.probability >= CONFIDENT]
        same = sum(source[bead.source[0]].ref == target[bead.target[0]].ref for bead in kept)
        print(f"{len(source)},{seconds:.1f},{peak},{len(kept)},{same}", flush=True)


if __name__ == "__main__":
    main()
