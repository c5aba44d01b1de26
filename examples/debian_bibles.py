"""Trains and scores a lexicon on real data from Debian's packages.

    sudo apt install sword-text-kjv sword-text-sparv dict-freedict-spa-eng
    pip install pysword
    python examples/debian_bibles.py spanish

For a language with little text, give a Bible XML file and its FreeDict dictionary:

    sudo apt install dict-freedict-swh-eng
    python examples/debian_bibles.py swahili --bible sw=Swahili-NT.xml --freedict swh-eng
"""

import argparse
import gzip
import re
import string
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from xml.etree import ElementTree

from pysword.modules import SwordModules

from lexbridge.cli import main as lexbridge

BASE_64 = string.ascii_uppercase + string.ascii_lowercase + string.digits + "+/"
# The books in order, by the names that Bible XML has in its verse ids.
BOOKS = """
    GEN EXO LEV NUM DEU JOS JDG RUT 1SA 2SA 1KI 2KI 1CH 2CH EZR NEH EST JOB PSA PRO ECC SON ISA JER
    LAM EZE DAN HOS JOE AMO OBA JON MIC NAH HAB ZEP HAG ZEC MAL MAT MAR LUK JOH ACT ROM 1CO 2CO GAL
    EPH PHI COL 1TH 2TH 1TI 2TI TIT PHM HEB JAM 1PE 2PE 1JO 2JO 3JO JUD REV
"""


def write_bible(module: str, path: Path) -> None:
    """Write a SWORD module as Bible XML, so that verses are joined by id."""
    modules = SwordModules("/usr/share/sword")
    modules.parse_modules()
    bible = modules.get_bible_from_module(module)
    bible._decompressed_text = cache(bible._decompressed_text)  # or each verse unpacks its book
    books = [book for part in bible.get_structure().get_books().values() for book in part]
    root = ElementTree.Element("bible")
    for name, book in zip(BOOKS.split(), books, strict=True):
        for chapter in range(1, book.num_chapters + 1):
            verses = bible.get_iter(books=[book.name], chapters=[chapter], clean=False)
            for number, markup in enumerate(verses, 1):
                plain = re.sub(
                    r"<(note|title)\b.*?</\1>|</w>(?=<w)|</transChange>(?=<w)", " ", markup
                )
                text = re.sub(r"<[^>]*>|¶", "", plain)
                ElementTree.SubElement(root, "seg", id=f"b.{name}.{chapter}.{number}").text = text
    ElementTree.ElementTree(root).write(path, encoding="utf-8")


def freedict_pairs(name: str) -> Iterator[tuple[str, str]]:
    """Each headword with its one-word translations."""
    stem = f"/usr/share/dictd/freedict-{name}"
    entries = gzip.decompress(Path(f"{stem}.dict.dz").read_bytes())
    for line in Path(f"{stem}.index").read_text("utf-8").splitlines():
        word, *numbers = line.split("\t")
        start, size = (
            sum(BASE_64.index(c) * 64**n for n, c in enumerate(text[::-1])) for text in numbers
        )
        senses = entries[start : start + size].decode().partition("\n")[2]
        for sense in re.split(r"[\n,;]", re.sub(r"\(.*?\)|<.*?>|\d+\.", "", senses)):
            translation = sense.strip().removeprefix("to ")
            if word.isalpha() and translation.isalpha():
                yield word, translation


def main() -> int:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawTextHelpFormatter
    )
    parser.add_argument("folder", type=Path, help="gets the texts, and the lexicon")
    parser.add_argument("--bible", metavar="CODE=FILE", help="(default: Debian's Spanish Bible)")
    parser.add_argument("--freedict", default="spa-eng")
    options, passed_on = parser.parse_known_args()
    folder = options.folder
    folder.mkdir(parents=True, exist_ok=True)
    write_bible("engKJV2006eb", folder / "en.xml")
    if not options.bible:
        write_bible("spaRV1909eb", folder / "es.xml")
    pairs = freedict_pairs(options.freedict)
    (folder / "dictionary.tsv").write_text("".join(f"{a}\t{b}\n" for a, b in pairs), "utf-8")
    texts = [options.bible or f"es={folder / 'es.xml'}", f"en={folder / 'en.xml'}"]
    outputs = ["--dictionary", str(folder / "dictionary.tsv"), "--out", str(folder / "lexicon")]
    return lexbridge(["embed", *texts, *outputs, *passed_on])


if __name__ == "__main__":
    raise SystemExit(main())
