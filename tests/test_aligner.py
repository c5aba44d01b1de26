from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexbridge.alignment import hmm
from lexbridge.alignment.aligner import align_tokens
from lexbridge.alignment.grid import Grid
from lexbridge.alignment.phrases import consistent_spans, phrase_pairs
from lexbridge.alignment.spelling import Spellings
from lexbridge.alignment.symmetrize import HEURISTICS, POSTERIOR, symmetrize
from lexbridge.corpus.sentences import Sentences
from lexbridge.errors import LexbridgeError
from lexbridge.evaluation.aer import alignment_scores
from lexbridge.formats.pharaoh import read_gold
from lexbridge.lexicon.induction import train_aligners
from toy import toy_corpus, toy_rows


def test_forward_backward_equals_the_sum_over_all_paths():
    rng = np.random.default_rng(0)
    states, steps = np.array([3, 2]), np.array([2, 3])
    emissions, unlinked = rng.random((3, 2, 3), np.float32), rng.random((3, 2), np.float32)
    emissions[2, 0] = emissions[:, 1, 2] = 0
    jumps = rng.random(hmm.JUMPS)
    expected, taken = np.zeros_like(emissions), np.zeros(hmm.JUMPS)
    for row in range(2):
        paths = []
        for path in product([None, *range(states[row])], repeat=steps[row]):
            at, chance, moves = -1, 1.0, []
            for step, state in enumerate(path):
                if state is None:
                    chance *= unlinked[step, row]
                    continue
                weights = jumps[hmm.REACH + np.arange(states[row]) - at]
                chance *= weights[state] / weights.sum() * emissions[step, row, state]
                moves.append((step, state, hmm.REACH + state - at))
                at = state
            paths.append((chance * jumps[hmm.REACH + states[row] - at], moves))
        total = sum(chance for chance, _ in paths)
        for chance, moves in paths:
            for step, state, jump in moves:
                expected[step, row, state] += chance / total
                taken[jump] += chance / total
    found = hmm.posteriors(emissions, unlinked, states, steps, jumps)
    assert found[0] == pytest.approx(expected, abs=1e-5)
    assert found[1] == pytest.approx(taken, abs=1e-5)


sentence = st.lists(st.integers(0, 6), max_size=6)


@given(st.lists(st.tuples(sentence, sentence), min_size=1, max_size=12))
def test_the_grid_holds_each_meeting_of_two_words_once(pairs):
    grid = Grid(*map(Sentences.join, zip(*pairs, strict=True)))
    cells = [n for batch in grid.batches for n in batch.pairs.ravel() if n < len(grid)]
    expected = [met for first, second in pairs for met in product(first, second)]
    assert sorted((grid.words[0][n], grid.words[1][n]) for n in cells) == sorted(expected)


@pytest.fixture(scope="module")
def links():
    corpus = toy_corpus(300, ("en", "es"), min_count=1)
    aligner = train_aligners(corpus, 3, 5)["en", "es"]
    words = [own.words for own in corpus.vocabularies.values()]

    def find(*pairs, how=POSTERIOR):
        return align_tokens(aligner, words, [[s.split() for s in pair] for pair in pairs], how)

    return find


SWAPPED = {(0, 0), (1, 2), (2, 1), (3, 3), (4, 4), (5, 5), (6, 6)}


@pytest.mark.parametrize("how", [POSTERIOR, *HEURISTICS])
def test_a_new_sentence_is_aligned_across_word_order(links, how):
    pair = "the red fox stole the drum .", "el zorro rojo robó el tambor ."
    assert links(pair, ("", "el"), how=how) == [SWAPPED, set()]


def test_unseen_words_are_aligned_by_stem_and_by_spelling(links):
    by_stem = "the whiter monkeys saw the egg .", "el monos blancos vio el huevo ."
    by_spelling = "the electric zebra saw the egg .", "el cebra eléctrico vio el huevo ."
    assert links(by_stem, by_spelling) == [SWAPPED, SWAPPED]


def test_symmetrisation_known_answers():
    forward, reverse = {(0, 0), (0, 1), (3, 3), (0, 5)}, {(0, 0), (1, 1), (5, 6)}
    assert symmetrize(forward, reverse, "intersect") == {(0, 0)}
    grown = {(0, 0), (0, 1), (1, 1)}
    assert symmetrize(forward, reverse, "grow-diag") == grown
    assert symmetrize(forward, reverse, "grow-diag-final-and") == grown | {(3, 3), (5, 6)}
    assert symmetrize(forward, reverse, "grow-diag-final") == forward | reverse


def test_gold_links_and_aer(write):
    gold = read_gold(write("gold", "1-1 2-2 2p3\n"), 1)
    assert gold == [({(0, 0), (1, 1)}, {(0, 0), (1, 1), (1, 2)})]
    scores = alignment_scores([{(0, 0), (1, 2), (4, 4)}], gold)
    assert scores == pytest.approx({"aer": 40, "precision": 200 / 3, "recall": 50})
    with pytest.raises(LexbridgeError, match="line 1: '0-1'"):
        read_gold(write("gold", "0-1\n"), 1)


def test_spellings_compare_across_scripts():
    ours, theirs = Spellings(["Давид", "Philippa", "犬"]), Spellings(["david", "filipa", "quan"])
    assert ours.likeness(theirs, np.arange(3), np.arange(3)).tolist() == [1, 1, 0]
    assert Spellings(["walked", "walks", "wall", "歩く", "歩いた"]).stems(4).tolist() == [
        0,
        0,
        1,
        2,
        2,
    ]


def test_phrase_spans_keep_their_links_inside():
    spans = [
        (s.start, s.stop, t.start, t.stop) for s, t in consistent_spans({(0, 0), (1, 2), (2, 1)})
    ]
    assert spans == [(0, 1, 0, 1), (0, 3, 0, 3), (2, 3, 1, 2), (1, 3, 1, 3), (1, 2, 2, 3)]


def test_phrase_pairs_are_translations():
    pairs = [
        [row[code].lower().split() for code in ("en", "ja")] for row in toy_rows("village", 200)
    ]
    found = phrase_pairs(pairs, 0)
    assert (("big", "man"), ("大きい", "男")) in found
    assert len(found) == len(set(found))
