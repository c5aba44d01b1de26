"""How many planted faults `lexbridge check` finds.

    python benchmarks/planted_faults.py swaps en=data/bible/English.xml sw=data/bible/Swahili-NT.xml
    python benchmarks/planted_faults.py breaches data/tico19/all.en-fr.tmx.zip --glossary TERMS.csv

`swaps` takes the last 4,000 verses up to the end of Acts and, in 40 of them, swaps a name or a key
word of the second language for another. The folder is learnt from the spoilt text. The English
verse must have the word; with `--anywhere`, a free translation may have supplied it.

`breaches` learns from the untouched text. Then, in 100 sentences that have a glossary's rendering
letter for letter, it replaces one of its words by a word from elsewhere, and checks the new text.
"""

import argparse
import re
import tempfile
from pathlib import Path
from random import Random

from lexbridge import api
from lexbridge.cli.options import corpus
from lexbridge.formats.parallel import read_rows
from lexbridge.formats.texts import locate
from lexbridge.lexicon.intake import read_known
from lexbridge.lexicon.review import between

VERSES, SWAPS, READ, BREACHES = 4000, 40, 200, 100
# Names, and then key words. A word is swapped for another of its own list.
SWAPPED = {
    "en": (
        "Peter John Paul Moses James Pilate Herod Abraham David Jerusalem Galilee Mary",
        "God bread water temple spirit law heaven father son sabbath angel ship",
    ),
    "de": (
        "Petrus Johannes Paulus Mose Jakobus Pilatus Herodes Abraham David Jerusalem Galiläa Maria",
        "Gott Brot Wasser Tempel Geist Gesetz Himmel Vater Sohn Sabbat Engel Schiff",
    ),
    "sw": (
        "Petro Yohane Paulo Mose Yakobo Pilato Herode Abrahamu Daudi Yerusalemu Galilaya Maria",
        "Mungu mkate maji Hekalu Roho Sheria mbinguni Baba Mwana Sabato malaika mashua",
    ),
}


def whole(word):
    return re.compile(rf"(?<!\w){re.escape(word)}(?!\w)", re.IGNORECASE)


def written(folder, name, texts):
    files = {code: folder / f"{name}.{code}" for code in texts}
    for code, lines in texts.items():
        files[code].write_text("".join(f"{line}\n" for line in lines), "utf-8")
    return files


def swaps(refs, texts, folder, rng, anywhere):
    end = max(number for number, ref in enumerate(refs) if "ACT" in ref) + 1
    texts = {code: list(lines[end - VERSES : end]) for code, lines in texts.items()}
    code = list(texts)[1]
    lines, planted = texts[code], set()
    while len(planted) < SWAPS:
        words, english = (SWAPPED[name][len(planted) % 2].split() for name in (code, "en"))
        old, new = rng.sample(words, 2)
        places = [n for n, line in enumerate(lines) if whole(old).search(line)]
        if not anywhere:
            places = [n for n in places if whole(english[words.index(old)]).search(texts["en"][n])]
        number = rng.choice(places)
        if number not in planted:
            lines[number] = whole(old).sub(new, lines[number], count=1)
            planted.add(number)
    api.embed(written(folder, "spoilt", texts), folder / "lexicon", cores=1)
    listed = list(dict.fromkeys(int(found.ref) - 1 for found in api.check(folder / "lexicon")))
    for first in (SWAPS, READ, len(listed)):
        print(f"{len(planted & set(listed[:first]))} of {SWAPS} in the first {first} verses")


def breaches(texts, glossary, folder, rng):
    api.embed(written(folder, "untouched", texts), folder / "lexicon", cores=1)
    before = api.check(folder / "lexicon", glossary=glossary)
    before = [found for found in before if found.kind in ("missing", "forbidden")]
    sources, targets = (list(lines) for lines in texts.values())
    places = [
        (number, record)
        for record in between(read_known([glossary], texts), tuple(texts))
        for number, source in enumerate(sources)
        if record.source.lower() in source.lower()
        and len(whole(record.source).findall(source)) == 1
        and len(whole(record.target).findall(targets[number])) == 1
    ]
    rng.shuffle(places)
    planted, words = set(), re.findall(r"\w{5,}", " ".join(targets))
    for number, record in places:
        if number not in planted and len(planted) < BREACHES:
            spoilt = record.target.replace(max(record.target.split(), key=len), rng.choice(words))
            targets[number] = whole(record.target).sub(spoilt, targets[number])
            planted.add(number)
    files = written(folder, "spoilt", dict(zip(texts, (sources, targets), strict=True)))
    known = {(found.ref, found.source) for found in before}
    new = {
        int(found.ref) - 1
        for found in api.check(folder / "lexicon", files, glossary=glossary)
        if found.kind == "missing" and (found.ref, found.source) not in known
    }
    print(f"{len(planted & new)} of {len(planted)} breaches found")
    print(f"{len(before)} findings in {len(sources)} untouched pairs. A sample, to be labelled:")
    for found in rng.sample(before, min(50, len(before))):
        print(*found.cells[2:], sep=" | ")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("faults", choices=["swaps", "breaches"])
    parser.add_argument("text", nargs="+", metavar="TEXT")
    parser.add_argument("--glossary", type=Path)
    parser.add_argument("--anywhere", action="store_true")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--keep", type=Path, metavar="DIR", help="for the texts and the folder")
    options = parser.parse_args()
    sources = locate(corpus(options.text, "TEXT"))
    rows = [row for row in read_rows(sources) if all(row.texts)]
    texts = {code: [row.texts[side] for row in rows] for side, code in enumerate(sources)}
    with tempfile.TemporaryDirectory() as scratch:
        folder, rng = options.keep or Path(scratch), Random(options.seed)
        folder.mkdir(exist_ok=True)
        if options.faults == "swaps":
            swaps([row.ref for row in rows], texts, folder, rng, options.anywhere)
        else:
            breaches(texts, options.glossary, folder, rng)


if __name__ == "__main__":
    main()
