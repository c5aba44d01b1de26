"""The measures of what comes through a translation: names, protected pieces and terms."""

from lexbridge.evaluation.translation import name_recall, rare_names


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
