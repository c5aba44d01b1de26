"""The shipped ranker, on generated text with known answers and on real text."""

import json
from dataclasses import replace
from random import Random

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexbridge.corpus.prepared import Corpus, Split
from lexbridge.corpus.tokenizers import Tokenizer
from lexbridge.errors import LexbridgeError
from lexbridge.experiments.demo import COGNATES, DOMAINS, NAMES, STRAYS, news, news_dictionary
from lexbridge.experiments.genre_corpora import answers, prepared_text, read_dictionaries
from lexbridge.experiments.genre_table import measure
from lexbridge.lexicon.features import directions
from lexbridge.lexicon.induction import (
    Ranker,
    describe,
    induce,
    lexicon_of_links,
    train_aligners,
    weights_file,
)
from lexbridge.pipelines.configuration import load_config

CONFIG, RANKER = load_config(), Ranker.load(weights_file(None))
SPELLING = ("same string", "same sounds", "likeness", "close likeness", "contained", "same start")
SPELLING += ("same end",)


class Text:
    """Pairs of sentences, in English and in another language."""

    def __init__(self, pairs, code="es"):
        self.pair, split = ("en", code), Tokenizer("words", "en")
        sides = [{str(n): split(pair[side]) for n, pair in enumerate(pairs)} for side in (0, 1)]
        texts = dict(zip(self.pair, sides, strict=True))
        self.corpus = Corpus.build(texts, Split(list(sides[0]), []), 1)
        self.aligners = train_aligners(self.corpus, CONFIG.aligner)

    def firsts(self, ranker=RANKER, back=False):
        """Each word's first candidate, and its score."""
        pair = self.pair[::-1] if back else self.pair
        scores = induce(self.corpus, self.aligners, ranker, 1, 8, 0).lexicons[pair].toarray()
        sources, targets = (self.corpus.vocabularies[code].words for code in pair)
        return {
            w: (targets[row.argmax()], row.max()) for w, row in zip(sources, scores, strict=True)
        }


def precision(firsts, gold):
    found = {word: (word, first) in gold for word, (first, _) in firsts.items()}
    return np.mean([found[word] for word in {word for word, _ in gold} & set(found)])


def flipped(*names):
    weights = RANKER.weights
    signs = np.array([-1 if name.endswith(names) else 1 for name in weights.features], np.float32)
    assert (signs < 0).sum() >= len(names)
    first = weights.arrays["first"] * signs[:, None]
    return Ranker(replace(weights, arrays={**weights.arrays, "first": first}))


@pytest.fixture(scope="module")
def text():
    return Text(news(400, Random(0)))


def test_inflected_words_and_rare_cognates_are_right_both_ways(text):
    gold = set(news_dictionary())
    assert precision(text.firsts(), gold) > 0.93
    assert precision(text.firsts(back=True), {pair[::-1] for pair in gold}) > 0.93
    assert precision(text.firsts(), {(word.en, word.es) for word in COGNATES}) > 0.9


@pytest.mark.parametrize("names", [SPELLING, ("cosine", "product"), ("links",)])
def test_each_kind_of_feature_pulls_the_right_way(text, names):
    gold = set(news_dictionary())

    def expected_right(firsts):
        return sum(score for word, (first, score) in firsts.items() if (word, first) in gold)

    assert expected_right(text.firsts(flipped(*names))) < 0.99 * expected_right(text.firsts())


def test_a_name_is_kept_and_a_word_that_strays_untranslated_is_not(text):
    firsts, gold = text.firsts(), dict(news_dictionary())
    assert {firsts[name.lower()][0] for name in NAMES} == {name.lower() for name in NAMES}
    assert [firsts[word][0] for word in STRAYS] == [gold[word] for word in STRAYS]


def test_a_look_alike_that_never_meets_the_word_is_a_weak_guess():
    pairs = [
        *news(200, Random(0)),
        ("The dog saw janna.", "El perro vio."),
        ("The cat.", "El gato yana."),
    ]
    assert Text(pairs).firsts(back=True)["yana"][1] < 0.4


def test_a_verb_with_new_prefixes_is_glossed_by_its_root():
    """Each form is seen once or twice, and its prefixes say `they will` or the like."""
    rng = Random(0)
    verbs = [verb for words in DOMAINS.values() for verb in words["verbs"]]
    roots = {
        v.en: "".join(rng.choice("bdgkmnpstz") + rng.choice("aeiou") for _ in "123") for v in verbs
    }
    subjects = {"i": "ni", "we": "tu", "they": "wa", "he": "a", "you": "u"}
    tenses = {"will": "ta", "once": "li", "now": "na", "already": "me"}
    pairs, gold = [], set()
    for _ in range(300):
        subject, tense, verb = (rng.choice(list(words)) for words in (subjects, tenses, roots))
        thing = rng.choice(DOMAINS["village"]["things"])
        form = subjects[subject] + tenses[tense] + roots[verb]
        pairs.append((f"{subject} {tense} {verb} the {thing.en}", f"{form} {thing.es}"))
        gold.add((form, verb))
    assert precision(Text(pairs, "sw").firsts(back=True), gold) > 0.85


@given(st.lists(st.tuples(*[st.text("ab 語.1", min_size=1, max_size=9)] * 2), max_size=5))
def test_any_text_gives_probabilities(pairs):
    text = Text([("a", "!"), *pairs])
    for scores in induce(text.corpus, text.aligners, RANKER, 1, 8, 0).lexicons.values():
        assert ((scores.data >= 0) & (scores.data <= 1)).all()


def test_weights_that_do_not_fit_are_refused(text, tmp_path):
    (path := tmp_path / "weights.json").write_text(json.dumps({"features": [], "bias": [0]}))
    with pytest.raises(LexbridgeError, match="doesn't hold a ranker's weights"):
        Ranker.load(path)
    with pytest.raises(LexbridgeError, match="another version's features"):
        text.firsts(Ranker(replace(RANKER.weights, features=["chance"])))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("files", "code", "floor"),
    [
        (["software/git.de.po"], "de", 76),
        (["ntrex/newstest2019-src.eng.txt", "ntrex/newstest2019-ref.tur.txt"], "tr", 63),
    ],
)
def test_real_text_stays_above_its_floor(data_file, files, code, floor):
    pair, tokenizing = ("en", code), CONFIG.language_defaults.tokenizing
    corpus = prepared_text(pair, list(map(data_file, files)), tokenizing, 0).corpus
    [(order, aligner)] = train_aligners(corpus, CONFIG.aligner).items()
    aligner, languages = (
        aligner if order == pair else aligner.reversed(),
        describe(corpus, pair, 1, {}),
    )
    gold = answers(*languages, read_dictionaries([pair], [data_file(f"muse/en-{code}.txt")])[pair])
    direction = directions(aligner, *languages)[0]
    lexicon = RANKER.lexicon(direction.candidates(np.array(list(gold))), direction.shape)
    ours, links = (
        {name: value for name, (value, _) in measure(scores, *languages, gold).items()}
        for scores in (lexicon, lexicon_of_links(aligner.links, *languages))
    )
    assert ours["translated"] > max(floor, links["translated"] + 5)
    assert ours["common"] > links["common"]
    assert ours["kept"] >= 97
    assert 82 < ours["near_0.9"] < 96
