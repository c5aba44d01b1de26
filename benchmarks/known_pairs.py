"""What 200 known pairs do for the first candidates of the other words.

    python benchmarks/known_pairs.py data/muse/en-tr.txt en=news.en tr=news.tr --pairs 500 2000

The words that stand beside one of their translations in the text, other than themselves, are split
in two at random. The known pairs come from one half: drawn at random, or the commonest that a
first run gets wrong. The words of the other half that occur twice or more are scored.
"""

import argparse
import tempfile
from collections import Counter
from pathlib import Path
from random import Random

from lexbridge.api import embed
from lexbridge.atomic import write_lines
from lexbridge.corpus.tokenizers import Tokenizer
from lexbridge.formats.dictionary import read_dictionary
from lexbridge.formats.parallel import read_rows
from lexbridge.formats.texts import locate

KNOWN = 200


def measure(codes, pairs, gold, folder):
    files = {code: folder / code for code in codes}
    for path, lines in zip(files.values(), zip(*pairs, strict=True), strict=True):
        write_lines(path, lines)
    tokenizers = [Tokenizer("words", code) for code in codes]
    counts, together = Counter(), Counter()
    for pair in pairs:
        sources, targets = (set(split(text)) for split, text in zip(tokenizers, pair, strict=True))
        counts.update(sources)
        together.update((s, t) for s in sources for t in gold.get(s, ()) if t in targets and s != t)
    ranked = sorted(together, key=lambda pair: (together[pair], pair))
    attested = dict(ranked)  # each word's commonest translation comes last, and stays

    def right(known):
        write_lines(folder / "known.tsv", (f"{word}\t{attested[word]}" for word in known))
        given = folder / "known.tsv" if known else None
        lexicon = embed(files, folder / "out", method="quick", known=given, cores=1)
        firsts = {listing.text: listing.translations[0].word for listing in lexicon.entries()}
        return {word for word, first in firsts.items() if first in gold.get(word, ())}

    before = right([])
    words = Random(0).sample(sorted(attested), len(attested))
    offered, others = words[::2], {word for word in words[1::2] if counts[word] >= 2}
    wrong = [word for word in offered if word not in before]
    choices = {"random": offered, "corrections": sorted(wrong, key=counts.get, reverse=True)}
    for name, ordered in choices.items():
        known = ordered[:KNOWN]
        runs = before & others, right(known) & others
        scores = (f"{100 * len(run) / len(others):.1f}" for run in runs)
        changes = len(runs[1] - runs[0]), len(runs[0] - runs[1])
        print(len(pairs), name, len(known), len(others), *scores, *changes, sep="\t", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dictionary", type=Path)
    parser.add_argument("texts", nargs=2, metavar="CODE=FILE")
    parser.add_argument("--pairs", type=int, nargs="+", default=[2000])
    options = parser.parse_args()
    sources = locate(dict(argument.split("=", 1) for argument in options.texts))
    pairs = [row.texts for row in read_rows(sources) if all(row.texts)]
    gold = read_dictionary(options.dictionary, languages=tuple(sources))
    print("pairs\tchoice\tknown\tother words\tP@1 before\tP@1 after\tmended\tspoilt")
    for size in options.pairs:
        with tempfile.TemporaryDirectory() as folder:
            measure(list(sources), pairs[:size], gold, Path(folder))


if __name__ == "__main__":
    main()
