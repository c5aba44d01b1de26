import numpy as np
import pytest

from lexbridge.embeddings.subword_init import svd_vectors
from lexbridge.evaluation.neighbours import Ranked, ranks_in, summarise
from lexbridge.experiments.demo import dictionary
from lexbridge.lexicon.induction import Ranker, induce, retrofit, train_aligners, weights_file
from lexbridge.pipelines.configuration import load_config
from lexbridge.reports.lexicon_page import alignment_grids
from toy import p_at_1, toy_corpus

ALIGNER, RANKER = load_config().aligner, Ranker.load(weights_file(None))
CORPUS = toy_corpus(300, min_count=1)
WORDS = {code: known.words for code, known in CORPUS.vocabularies.items()}


@pytest.fixture(scope="module")
def lexicons():
    return induce(CORPUS, train_aligners(CORPUS, ALIGNER), RANKER, 1, 8, 0).lexicons


def test_the_lexicon_is_right_both_ways_and_its_scores_are_probabilities(lexicons):
    pairs = [(ja, en) for ja, en in dictionary("ja") if ja in WORDS["ja"]]
    for (source, target), gold in ((("ja", "en"), pairs), (("en", "ja"), [p[::-1] for p in pairs])):
        scores = lexicons[source, target].toarray()
        best = dict(zip(WORDS[source], np.array(WORDS[target])[scores.argmax(axis=1)], strict=True))
        assert np.mean([best[word] == translation for word, translation in gold]) > 0.95
        assert scores.min() >= 0
        assert 0.7 < scores.max(axis=1).mean() <= scores.max() <= 1


def test_two_languages_that_share_no_sentence_still_get_a_lexicon():
    def lacks(language, number):
        return language == ("es", "ja")[number % 2]

    corpus = toy_corpus(60, ("en", "es", "ja"), lacks, min_count=1)
    aligners = train_aligners(corpus, ALIGNER)
    assert aligners["es", "ja"].links.nnz == 0
    lexicons = induce(corpus, aligners, RANKER, 1, 8, 0).lexicons
    assert 2 * lexicons["es", "ja"].max(axis=1).mean() < lexicons["es", "en"].max(axis=1).mean()


def test_retrofitting_brings_vectors_to_the_lexicon(lexicons):
    rng = np.random.default_rng(0)
    noise = {code: rng.standard_normal((len(words), 64)) for code, words in WORDS.items()}
    assert p_at_1(CORPUS, noise, "ja") < 10
    assert p_at_1(CORPUS, retrofit(noise, lexicons, 0), "ja") > 90


def test_the_svd_of_sentences_finds_translations():
    assert p_at_1(CORPUS, svd_vectors(CORPUS, 24, 0), "ja") > 90


def test_a_translation_that_is_not_proposed_has_no_rank():
    rows = np.array([[0.2, 0.7, -np.inf], [-np.inf] * 3])
    ranks = ranks_in(rows, {"x": ["a"], "y": ["a"]}, {"a": 0})
    assert ranks == {"x": (2, 0.7), "y": (np.inf, -np.inf)}
    assert summarise(ranks.values()).mrr == 0.25


def test_precision_among_the_surest_entries():
    scores = summarise([Ranked(3, 0.1), Ranked(1, 0.9), Ranked(2, 0.2), Ranked(2, 0.8)])
    assert (scores.p_at_1, scores.p_at_1_top_50, scores.p_at_1_top_25) == (25, 50, 100)


def test_the_grids_of_a_page_link_words_to_their_translations():
    pair = CORPUS.pairs[0]
    aligner = train_aligners(CORPUS, ALIGNER)[pair]
    grids = [block.content for block in alignment_grids(pair, CORPUS, aligner)]
    linked = {(grid["target"][j], grid["source"][i]) for grid in grids for i, j in grid["links"]}
    assert len(grids) == 3
    assert len(linked & set(dictionary("ja"))) > len(linked) / 2
