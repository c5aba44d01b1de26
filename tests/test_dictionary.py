import unicodedata

import openpyxl
import pytest

from lexbridge.errors import LexbridgeError
from lexbridge.formats.dictionary import covered, read_dictionary

CLEAN = "niño boy\nniño child\nno no\nnulo null\n"
ENTRIES = {"niño": ["boy", "child"], "no": ["no"], "nulo": ["null"]}


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        *(CLEAN.replace(" ", separator) for separator in ("\t", "  ", ",", ", ", ";", " \t ")),
        CLEAN.replace(" ", "\t", 1),
        "\ufeff" + CLEAN.replace("\n", "\r\n\r\n").rstrip(),
        CLEAN.replace("\n", "\r"),
        CLEAN.upper(),
        CLEAN + "niño boy\n",
        unicodedata.normalize("NFD", CLEAN),
        *(CLEAN.replace("\n", f" {third}\n") for third in ("0.5", "0,5", "noun")),
        CLEAN.replace("boy", "boy 12"),
        CLEAN.replace(" ", "\t").replace("\n", "\ta note, with commas\n") + "\t\t\n",
        *(
            "".join(f'"{a}"{s}"{b}"\n' for a, b in map(str.split, CLEAN.splitlines()))
            for s in ",\t"
        ),
    ],
)
def test_same_as_the_clean_file(write, content):
    assert read_dictionary(write("d.txt", content)) == ENTRIES


def test_case_follows_each_language(write):
    assert read_dictionary(write("d.txt", "Haus House"), (False, True)) == {"Haus": ["house"]}


def test_a_quote_mark_is_text(write):
    assert read_dictionary(write("d.txt", '"a\tb\nc\td"')) == {'"a': ["b"], "c": ['d"']}


@pytest.mark.parametrize("phrase", ["a menudo often", "a menudo\toften", "a\tvery often"])
def test_phrases_are_not_covered(write, phrase):
    dictionary = read_dictionary(write("d.txt", CLEAN + phrase))
    words = set((CLEAN + phrase).split())
    assert len(dictionary) == 4
    assert covered(dictionary, words, words) == ENTRIES


@pytest.mark.parametrize("encoding", ["shift_jis", "utf-16", "utf-16-le"])
def test_another_encoding_must_be_named(write, encoding):
    path = write("d.txt", "犬 dog\n猫 cat\n".encode(encoding))
    with pytest.raises(LexbridgeError, match="`encoding`"):
        read_dictionary(path)
    assert read_dictionary(path, encoding=encoding) == {"犬": ["dog"], "猫": ["cat"]}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN + "alone\n", "line 5"),
        ("\n", "no word pairs"),
    ],
)
def test_refusals_name_the_cause(write, content, message):
    with pytest.raises(LexbridgeError, match=message):
        read_dictionary(write("d.txt", content))


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for line in [*CLEAN.splitlines(), "", "untranslated"]:
        book.active.append(line.split())
    book.save(tmp_path / "d.xlsx")
    assert read_dictionary(tmp_path / "d.xlsx") == ENTRIES
