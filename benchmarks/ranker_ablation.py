"""What each group of the ranker's features is worth, on corpora that are held out of its fit.

    snakemake --cores 8 results/ranker.json
    python benchmarks/ranker_ablation.py results

The fitting corpora are dealt into two halves, and each half is scored by a ranker that was fitted
on the other. A score is P@1 in % by the fit's own labels, as a mean over the corpora. The vectors
are scored on the words that have them.
"""

import argparse
import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from lexbridge.experiments.genre_corpora import Kind
from lexbridge.experiments.ranker_examples import Examples
from lexbridge.experiments.ranker_fitting import fit_ranker
from lexbridge.lexicon.features import Candidates
from lexbridge.lexicon.induction import Ranker
from lexbridge.pipelines.configuration import load_config
from lexbridge.sparse import best_in_groups

# Patterns for the features' names, after "source: " or "target: ".
GROUPS = {
    "links": "links|faint links|share of links|linked share|strongest link|linked when met",
    "the aligner's stems": "links of its stem|other links of the stem|share of links to the stem",
    "substrings": "substrings.*",
    "base forms": "is inflected|has inflections",
    "grammar": "neighbours.*",
    "co-occurrence": "co-occurrences|share of co-occurrences|dice|pmi",
    "spelling": "same .*|likeness|close likeness|contained",
    "each word": "count|unlike counts|seen once|share of sentences|copied share|length|has a digit",
    "vectors": ".*vectors",
}


def without(examples: Examples, pattern: str) -> Examples:
    kept = [not re.fullmatch(f"((source|target): )?({pattern})", name) for name in examples.names]
    names = [name for name, is_kept in zip(examples.names, kept, strict=True) if is_kept]
    return replace(examples, names=names, features=examples.features[:, kept])


def precision(ranker: Ranker, examples: Examples) -> tuple[float, float]:
    """Over the translated words, and over those of them that have vectors, if any do."""
    words = np.repeat(np.arange(len(examples.sizes)), examples.sizes)
    features = dict(zip(examples.names, examples.features.T, strict=True))
    firsts = best_in_groups(words, ranker.probabilities(Candidates(words, words, features)))
    translated = examples.kinds <= Kind.SEEN_ONCE
    with_vectors = translated & (features["has vectors"][firsts] > 0)
    right = 100 * examples.right[firsts]
    return right[translated].mean(), right[with_vectors].mean() if with_vectors.any() else np.nan


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("results", type=Path)
    parser.add_argument("--epochs", type=int, default=2)
    parser.add_argument("--together", nargs="+", help="leave out only these groups, all at once")
    options, config = parser.parse_args(), load_config()
    settings = config.ranker.fitting.changed(epochs=options.epochs)
    folders = [options.results / "work/genres" / name for name in config.genres.for_fitting]
    corpora = [Examples.load(folder / "examples.safetensors") for folder in folders]
    halves = corpora[::2], corpora[1::2]

    def held_out(pattern: str) -> np.ndarray:
        scores = []
        for seen, unseen in (halves, halves[::-1]):
            ranker = Ranker(fit_ranker(without(Examples.join(seen), pattern), settings, 1, []))
            scores += [precision(ranker, examples) for examples in unseen]
        return np.nanmean(scores, axis=0)

    groups = GROUPS
    if options.together:
        groups = {" + ".join(options.together): "|".join(map(GROUPS.get, options.together))}
    whole = held_out("")
    print(f"without,p_at_1,worth\nnothing,{whole[0]:.2f},")
    for name, pattern in groups.items():
        scores, column = held_out(pattern), int(name == "vectors")
        print(f"{name},{scores[0]:.2f},{whole[column] - scores[column]:.2f}", flush=True)


if __name__ == "__main__":
    main()
