from dataclasses import replace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexbridge.corpus.prepared import Corpus, Split, draw_split, seeded_order
from lexbridge.corpus.sentences import UNK, Sentences
from lexbridge.errors import LexbridgeError
from lexbridge.settings.corpus import Splitting

IDS = [str(number) for number in range(100)]


def lists(sentences):
    return [ids.tolist() for ids in np.split(sentences.ids, sentences.starts[1:])]


@given(st.lists(st.lists(st.integers(3, 9), max_size=5), min_size=1))
def test_sentences_behave_like_lists(text):
    sentences = Sentences.join(text)
    assert lists(sentences.take(np.arange(len(text))[::-2])) == text[::-2]
    assert lists(sentences.enclose(1, 2)) == [[1, *each, 2] if each else [] for each in text]
    assert sentences.ids[sentences.mirror].tolist() == [w for each in text for w in each[::-1]]


def test_split_draws_from_shared_verses_whatever_their_order():
    options = {"settings": Splitting(train=50, dev=10, train_on_dev=False), "partial": False}
    split = draw_split([IDS, IDS[20:]], seed=0, **options)
    assert (len(split.train), len(split.dev), len({*split.train, *split.dev})) == (50, 10, 60)
    assert {*split.train, *split.dev} <= set(IDS[20:])
    assert split == draw_split([IDS[:19:-1], IDS], seed=0, **options)
    assert split != draw_split([IDS, IDS[20:]], seed=1, **options)


def test_a_small_partial_corpus_trains_on_all_but_its_complete_dev_verses():
    split = draw_split(
        [IDS, IDS[:90], IDS[:30]],
        Splitting(train=999, dev=999, train_on_dev=False),
        0,
        partial=True,
    )
    assert (len(split.train), len(split.dev)) == (72, 18)
    assert set(split.dev) <= set(IDS[:30])


def test_corpora_with_other_ids_are_refused():
    with pytest.raises(LexbridgeError, match="share 0 sentences or verse ids"):
        draw_split(
            [IDS[:50], IDS[50:]], Splitting(train=9, dev=1, train_on_dev=False), 0, partial=False
        )


@given(st.sets(st.sampled_from(IDS)))
def test_seeded_order_of_a_subset_is_the_wholes(subset):
    assert seeded_order(subset, 3) == [key for key in seeded_order(IDS, 3) if key in subset]


def test_vocabulary_comes_from_training_verses_and_survives_saving(tmp_path):
    texts = {
        "xx": {"1": ["<unk>", "b", "b", "once"], "2": ["b", "<unk>"], "3": ["once", "once", "b"]},
        "yy": {"2": ["é", "é"], "3": ["é"]},
    }
    Corpus.build(texts, Split(["1", "2"], ["3"]), 2).save(tmp_path / "corpus")
    corpus = Corpus.load(tmp_path / "corpus")
    assert [v.words for v in corpus.vocabularies.values()] == [["b", "<unk>"], ["é"]]
    assert lists(corpus.train["xx"]) == [[4, 3, 3, UNK], [3, 4]]
    assert lists(corpus.train["yy"]) == [[], [3, 3]]
    assert lists(corpus.dev["xx"]) == [[UNK, UNK, 3]]
    with pytest.raises(LexbridgeError, match="min_count"):
        Corpus.build(texts, Split(["1", "2"], ["3"]), 9)


def test_a_corpus_keeps_its_chosen_pairs(tmp_path):
    corpus = Corpus.build({code: {"1": ["a"]} for code in ("fr", "de", "en")}, Split(["1"], []), 1)
    assert corpus.pairs == [("de", "en"), ("de", "fr"), ("en", "fr")]
    replace(corpus, chosen_pairs=(("de", "fr"),)).save(tmp_path / "corpus")
    assert Corpus.load(tmp_path / "corpus").pairs == [("de", "fr")]
