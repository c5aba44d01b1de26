import bz2
import csv
import gzip
import io
import lzma
import tarfile
import unicodedata
import zipfile
from xml.sax.saxutils import escape

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexbridge.errors import LexbridgeError
from lexbridge.formats import reading, sheets
from lexbridge.formats.parallel import locate, read_parallel, sides_of
from lexbridge.formats.reading import clean
from lexbridge.formats.source import Source

PAIRS = [
    ('"Stop," he said; twice.', "«Stopp», sa han på nytt."),
    ("null", "NA"),
    ("nan", "=1+1 er to"),
    ("Café & <b>", '"Kafé"'),
]
ROWS = [("en", "no"), *PAIRS]


def read(corpus, columns=None, sheet=None, encoding=None):
    return list(read_parallel(locate(corpus, columns or {}, sheet, encoding)))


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


def tmx(pairs, codes=("EN-GB", "no"), head=""):
    units = (
        "<tu>"
        + "".join(
            f'<tuv xml:lang="{code}"><seg>{escape(text)}</seg></tuv>'
            for code, text in zip(codes, pair, strict=True)
        )
        + "</tu>"
        for pair in pairs
    )
    return f"{head}<tmx><body>{''.join(units)}</body></tmx>"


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
    "packed.tsv.gz": gzip.compress(joined(ROWS).encode()),
    "packed.csv.bz2": bz2.compress(separated(ROWS).encode()),
    "packed.tmx.xz": lzma.compress(tmx(PAIRS).encode()),
}


@pytest.mark.parametrize("name", TABLES)
def test_every_form_gives_the_same_pairs(write, name):
    path = write(name, TABLES[name])
    assert list(locate(path, {}, None, None)) == ["en", "no"]
    assert read(path) == PAIRS
    assert list(read_parallel(sides_of(Source(path), ["no", "en"]))) == [p[::-1] for p in PAIRS]


sentences = st.text(st.characters(exclude_categories=["Cs", "Cc", "Cn"]), min_size=1).filter(clean)


@given(st.lists(st.tuples(sentences, sentences), min_size=1, max_size=5))
def test_any_text_survives_lines_csv_and_tmx(tmp_path_factory, pairs):
    folder, expected = tmp_path_factory.mktemp("any"), [tuple(map(clean, pair)) for pair in pairs]
    texts = {"t.csv": separated([ROWS[0], *pairs]), "t.tmx": tmx(pairs)}
    texts |= {code: joined([pair[n]] for pair in pairs) for n, code in enumerate(ROWS[0])}
    for name, text in texts.items():
        (folder / name).write_bytes(text.encode())
    assert read({code: folder / code for code in ROWS[0]}) == expected
    assert read(folder / "t.csv", {"en": "en", "no": "no"}) == expected
    assert read(folder / "t.tmx") == expected


@pytest.mark.parametrize("inside", ["\u2028", "\x85", "\f", "\r"])
def test_odd_breaks_stay_inside_a_sentence(write, inside):
    files = {"en": write("a", f"one{inside}two\nthree\n"), "no": write("b", "en to\ntre\n")}
    assert read(files) == [("one two", "en to"), ("three", "tre")]
    assert read(write("t.csv", f"en,no\none{inside}two,en to\n")) == [("one two", "en to")]


def test_a_cell_may_have_several_lines(write):
    assert read(write("t.csv", 'en,no\n"one\ntwo",en to\n')) == [("one two", "en to")]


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
    assert list(read_parallel(sides_of(Source(path), ["en", "no"]))) == PAIRS
    path = write("t.tsv", joined([("Norwegian", "English"), *PAIRS]))
    with pytest.raises(LexbridgeError, match="'Norwegian', 'English'"):
        list(read_parallel(sides_of(Source(path), ["en", "no"])))


def test_tmx_drops_formatting_codes_and_tells_regions_apart(write):
    text = tmx([("A@", "B")]).replace("@", "<bpt>&lt;b></bpt> bo<hi>l</hi>d<ept>&lt;/b></ept>!")
    assert read(write("m.tmx", text)) == [("A bold!", "B")]
    path = write("m.tmx", tmx([("a", "b")], ("pt-BR", "pt-PT")))
    assert list(locate(path, {}, None, None)) == ["pt_br", "pt_pt"]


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
        ("t.xlsx", "en,no", "as a workbook"),
        ("t.ods", "", "Save it as .xlsx"),
        ("t.tmx", tmx(PAIRS)[:-9], "not readable as XML"),
        ("t.tmx", tmx(PAIRS, head='<!DOCTYPE t [<!ENTITY a "aa">]>'), "entities"),
        ("t.tsv.gz", gzip.compress(joined(ROWS).encode())[:-12], "Can't read"),
    ],
)
def test_refusals_name_the_file_and_the_cause(write, name, content, message):
    with pytest.raises(LexbridgeError, match=message) as refusal:
        read(write(name, content))
    assert name in str(refusal.value)


def test_a_named_encoding_is_used(write):
    assert read(write("t.txt", joined(ROWS).encode("utf-16")), encoding="utf-16") == PAIRS


def test_files_of_different_length_are_refused_with_both_counts(write):
    with pytest.raises(LexbridgeError, match=r"a has 4 but .*b has 2"):
        read({"en": write("a", "1\n2\n3\n4\n"), "no": write("b", "1\n2\n")})


def test_size_limits(write, monkeypatch):
    monkeypatch.setattr(reading, "LONGEST_LINE", 20)
    monkeypatch.setattr(sheets, "LARGEST_WORKBOOK", 100)
    with pytest.raises(LexbridgeError, match=r"line 2: .*A line may have at most 20"):
        read(write("t.tsv", joined(ROWS)))
    with pytest.raises(LexbridgeError, match="too large"):
        read(write("t.xlsx", TABLES["book.xlsx"]))


def test_archive_members_are_read_in_place_and_links_are_not_followed(tmp_path, write):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as zipped:
        zipped.writestr("../outside", "one\n")
    assert list(reading.read_lines(tmp_path / "a.zip", member="../outside")) == ["one"]
    assert not (tmp_path.parent / "outside").exists()
    with tarfile.open(tmp_path / "a.tar", "w") as tar:
        link = tarfile.TarInfo("train")
        link.type, link.linkname = tarfile.SYMTYPE, str(write("secret", "text"))
        tar.addfile(link)
    with pytest.raises(LexbridgeError, match="holds no file called train"):
        list(reading.read_lines(tmp_path / "a.tar", member="train"))
