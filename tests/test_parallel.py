import bz2
import csv
import gzip
import io
import json
import logging
import lzma
import re
import sys
import tarfile
import unicodedata
import zipfile

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpora import read, rows_of, tally_of, texts, tmx, zipped
from lexbridge.errors import LexbridgeError
from lexbridge.formats import xlsx
from lexbridge.formats.parallel import read_rows
from lexbridge.formats.sources import Source, clean
from lexbridge.formats.texts import locate, sides_of
from lexbridge.pipelines.preparation import read_text

PAIRS = [
    ('"Stop," he said; twice.', "«Stopp», sa han på nytt."),
    ("null", "NA"),
    ("nan", "=1+1 er to"),
    ("Café & <b>", '"Kafé"'),
]
ROWS = [("en", "no"), *PAIRS]


def separated(rows, **form):
    text = io.StringIO()
    csv.writer(text, **form).writerows(rows)
    return text.getvalue()


def joined(rows, mark="\t", end="\n"):
    return "".join(mark.join(row) + end for row in rows)


def workbook(**sheets):
    book, file = openpyxl.Workbook(), io.BytesIO()
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
        for cell in (cell for row in sheet.rows for cell in row if cell.data_type == "f"):
            cell.data_type = "s"
    book.save(file)
    return file.getvalue()


def jsonl(pairs, under=None):
    rows = ({"en": en, "no": no} for en, no in pairs)
    return "".join(json.dumps({"id": 7} | ({under: row} if under else row)) + "\n" for row in rows)


def rewritten(book, part, old, new):
    with zipfile.ZipFile(io.BytesIO(book)) as package:
        parts = {name: package.read(name) for name in package.namelist()}
    assert old in parts[part]
    return zipped(parts | {part: parts[part].replace(old, new)})


TABLES = {
    "plain.tsv": joined(ROWS),
    "windows.tsv": "\ufeff" + joined(ROWS, end="\r\n"),
    "old mac.tsv": joined(ROWS, end="\r"),
    "no last newline.txt": joined(ROWS).rstrip(),
    "decomposed.tsv": unicodedata.normalize("NFD", joined(ROWS)),
    "spreadsheet.tsv": separated(ROWS, delimiter="\t"),
    "all quoted.tsv": separated(ROWS, delimiter="\t", quoting=csv.QUOTE_ALL),
    "misnamed.tsv": separated(ROWS, delimiter=";"),
    "commas.csv": separated(ROWS),
    "semicolons.CSV": separated(ROWS, delimiter=";"),
    "titled.csv": separated(
        [("My corpus, 2nd draft", ""), ("", ""), *ROWS, ("", "")], delimiter=";"
    ),
    "regions.csv": separated([("EN", "no"), *PAIRS]),
    "ids.csv": separated([("id", *ROWS[0]), *((str(n), *pair) for n, pair in enumerate(PAIRS))]),
    "bars.txt": joined(ROWS, " ||| "),
    "book.xlsx": workbook(Text=[("Title",), (), *ROWS]),
    "memory.tmx": tmx(PAIRS),
    "declared.tmx": tmx(PAIRS, head='<?xml version="1.0" encoding="UTF-16"?>').encode("utf-16"),
    "title with a comma.csv": separated([("Field notes", "2020"), *ROWS]),
    "told.csv": "sep=;\n" + separated(ROWS, delimiter=";"),
    "keys.csv": separated(
        [("key", "url", *ROWS[0], "en_notes"), *(("a", "b", *p, "c") for p in PAIRS)]
    ),
    "macros.xlsm": workbook(Text=ROWS),
    "flat.jsonl": jsonl(PAIRS),
    "nested.json": jsonl(PAIRS, "translation").replace("\n", "\r\n\r\n"),
    "array.json": json.dumps([dict(zip(ROWS[0], pair, strict=True)) for pair in PAIRS], indent=2),
    "unnamed": jsonl(PAIRS),
    "memory.xml": tmx(PAIRS),
    "memory.zip": zipped({"a/m.tmx": tmx(PAIRS), "README": "", "__MACOSX/a/._m.tmx": "junk"}),
    "book.zip": zipped({"b.xlsx": workbook(Text=ROWS)}),
    "opus.zip": zipped(
        {f"c.en-no.{code}": joined([p[n]] for p in PAIRS) for n, code in enumerate(ROWS[0])}
        | {"c.en-no.xml": "<cesAlign/>", "c.en-no.ids": "1", "LICENSE": ""}
    ),
    "packed.tsv.gz": gzip.compress(joined(ROWS).encode()),
    "packed.csv.bz2": bz2.compress(separated(ROWS).encode()),
    "packed.tmx.xz": lzma.compress(tmx(PAIRS).encode()),
}


@pytest.mark.parametrize("name", TABLES)
def test_every_form_gives_the_same_pairs(write, name):
    path = write(name, TABLES[name])
    assert list(locate(path, {}, None, None)) == ["en", "no"]
    assert read(path) == PAIRS
    assert texts(sides_of(Source(path), ["no", "en"])) == [p[::-1] for p in PAIRS]


sentences = st.text(st.characters(exclude_categories=["Cs", "Cc", "Cn"]), min_size=1).filter(
    lambda text: clean(text) not in ("", "<range>")  # the latter marks a verse range
)


@given(st.lists(st.tuples(sentences, sentences), min_size=1, max_size=5))
def test_any_text_survives_lines_csv_json_and_tmx(tmp_path_factory, pairs):
    folder, expected = tmp_path_factory.mktemp("any"), [tuple(map(clean, pair)) for pair in pairs]
    files = {"t.csv": separated([ROWS[0], *pairs]), "t.tmx": tmx(pairs)}
    files["t.jsonl"] = jsonl(pairs)
    files |= {code: joined([pair[n]] for pair in pairs) for n, code in enumerate(ROWS[0])}
    for name, text in files.items():
        (folder / name).write_bytes(text.encode())
    assert read({code: folder / code for code in ROWS[0]}) == expected
    assert read(folder / "t.csv", {"en": "en", "no": "no"}) == expected
    assert read(folder / "t.tmx") == expected
    assert read(folder / "t.jsonl", {"en": "en", "no": "no"}) == expected


@pytest.mark.parametrize("inside", ["\u2028", "\x85", "\f", "\r"])
def test_odd_breaks_stay_inside_a_sentence(write, inside):
    files = {"en": write("a", f"one{inside}two\nthree\n"), "no": write("b", "en to\ntre\n")}
    assert read(files) == [("one two", "en to"), ("three", "tre")]
    assert read(write("t.csv", f"en,no\none{inside}two,en to\n")) == [("one two", "en to")]


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_a_cell_may_have_several_lines(write, end):
    assert read(write("t.csv", f'en,no{end}"one\ntwo",en to{end}')) == [("one two", "en to")]


def test_colour_codes_are_not_text(write):
    assert read(write("t.tsv", "en\tno\n\x1b[1;32mgreen\x1b[0m\tgrønn\n")) == [("green", "grønn")]


def test_empty_sides_keep_their_place_and_blank_lines_may_trail(write):
    files = {"en": write("a", "one\n\nthree\n\n\n"), "no": write("b", "en\nto\ntre")}
    assert read(files) == [("one", "en"), ("", "to"), ("three", "tre")]
    assert read(write("t.tsv", "en\tno\none\ten\ntwo\n")) == [("one", "en"), ("two", "")]


def test_columns_and_sheets_by_name(write):
    rows = [("Ref", "Text", "Free translation", "Notes"), (1, "suns", "dog", "sure?")]
    path = write("field.xlsx", workbook(Notes=[("a",)], Texts=rows))
    columns = {"en": "free translation", "lv": "Text"}
    assert read(path, columns, "texts") == [("dog", "suns")]
    with pytest.raises(LexbridgeError, match=r"\['Notes', 'Texts'\].*--sheet"):
        read(path, columns)
    with pytest.raises(LexbridgeError, match=r"Line 1 has \['Ref', 'Text', 'Free.*--column"):
        read(path, sheet="Texts")


def test_two_bare_columns_go_in_order_unless_the_first_row_may_be_a_header(write):
    path = write("t.tsv", joined(PAIRS))
    assert texts(sides_of(Source(path), ["en", "no"])) == PAIRS
    path = write("t.tsv", joined([("Norwegian", "English"), *PAIRS]))
    with pytest.raises(LexbridgeError, match="'Norwegian', 'English'"):
        texts(sides_of(Source(path), ["en", "no"]))


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.tsv", "en\tja\n犬\t猫\n".encode("shift_jis"), "not UTF-8.*--encoding"),
        ("t.tsv", joined(ROWS).encode("utf-16"), "--encoding"),
        ("t.csv", "en,no\nyes, sir,ja\n", "line 2: 3 cells under a header of 2"),
        ("t.csv", 'en,no\nno,nei\n"Stop,ja\n', "line 3: a quote mark"),
        ("t.tsv", "", "It is empty"),
        ("t.tsv", "ID\tRef\tText\n1\t2\tone\n", "no header of language codes"),
        ("t.tsv", "en\tno\none\t\n", r"no sentences under \['no'\]"),
        ("t.tsv", "en\tno\n", "no sentences under its header"),
        ("t.xlsx", "en,no", "as a workbook"),
        ("t.csv", "key,en,Spanish\nsave,Save it.,Guárdalo.\n", r"\['key', 'en', 'Spanish'\]"),
        ("t.csv", "id,en,Spanish\nsave,Save it.,Guárdalo.\n", "no header of language codes"),
        ("t.csv", "English,Spanish\ndog,can\nsun,sol\n", "no header of language codes"),
        ("t.txt", "one||| en\ntwo||| to\n", "bars need a space"),
        ("t.jsonl", '{"en": "a", "no": "b"}\n{"en": "a",\n', "line 2: expected a whole JSON"),
        ("t.jsonl", '{"src": "a b", "tgt": "c d"}', "--column en=tgt"),
        ("t.jsonl", "[" * 200_000, "nested too deeply"),
        ("t.tmx", re.sub("</?seg>", "", tmx(PAIRS)), "no <seg> text"),
        ("t.tmx", tmx([("@", "b")]).replace("@", "<hi>" * 200), "nested too deeply"),
        ("t.xml", "<?xml version='1.0'?><usx/>", "Export it as USFM"),
        ("t.zip", zipped({"a.csv": "", "b.csv": ""}), "a.csv, b.csv"),
        ("t.zip", zipped({"README.md": ""}), "holds no corpus"),
        ("t.srt", "", "beside its translation"),
        ("t.ods", "", "Save it as .xlsx"),
        ("t.tmx", tmx(PAIRS)[:-9], "not readable as XML"),
        ("t.tmx", tmx(PAIRS, head='<!DOCTYPE t [<!ENTITY a "aa">]>'), "entities"),
        ("t.tsv.gz", gzip.compress(joined(ROWS).encode(), mtime=0)[:-12], "Can't read"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_refusals_name_the_file_and_the_cause(write, name, content, message):
    with pytest.raises(LexbridgeError, match=message) as refusal:
        read(write(name, content))
    assert name in str(refusal.value)


@pytest.mark.parametrize("line", [1, 2, 911, 5000])
def test_the_line_that_cannot_be_decoded_is_named(write, line):
    path = write("t.en", "på nytt\n".encode() * (line - 1) + "på\nnytt\n".encode("latin-1"))
    with pytest.raises(LexbridgeError, match=f"line {line}: this is not UTF-8"):
        list(Source(path).lines())


def test_a_named_encoding_is_used(write):
    assert read(write("t.txt", joined(ROWS).encode("utf-16")), encoding="utf-16") == PAIRS


def test_files_of_different_length_are_refused_with_both_counts(write):
    with pytest.raises(LexbridgeError, match=r"a has 4 but .*b has 2"):
        read({"en": write("a", "1\n2\n3\n4\n"), "no": write("b", "1\n2\n")})


def test_size_limits(write, monkeypatch):
    monkeypatch.setattr("lexbridge.formats.sources.LONGEST_LINE", 20)
    monkeypatch.setattr(xlsx, "LARGEST_WORKBOOK", 100)
    with pytest.raises(LexbridgeError, match=r"line 2: .*A line may have at most 20"):
        read(write("t.tsv", joined(ROWS)))
    with pytest.raises(LexbridgeError, match="too large"):
        read(write("t.xlsx", TABLES["book.xlsx"]))


def test_archive_members_are_read_in_place_and_links_are_not_followed(tmp_path, write):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("../outside", "one\n")
    assert list(Source(tmp_path / "a.zip", member="../outside").lines()) == ["one"]
    assert not (tmp_path.parent / "outside").exists()
    with tarfile.open(tmp_path / "a.tar", "w") as tar:
        link = tarfile.TarInfo("train")
        link.type, link.linkname = tarfile.SYMTYPE, str(write("secret", "text"))
        tar.addfile(link)
    with pytest.raises(LexbridgeError, match="holds no file called train"):
        list(Source(tmp_path / "a.tar", member="train").lines())


def test_two_tables_are_joined_by_row_whatever_is_above_their_headers(write):
    files = {
        "en": write("en.csv", "My notes\n\nen\nOne; or two.\n\nThree; or so.\nFour\n"),
        "es": write("es.csv", 'es\n"Uno,\no dos."\nDos\n\nCuatro\n\n\n'),
        "de": write("de.txt", "Eins\nZwei\nDrei\nVier\n"),
    }
    assert rows_of(files) == {
        "4": ("One; or two.", "Uno, o dos.", "Eins"),
        "5": ("", "Dos", "Zwei"),
        "6": ("Three; or so.", "", "Drei"),
        "7": ("Four", "Cuatro", "Vier"),
    }


def test_every_line_of_a_file_without_a_header_gives_a_row(write):
    path = write("t.txt", "Hello ||| Hola\n ||| \n\nyes ||| ja\n ||| sola\n ||| \n")
    rows = rows_of(path, unnamed=("a", "b"))
    assert list(rows) == ["1", "2", "3", "4", "5", "6"]
    assert tally_of(path, unnamed=("a", "b")).left_out == {"without a translation": 1}
    assert read(write("t.tsv", "Hello there\tHola amigo\n"), unnamed=("a", "b")) == [
        ("Hello there", "Hola amigo")
    ]
    with pytest.raises(LexbridgeError, match="no header"):
        read(write("prose.txt", "Well, he came.\nThen, he left.\n"), unnamed=("a", "b"))


def test_verbatim_text_keeps_every_character(write):
    line = "a\u00a0b \u3000  e\u0301\u00ad"
    sources = locate({"en": write("a", line + "\n"), "no": write("b", "c\n")})
    assert [row.texts for row in read_rows(sources, verbatim=True)] == [(line, "c")]
    sources = locate(write("t.txt", f"{line} ||| c\n"), unnamed=("a", "b"))
    assert [row.texts for row in read_rows(sources, verbatim=True)] == [(line, "c")]


@pytest.mark.parametrize(
    ("table", "languages"),
    [
        ("en,es,fr\n" + "a b,c d,\n" * 30 + "a b,c d,e f\n", ["en", "es", "fr"]),
        ("en,zh\nItem 1 is ready,第1项\n", ["en", "zh"]),
        ("id,en,es\nsave,Save,Guardar\n", ["en", "es"]),
        ("id,en,es\nAnjing itu tidur.,The dog sleeps.,El perro duerme.\n", ["id", "en", "es"]),
        ("id,en\nanjing,dog\n", ["id", "en"]),
        ("no,cat,en,es\nGEN 1:1,noun,The dog,El perro\n", ["en", "es"]),
        ("en,de\nStep 1,Schritt 1\n", ["en", "de"]),
        ("en,no\nStep 1.2,Trinn 1.2\n", ["en", "no"]),
        ("eng,fra\nWindows 11,Étape 2\n", ["eng", "fra"]),
        ("en,de\nword1,Wort1\n", ["en", "de"]),
        ("no,en,fr,ja\nRow 1,Step 1,Étape 1,手順1\n", ["en", "fr", "ja"]),
        ("vs,ts,en,de\n1 John 3:16,2024-01-02 10:00,Love,Liebe\n", ["en", "de"]),
        ("en,ca-ES-valencia,qaa-x-kal\na,b,c\n", ["en", "ca_es_valencia", "qaa_x_kal"]),
        ("eng_Latn,zho_Hans,doc_id\na b,狗,x\n", ["eng_latn", "zho_hans"]),
    ],
)
def test_which_columns_are_languages(write, table, languages):
    assert list(locate(write("t.csv", table))) == languages


def test_a_tie_between_separators_goes_to_the_rarer_one(write):
    path = write("t.csv", "Well, one;uno\nWell, two;dos\n")
    assert read(path, {"en": 1, "es": 2}) == [("Well, one", "uno"), ("Well, two", "dos")]


@pytest.mark.parametrize(
    "table",
    [
        'en,no\nyes,ja\n"Come,Kom\nup,opp\nnow",nå\n',
        'en,no\nyes,ja\n"Come,Kom\nnow,nå"\n',
        'en;no\nyes;ja\nCome;"Kom\nup;opp\n\nalone\ndown;ned\nnow;nå"\n',
        'en, no\nyes, ja\n"Come, Kom\nup, opp\nnow", nå\n',
        'id,en,no,note\n1,yes,ja,\n2,"Come,Kom,\n3,up,opp,\n4,now",nå,\n',
    ],
)
def test_a_quote_mark_that_swallows_rows_is_refused(write, table):
    with pytest.raises(LexbridgeError, match=r"t\.csv, line 3: a quote mark opens a cell that sw"):
        read(write("t.csv", table))


@pytest.mark.parametrize(
    "pair",
    [
        ("Come\nup, now", "Kom"),
        ("Well, come\nup, now,\nplease, sir", "Kom"),
        ("Dear Sir,\nYours, Bo", "Kjære deg,\nHilsen, Bo"),
        ("Type a,b\nor c,d", "Skriv a,b\neller c,d"),
    ],
)
def test_a_cell_with_line_breaks_and_commas_is_one_cell(write, pair):
    table = "Letters, 2024\n" + separated([("en", "no"), pair])
    assert read(write("t.csv", table)) == [tuple(map(clean, pair))]


@pytest.mark.parametrize(
    ("rows", "expected"),
    [
        ('a\t"b\t \t"\nsay "hi"\tc\n', [("a", "b"), ('say "hi"', "c")]),
        ('"one\ntwo"\ten\n', [("one two", "en")]),
        ('"Yes, sir"\tja\n', [("Yes, sir", "ja")]),
        ('"Yes."\t"Ja."\n', [('"Yes."', '"Ja."')]),
        ('"Come\tKom\nnow"\tnå\n', [('"Come', "Kom"), ('now"', "nå")]),
        ('a\tb\n"Come\tKom"\n', [("a", "b"), ('"Come', 'Kom"')]),
    ],
)
def test_quote_marks_between_tabs(write, rows, expected):
    assert read(write("t.tsv", "en\tno\n" + rows)) == expected


def test_one_column_may_be_quoted_or_hold_separators(write):
    files = {"en": write("a.csv", "en\nOne; two, three.\n"), "no": write("b.csv", 'no\n"En to."\n')}
    assert read(files) == [("One; two, three.", "En to.")]


def test_a_byte_order_mark_goes_under_a_named_encoding_too(write):
    path = write("t.csv", "\ufeff" + separated(ROWS, quoting=csv.QUOTE_ALL))
    assert read(path, encoding="utf-8") == PAIRS


def test_what_is_not_text_in_a_workbook(write):
    book = workbook(Text=[("en", "no"), ("a_x000D_b", "#N/A"), (1984, "c")], Lists=[("x",)])
    book = rewritten(
        book, "xl/workbook.xml", b'sheetId="3" state="visible"', b'sheetId="3" state="hidden"'
    )
    book = rewritten(book, "xl/styles.xml", b"</fills>", b"<fill/></fills>")
    assert read(write("t.xlsx", book)) == [("a b", ""), ("1984", "c")]


def test_workbooks_that_are_refused(write, monkeypatch):
    book = workbook(Text=[("en", "no"), ("a" * 30_000, "b")])
    ordinary = b"schemas.openxmlformats.org/spreadsheetml/2006"
    strict = rewritten(book, "xl/workbook.xml", ordinary, b"purl.oclc.org/ooxml/spreadsheetml")
    with pytest.raises(LexbridgeError, match="ordinary workbook"):
        read(write("t.xlsx", strict))
    with pytest.raises(LexbridgeError, match="damaged"):
        read(write("t.xlsx", rewritten(book, "xl/worksheets/sheet2.xml", b"</row>", b"")))
    monkeypatch.setattr("lexbridge.formats.sources.LONGEST_LINE", 20_000)
    with pytest.raises(LexbridgeError, match="cell that is too large"):
        read(write("t.xlsx", book))


def test_standard_input_is_read_and_named(monkeypatch):
    def piping(text):
        monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))

    for text in (joined(ROWS), separated(ROWS), tmx(PAIRS), jsonl(PAIRS)):
        piping(text)
        assert read("-") == PAIRS
    piping("")
    with pytest.raises(LexbridgeError, match=r"^standard input .*empty"):
        read("-")


def test_languages_are_listed_and_picked(write):
    path = write("t.csv", "en,de,pt-BR\na b,c d,e f\ng h,,i j\n")
    assert list(locate(path)) == ["en", "de", "pt_br"]
    assert read(path, languages=["pt", "en"]) == [("e f", "a b"), ("i j", "g h")]
    with pytest.raises(LexbridgeError, match="no column `fr`"):
        read(path, languages=["fr", "en"])


def test_one_text_is_not_two_languages(write):
    with pytest.raises(LexbridgeError, match="same text"):
        read(dict.fromkeys(["en", "fr"], write("story", "Well, he came.\n")))
    path = write("t.tsv", joined(ROWS))
    with pytest.raises(LexbridgeError, match="same text"):
        read(path, {"en": "en", "fr": "EN"})
    with pytest.raises(LexbridgeError, match="same text"):
        read(write("m.tmx", tmx(PAIRS)), {"en": "en", "fr": "en-GB"})


def test_embed_learns_only_the_pairs_that_are_wanted_and_have_text(write, caplog):
    rows = [("a b", "c d", "e f", "")] * 5 + [("a b", "", "", "g h")] * 6
    sources = locate(write("t.tsv", joined([("en", "es", "fr", "de"), *rows])))
    with caplog.at_level(logging.INFO, "lexbridge"):
        everything = read_text(sources)
    assert "make 4 pairs: 4 aligners to train on 21 sentence pairs" in caplog.text
    assert everything.pairs == [("de", "en"), ("en", "es"), ("en", "fr"), ("es", "fr")]
    assert ["de-es, de-fr" in note for note in everything.tally.notes] == [True]
    assert read_text(sources, "EN").pairs == everything.pairs[:3]
    with pytest.raises(LexbridgeError, match=r"of de have .* into es.*--languages en,es,fr"):
        read_text(sources, "es")
