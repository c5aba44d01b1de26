"""The steps that choose test words and score vectors."""

import logging
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from lexbridge.atomic import write_json, write_text
from lexbridge.evaluation.bli import gold_ranks, summarise, usable_entries
from lexbridge.evaluation.retrieval import retrieval_accuracy
from lexbridge.text.corpus import Corpus
from lexbridge.text.dictionary import Dictionary, covered, read_dictionary
from lexbridge.text.split import seeded_order
from lexbridge.text.vectors import Vectors, read_vectors

log = logging.getLogger(__name__)


def test_words(settings: dict[str, Any], corpus: Path, dictionary: Path, out: Path) -> None:
    vocabularies = Corpus.load(corpus).vocabularies
    source, target = (set(vocabularies[code].words) for code in out.stem.split("-"))
    whole = read_dictionary(dictionary, **settings["dictionary"])
    entries = usable_entries(whole, source, target, dictionary)
    words = seeded_order(entries, settings["seed"])[: settings["count"]]
    log.info("%d test words, of %d covered and %d in all", len(words), len(entries), len(whole))
    write_text(out, "".join(f"{word}\n" for word in words))


def score(
    settings: dict[str, Any],
    vectors: list[Path],
    dictionaries: list[Path],
    test_words: list[Path],
    out: Path,
) -> None:
    """Score each pair on its test words, and on all covered words."""
    spaces = {path.stem: read_vectors(path) for path in vectors}
    records = []
    for pair, whole, entries in _pairs(settings, dictionaries, spaces):
        source, target = pair.split("-")
        ranks = gold_ranks(spaces[source], spaces[target], entries, settings["csls_k"])
        chosen = {"test": _words([p for p in test_words if p.stem == pair]), "all": list(ranks)}
        for name, words in chosen.items():
            scores = asdict(summarise([ranks[word] for word in words]))
            coverage = 100 * len(entries) / len(whole)
            records.append({"pair": pair, "scored_on": name, "coverage": coverage, **scores})
    write_json(out, records)


def score_tuning(
    settings: dict[str, Any],
    vectors: list[Path],
    dictionaries: list[Path],
    test_words: list[Path],
    corpus: Path,
    out: Path,
) -> None:
    """Score each pair on its training dictionary and by dev retrieval, and on no test word."""
    spaces = {path.stem: read_vectors(path) for path in vectors}
    dev = Corpus.load(corpus).dev
    records = []
    for pair, _, entries in _pairs(settings, dictionaries, spaces):
        source, target = codes = pair.split("-")
        barred = set(_words([path for path in test_words if path.stem.split("-")[0] == source]))
        training = {word: gold for word, gold in entries.items() if word not in barred}
        retrieval = retrieval_accuracy(
            {code: spaces[code].matrix for code in codes}, {code: dev[code] for code in codes}
        )
        record = {"pair": pair, "scored_on": "training", "dev_retrieval": retrieval, "words": 0}
        if training:
            ranks = gold_ranks(spaces[source], spaces[target], training, settings["csls_k"])
            record |= asdict(summarise(ranks.values()))
        records.append(record)
    write_json(out, records)


def _pairs(
    settings: dict[str, Any], dictionaries: list[Path], spaces: dict[str, Vectors]
) -> Iterator[tuple[str, Dictionary, Dictionary]]:
    """Each pair's name, whole dictionary and covered entries."""
    for (pair, form), path in zip(settings["pairs"], dictionaries, strict=True):
        source, target = (spaces[code].rows for code in pair.split("-"))
        whole = read_dictionary(path, **form)
        yield pair, whole, covered(whole, source, target)


def _words(paths: list[Path]) -> list[str]:
    return [word for path in paths for word in path.read_text("utf-8").split("\n")[:-1]]
