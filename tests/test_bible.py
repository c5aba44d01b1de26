import bz2
import gzip
import lzma
import unicodedata

import pytest

from lexbridge.corpus.segments import Tally
from lexbridge.errors import LexbridgeError
from lexbridge.formats.parallel import read_language
from lexbridge.formats.source import Source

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
