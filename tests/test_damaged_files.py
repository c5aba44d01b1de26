"""Whatever is done to a file, it is read or refused with a message.

For a longer run, give a seed and a number of seconds: python tests/test_damaged_files.py 1 300
"""

import logging
import random
import sys
import tempfile
import time
import zipfile
from contextlib import suppress
from pathlib import Path

import polib
import pytest

import test_bible
import test_bilingual_files as bilingual
import test_parallel
from corpora import read, zipped
from lexbridge.errors import LexbridgeError
from lexbridge.formats.dictionary import read_dictionary
from lexbridge.formats.vectors import read_vectors

_TABLES = ("titled.csv", "spreadsheet.tsv", "bars.txt", "flat.jsonl", "memory.tmx", "book.xlsx")
SAMPLES = {name: test_parallel.TABLES[name] for name in _TABLES} | {
    "a.usfm": test_bible.USFM,
    "a.xml": test_bible.CLEAN,
    "a.po": bilingual.PO,
    "a.mo": polib.pofile(bilingual.PO).to_binary(),
    "1.xlf": bilingual.XLIFF_1,
    "2.xlf": bilingual.XLIFF_2,
    "a.flextext": bilingual.FLEX,
    "a.zip": zipped({"de.po": bilingual.PO, "b/fr.po": bilingual.PO}),
    "a.dictionary": 'gato,cat\n"perro",dog\nsol,sun,0.5\n',
    "a.vec": "2 2\ngato 1 -0.5\nperro 0 2e-1\n",
    "a.bin": b"2 1\ngato \0\0\x80?\nperro \0\0\0\0\n",
}
PIECES = [
    *(bytes([byte]) for byte in b'\0\t\n\r "#&*,-09;<>[\\{|}\xff'),
    *(b"\\ud800", b"&#0;", b"99999999999", b"\\v ", b"<range>", b"\xc2\xb2", b"\xe2\x80\xa8"),
]


def damaged(content, rng):
    content = bytearray(content.encode() if isinstance(content, str) else content)
    for _ in range(rng.randint(1, 4)):
        start, other = (rng.randrange(len(content) + 1) for _ in range(2))
        new = rng.choice([b"", rng.choice(PIECES), content[other : other + rng.randint(1, 40)]])
        content[start : start + rng.choice([0, 1, len(new), rng.randint(1, 40)])] = new
    return bytes(content)


def read_damaged(folder, name, rng):
    path = folder / name
    path.write_bytes(damaged(SAMPLES[name], rng))
    with suppress(LexbridgeError):
        if path.suffix in (".vec", ".bin"):
            read_vectors(path)
        elif path.suffix == ".dictionary":
            read_dictionary(path)
        else:
            (folder / "whole.usfm").write_bytes(test_bible.USFM.encode())
            is_bible = path.suffix in (".usfm", ".xml")
            corpus = {"en": path, "es": folder / "whole.usfm"} if is_bible else path
            for text in (text for row in read(corpus, unnamed=("a", "b")) for text in row):
                assert text.encode().split() == [word.encode() for word in text.split()]


@pytest.mark.parametrize("name", SAMPLES)
def test_a_damaged_file_is_read_or_refused(tmp_path, name):
    rng = random.Random(name)
    for _ in range(40):
        read_damaged(tmp_path, name, rng)


def test_a_zip_entry_without_a_name_is_passed_over(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr(zipfile.ZipInfo(""), "")
        archive.writestr("pairs.tsv", "en\tes\ndog\tperro\n")
    assert read(tmp_path / "a.zip") == [("dog", "perro")]


def fuzz(seed, seconds):
    logging.disable()
    rng, folder, count, slowest = random.Random(seed), Path(tempfile.mkdtemp()), 0, 0.0
    print(f"A file that fails stays in {folder}.")
    while (start := time.process_time()) < seconds:
        read_damaged(folder, rng.choice(list(SAMPLES)), rng)
        count, slowest = count + 1, max(slowest, time.process_time() - start)
    print(f"{count:,} files; the slowest took {slowest:.2f} s.")


if __name__ == "__main__":
    fuzz(*map(int, sys.argv[1:]))
