"""The rules by which genres are scored, and fitting the ranker."""

import gzip
import io
import json
import tarfile
from random import Random
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.sparse import csr_array

from lexbridge.corpus.prepared import Corpus, Split
from lexbridge.errors import ConfigError, LexbridgeError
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
from lexbridge.weights import shipped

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


def collect(folder, samples=(), dictionary="dictionary"):
    listed, out = dictionary and folder / dictionary, folder / "out"
    ranker_examples.collect(PAIR, samples, CONFIG.aligner, 0, folder / "corpus", None, listed, out)
    return ranker_examples.Examples.load(out)


def test_a_part_of_a_corpus_has_only_its_own_words():
    texts = {"en": {"1": ["a", "a"], "2": ["b", "c", "c"]}, "es": {"1": ["x"], "2": ["y"]}}
    part = genre_corpora.part_of(Corpus.build(texts, Split(["1", "2"], [])), slice(1, None))
    assert part.words == {"en": ["c", "b"], "es": ["y"]}


def test_an_answer_key_has_the_pairs_with_enough_links_and_a_large_enough_share():
    links = csr_array(np.array([[20, 5, 3], [0, 1.4, 0], [0, 0, 1.5]]))
    aligner = SimpleNamespace(words=["abc", "xyz"], links=links)
    assert ranker_examples.answer_key(aligner) == {"a": ["x", "y"], "c": ["z"]}


def test_a_sample_is_labelled_by_the_other_sentences_alone(folder, monkeypatch):
    aligned, train = [], ranker_examples.train_aligners

    def noting(text, settings):
        aligned.append(len(text.train["en"]))
        return train(text, settings)

    monkeypatch.setattr(ranker_examples, "train_aligners", noting)
    found = collect(folder, dictionary=None)
    assert aligned == [240, 60]
    likeness = found.features[:, found.names.index("likeness")]
    assert likeness[found.right].mean() > likeness[~found.right].mean() + 0.1
    with pytest.raises(LexbridgeError, match="over half"):
        collect(folder, [151])


def debian_package(path, text):
    packed, archive = gzip.compress(text.encode()), io.BytesIO()
    with tarfile.open(fileobj=archive, mode="w:xz") as files:
        member = tarfile.TarInfo("./usr/share/dictd/freedict-eng-bul.dict.dz")
        member.size = len(packed)
        files.addfile(member, io.BytesIO(packed))
    path.write_bytes(b"!<arch>\n" + b"data.tar.xz".ljust(58) + b"`\n" + archive.getvalue())
    return path


def test_wikdicts_words_are_read_without_their_glosses_and_no_other_package_is(tmp_path):
    entries = (
        "Dog /dog/ <n>\nperro, ca\u0301n, perro grande 2.\nanimal\n 3.\nscoundrel\n"
        "hot dog <n>\nperrito\n"
        "run //ran// <v>\n1. correr\nhurry\n2. fluir\nflow\n"
    )
    path = debian_package(tmp_path / "a.deb", "FreeDict+WikDict dictionary\n" + entries)
    expected = {"dog": ["perro", "can"], "run": ["correr", "fluir"]}
    assert ranker_examples.read_wikdict(path, PAIR) == expected
    with pytest.raises(LexbridgeError, match="not a package"):
        ranker_examples.read_wikdict(debian_package(path, "FreeDict, GPL\n" + entries), PAIR)


@pytest.mark.slow
def test_a_fitted_ranker_is_right_and_calibrated_and_gives_the_table(folder):
    found, weights = collect(folder), folder / "weights.json"
    settings, credits = CONFIG.ranker.fitting.changed(epochs=30), [{"credit": "A", "licence": "B"}]
    ranker_fitting.fit(settings, 1, credits, [folder / "out"], weights)
    ranker = Ranker.load(weights)
    assert ranker.weights.sources == credits
    assert not ranker.weights.arrays["first"][np.isin(found.names, VECTOR_FEATURES)].any()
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


def test_a_corpus_is_config_alone_and_its_genre_and_its_text_stay_out_of_its_weights():
    law = {"genre": "news", "pair": "it-en", "text": "software/python-docs-fr.tar.gz"}
    genres = genre_plan({"genres": {"corpora": {"law": law}}})
    assert genres.directions("law") == [["it", "en"]]
    left_out = set(genres.fitting_corpora()) - set(genres.fitting_corpora("news"))
    assert {name.partition("_")[0] for name in left_out} == {"news", "python"}
    assert not [name for name in genres.fitting_corpora("news") if name.startswith("news")]


def real_plan(tmp_path, monkeypatch, corpus):
    monkeypatch.setenv("LEXBRIDGE_DATA", str(tmp_path))
    return Plan(load_config({"genres": {"for_fitting": {"news_fi": corpus}}}))


@pytest.mark.parametrize("corpus", [{"dictionary": "muse/en-fi.txt"}, {"text": "sap/manual.tmx"}])
def test_no_ranker_is_fitted_on_a_non_commercial_text_or_dictionary(tmp_path, monkeypatch, corpus):
    with pytest.raises(ConfigError, match="may not be used commercially"):
        real_plan(tmp_path, monkeypatch, corpus).ranker_credits()


def test_the_shipped_ranker_credits_the_default_corpora(tmp_path, monkeypatch):
    assert shipped("ranker").sources == real_plan(tmp_path, monkeypatch, {}).ranker_credits()


def test_a_corpus_without_a_listed_dictionary_takes_muses():
    [path] = genre_plan({"dictionaries": {"en-tr": None}}).genre_dictionaries("news_tr")
    assert path.endswith("muse/en-tr.txt")
