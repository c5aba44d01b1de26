"""Rare names: finding them in the training pairs, spelling new ones, and their stand-ins."""

from itertools import product

import pytest

from lexbridge.errors import LexbridgeError
from lexbridge.pipelines.configuration import command_config
from lexbridge.translation.names import Names, StandIn, Transliterator
from named_text import PEOPLE, PLACE, katakana, named_pairs

ALIGNER = command_config({}, None, 1, "cpu").aligner
OTHER_FORMS = {"Paulus": ["Pauli"], "Galilaya": ["Wagalilaya"], "Пётр": ["Петра"]}
LANGUAGES = ["en", "xx"]


def latin(name):
    return f"{name.lower().replace('j', 'y')}li".title()


@pytest.fixture(scope="module")
def names():
    return Names.learn(named_pairs(latin), LANGUAGES, ALIGNER)


def spelt(names, sentence, terms=()):
    disguise = names.disguise(sentence, dict(terms))
    return {name: spelling for name, (spelling, _) in disguise.names.items()}


def test_known_names_are_looked_up_and_new_ones_transliterated(names):
    sentence = "Whoever Sings, as Mitaruko, Jajaja and Tamijako do."
    assert spelt(names, sentence) == {"Jajaja": "Yayayali", "Tamijako": "Tamiyakoli"}
    assert spelt(names, "Tamijako sings.") == {"Tamijako": "Tamiyakoli"}


def test_a_place_gets_a_place_as_its_stand_in(names):
    disguise = names.disguise("then Jajako sings near Tamija.", {})
    assert disguise.source("then Jajako sings near Tamija.") in [
        f"then {person} sings near {PLACE}." for person in PEOPLE
    ]
    output = disguise.target("kisha Yayakoli imba Tamiyali.")
    assert latin(PLACE) in output
    assert disguise.read(output) == "kisha Yayakoli imba Tamiyali."
    assert disguise.lost("kisha Yayakoli imba Tamiyali.") == 0
    assert disguise.lost("kisha Yayakolili imba Tamiyali.") == 1


def test_new_names_are_copied_where_most_names_are():
    names = Names.learn(named_pairs(lambda name: name.replace("Ta", "Tha")), LANGUAGES, ALIGNER)
    assert spelt(names, "then Tamijako sings.") == {"Tamijako": "Tamijako"}


def test_a_name_in_the_sentence_is_no_stand_in(names):
    disguise = names.disguise("then Jajako and Mitaruko and Kojamita and Tamija", {})
    assert [stand_in.name for _, stand_in in disguise.names.values()] == [PLACE]


def test_a_glossary_spells_a_name_and_keeps_its_longer_terms(names):
    terms = {(5, 11): "Yakobo", (15, 26): "Mlima Tamia"}
    assert spelt(names, "then Jajako at Tamija hill", terms) == {"Jajako": "Yakobo"}


def test_one_side_may_have_no_capitals():
    forward = Names.learn(named_pairs(katakana), LANGUAGES, ALIGNER)
    assert spelt(forward, "then Tamijako sings.") == {"Tamijako": "タミヤコ"}
    backward = Names.learn((pair[::-1] for pair in named_pairs(katakana)), LANGUAGES, ALIGNER)
    assert spelt(backward, "kisha ミミミ imba ルルルルル.") == {"ミミミ": "Mimimi"}


def test_nothing_is_learnt_where_capitals_mark_no_names():
    lower = [(source.lower(), target.lower()) for source, target in named_pairs(latin)]
    assert Names.learn(lower, LANGUAGES, ALIGNER) is None
    nouns = ["".join(letters).title() for letters in product("defgh", repeat=3)]
    german = [*named_pairs(latin), *((f"so {noun} sings.", "basi mtu imba.") for noun in nouns)]
    assert Names.learn(german, LANGUAGES, ALIGNER) is None


def test_a_later_adaptation_adds_to_the_names(names, tmp_path):
    names.save(tmp_path)
    assert Names.load(tmp_path, ["en", "de"]) is None
    earlier = Names.load(tmp_path, LANGUAGES)
    assert earlier == names
    text = [("then Salome sings.", "kisha Salomeo imba."), ("so a king eats.", "basi mfalme kula.")]
    later = Names.learn(text * 3, LANGUAGES, ALIGNER, earlier)
    found = spelt(later, "then King Salome and Jajaja and Mitaruko")
    assert found == {"Salome": "Salomeo", "Jajaja": "Yayayali"}


def test_a_later_adaptation_without_names_keeps_the_earlier_ones(names):
    titles = [("then The Big Table Falls.", "kisha meza kubwa huanguka.")] * 3
    assert Names.learn(titles, LANGUAGES, ALIGNER, names) == names


@pytest.mark.parametrize("content", ['{"languages": ["en", ', '["Peter"]', "{}"])
def test_a_damaged_file_of_names_is_refused_and_a_strangers_is_not_read(tmp_path, content):
    (tmp_path / "names.json").write_text(content, encoding="utf-8")
    with pytest.raises(LexbridgeError, match=r"names\.json can't be read"):
        Names.load(tmp_path, LANGUAGES)
    assert Names.load(tmp_path, None) is None


@pytest.mark.parametrize(
    ("plain", "word", "spelling", "expected"),
    [
        ("Pietari", "Pietarille", "Jooeli", "Jooelille"),
        ("Paulus", "Paulum", "Festus", "Festum"),
        ("Paulus", "Paulum", "Joel", "Joel"),
        ("Petru", "kuPetru", "Joweli", "kuJoweli"),
        ("Galilaya", "Wagalilaya", "Korintho", "Wakorintho"),
        ("Пётр", "Петра", "Иоиль", "Иоиль"),
        ("Petro", "petroli", "Yoeli", None),
        ("Maria", "Mara", "Yoeli", None),
        ("Maria", "Samaria", "Yoeli", None),
    ],
)
def test_a_name_takes_its_stand_ins_affixes(plain, word, spelling, expected):
    assert (
        StandIn("", [plain, *OTHER_FORMS.get(plain, [])], True, 20, {}).replaced(word, spelling)
        == expected
    )


def test_a_letter_is_spelt_by_its_context():
    names = [("Cora", "Kora"), ("Cato", "Kato"), ("Ceres", "Seres"), ("Celer", "Seler")]
    assert list(map(Transliterator(names), ["Cero", "Colax"])) == ["Sero", "Kolax"]
