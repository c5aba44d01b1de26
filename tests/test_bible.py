import bz2
import gzip
import lzma
import unicodedata
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from corpora import read, rows_of, tally_of, zipped
from lexbridge.corpus.prepared import Corpus
from lexbridge.corpus.segments import Tally
from lexbridge.errors import LexbridgeError
from lexbridge.experiments import corpus as stages
from lexbridge.formats.parallel import read_language, read_rows
from lexbridge.formats.sources import Source
from lexbridge.formats.verses import MISNUMBERED, ebible_verses, standard_lengths
from lexbridge.settings.corpus import Reading, Splitting

CLEAN = """<?xml version="1.0" encoding="utf-8"?>
<cesDoc><body>
<seg id="b.GEN.1.1" type="verse">
   Él creó &amp; vio
</seg>
<seg id="b.GEN.1.2" type="verse">null NA</seg>
</body></cesDoc>
"""
VERSES = {"b.GEN.1.1": "Él creó & vio", "b.GEN.1.2": "null NA"}


def read_bible(path, tally=None):
    return dict(read_language(Source(path), "es", tally))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.xml", CLEAN),
        ("a.xml", "\ufeff" + CLEAN.replace("\n", "\r\n").rstrip()),
        ("a.xml", unicodedata.normalize("NFD", CLEAN)),
        ("a.xml", CLEAN.replace("creó ", "<hi>creó</hi>\u2028\x85\t")),
        ("a.xml", CLEAN.replace("<cesDoc>", '<cesDoc xmlns="urn:ces">')),
        ("a.xml", CLEAN.replace("<body>", '<body><seg id="t" type="title">Génesis</seg>')),
        ("a.xml", CLEAN.replace("utf-8", "iso-8859-1").encode("latin-1")),
        ("a.xml.gz", gzip.compress(CLEAN.encode(), mtime=0)),
        ("a.xml.bz2", bz2.compress(CLEAN.encode())),
        ("a.xml.xz", lzma.compress(CLEAN.encode())),
    ],
    ids=range(10),
)
def test_same_as_the_clean_file(write, name, content):
    assert read_bible(write(name, content)) == VERSES


def test_empty_and_repeated_verses_are_counted(write):
    extra = '<seg id="b.GEN.1.3" type="verse"/><seg id="b.GEN.1.2" type="verse">again</seg></body>'
    tally = Tally()
    verses = read_bible(write("a.xml", CLEAN.replace("</body>", extra)), tally)
    assert verses == VERSES | {"b.GEN.1.3": ""}
    assert tally.left_out == {"that repeat a verse's number": 1}


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.xml", CLEAN[:-20], "line 6: not readable as XML"),
        ("a.xml", CLEAN.encode("latin-1"), "line 4: .*UTF-8"),
        ("a.xml", "<text></text>", "has no verses"),
        ("a.xml", CLEAN.replace('id="b.GEN.1.2"', ""), "line 6: this verse has no id"),
        ("a.xml", '<!DOCTYPE a [<!ENTITY b "bb">]><a>&b;</a>', "entities can expand"),
        ("a.xml.gz", gzip.compress(CLEAN.encode(), mtime=0)[:-20], "Can't read"),
    ],
    ids=range(6),
)
def test_refusals_name_the_cause(write, name, content, message):
    with pytest.raises(LexbridgeError, match=message):
        read_bible(write(name, content))


def test_a_real_file_of_the_corpus(data_file):
    verses = read_bible(data_file("bible/Gaelic-PART.xml"))
    assert verses["b.MAR.1.4"].startswith("Bha Eoin")


USFM = r"""\id JHN A draft
\h John
\mt1 The Gospel
\ip An introduction.
\c 1
\s1 A heading \f + \ft with a note\f*
\p
\v 1 \w In|lemma="in"\w* the \add very\add* begin\nd ning\nd*,\f + \fr 1:1 \ft Or
\+w start|x\+w*\f* was
\s2 Inside a verse
\q1 the~Word.\x - \xo 1:1 \xt Gen 1:1\x*
\v 2-3 He \wj \+w made|strong="G1"\+w* it\wj*.\fig A lamp|src="a.png"\fig*
\rem Check this.
\v 4a Life
\v 4b \va 5\va* came.
\c 2
\cp B
\d A title
\q1 \v 1 \zaln-s |x-strong="G2"\*\w Wine|x-n="1"\w*\zaln-e\* ran
\esb \p An aside. \esbe
\li1 out \rq Isa 1:1\rq*
"""
JOHN = {
    "b.JOH.1.1": "In the very beginning, was the Word.",
    "b.JOH.1.2": "He made it.",
    "b.JOH.1.3": "<range>",
    "b.JOH.1.4": "Life came.",
    "b.JOH.2.1": "Wine ran out",
}
SETTINGS = """<ScriptureText><Versification>{}</Versification><Encoding>1252</Encoding>
<Naming PrePart="" PostPart="ABC.PTU" BookNameForm="41MAT"/></ScriptureText>"""


def bible_xml(*refs):
    segs = (f'<seg id="b.{ref}" type="verse">{ref}</seg>' for ref in refs)
    return f"<cesDoc>{''.join(segs)}</cesDoc>"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.usfm", USFM),
        ("a.txt", "\ufeff" + USFM.replace("\n", "\r\n")),
        ("a.SFM", USFM.replace("\\v ", "\\v").replace("\\c ", "\\c")),
        ("a.usfm", USFM.replace("2-3", "2\u200f-3").replace("\\v 4b", "\\s5\n\\v 4b")),
        ("a.usfm", USFM.replace("1 \\w In", "1\\w In").replace("\\x*", "")),
        ("a.zip", zipped({"b/JHN.usfm": USFM, "b/FRT.usfm": "\\id FRT\n\\v 1 No", "copr.htm": ""})),
    ],
    ids=range(6),
)
def test_usfm_gives_the_text_of_verses_alone(write, name, content):
    assert read_bible(write(name, content)) == JOHN


def test_a_bar_outside_attributes_is_text(write):
    path = write("a.usfm", "\\id JUD\n\\v 1 वह आया | \\wj आओ |\\wj*")
    assert read_bible(path) == {"b.JUD.1.1": "वह आया | आओ |"}


words = st.lists(
    st.text(st.characters(categories=["Lo", "Nd"]), min_size=1), min_size=1, max_size=4
)
markup = st.sampled_from(
    [
        "{}",
        '\\w {}|lemma="a"\\w*',
        "\\wj \\+nd {}\\+nd*\\wj*",
        "{}\\f + \\ft a\n\\fq b\\f*",
        "\n\\s a\n\\r b\n\\q2 {}",
        '\\qt-s |who="a"\\*{}\\qt-e\\*',
    ]
)


@given(st.lists(words, min_size=1, max_size=4), st.data())
def test_markup_never_changes_a_verse(tmp_path_factory, verses, data):
    lines = (
        f"\\v {number} " + " ".join(data.draw(markup).format(word) for word in verse)
        for number, verse in enumerate(verses, 1)
    )
    path = tmp_path_factory.mktemp("any") / "a.usfm"
    path.write_bytes(("\\id GEN\n\\c 1\n\\p\n" + "\n".join(lines)).encode())
    expected = [unicodedata.normalize("NFC", " ".join(verse)) for verse in verses]
    assert list(read_bible(path).values()) == expected


def test_usfm_joins_bible_xml_and_a_range_takes_its_verses_together(write):
    xml = bible_xml("GEN.1.1", "GEN.1.2", *(key[2:] for key in JOHN), "JOH.3.1")
    files = {"en": write("a.usfm", USFM), "es": write("b.xml", xml)}
    rows, tally = rows_of(files), tally_of(files)
    assert rows["JHN 1:2-3"] == ("He made it.", "JOH.1.2 JOH.1.3")
    assert rows["JHN 2:1"] == ("Wine ran out", "JOH.2.1")
    assert (tally.used, tally.warnings) == (4, [])
    assert tally.left_out == {"in a book that only es has": 2, "without a translation": 1}


def test_ranges_that_overlap_become_one(write):
    files = {
        "en": write("a.usfm", "\\id JUD\n\\v 2-3 bc\n\\v 4 d"),
        "es": write("b.usfm", "\\id JUD\n\\v 1-2 AB\n\\v 3 C\n\\v 4 D"),
    }
    assert rows_of(files) == {"JUD 1:1-3": ("bc", "AB C"), "JUD 1:4": ("d", "D")}


@pytest.mark.parametrize(
    "verse",
    [
        r"Open\fm \f + \ft Or\f* it.",
        r"Open\fm a it.",
        r"Open\fm it.",
        r"Open\f + \ft Or\x* it.",
        r"Open\f + \ft Or.\f it.",
        r"Open\fr 1:1 \ft Or\f* it.",
        r"\va 7 Open it.",
        r"\vp 7 b\vp* Open \rq Isa 1:1 it.",
        'Open \\fig A \\bk long\\bk*\ncaption|src="a.png"\\fig* it.',
        'Open \\fig A map|src="a.png" size="col"\nit.',
        "Open\n\\rem see \\bk Luke\\bk* and\nMark\n\\q1 it.",
        r'\nd Open|x-a="b"\nd* \add it|id\add*.',
        r'\wj \+w Open|lemma="a" \+w it.|id',
        '\\w Open|lemma="a"\nstrong="G1"\\w* it.',
        r'\qt-s |who="a" Open \ts\*it.\qt-e',
    ],
)
def test_a_marker_neither_leaks_nor_takes_the_verse(write, verse):
    path = write("a.usfm", f"\\id JUD\n\\v 1 {verse}\n\\v 2 End")
    assert read_bible(path) == {"b.JUD.1.1": "Open it.", "b.JUD.1.2": "End"}
    assert next(read_rows({"es": Source(path)}, verbatim=True)).texts == ("Open it.",)


@pytest.mark.parametrize(
    ("content", "verses", "slip"),
    [
        ("JUD\n\\v 1 a\n\\v b\n\\v 3 c", "JUD.1.1 a, JUD.1.2 b, JUD.1.3 c", r"3: \v has no"),
        ("JUD\n\\v 1 a\n\\v b\n\\v 4 d", "JUD.1.1 a, JUD.1.4 d", r"3: \v has no"),
        ("JUD\n\\v\n1 a\n\\v", "JUD.1.1 a", r"4: \v has no"),
        ("JUD\n\\v 2 a\n\\v 2 b", "JUD.1.1 a, JUD.1.2 b", r"2: \v 2 comes twice"),
        ("GEN\n\\c 1\n\\v 1 a\n\\c x\n\\v 2 b", "GEN.1.1 a", r"4: \c has no"),
        ("JUD\n\\v 1 a\\f + b\n\\q c", "JUD.1.1 a c", r"2: \f is never closed"),
        ("Leviticus\n\\v 1 a", "LEV.1.1 a", "read as LEV"),
        ("Judges\n\\v 1 a", "JDG.1.1 a", "read as JDG"),
        ("1 John, a draft\n\\v 1 a", "1JO.1.1 a", "read as 1JN"),
        ("Markus\n\\v 1 a", "MAR.1.1 a", "read as MRK"),
    ],
)
def test_a_slip_is_named_and_the_rest_is_read(write, content, verses, slip):
    tally = Tally()
    found = read_bible(write("42MRKabc.SFM", f"\\id {content}"), tally)
    assert ", ".join(f"{key[2:]} {text}" for key, text in found.items()) == verses
    assert [slip in warning for warning in tally.warnings] == [True]


def test_a_book_that_is_not_begun_does_not_stop_the_rest(write):
    tally = Tally()
    books = zipped({"JHN.usfm": USFM, "LUK.usfm": "\ufeff\n", "x.usfm": "\\id Lukas\n\\v 1 a"})
    assert read_bible(write("a.zip", books), tally) == JOHN
    assert ["no text" in tally.warnings[0], "left out" in tally.warnings[1]] == [True, True]


def book(code, lengths):
    """A book in which each verse's text is its own number."""
    return f"\\id {code}\n" + "".join(
        f"\\c {chapter}\n" + "".join(f"\\v {n} {chapter}:{n}\n" for n in range(1, last + 1))
        for chapter, last in lengths.items()
    )


def project(write, name, versification, text, **tables):
    files = {f"{stem}.vrs": table for stem, table in tables.items()}
    files |= {
        "Settings.xml": SETTINGS.format(versification).replace("PTU", "SFM"),
        "1ABC.SFM": text,
    }
    return write(f"{name}.zip", zipped(files))


def pairs(files):
    return list(filter(all, read(files)))


@pytest.mark.parametrize("versification", [2, 3, 5, 6])
def test_chapters_in_a_numbering_without_a_table_pair_only_with_their_like(write, versification):
    psalms = book("PSA", {1: 1, 22: 2, 23: 2})
    files = {
        "en": project(write, "en", 4, book("PSA", {1: 1, 23: 2, 24: 2})),
        "ru": project(write, "ru", versification, psalms),
    }
    assert pairs(files) == [("1:1", "1:1")]
    assert len(rows_of(files)) == 9
    assert tally_of(files).left_out[MISNUMBERED] == 6
    assert "PSA 22, 23." in tally_of(files).notes[0]
    alike = {"ru": files["ru"], "uk": project(write, "uk", versification, psalms)}
    assert (len(pairs(alike)), tally_of(alike).notes) == (5, [])


@pytest.mark.parametrize(("versification", "table"), [(5, "custom"), (4, "custom"), (5, "rsc")])
def test_a_projects_own_table_converts_it(write, versification, table):
    vrs = "\ufeffPSA 22:1-2 = PSA 23:1-2\r\n#! &PSA 22:3-4 = PSA 23:3\r\nPSA 22:5 = PSA 23:4-5 # é"
    files = {
        "en": write("en.usfm", book("PSA", {23: 5})),
        "ru": project(write, "ru", versification, book("PSA", {22: 5}), **{table: vrs}),
    }
    assert pairs(files)[1:] == [("23:2", "22:2"), ("23:3", "22:3 22:4"), ("23:4 23:5", "22:5")]


def test_the_original_numbering_shows_in_the_lengths_of_chapters(write):
    hebrew = [f"JON.{c}.{n}" for c, last in {1: 16, 2: 11}.items() for n in range(1, last + 1)]
    files = {
        "en": write("a.usfm", book("JON", {1: 17, 2: 10})),
        "he": write("b.xml", bible_xml(*hebrew)),
    }
    assert pairs(files)[16:18] == [("1:17", "JON.2.1"), ("2:1", "JON.2.2")]
    assert tally_of(files).left_out == {}


def test_a_chapter_that_runs_past_its_end_is_left_out_with_its_neighbour(tmp_path, write):
    english = book("JOB", {1: 22, 2: 13, 39: 30, 40: 24, 41: 34, 42: 17})
    files = {
        "en": write("a.usfm", english),
        "ru": write("b.usfm", book("JOB", {1: 21, 2: 3, 39: 35, 40: 27, 41: 26, 42: 17})),
    }
    assert Counter(text.split(":")[0] for text, _ in pairs(files)) == {"1": 21, "2": 3, "42": 17}
    assert tally_of(files).left_out[MISNUMBERED] == 2 * 88
    assert prepared(tmp_path, files) == sorted(pairs(files))
    others = {"es": write("c.usfm", english), "uk": write("d.usfm", files["ru"].read_text())}
    rows = read(files | others)
    assert {("40:1", "", "40:1", ""), ("", "40:1", "", "40:1")} < set(rows)


@pytest.mark.parametrize(("first", "songs"), [(120, 16), (20, 0)])
def test_psalms_that_have_moved_are_left_out_even_where_their_lengths_agree(write, first, songs):
    english = {n: standard_lengths("eng")["PSA", n] for n in range(first, 135)}
    greek = {n - 1: last for n, last in english.items()}
    files = {
        "en": write("a.usfm", book("PSA", english) + book("SNG", {1: 17})),
        "el": write("b.usfm", book("PSA", greek) + book("SNG", {1: 16})),
    }
    assert len(pairs(files)) == songs  # a whole Psalter shows a numbering that shifts SNG 1 too


@pytest.mark.parametrize("packed", [False, True])
def test_a_paratext_project_has_its_own_file_names_encoding_and_numbering(tmp_path, write, packed):
    files = {
        "Settings.xml": SETTINGS.format(1).encode(),
        "39MALABC.PTU": "\\id MAL\n\\c 3\n\\v 19 El día".encode("cp1252"),
        "39MALABC.PTU.BAK": b"\\id MAL\n\\c 3\n\\v 20 Older",
        "BookNames.xml": b"<BookNames/>",
    }
    (tmp_path / "ABC").mkdir()
    for name, content in files.items():
        write(f"ABC/{name}", content)
    project = write("ABC.zip", zipped(files)) if packed else tmp_path / "ABC"
    english = write("en.xml", bible_xml("MAL.4.1"))
    assert rows_of({"es": project, "en": english}) == {"MAL 3:19": ("El día", "MAL.4.1")}


def test_a_range_in_line_files_belongs_to_the_line_above(write):
    files = {
        "en": write("a", "one\ntwo\nthree\nfour\n"),
        "es": write("b", "u d t\n<range>\n<range>\nc\n"),
    }
    assert read(files) == [("one two three", "u d t"), ("", ""), ("", ""), ("four", "c")]
    assert (tally_of(files).used, tally_of(files).left_out) == (2, {})


def test_ebible_lines_join_verses_across_the_two_numberings(write):
    verses = list(map(str, ebible_verses()))
    assert (len(verses), verses.index("MAT 1:1"), verses.index("REV 22:21")) == (
        41899,
        23213,
        31169,
    )
    texts = {"PSA 3:1": "title", "PSA 3:2": "Lord", "JHN 1:1": "a b", "JHN 1:2": "<range>"}
    lines = write("spa-x.txt", "".join(texts.get(verse, "") + "\n" for verse in verses))
    rows = read({"es": lines, "en": write("en.xml", bible_xml("PSA.3.1", "JOH.1.1", "JOH.1.2"))})
    assert list(filter(all, rows)) == [("Lord", "PSA.3.1"), ("a b", "JOH.1.1 JOH.1.2")]
    assert read_bible(lines)["b.JOH.1.1"] == "a b"
    gospel = write(
        "eng-x.txt", "".join(f"{verse}\n" if "JHN 1:" in verse else "\n" for verse in verses)
    )
    both = {"es": lines, "en": gospel}
    assert rows_of(both)[str(verses.index("JHN 1:1") + 1)] == ("a b", "JHN 1:1 JHN 1:2")
    assert tally_of(both).left_out["in a book that only es has"] == 2


def test_other_lines_join_a_bible_only_by_a_list_of_their_verses(write):
    files = {"en": write("a.usfm", USFM), "es": write("b.txt", "Vino\nVida\n")}
    with pytest.raises(LexbridgeError, match="no verse numbers"):
        read(files)
    write("vref.txt", "JHN 2:1\nJHN 1:4\n")
    assert list(filter(all, read(files))) == [("Life came.", "Vida"), ("Wine ran out", "Vino")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\\_sh v3.0 Text\n\\ref 1\n\\tx kuti", "Toolbox"),
        ("\\id GEN\n" + "\\v 1-999 a\n" * 200, "too large"),
    ],
    ids=range(2),
)
def test_usfm_refusals(write, content, message):
    with pytest.raises(LexbridgeError, match=message):
        read_bible(write("a.sfm", content))


def prepared(folder, files):
    """The workflow's stages, which read each language alone. The text is taken as tokenized."""
    paths = [folder / f"{code}.tsv" for code in files]
    for original, path in zip(files.values(), paths, strict=True):
        stages.read(Reading(member=None, column=None, sheet=None, encoding=None), original, path)
    names, split = {code: path.name for code, path in files.items()}, folder / "split.json"
    stages.split(
        Splitting(train=None, dev=1, train_on_dev=True),
        0,
        False,
        names,
        paths,
        split,
        folder / "faults",
    )
    stages.vocabulary(1, paths, split, folder / "corpus")
    corpus = Corpus.load(folder / "corpus")
    sides = (
        [" ".join(corpus.vocabularies[code].words[i - 3] for i in ids) for ids in side.split()]
        for code, side in corpus.train.items()
    )
    return sorted(zip(*sides, strict=True))


@pytest.mark.parametrize(
    "files",
    [
        {"a.usfm": USFM + "\\v 2 End", "b.xml": bible_xml(*(k[2:] for k in JOHN), "JOH.2.2")},
        {"a.txt": "a\nb\nc\nd\ne\nf\ng\n", "b.txt": "A B\n<range>\nC\nD\n\nF\nG\n"},
        {"a.csv": "Title\nen\na\nb\n\nd\ne\nf\ng\n", "b.csv": "es\nA\n\nC\nD\nE\nF\nG\n"},
    ],
    ids=range(3),
)
def test_corpora_named_in_config_are_joined_as_the_commands_join_them(tmp_path, write, files):
    files = {code: write(*file) for code, file in zip(("en", "es"), files.items(), strict=True)}
    assert prepared(tmp_path, files) == sorted(filter(all, read(files)))


def test_the_workflow_refuses_files_of_unequal_length(tmp_path, write):
    with pytest.raises(LexbridgeError, match="a has 2 but b has 1"):
        prepared(tmp_path, {"en": write("a", "a\nb\n"), "es": write("b", "A\n")})


def test_real_usfm_has_the_verses_that_usfmtc_finds(data_file):
    import usfmtc

    path = data_file("formats/usfm-assamese/44_JHNASM.usfm")
    numbered = list(usfmtc.readFile(str(path)).getroot().iter("verse"))
    assert sum(text != "<range>" for text in read_bible(path).values()) == len(numbered)
