"""How well headwords group a text's forms, by B-cubed F1 against a list of lemmas.

    python benchmarks/headword_groups.py data/lemmas/sw.tsv en=English.xml sw=Swahili-NT.xml

The list has a form, a tab and its lemma on each line, in the second language. The forms that the
text has are scored. The peers group forms by their first or last letters, or not at all.
"""

import argparse
import time
from collections import Counter
from pathlib import Path

from lexbridge.corpus.text import normalise
from lexbridge.experiments.genre_corpora import linked_text, prepared_text
from lexbridge.formats.sources import read_lines
from lexbridge.lexicon.headwords import find_heads
from lexbridge.pipelines.configuration import load_config


def b_cubed(lemmas, groups):
    """Precision, recall and F1 in %. Both arguments map each form to its group."""
    shared = Counter((lemmas[form], groups[form]) for form in lemmas)
    lemma_sizes, group_sizes = Counter(lemmas.values()), Counter(groups[form] for form in lemmas)
    precision = sum(n * n / group_sizes[group] for (_, group), n in shared.items()) / len(lemmas)
    recall = sum(n * n / lemma_sizes[lemma] for (lemma, _), n in shared.items()) / len(lemmas)
    return 100 * precision, 100 * recall, 200 * precision * recall / (precision + recall)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("lemmas", type=Path)
    parser.add_argument("sides", nargs=2, metavar="CODE=FILE")
    options = parser.parse_args()
    codes, files = zip(*(side.split("=", 1) for side in options.sides), strict=True)
    config = load_config({})
    tokenizing = config.language_defaults.tokenizing
    prepared = prepared_text(codes, list(map(Path, files)), tokenizing, config.data_seed)
    [text] = linked_text(prepared, codes, config.aligner)

    start = time.process_time()
    numbers = find_heads(text)[1]
    seconds = time.process_time() - start
    heads = dict(zip(text.target.words, numbers.tolist(), strict=True))
    rows = (line.split("\t") for line in read_lines(options.lemmas) if line)
    listed = {normalise(form, codes[1]): lemma for form, lemma in rows}
    lemmas = {form: lemma for form, lemma in listed.items() if form in heads}
    groupings = {
        "each form alone": {form: form for form in lemmas},
        "first four letters": {form: form[:4] for form in lemmas},
        "first five letters": {form: form[:5] for form in lemmas},
        "last four letters": {form: form[-4:] for form in lemmas},
        "headwords": heads,
    }
    print("language,forms,grouping,precision,recall,f1,cpu_seconds")
    for name, groups in groupings.items():
        figures = ",".join(f"{figure:.1f}" for figure in b_cubed(lemmas, groups))
        taken = f"{seconds:.1f}" if groups is heads else ""
        print(f"{codes[1]},{len(lemmas)},{name},{figures},{taken}")


if __name__ == "__main__":
    main()
