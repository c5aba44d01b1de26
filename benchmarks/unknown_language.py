"""What `align --encoder` does for a language that the encoder doesn't know.

    python benchmarks/unknown_language.py data/xl-wa/hu

A share of the second language's distinct words has its letters enciphered, for both aligners.
"""

import argparse
import codecs
import zlib
from pathlib import Path

from lexbridge.api import align
from lexbridge.evaluation.aer import alignment_scores, read_gold
from lexbridge.formats.sources import read_lines


def enciphered(sentence: str, percent: int) -> str:
    def is_chosen(word: str) -> bool:
        return zlib.crc32(word.lower().encode()) % 100 < percent

    return " ".join(codecs.encode(w, "rot13") if is_chosen(w) else w for w in sentence.split(" "))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="of XL-WA, for a language in Latin letters")
    parser.add_argument("--encoder", default="google-bert/bert-base-multilingual-cased")
    options = parser.parse_args()
    gold = read_gold(options.folder / "test.tsv", 0)
    rows = [line.split("\t") for line in read_lines(options.folder / "test.tsv")]
    print("enciphered,aer,aer_with_encoder")
    for percent in (50, 100):
        pairs = [(row[0], enciphered(row[1], percent)) for row in rows]
        errors = []
        for encoder in (None, options.encoder):
            found = [set(pair.links) for pair in align(pairs, encoder=encoder, cores=1)]
            errors.append(alignment_scores(found, gold)["aer"])
        print(f"{percent},{errors[0]:.2f},{errors[1]:.2f}", flush=True)


if __name__ == "__main__":
    main()
