"""The rules by which genres are scored, and fitting the ranker."""

import json
from random import Random

import numpy as np
import pytest
from scipy.sparse import csr_array

from lexbridge.corpus.prepared import Corpus, Split
from lexbridge.experiments import (
    genre_corpora,
    genre_table,
    lexicons,
    ranker_examples,
    ranker_fitting,
)
from lexbridge.experiments.demo import news, news_dictionary
from lexbridge.experiments.genre_corpora import Kind, answers, read_dictionaries
from lexbridge.experiments.plan import Plan
from lexbridge.experiments.tables import read_table
from lexbridge.lexicon.features import VECTOR_FEATURES, Candidates
from lexbridge.lexicon.induction import Ranker, describe
from lexbridge.pipelines.configuration import load_config

CONFIG, PAIR = load_config(), ("en", "es")
SENTENCES = [
    ("git saves file", "git guarda archivo"),
    ("git saves file", "git guarda archivo file"),
    ("git opens file", "git abre archivo"),
    ("web once lost", "web vez ."),
    ("web", "red"),
]
DICTIONARY = {"file": ["file", "archivo"], "saves": ["guarda"], "once": ["vez"], "web": ["red"]}
DICTIONARY |= {"lost": ["perdido"], "opens": ["opens"]}


@pytest.fixture(scope="module")
def languages():
    texts = {
        c: {str(n): row[k].split() for n, row in enumerate(SENTENCES)} for k, c in enumerate(PAIR)
    }
    return describe(Corpus.build(texts, Split(list(texts["en"]), []), 1), PAIR, 1, {})


def test_the_text_says_which_words_are_kept(languages):
    sources, targets = (side.spellings.words for side in languages)
    found = answers(*languages, DICTIONARY)
    assert {sources[n]: (a.kind, {targets[t] for t in a.targets}) for n, a in found.items()} == {
        "git": (Kind.KEPT, {"git"}),
        "file": (Kind.TRANSLATED, {"archivo"}),
        "saves": (Kind.TRANSLATED, {"guarda"}),
        "once": (Kind.SEEN_ONCE, {"vez"}),
        "web": (Kind.MOSTLY_KEPT, {"web", "red"}),
        "lost": (Kind.UNCOVERED, set()),
    }


def test_scores_of_a_known_lexicon(languages):
    sources, targets = (side.spellings.words for side in languages)
    table = np.zeros((len(sources), len(targets)))
    entries = {
        "git git": 1,
        "file file": 0.9,
        "file archivo": 0.5,
        "saves guarda": 0.9,
        "saves .": 1,
    }
    for entry, score in entries.items():
        source, target = entry.split()
        table[sources.index(source), targets.index(target)] = score
    assert genre_table.measure(csr_array(table), *languages, answers(*languages, DICTIONARY)) == {
        "translated": (50, 2),
        "common": (None, 0),
        "seen_once": (0, 1),
        "kept": (100, 1),
        "near_0.9": (50, 2),
        "calibration_error": (pytest.approx(80 / 3), 3),
    }


def test_a_direction_without_a_dictionary_gets_the_other_turned_round(write):
    found = read_dictionaries([PAIR], [write("en-es.txt", "dog perro\nhound perro\n")])
    assert found["es", "en"] == {"perro": ["dog", "hound"]}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A corpus with its aligner and its dictionary."""
    folder = tmp_path_factory.mktemp("genre")
    texts = [folder / code for code in PAIR]
    for path, side in zip(texts, zip(*news(400, Random(1)), strict=True), strict=True):
        path.write_text("\n".join(side), "utf-8")
    (folder / "dictionary").write_text("\n".join(map(" ".join, news_dictionary())), "utf-8")
    tokenizing = CONFIG.language_defaults.tokenizing
    genre_corpora.save_corpus(list(PAIR), [], 300, tokenizing, 0, texts, folder / "corpus")
    lexicons.aligners(CONFIG.aligner, 1, folder / "corpus", folder / "aligners", folder / "record")
    return folder


def collect(folder, test_words):
    files = {name: folder / name for name in ("corpus", "aligners", "out")}
    gold = {"dictionaries": [folder / "dictionary"], "test_words": test_words}
    ranker_examples.collect([PAIR], 0, neural=None, **gold, **files)
    return ranker_examples.Examples.load(files["out"])


def test_a_test_word_is_in_no_example_in_either_direction(folder, write):
    barred = write("es-en.txt", "perro\ngato\n")
    assert len(collect(folder, []).sizes) - len(collect(folder, [barred]).sizes) == 4


@pytest.mark.slow
def test_a_fitted_ranker_is_right_and_calibrated_and_gives_the_table(folder):
    found, weights = collect(folder, []), folder / "weights.json"
    ranker_fitting.fit(CONFIG.ranker.fitting.changed(epochs=30), 1, [folder / "out"], weights)
    ranker = Ranker.load(weights)
    assert not ranker.first[np.isin(ranker.features, VECTOR_FEATURES)].any()
    words = np.repeat(np.arange(len(found.sizes)), found.sizes)
    features = dict(zip(found.names, found.features.T, strict=True))
    probabilities = ranker.probabilities(Candidates(words, words, features))
    assert probabilities.sum() == pytest.approx(found.right.sum(), rel=0.1)

    files = {name: folder / name for name in ("corpus", "aligners")}
    gold, out = [folder / "dictionary"], folder / "news.json"
    genre_table.score(
        [PAIR], PAIR, **files, neural=None, eflomal=[], weights=weights, dictionaries=gold, out=out
    )
    genre_table.table({"news": "news"}, {}, [out], gold, folder / "genres.csv")
    table = read_table(folder / "genres.csv").set_index(["corpus", "score"])
    assert float(table.quick["mean", "translated"]) > max(
        95, float(table.links["news", "translated"])
    )
    assert (table.quick["news", "kept"], table.eflomal["news", "kept"]) == ("100.0", "")
    assert "kept" in json.loads((folder / "genres.provenance.json").read_bytes())["metrics"]


def genre_plan(overlay):
    return Plan(load_config({"synthetic_verses": 100} | overlay))


def test_a_corpus_is_config_alone_and_its_genre_stays_out_of_its_weights():
    law = {"genre": "news", "pair": "it-en", "text": "law.tmx", "samples": [100]}
    genres = genre_plan({"genres": {"corpora": {"law": law}}})
    assert genres.corpora["law.100"].sentences == 100
    assert genres.directions("law") == [["it", "en"]]
    assert [(row.language_set, row.pair) for row in genres.genre_tests("law")] == [
        ("es_fr_it_en", "it-en")
    ]
    assert "git_de.400" in genres.other_genres("news")
    assert not [name for name in genres.other_genres("news") if name.startswith(("law", "news"))]


def test_a_corpus_without_a_listed_dictionary_takes_muses():
    [path] = genre_plan({"dictionaries": {"en-tr": None}}).genre_dictionaries("news_tr")
    assert path.endswith("muse/en-tr.txt")
