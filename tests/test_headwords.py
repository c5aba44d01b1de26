from itertools import product
from random import Random

import numpy as np
import pytest
from scipy.sparse import csr_array

from lexbridge.lexicon.headwords import find_headwords
from lexbridge.lexicon.morphology import _cluster, _StemPairs
from linked_text import linked_text


def invented_words(draw, count, syllables):
    letters = list(product("bdfghjlprsvz", "aeiou"))
    return ["".join(map("".join, draw.sample(letters, syllables))) for _ in range(count)]


def inflected_text(prefixes, suffixes, stems=()):
    """An invented language whose words are linked to one word each of an uninflected one."""
    draw = Random(0)
    roots = [*stems, *invented_words(draw, 60, 3)]
    meanings = dict(zip(roots, invented_words(draw, len(roots), 4), strict=True))
    pairs, root_of = [], {}
    for _ in range(300):
        chosen = draw.sample(roots, 4)
        forms = [draw.choice(prefixes) + root + draw.choice(suffixes) for root in chosen]
        root_of |= zip(forms, chosen, strict=True)
        pairs.append((" ".join(forms), " ".join(meanings[root] for root in chosen)))
    links = [(number, place, place) for number in range(len(pairs)) for place in range(4)]
    return linked_text(pairs, ("xx", "yy"), links), root_of, meanings


@pytest.mark.parametrize(
    ("prefixes", "suffixes"),
    [
        ([""], ["", "", "ler", "lerin", "de", "den", "imiz", "lerimizden"]),
        (["ku", "wata", "wana", "nita", "nili", "tuna", "tume", "ali"], [""]),
        (["ku", "wata", "nili", "tuna"], ["", "ka", "ni"]),
    ],
    ids=["suffixes", "prefixes", "both"],
)
def test_forms_are_grouped_under_one_of_them_with_their_links_pooled(prefixes, suffixes):
    text, root_of, meanings = inflected_text(prefixes, suffixes)
    headwords, uninflected = find_headwords(text)
    assert len(headwords) <= len(meanings) + 2
    assert [headword.count for headword in headwords] == sorted(
        (headword.count for headword in headwords), reverse=True
    )
    for headword in headwords:
        [root] = {root_of[form] for form in headword.forms}
        [translation] = headword.translations
        assert headword.word in headword.forms
        assert (translation.word, translation.count) == (meanings[root], headword.count)
    assert all(len(headword.forms) == 1 for headword in uninflected)
    assert {word.translations[0].word for word in uninflected} <= {word.word for word in headwords}


def test_the_bare_form_heads_its_group():
    text, _, meanings = inflected_text([""], ["", "ler", "ler", "lerin"])
    heads = {headword.word for headword in find_headwords(text)[0]}
    assert len(heads & set(meanings)) >= 0.9 * len(meanings)


def test_words_that_only_begin_alike_stay_apart():
    text, _, _ = inflected_text([""], ["", "ler", "de"], stems=["karata", "karatuv"])
    head_of = {form: word.word for word in find_headwords(text)[0] for form in word.forms}
    assert head_of["karatade"] == head_of["karataler"] != head_of["karatuvler"]


@pytest.mark.parametrize(("links", "groups"), [(1, 1), (5, 2)])
def test_a_rare_stem_does_not_chain_two_that_are_translated_differently(links, groups):
    pairs = _StemPairs(np.array([1, 1]), np.array([0, 2]), *np.zeros((4, 2), int))
    translations = csr_array(np.array([[links, 0], [0, 0], [0, links]], float))
    assert len(set(_cluster(pairs, np.array([0.9, 0.8]), translations))) == groups
