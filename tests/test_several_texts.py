"""Several files as one corpus."""

from dataclasses import replace

import pytest

from corpora import read, rows_of, tally_of, texts, tmx
from lexbridge.cli.options import corpus
from lexbridge.errors import LexbridgeError
from lexbridge.formats.texts import has_one_language, locate

PO = 'msgid "cow"\nmsgstr "Kuh"\n'


def test_formats_orders_and_regions_are_joined(tmp_path, write):
    (tmp_path / "old").mkdir()
    given = [
        write("jan.tmx", tmx([("dog", "Hund")], ("en-US", "de-DE"))),
        write("old/jan.tmx", tmx([("Katze", "cat")], ("DE", "en-GB"))).parent,
        write("t.csv", "de-AT,fr,en\nMaus,souris,mouse\n"),
        write("de.po", PO),
        write("app.pot", PO.replace("Kuh", "")),
        {"de": write("a.de", "Huhn\n"), "en": write("a.en", "hen\n")},
    ]
    sources = locate(given)
    assert list(sources) == ["en", "de", "fr"]
    assert rows_of(given) == {
        "jan.tmx:1": ("dog", "Hund", ""),
        "old:1": ("cat", "Katze", ""),
        "t.csv:2": ("mouse", "Maus", "souris"),
        "de.po:1": ("cow", "Kuh", ""),
        "a.de:1": ("hen", "Huhn", ""),
    }
    assert sources["en"].paths == [*given[:4], tmp_path / "a.en"]
    assert read(given, languages=["fr", "de"]) == [("souris", "Maus")]
    tally = tally_of(given)
    assert tally.used == 5
    assert ["app.pot was passed over" in warning for warning in tally.warnings] == [True]


def test_a_file_is_read_once(tmp_path, write):
    path = write("jan.tmx", tmx([("dog", "hund")]))
    assert rows_of([path, str(path), tmp_path / ".." / tmp_path.name / "jan.tmx"]) == rows_of(path)
    write("feb.tmx", tmx([("cat", "katt")]))
    assert rows_of([path, tmp_path]) == rows_of(tmp_path)


def test_a_table_beside_memories_is_named_or_read(tmp_path, write):
    write("jan.tmx", tmx([("dog", "hund")]))
    table = write("t.csv", "en,no\ncat,katt\n")
    assert "t.csv" in tally_of(tmp_path).warnings[0]
    assert read([tmp_path, table]) == [("dog", "hund"), ("cat", "katt")]


def test_scripts_stay_apart_and_so_do_regions_that_one_text_has_both_of(write):
    given = [write(f"{tag}.tmx", tmx([("a", tag)], ("en", tag))) for tag in ("zh-CN", "zh-TW")]
    with pytest.raises(LexbridgeError, match="zh-CN beside zh-TW"):
        read(given)
    assert read(given, languages=["en", "zh-TW"]) == [("a", "zh-TW")]
    given = [
        write("t.csv", "pt-BR,pt-PT\na,b\n"),
        write("m.tmx", tmx([("c", "d")], ("pt-PT", "en"))),
    ]
    assert read(given) == [("a", "b", ""), ("", "c", "d")]
    with pytest.raises(LexbridgeError, match="pt_br beside pt_pt"):
        read(given, languages=["en", "pt"])


def test_columns_and_later_settings_reach_each_table(write):
    table = write("t.csv", "Norsk,English\nkatt,cat\n")
    given = [table, write("m.tmx", tmx([("dog", "hund")]))]
    assert read(given, {"en": "English", "no": "Norsk"}) == [("cat", "katt"), ("dog", "hund")]
    lines = [{code: write(f"{n}.{code}", b"\xe5\n") for code in ("en", "no")} for n in "ab"]
    sources = {code: replace(s, encoding="latin-1") for code, s in locate(lines).items()}
    assert texts(sources) == [("å", "å")] * 2


def test_a_text_that_names_no_languages_is_not_guessed(write):
    bare = [write(name, "the dog ||| en hund\n") for name in ("a.txt", "b.txt")]
    assert read(bare, unnamed=("a", "b")) == [("the dog", "en hund")] * 2
    named = write("m.tmx", tmx([("cat", "katt")]))
    with pytest.raises(LexbridgeError, match=r"a\.txt doesn't name its languages"):
        read([named, bare[0]], unnamed=("a", "b"))
    assert read([named, bare[0]], languages=["en", "no"]) == [
        ("cat", "katt"),
        ("the dog", "en hund"),
    ]
    sides = [write("c.en", "The\tdog.\n"), write("c.no", "En hund.\n")]
    assert list(map(has_one_language, [*sides, named, bare[0]])) == [True, True, False, False]
    with pytest.raises(LexbridgeError, match=r"as in en=c\.no"):
        read(sides[::-1])


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("a.tmx", "a.tmx"),
        ("en=a pt-BR=b", {"en": "a", "pt_BR": "b"}),
        ("a.tmx en=a de=b b.po", ["a.tmx", {"en": "a", "de": "b"}, "b.po"]),
        ("en=a en=c de=b de=d", [{"en": "a", "de": "b"}, {"en": "c", "de": "d"}]),
    ],
)
def test_arguments_are_grouped_into_texts(arguments, expected):
    assert corpus(arguments.split(), "embed") == expected


@pytest.mark.parametrize("arguments", ["en=a", "en=a de=b en=c", "en=a de=b fr=c en=d fr=e"])
def test_a_file_without_its_partners_is_refused(arguments):
    with pytest.raises(LexbridgeError, match="embed needs"):
        corpus(arguments.split(), "embed")
