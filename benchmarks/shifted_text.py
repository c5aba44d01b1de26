"""What a faulty third of a text does to the first candidates of the sound part's words.

    python benchmarks/shifted_text.py data/muse/en-tr.txt en=news.en tr=news.tr --pairs 900

The middle third of the second language is left as it is, cut out, shifted by a line, or shuffled.
The words that the other two thirds have twice beside one of their translations are scored.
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


def scored_words(codes, pairs, gold):
    tokenizers = [Tokenizer("words", code) for code in codes]
    attested = Counter()
    for pair in pairs:
        sources, targets = (set(split(text)) for split, text in zip(tokenizers, pair, strict=True))
        attested.update(word for word in sources if targets & set(gold.get(word, ())) - {word})
    return {word for word, count in attested.items() if count >= 2}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("dictionary", type=Path)
    parser.add_argument("texts", nargs=2, metavar="CODE=FILE")
    parser.add_argument("--pairs", type=int, default=900)
    options = parser.parse_args()
    sources = locate(dict(argument.split("=", 1) for argument in options.texts))
    pairs = [row.texts for row in read_rows(sources) if all(row.texts)][: options.pairs]
    gold = read_dictionary(options.dictionary, languages=tuple(sources))
    third = len(pairs) // 3
    before, middle, after = pairs[:third], pairs[third : 2 * third], pairs[2 * third :]
    words = scored_words(list(sources), before + after, gold)
    first, second = zip(*middle, strict=True)
    middles = {
        "sound": middle,
        "cut out": [],
        "shifted": zip(first, second[1:] + second[:1], strict=True),
        "shuffled": zip(first, Random(0).sample(second, third), strict=True),
    }
    print("middle third\tpairs used\twords\tP@1")
    for name, changed in middles.items():
        with tempfile.TemporaryDirectory() as folder:
            files = {code: Path(folder, code) for code in sources}
            sides = zip(*before, *changed, *after, strict=True)
            for path, lines in zip(files.values(), sides, strict=True):
                write_lines(path, lines)
            lexicon = embed(files, Path(folder, "out"), cores=1)
            right = sum(lexicon.lookup(word)[0].word in gold[word] for word in words)
        [report] = lexicon.summary["pairs"].values()
        print(name, report["used"], len(words), f"{100 * right / len(words):.1f}", sep="\t")


if __name__ == "__main__":
    main()
