"""How many of a Chinese text's words `learned` finds, with and without the translation.

    pip install jieba
    python benchmarks/learned_words.py news.zh news.en

The reference is jieba, a segmenter with a large dictionary. Its words of two or more characters
count as found if `learned` gives them at least half as often.
"""

import argparse
from collections import Counter
from pathlib import Path

import jieba

from lexbridge.corpus.text import UNSPACED
from lexbridge.corpus.tokenizers import Tokenizer
from lexbridge.formats.sources import read_lines


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("files", nargs=2, type=Path)
    chinese, english = (list(read_lines(path)) for path in parser.parse_args().files)
    reference = Counter(word for sentence in chinese for word in jieba.cut(sentence))
    words = [word for word in reference if len(word) > 1 and UNSPACED.match(word)]
    bands = {
        "5 or more": [word for word in words if reference[word] >= 5],
        "2 to 4": [word for word in words if 2 <= reference[word] < 5],
    }
    print("evidence,occurrences,words,found")
    for name, translations in (("Chinese alone", ()), ("with the translation", english)):
        tokenize = Tokenizer("learned", "zh").learn(chinese, translations)
        counts = Counter(token for sentence in chinese for token in tokenize(sentence))
        for band, members in bands.items():
            found = sum(2 * counts[word] >= reference[word] for word in members)
            print(f"{name},{band},{len(members)},{100 * found / len(members):.1f}")


if __name__ == "__main__":
    main()
