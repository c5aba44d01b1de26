"""The steps that give each language vectors of its own, and map them into one language's space."""

import json
import logging
from pathlib import Path
from typing import Any

import numpy as np

from lexbridge.corpus.prepared import Corpus
from lexbridge.embeddings import vecmap
from lexbridge.embeddings.model_file import load_vectors, named, save_model
from lexbridge.embeddings.procrustes import procrustes
from lexbridge.embeddings.rcsls import rcsls
from lexbridge.errors import LexbridgeError
from lexbridge.evaluation.neighbours import centred, unit
from lexbridge.evaluation.retrieval import retrieval_accuracy
from lexbridge.experiments.bli_scores import barred_words
from lexbridge.formats.dictionary import Dictionary, read_dictionary
from lexbridge.formats.word2vec import Vectors, read_vectors
from lexbridge.stages.record import cpu_seconds, finish

log = logging.getLogger(__name__)


def monolingual(
    settings: dict[str, Any], corpus: Path, given: list[Path], model: Path, record: Path
) -> None:
    """The user's own vectors if there are any, and otherwise fastText's."""
    code = settings["language"]
    if given:
        vectors = read_vectors(given[0], **settings["reading"])
    else:
        from lexbridge.embeddings.fasttext import Settings, train_fasttext

        own = Settings(**settings["fasttext"])
        vectors = train_fasttext(Corpus.load(corpus), code, own, settings["seed"])
    save_model(model, {code: vectors.words}, named("vectors", {code: vectors.matrix}))
    finish(record, 1, {"cpu_seconds": cpu_seconds()})


def into_pivot(
    settings: dict[str, Any],
    corpus: Path,
    spaces: list[Path],
    records: list[Path],
    dictionaries: list[Path],
    test_words: list[Path],
    model: Path,
    record: Path,
) -> None:
    """A language that a supervised method has no training words for is left without vectors."""
    text, own, pivot = Corpus.load(corpus), settings["method"], settings["pivot"]
    vectors = {}
    for code, path in zip(text.languages, spaces, strict=True):
        space = load_vectors(path, code)
        vectors[code] = Vectors(space.words, (centred if own["centre"] else unit)(space.matrix))
    sizes = {code: space.matrix.shape[1] for code, space in vectors.items()}
    if len(set(sizes.values())) > 1:
        raise LexbridgeError(
            f"The vectors differ in size: {sizes}. Give every language a file of one size, or set "
            "`fasttext.size` to that of your files."
        )
    entries = {
        tuple(pair.split("-")): read_dictionary(path, **form)
        for (pair, form), path in zip(settings["pairs"], dictionaries, strict=True)
    }
    for code in sorted(set(vectors) - {pivot}):
        two = {code: vectors[code], pivot: vectors[pivot]}
        source, target = (space.matrix for space in two.values())
        if settings["base"] == "vecmap":
            log.info("mapping %s into %s", code, pivot)
            options = vecmap.Settings(**{k: v for k, v in own.items() if k != "centre"})
            mapping = vecmap.vecmap(source, target, options, settings["seed"])
        elif not len(pairs := _training_pairs(entries, two, test_words, own["dictionary_words"])):
            log.warning("no %s-%s words are left beside the test words: not mapped", code, pivot)
            vectors[code] = Vectors([], source[:0])
            continue
        elif settings["base"] == "procrustes":
            mapping = procrustes(source[pairs[:, 0]], target[pairs[:, 1]])
        else:
            mapping = _best_rcsls(two, pairs, text, own)
        vectors[code] = Vectors(vectors[code].words, source @ mapping)
    words = {code: space.words for code, space in vectors.items()}
    save_model(model, words, named("vectors", {c: space.matrix for c, space in vectors.items()}))
    earlier = sum(json.loads(path.read_bytes())["cpu_seconds"] for path in records)
    finish(record, 1, {"cpu_seconds": round(cpu_seconds() + earlier, 1), "device": "cpu"})


def _training_pairs(
    dictionaries: dict[tuple[str, ...], Dictionary],
    two: dict[str, Vectors],
    test_words: list[Path],
    limit: int,
) -> np.ndarray:
    """Row numbers [n, 2] of the `limit` most frequent words' translations, and of no test word."""
    codes = tuple(two)
    pairs = [(word, other) for word, own in dictionaries.get(codes, {}).items() for other in own]
    pairs += [(o, word) for word, own in dictionaries.get(codes[::-1], {}).items() for o in own]
    source, target = (
        {word: row for word, row in two[code].rows.items() if word not in barred}
        for code, barred in zip(codes, (barred_words(test_words, c) for c in codes), strict=True)
    )
    found = {
        (source[word], target[other]) for word, other in pairs if word in source and other in target
    }
    rows = np.array(sorted(found), dtype=np.int64).reshape(-1, 2)
    return rows[np.isin(rows[:, 0], np.unique(rows[:, 0])[:limit])]


def _best_rcsls(
    two: dict[str, Vectors], pairs: np.ndarray, text: Corpus, own: dict[str, Any]
) -> np.ndarray:
    """The map, of those after each step, with the best dev sentence retrieval."""
    (code, source), (pivot, target) = two.items()
    known = {c: space.of(text.vocabularies[c].words).matrix for c, space in two.items()}
    steps = rcsls(
        source.matrix, target.matrix, pairs, own["neighbours"], own["learning_rate"], own["steps"]
    )
    tried = []
    for mapping, loss in steps:
        mapped = {code: known[code] @ mapping, pivot: known[pivot]}
        score = retrieval_accuracy(mapped, {c: text.dev[c] for c in two})
        log.info("%s: loss %.4f, dev retrieval %.1f%%", code, loss, score)
        tried.append((score, mapping))
    return max(tried[1:] or tried, key=lambda step: step[0])[1]
