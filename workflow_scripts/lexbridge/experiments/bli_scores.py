"""The steps that choose test words and score vectors."""

import logging
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from lexbridge.atomic import write_json, write_text
from lexbridge.corpus.lines import own_lines
from lexbridge.corpus.prepared import Corpus
from lexbridge.corpus.split import seeded_order
from lexbridge.corpus.vocabulary import Vocabulary
from lexbridge.embeddings.model_file import load_vectors, open_model
from lexbridge.evaluation.bli import gold_ranks, summarise, usable_entries
from lexbridge.evaluation.retrieval import retrieval_accuracy
from lexbridge.formats.dictionary import Dictionary, covered, read_dictionary
from lexbridge.lexicon.storage import model_ranks

log = logging.getLogger(__name__)

_BANDS = {"count under 5": (0, 5), "count 5 to 19": (5, 20), "count 20 up": (20, float("inf"))}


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
    model: Path,
    corpus: Path,
    dictionaries: list[Path],
    test_words: list[Path],
    out: Path,
) -> None:
    """Score each pair on its test words, on all covered words, and on kinds of those."""
    vocabularies, k = Corpus.load(corpus).vocabularies, settings["csls_k"]
    records = []
    for pair, whole, entries in _pairs(settings, model, dictionaries, vocabularies):
        ranks = model_ranks(model, {c: vocabularies[c].words for c in pair}, entries, k)
        source = vocabularies[pair[0]]
        counts = dict(zip(source.words, source.counts, strict=True))
        tests = _words([path for path in test_words if path.stem == "-".join(pair)])
        kinds = {"test": [word for word in tests if word in ranks], "all": list(ranks)}
        for name, (low, high) in _BANDS.items():
            kinds[name] = [word for word in ranks if low <= counts[word] < high]
        kinds["same spelling"] = [word for word in ranks if word in entries[word]]
        kinds["other spelling"] = [word for word in ranks if word not in entries[word]]
        chosen = {name: [ranks[word] for word in words] for name, words in kinds.items() if words}
        if settings["also_vectors"]:
            one, other = (load_vectors(model, code) for code in pair)
            chosen["all, by vectors alone"] = list(gold_ranks(one, other, entries, k).values())
        context = {"pair": "-".join(pair), "coverage": 100 * len(entries) / len(whole)}
        records += [
            context | {"scored_on": n} | asdict(summarise(own)) for n, own in chosen.items()
        ]
    write_json(out, records)


def score_tuning(
    settings: dict[str, Any],
    model: Path,
    corpus: Path,
    dictionaries: list[Path],
    test_words: list[Path],
    out: Path,
) -> None:
    """Score each pair on its training dictionary and by dev retrieval, and on no test word."""
    text, records = Corpus.load(corpus), []
    for pair, _, entries in _pairs(settings, model, dictionaries, text.vocabularies):
        barred = barred_words(test_words, pair[0])
        words = {code: text.vocabularies[code].words for code in pair}
        training = {word: gold for word, gold in entries.items() if word not in barred}
        record = {"pair": "-".join(pair), "scored_on": "training", "words": 0}
        if settings["has_vectors"]:
            vectors = {code: load_vectors(model, code).of(words[code]).matrix for code in pair}
            record["dev_retrieval"] = retrieval_accuracy(vectors, {c: text.dev[c] for c in pair})
        if training:
            ranks = model_ranks(model, words, training, settings["csls_k"])
            record |= asdict(summarise(ranks.values()))
        records.append(record)
    write_json(out, records)


def barred_words(test_words: list[Path], language: str) -> set[str]:
    """A language's test words of all pairs."""
    return set(_words([path for path in test_words if path.stem.split("-")[0] == language]))


def _pairs(
    settings: dict[str, Any],
    model: Path,
    dictionaries: list[Path],
    vocabularies: dict[str, Vocabulary],
) -> Iterator[tuple[tuple[str, str], Dictionary, Dictionary]]:
    """Each pair's languages, whole dictionary and covered entries, if the model has the pair."""
    with open_model(model) as (words, _):
        absent = {code for code, own in words.items() if not own}
    for (pair, form), path in zip(settings["pairs"], dictionaries, strict=True):
        source, target = pair.split("-")
        if absent & {source, target}:
            continue
        whole = read_dictionary(path, **form)
        yield (source, target), whole, covered(whole, vocabularies[source], vocabularies[target])


def _words(paths: list[Path]) -> list[str]:
    return [word for path in paths for word in own_lines(path)]
