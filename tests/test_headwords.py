from collections import Counter
from itertools import product
from random import Random

import numpy as np
import pytest
from scipy.sparse import csr_array

from lexbridge.lexicon.headwords import find_heads, find_headwords
from lexbridge.lexicon.morphology import _cluster, _StemPairs
from linked_text import linked_text


def invented_words(draw, count, syllables):
    letters = list(product("bdfghjlprsvz", "aeiou"))
    return ["".join(map("".join, draw.sample(letters, syllables))) for _ in range(count)]


def heads_of(text):
    """Each source word's headword."""
    words, heads = text.source.words, find_heads(text)[0]
    return {word: words[head] for word, head in zip(words, heads, strict=True)}


def inflected_text(prefixes, suffixes, stems=(), sound_change=str):
    """An invented language whose words are linked to one word each of an uninflected one."""
    draw = Random(0)
    roots = [*stems, *invented_words(draw, 60, 3)]
    meanings = dict(zip(roots, invented_words(draw, len(roots), 4), strict=True))
    pairs, root_of = [], {}
    for _ in range(300):
        chosen = draw.sample(roots, 4)
        forms = [draw.choice(prefixes) + root + draw.choice(suffixes) for root in chosen]
        forms = list(map(sound_change, forms))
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
    counts = [headword.together for headword in headwords]
    assert counts == sorted(counts, reverse=True)
    for headword in headwords:
        forms = headword.forms.split()
        [root] = {root_of[form] for form in forms}
        assert headword.source in forms
        assert (headword.rank, headword.target) == (1, meanings[root])
        assert headword.together == sum(map(text.source.strings.count, forms))
    assert all(headword.forms == headword.source for headword in uninflected)
    assert {word.target for word in uninflected} <= {word.source for word in headwords}


def test_the_bare_form_heads_its_group():
    text, _, meanings = inflected_text([""], ["", "ler", "ler", "lerin"])
    heads = {headword.source for headword in find_headwords(text)[0]}
    assert len(heads & set(meanings)) >= 0.9 * len(meanings)


def test_words_that_only_begin_alike_stay_apart():
    text, _, _ = inflected_text([""], ["", "ler", "de"], stems=["karata", "karatuv"])
    head_of = heads_of(text)
    assert head_of["karatade"] == head_of["karataler"] != head_of["karatuvler"]


def test_a_stem_whose_last_sound_changes_is_one_headword():
    stems = ["kitap", "dolap", "sebep", "mektup"]
    suffixes = ["", "ler", "de", "in", "imiz", "i"]
    text, root_of, _ = inflected_text([""], suffixes, stems, lambda form: voiced(form, stems))
    groups = [set(word.forms.split()) for word in find_headwords(text)[0]]
    assert {"kitap", "kitapler", "kitapde", "kitabi", "kitabin", "kitabimiz"} in groups
    for stem in stems:
        assert {form for form, root in root_of.items() if root == stem} in groups


def voiced(form, stems):
    """A stem's last p becomes b before a vowel, as in Turkish."""
    for stem in stems:
        form = form.replace(f"{stem}i", f"{stem[:-1]}bi")
    return form


@pytest.mark.parametrize(
    ("language", "name", "precision", "recall"),
    [("tr", "tur", 0.87, 0.78), ("sw", "swa", 0.97, 0.6)],
)
def test_headwords_of_real_news_agree_with_a_list_of_lemmas(
    data_file, language, name, precision, recall
):
    def lines(path):
        return data_file(path).read_text("utf-8").splitlines()

    sides = (lines(f"ntrex/newstest2019-{side}.txt") for side in (f"ref.{name}", "src.eng"))
    text = linked_text(list(zip(*sides, strict=True)), (language, "en"))
    heads = heads_of(text)
    rows = (line.split("\t") for line in lines(f"lemmas/{language}.tsv"))
    pairs = [(heads[form], lemma) for form, lemma in rows if form in heads]
    shared = Counter(pairs)
    for side, floor in enumerate([precision, recall]):  # B-cubed
        sizes = Counter(pair[side] for pair in pairs)
        assert np.mean([shared[pair] / sizes[pair[side]] for pair in pairs]) >= floor


@pytest.mark.parametrize(("links", "groups"), [(1, 1), (5, 2)])
def test_a_rare_stem_does_not_chain_two_that_are_translated_differently(links, groups):
    pairs = _StemPairs(np.array([1, 1]), np.array([0, 2]), *np.zeros((4, 2), int))
    translations = csr_array(np.array([[links, 0], [0, 0], [0, links]], float))
    assert len(set(_cluster(pairs, np.array([0.9, 0.8]), 0.5, translations))) == groups
