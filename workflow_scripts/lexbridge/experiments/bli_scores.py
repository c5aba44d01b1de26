"""The jobs that choose test words and score vectors."""

import logging
from collections.abc import Iterator, Mapping
from dataclasses import asdict
from pathlib import Path

import numpy as np

from lexbridge.atomic import write_json, write_lines
from lexbridge.corpus.prepared import Corpus, seeded_order
from lexbridge.corpus.segments import stored_lines
from lexbridge.corpus.sentences import Vocabulary
from lexbridge.embeddings.model_file import load_lexicon, load_vectors, open_model
from lexbridge.embeddings.registry import ConfiguredMethod
from lexbridge.evaluation.neighbours import (
    DictionaryFormat,
    Ranked,
    gold_ranks,
    ranks_in,
    read_test_words,
    retrieval_accuracy,
    signature,
    summarise,
    usable_entries,
)
from lexbridge.formats.dictionary import Dictionary, covered

log = logging.getLogger(__name__)

_BANDS = {"count under 5": (0, 5), "count 5 to 19": (5, 20), "count 20 up": (20, float("inf"))}


def test_words(
    count: int, seed: int, form: DictionaryFormat, corpus: Path, dictionary: Path, out: Path
) -> None:
    vocabularies, whole = Corpus.load(corpus).vocabularies, form.read(dictionary)
    source, target = (vocabularies[code] for code in form.pair)
    entries = usable_entries(whole, source, target, dictionary)
    words = seeded_order(entries, seed)[:count]
    log.info("%d test words, of %d covered and %d in all", len(words), len(entries), len(whole))
    write_lines(out, words)


def score(
    method: ConfiguredMethod,
    csls_k: int,
    formats: list[DictionaryFormat],
    model: Path,
    corpus: Path,
    dictionaries: list[Path],
    test_words: list[Path],
    out: Path,
) -> None:
    """Score each pair on its test words, on all covered words, and on kinds of those."""
    vocabularies, entry = Corpus.load(corpus).vocabularies, method.entry
    records = []
    for pair, whole, entries in _pairs(formats, model, dictionaries, vocabularies):
        ranks = _model_ranks(model, {c: vocabularies[c].words for c in pair}, entries, csls_k)
        source, name = vocabularies[pair[0]], "-".join(pair)
        counts = dict(zip(source.words, source.counts, strict=True))
        tests = (word for path in test_words if path.stem == name for word in stored_lines(path))
        kinds = {"test": [word for word in tests if word in ranks], "all": list(ranks)}
        for band, (low, high) in _BANDS.items():
            kinds[band] = [word for word in ranks if low <= counts[word] < high]
        kinds["same spelling"] = [word for word in ranks if word in entries[word]]
        kinds["other spelling"] = [word for word in ranks if word not in entries[word]]
        scored = [(kind, entry.ranking, [ranks[w] for w in words]) for kind, words in kinds.items()]
        if entry.has_vectors and entry.ranking != "csls":
            source_vectors, target_vectors = (load_vectors(model, code) for code in pair)
            by_vectors = gold_ranks(source_vectors, target_vectors, entries, csls_k)
            scored.append(("all, by vectors alone", "csls", list(by_vectors.values())))
        records += [
            {"pair": name, "coverage": 100 * len(entries) / len(whole), "scored_on": kind}
            | asdict(summarise(found))
            | {"signature": signature(ranking, csls_k)}
            for kind, ranking, found in scored
            if found
        ]
    write_json(out, records)


def score_tuning(
    method: ConfiguredMethod,
    csls_k: int,
    formats: list[DictionaryFormat],
    model: Path,
    corpus: Path,
    dictionaries: list[Path],
    test_words: list[Path],
    out: Path,
) -> None:
    """Score each pair on its training dictionary and by dev retrieval, and on no test word."""
    text, entry = Corpus.load(corpus), method.entry
    records = []
    for pair, _, entries in _pairs(formats, model, dictionaries, text.vocabularies):
        tests = read_test_words(test_words, pair[0])
        words = {code: text.vocabularies[code].words for code in pair}
        training = {word: gold for word, gold in entries.items() if word not in tests}
        record = {"pair": "-".join(pair), "scored_on": "training", "words": 0}
        if entry.has_vectors:
            vectors = {code: load_vectors(model, code).of(words[code]).matrix for code in pair}
            record["dev_retrieval"] = retrieval_accuracy(vectors, {c: text.dev[c] for c in pair})
        if training:
            record |= asdict(summarise(_model_ranks(model, words, training, csls_k).values()))
        records.append(record | {"signature": signature(entry.ranking, csls_k)})
    write_json(out, records)


def _model_ranks(
    path: Path, vocabularies: Mapping[str, list[str]], entries: Dictionary, k: int
) -> dict[str, Ranked]:
    """Score a model on two languages' words, by its lexicon or, if it has none, by its vectors."""
    source, target = vocabularies
    pair = source, target
    lexicon = load_lexicon(path, pair)
    if lexicon is None:
        one, other = (load_vectors(path, code).of(vocabularies[code]) for code in pair)
        return gold_ranks(one, other, entries, k)
    with open_model(path) as (words, _):
        rows, columns = ({word: n for n, word in enumerate(words[code])} for code in pair)
    scores = (lexicon[[rows[word]]].toarray()[0] for word in entries)
    return ranks_in((np.where(row > 0, row, -np.inf) for row in scores), entries, columns)


def _pairs(
    formats: list[DictionaryFormat],
    model: Path,
    dictionaries: list[Path],
    vocabularies: dict[str, Vocabulary],
) -> Iterator[tuple[tuple[str, str], Dictionary, Dictionary]]:
    """Each pair's languages, whole dictionary and covered entries, if the model has the pair."""
    with open_model(model) as (words, _):
        absent = {code for code in words if not words[code]}
    for form, path in zip(formats, dictionaries, strict=True):
        if absent.isdisjoint(form.pair):
            whole = form.read(path)
            yield form.pair, whole, covered(whole, *(vocabularies[code] for code in form.pair))
