"""CPU time and peak memory of reading large corpora, each beside a library that only parses it.

    python benchmarks/reading_speed.py data

The text is the English and Spanish Bibles', repeated as needed. Each reading has its own process.
"""

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from itertools import cycle, groupby, islice
from pathlib import Path
from xml.etree import ElementTree
from xml.sax.saxutils import escape

from lexbridge.formats.parallel import read_rows
from lexbridge.formats.sources import Source
from lexbridge.formats.texts import locate

UNITS = 100_000
_TMX = (
    '<tu tuid="u{0}"><prop type="x-origin">TM</prop><tuv xml:lang="en-US"><seg><bpt i="1">&lt;b>'
    '</bpt>{1}<ept i="1">&lt;/b></ept></seg></tuv><tuv xml:lang="es"><seg>{2}</seg></tuv></tu>\n'
)
_XLIFF = (
    '<trans-unit id="u{0}"><source><g id="1">{1}</g></source><seg-source><mrk mtype="seg" mid="1">'
    '<g id="1">{1}</g></mrk></seg-source><target><mrk mtype="seg" mid="1">{2}</mrk></target>'
    "</trans-unit>\n"
)


def write_files(data: Path, folder: Path) -> None:
    bibles = {"en": data / "bible/English.xml", "es": data / "bible/Spanish.xml"}
    rows = [row for row in read_rows(locate(bibles)) if all(row.texts)]

    def units(template: str) -> str:
        repeated = enumerate(islice(cycle(rows), UNITS))
        return "".join(template.format(n, *map(escape, row.texts)) for n, row in repeated)

    (folder / "tmx.tmx").write_text(f"<tmx><body>{units(_TMX)}</body></tmx>", "utf-8")
    (folder / "xliff.xlf").write_text(
        f'<xliff><file source-language="en" target-language="es">{units(_XLIFF)}</file></xliff>',
        "utf-8",
    )
    verses = [(*row.ref.split(".")[1:], row.texts[0]) for row in rows]
    for name, word in (("usfm", "{}"), ("usfm_with_attributes", '\\w {}|strong="H1"\\w*')):
        (folder / name).mkdir()
        for book, found in groupby(verses, lambda verse: verse[0]):
            text = "".join(_usfm(book, list(found), word))
            (folder / name / f"{book}.usfm").write_text(text, "utf-8")


def _usfm(book: str, verses: list[tuple[str, ...]], word: str) -> Iterator[str]:
    yield f"\\id {book}\n"
    for chapter, found in groupby(verses, lambda verse: verse[1]):
        yield f"\\c {chapter}\n\\s A heading\n\\p\n"
        for _, _, number, text in found:
            yield f"\\v {number} {' '.join(map(word.format, text.split()))}\\f + \\ft A note.\\f*\n"


def ours(path: Path) -> str:
    sources = {"en": Source(path)} if path.is_dir() else locate(path)
    return f"{sum(1 for _ in read_rows(sources)):,} rows"


def peer(path: Path) -> str:
    if not path.is_dir():
        for _, element in ElementTree.iterparse(path):
            element.clear()
        return "ElementTree.iterparse"
    import usfmtc

    usfmtc.readFile(str(path / "MAT.usfm"))
    return "usfmtc, Matthew alone"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--step", choices=["write", "ours", "peer"], help=argparse.SUPPRESS)
    parser.add_argument("--path", type=Path, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.step == "write":
        write_files(options.data, options.path)
    elif options.step:
        what = {"ours": ours, "peer": peer}[options.step](options.path)
        megabytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        print(f"{options.path.stem}: {what}: {time.process_time():.1f} s, {megabytes} MB")
    else:
        command = [sys.executable, __file__, str(options.data), "--step"]
        with tempfile.TemporaryDirectory() as scratch:
            subprocess.run([*command, "write", "--path", scratch], check=True)
            for path in sorted(Path(scratch).iterdir()):
                for step in ("ours", "peer"):
                    subprocess.run([*command, step, "--path", str(path)], check=True)


if __name__ == "__main__":
    main()
