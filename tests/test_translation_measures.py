"""The measures of what comes through a translation: names, protected pieces and terms."""

import pytest

from lexbridge.evaluation.translation import (
    name_recall,
    piece_scores,
    protected_pieces,
    rare_names,
    term_scores,
)


def test_a_rare_name_is_spelt_alike_on_both_sides_and_seldom_trained_on():
    sources = ["Then Peter quoted Joel, and the Lord heard.", "Nobody came."]
    references = ["Kisha Petro alimtaja Yoeli, na Bwana Yoeni akasikia.", "Hakuna aliyekuja."]
    assert rare_names(sources, references, ["Petro"] * 6) == [[("Joel", "Yoeli")], []]
    assert rare_names(sources, references, ["Petro"] * 5 + ["yoeli"])[0] == [("Peter", "Petro")]


def test_a_name_is_right_in_either_spelling_and_exact_in_the_references():
    outputs = ["nabii Yoeli.", "nabii Joeli.", "nabii Yeremia.", "nabii."]
    scores = name_recall([[("Joel", "Yoeli")]] * 4, outputs)
    assert scores == {"names": 4, "names_right": 50, "names_exact": 25}
    assert name_recall([[]], ["nabii"])["names_right"] is None


def test_a_piece_is_protected_if_the_reference_keeps_it():
    source = "Give --force <path> %s 1,500 µg, as :func:`a.b` and {name} do at https://x.org/a."
    reference = "Gib --force <Pfad> %s 1 500 µg, wie :func:`a.b` und {name} auf https://x.org/a."
    expected = ["--force", "%s", "µ", ":func:`a.b`", "{name}", "https://x.org/a", "1500"]
    assert protected_pieces(source, reference) == expected


def test_a_segment_keeps_its_pieces_only_if_none_is_lost_changed_or_doubled():
    sources = ["%s of 0.3"] * 4 + ["no piece"]
    outputs = ["%s von 0,3", "von 0,3", "%s %s von 0,3", "%s von 0,35", "nichts"]
    scores = piece_scores(sources, sources, outputs, [False, True, False, False, True])
    expected = {"with_pieces": 4, "pieces_kept": 25, "losses_marked": 100 / 3, "marked": 40}
    assert scores == pytest.approx(expected)


@pytest.mark.parametrize(
    ("output", "share"),
    [
        ("Modifiez les postes du travail.", 100),
        ("Modification du poste de travail.", 50),
        ("Éditez le poste libre de travail.", 0),
    ],
)
def test_the_longest_term_counts_and_may_be_inflected(output, share):
    glossary = {"edit": "modifier", "work": "œuvre", "work center": "poste de travail", "it": "x"}
    scores = term_scores(["Edit the work centers."], [output], glossary)
    assert scores == {"terms": 2, "terms_out": share}


@pytest.mark.parametrize(
    ("output", "share"), [("Benutzerkontos", 100), ("Kontoverwaltung", 100), ("Kontrolleure", 0)]
)
def test_a_term_may_stand_in_a_compound(output, share):
    assert term_scores(["account"], [output], {"account": "Konto"})["terms_out"] == share
