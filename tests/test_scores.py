import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexbridge.cli import main
from lexbridge.corpus.sentences import Sentences
from lexbridge.evaluation import neighbours
from lexbridge.evaluation.neighbours import Ranked, gold_ranks, retrieval_accuracy, summarise
from lexbridge.experiments.papers import published_p_at_1
from lexbridge.formats.vectors import Vectors

SPANISH = "uno 1 0 0\ndos 0 1 0\ntres 0 0.9 0.1\n"
ENGLISH = "one 1 0 0\ntwo 0 1 0\nthree 0 0 1\n"


@given(st.integers(1, 15), st.integers(1, 15), st.integers(1, 12), st.integers(1, 60))
def test_blockwise_csls_is_the_definition(rows, columns, k, block):
    rng = np.random.default_rng(0)
    x, y = rng.normal(size=(rows, 4)), rng.normal(size=(columns, 4))
    cos = x @ y.T / np.outer(np.linalg.norm(x, axis=1), np.linalg.norm(y, axis=1))
    expected = 2 * cos - np.sort(cos, 1)[:, -k:].mean(1)[:, None] - np.sort(cos, 0)[-k:].mean(0)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(neighbours, "_BLOCK_SCORES", block)
        found = np.concatenate(list(neighbours.csls_blocks(x, y, np.arange(rows)[::2], k)))
    np.testing.assert_allclose(found, expected[::2], atol=1e-9)


def test_collapsed_vectors_do_not_all_rank_first():
    space = Vectors(list("abc"), np.zeros((3, 2), dtype=np.float32))
    ranks = gold_ranks(space, space, {"a": ["a"], "b": ["c", "b"], "c": ["c"]}, 10)
    assert {word: ranked.rank for word, ranked in ranks.items()} == {"a": 1, "b": 2, "c": 3}


def test_summary_of_known_ranks():
    scores = summarise([Ranked(n, -n) for n in [1] * 50 + [5] * 20 + [10] * 20 + [20] * 10])
    expected = [50, 70, 90, 0.565, 40.383, 59.617, 100, 100, 100]
    assert list(vars(scores).values()) == pytest.approx(expected, abs=1e-3)


def test_retrieval_skips_unknown_words_and_missing_verses():
    vectors = dict.fromkeys("ab", np.eye(4))
    a, b = Sentences.join([[3, 0], [4], [5], [6], [3]]), Sentences.join([[3], [4], [6], [5], []])
    assert retrieval_accuracy(vectors, {"a": a, "b": b}) == 50


def test_published_figures_belong_to_a_method_and_a_set():
    assert published_p_at_1("sentence_id", ["es", "en"], "es-en") == 53.7
    assert published_p_at_1("sentence_id", ["es", "fr", "it", "en"], "es-en") == 54.7
    assert published_p_at_1("variant", ["es", "en"], "es-en") is None


def bli(write, dictionary, *options, english=ENGLISH):
    files = write("es.vec", SPANISH), write("en.vec", english), write("d.txt", dictionary)
    return main(["bli", *map(str, files), *options])


def test_bli_command(write, capsys):
    dictionary = "Uno ONE\ndos pair\ndos two\ntres two\ncuatro four\n"
    assert bli(write, dictionary, "--json") == 0
    scores = json.loads(capsys.readouterr().out)
    expected = {"p_at_1": 100, "p_at_5": 100, "p_at_10": 100, "mrr": 1, "coverage": 75, "words": 3}
    assert scores.items() >= expected.items()
    assert bli(write, "uno one\ndos three") == 0
    assert capsys.readouterr().out.startswith("P@1       50.0%")


@pytest.mark.parametrize(
    ("dictionary", "english", "message"),
    [
        ("one uno\ntwo dos", ENGLISH, "wrong direction"),
        ("eins one", ENGLISH, "nothing to score"),
        ("uno one", "one 1 0", "not in one space"),
    ],
)
def test_bli_refuses_rather_than_score_zero(write, capsys, dictionary, english, message):
    assert bli(write, dictionary, english=english) == 1
    assert message in capsys.readouterr().err
