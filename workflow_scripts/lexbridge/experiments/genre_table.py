"""The steps that score each method on a genre's corpus, and write genres.csv."""

import logging
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from lexbridge.alignment.aligner import Aligner, load_aligner
from lexbridge.atomic import write_json
from lexbridge.corpus.codes import Pair
from lexbridge.corpus.prepared import Corpus
from lexbridge.embeddings.model_file import load_lexicon, load_vectors
from lexbridge.errors import LexbridgeError
from lexbridge.experiments.genre_corpora import COMMON, Answer, Kind, answers, read_dictionaries
from lexbridge.experiments.tables import Recorded, publish_table, read_json
from lexbridge.lexicon.features import Language, directions
from lexbridge.lexicon.induction import Ranker, describe, lexicon_of_links, rank

log = logging.getLogger(__name__)

METHODS = ["eflomal", "links", "eflomal_ranked", "quick", "lexbridge"]
_SIGNATURES = {
    "translated": "p_at_1|copied:under_half|identical_entries:dropped|min_count:2|gold:any",
    "common": f"translated|source_count:{COMMON}_up",
    "seen_once": "p_at_1|copied:under_half|identical_entries:dropped|count:1|gold:any",
    "kept": "p_at_1|copied:always|source_count:3_up|gold:itself",
    "near_0.9": "p_at_1|translated_and_seen_once|first_score:0.85_to_0.95",
    "calibration_error": "expected_calibration_error|translated_and_seen_once|bins:10",
}


def score(
    pairs: list[Pair],
    pair: Pair,
    corpus: Path,
    aligners: Path,
    neural: Path | None,
    eflomal: list[Path],
    weights: Path,
    dictionaries: list[Path],
    out: Path,
) -> None:
    """`pairs` name the `dictionaries`. `eflomal` has its link counts under each of its settings."""
    text, ranker = Corpus.load(corpus), Ranker.load(weights)
    source, target = describe(text, pair, 1, {})
    gold = read_dictionaries(pairs, dictionaries)
    expected = answers(source, target, gold[pair])
    if not any(answer.kind == Kind.TRANSLATED for answer in expected.values()):
        raise LexbridgeError(f"{dictionaries[0]} covers no word of this corpus.")

    def ranked(aligner: Aligner, *languages: Language) -> csr_array:
        return rank(directions(aligner, *languages)[0], ranker, np.array(list(expected)))

    aligner = load_aligner(aligners, pair)
    vectors = {code: load_vectors(neural, code).matrix for code in pair} if neural else {}
    lexicons = {
        "links": lexicon_of_links(aligner.links, source, target),
        "quick": ranked(aligner, source, target),
        "lexbridge": ranked(aligner, *describe(text, pair, 1, vectors)),
    }
    if eflomal:
        links = _best_links(
            eflomal, pair, source, target, answers(target, source, gold[pair[::-1]])
        )
        lexicons["eflomal"] = lexicon_of_links(links, source, target)
        lexicons["eflomal_ranked"] = ranked(replace(aligner, links=links), source, target)
    rows: dict[str, dict[str, float | None]] = {name: {} for name in _SIGNATURES}
    for method, lexicon in lexicons.items():
        calibrated = method not in ("eflomal", "links")
        for name, (value, words) in measure(lexicon, source, target, expected).items():
            if calibrated or name not in ("near_0.9", "calibration_error"):
                rows[name] |= {method: value} | ({"words": words} if method == "quick" else {})
    write_json(out, [{"pair": "-".join(pair), "score": name} | row for name, row in rows.items()])


def measure(
    lexicon: csr_array, source: Language, target: Language, expected: Mapping[int, Answer]
) -> dict[str, tuple[float | None, int]]:
    """Each score in %, and the number of words that it is over. Punctuation is passed over."""
    words = np.array(list(expected), int)
    candidates = csr_array(lexicon[words] * target.spellings.is_word)
    firsts, scores = candidates.argmax(axis=1), candidates.max(axis=1).toarray()
    listed = [first in expected[word].targets for word, first in zip(words, firsts, strict=True)]
    right, kinds = listed & (scores > 0), np.array([answer.kind for answer in expected.values()])
    translated, covered = kinds == Kind.TRANSLATED, kinds <= Kind.SEEN_ONCE
    groups = {
        "translated": translated,
        "common": translated & (source.counts[words] >= COMMON),
        "seen_once": kinds == Kind.SEEN_ONCE,
        "kept": kinds == Kind.KEPT,
        "near_0.9": covered & (abs(scores - 0.9) <= 0.05),
    }
    gaps = np.bincount((10 * scores[covered]).astype(int), (scores - right)[covered])
    totals = {name: (right[group].sum(), group.sum()) for name, group in groups.items()}
    totals["calibration_error"] = abs(gaps).sum(), covered.sum()
    return {
        name: (100 * float(total / count) if count else None, int(count))
        for name, (total, count) in totals.items()
    }


def _best_links(
    runs: list[Path], pair: Pair, source: Language, target: Language, back: Mapping[int, Answer]
) -> csr_array:
    """The links of the run that does best in the opposite direction, which is not reported."""
    tables = {path: table for path in runs if (table := load_lexicon(path, pair)) is not None}

    def precision(path: Path) -> float:
        lexicon = lexicon_of_links(csr_array(tables[path].T), target, source)
        return measure(lexicon, target, source, back)["translated"][0] or 0

    log.info("eflomal is at its best in %s", (best := max(tables, key=precision)).name)
    return tables[best]


def table(
    genres: dict[str, str], recorded: Recorded, scores: list[Path], sources: list[Path], out: Path
) -> None:
    """`genres` gives the genre of each corpus, after which its file of `scores` is named."""
    rows = [
        {"genre": genres[path.stem], "corpus": path.stem} | row
        for path in scores
        for row in read_json(path)
    ]
    figures = pd.DataFrame(rows).reindex(columns=["score", *METHODS])
    means = figures.astype(dict.fromkeys(METHODS, float)).groupby("score", sort=False).mean()
    rows += means.reset_index().assign(genre="all", corpus="mean").to_dict("records")
    columns = ["genre", "corpus", "pair", "score", "words", *METHODS, "data"]
    publish_table(out, rows, columns, settings=recorded, inputs=sources, metrics=_SIGNATURES)
