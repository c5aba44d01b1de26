"""Fits the weights with which the method `lexbridge` ranks translations. It sees no test word.

    snakemake --cores 8 results/tuning/lexbridge.csv --configfile configs/german.yaml
    snakemake --cores 8 results/corpus_stats.csv
    python benchmarks/fit_ranking.py results data

It learns from the training dictionaries of the European pairs, at several corpus sizes and in both
directions, and from Tatoeba with the ja-en words that are no test words.
"""

import argparse
import json
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

import numpy as np
from scipy.optimize import minimize

from lexbridge.atomic import write_json
from lexbridge.corpus.lines import own_lines, own_tokens
from lexbridge.corpus.prepared import Corpus
from lexbridge.corpus.split import Split
from lexbridge.corpus.verses import read_verses
from lexbridge.embeddings.model_file import load_vectors
from lexbridge.formats.dictionary import covered, read_dictionary
from lexbridge.lexicon.features import gather
from lexbridge.lexicon.induction import describe, train_aligners
from lexbridge.lexicon.ranker import WEIGHTS, softmax_by_word

# (language set, pair, verses). Those at full size also fit the weights that use vectors.
BIBLES = [
    ("es_en", "es-en", None),
    ("de_en", "de-en", None),
    ("es_fr_it_en", "fr-it", None),
    ("de_en", "de-en", 500),
    ("de_en", "de-en", 3000),
    ("es_en", "es-en", 2000),
]
NOISE = 0.05  # keeps a word whose listed translations are all implausible from ruling the fit


@dataclass
class Lesson:
    name: str
    sources: np.ndarray
    right: np.ndarray
    counts: np.ndarray
    evidence: dict[str, np.ndarray]

    def table(self, names: list[str]) -> np.ndarray:
        return np.stack([self.evidence[name] for name in names], axis=1, dtype=np.float32)


def test_words(work: Path, code: str) -> set[str]:
    return {
        word for path in work.glob(f"sets/*/test_words/{code}-*.txt") for word in own_lines(path)
    }


def lessons(
    name: str, corpus: Corpus, pair: str, gold: dict, vectors: dict, work: Path
) -> Iterator[Lesson]:
    """The pair's direction and, with the dictionary turned round, the other one."""
    source, target = pair.split("-")
    ((order, aligner),) = train_aligners(corpus, 3, 5).items()
    turned: dict[str, list[str]] = {}
    for word, translations in gold.items():
        for translation in translations:
            turned.setdefault(translation, []).append(word)
    for codes, entries in (((source, target), gold), ((target, source), turned)):
        own = aligner if codes == order else aligner.reversed()
        sides = describe(corpus, codes, 2, vectors)
        ours, theirs = (side.spellings.words[: side.listed] for side in sides)
        entries = covered(entries, set(ours) - test_words(work, codes[0]), set(theirs))
        blocks = list(gather(own, *sides))
        s, t = (np.concatenate([getattr(b, key) for b in blocks]) for key in ("sources", "targets"))
        kept = np.array([ours[word] in entries for word in s])
        evidence = {
            k: np.concatenate([b.evidence[k] for b in blocks])[kept] for k in blocks[0].evidence
        }
        s, t = s[kept], t[kept]
        right = np.array([theirs[j] in entries[ours[i]] for i, j in zip(s, t, strict=True)])
        yield Lesson(f"{'-'.join(codes)} {name}", s, right, own.counts[0][s], evidence)


def all_lessons(results: Path, data: Path) -> Iterator[Lesson]:
    work = results / "work"

    def training_dictionary(pair: str) -> dict[str, list[str]]:
        barred = test_words(work, pair.split("-")[0])
        assert barred, f"the test words of {pair} aren't there yet"
        whole = read_dictionary(data / "muse" / f"{pair}.txt")
        return {word: own for word, own in whole.items() if word not in barred}

    for name, pair, verses in BIBLES:
        split = Split(**json.loads((work / "sets" / name / "split.json").read_bytes()))
        texts = {
            code: {key: v.split() for key, v in read_verses(work / f"tokens/{code}.tsv").items()}
            for code in pair.split("-")
        }
        corpus = Corpus.build(texts, Split(split.train[:verses], split.dev), 1)
        model = results / "embeddings" / "lexbridge" / name / "seed1" / "neural/model.safetensors"
        vectors = {} if verses else {code: load_vectors(model, code).matrix for code in texts}
        yield from lessons(
            f"Bible {verses or 'whole'}", corpus, pair, training_dictionary(pair), vectors, work
        )

    texts = {}
    for code in ("ja", "en"):
        lines = islice(own_tokens([work / f"domains/tatoeba/tokens/{code}/train"]), 0, None, 11)
        texts[code] = {str(n): [word.lower() for word in line] for n, line in enumerate(lines)}
    corpus = Corpus.build(texts, Split(list(texts["en"]), []), 1)
    yield from lessons("Tatoeba", corpus, "ja-en", training_dictionary("ja-en"), {}, work)


def fit(course: list[Lesson], names: list[str]) -> dict:
    """Maximise the softmax's mass on listed translations, then calibrate the best candidate."""
    tables = [
        lesson.table(names) if set(names) <= set(lesson.evidence) else None for lesson in course
    ]
    course, tables = zip(
        *((c, t) for c, t in zip(course, tables, strict=True) if t is not None), strict=True
    )
    spread = np.concatenate(tables).std(axis=0)

    def loss(scaled: np.ndarray) -> tuple[float, np.ndarray]:
        total, gradient = 3 * scaled @ scaled, 6 * scaled
        for lesson, table in zip(course, tables, strict=True):
            shares, _ = softmax_by_word(lesson.sources, table @ (scaled / spread))
            mass = np.bincount(lesson.sources, shares * lesson.right)
            total -= np.log(mass[np.unique(lesson.sources)] + NOISE).sum()
            own = mass[lesson.sources]
            gradient -= (shares * (lesson.right - own) / (own + NOISE)) @ table / spread
        return total, gradient

    weights = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x / spread
    rows = []
    for lesson, table in zip(course, tables, strict=True):
        shares, mass = softmax_by_word(lesson.sources, table @ weights)
        order = np.lexsort((-shares, lesson.sources))
        best = order[np.unique(lesson.sources, return_index=True)[1]]
        rows.append(np.stack([lesson.right, shares, mass, np.log1p(lesson.counts)])[:, best])
        print(f"{lesson.name:20} P@1 {100 * lesson.right[best].mean():.1f} on {len(best)} words")
    right, shares, mass, counts = np.hstack(rows)

    def surprise(trust: np.ndarray) -> float:
        chance = shares / (1 + np.exp(-trust[0] - trust[1] * mass - trust[2] * counts))
        return -np.log(np.where(right, chance, 1 - chance) + 1e-9).mean()

    trust = minimize(surprise, np.zeros(3)).x
    return {
        "weights": dict(zip(names, weights.round(2).tolist(), strict=True)),
        "trust": trust.round(3).tolist(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("data", type=Path)
    options = parser.parse_args()
    course = list(all_lessons(options.results, options.data))
    names = list(course[0].evidence)
    quick = fit(course, [name for name in names if name != "vectors"])
    write_json(WEIGHTS, {"quick": quick, "with vectors": fit(course, names)})


if __name__ == "__main__":
    main()
