"""The steps that judge a user's corpus, and write the folder that `embed` hands over."""

import json
import logging
import shutil
from itertools import combinations, permutations
from pathlib import Path

import numpy as np

from lexbridge.alignment.spelling import Spellings
from lexbridge.atomic import replacing_folder, write_json, write_lines
from lexbridge.corpus.prepared import Corpus
from lexbridge.corpus.verses import read_verses
from lexbridge.formats.manifest import LEXICON, REPORT, write_manifest
from lexbridge.lexicon.entries import Entry, model_entries, with_examples
from lexbridge.lexicon.folder import ALIGNER, INDEX, tokenizer_file
from lexbridge.lexicon.health import find_shift, health
from lexbridge.lexicon.index import write_index
from lexbridge.lexicon.induction import unreserved
from lexbridge.reports.lexicon_page import write_lexicon_page
from lexbridge.reports.workbook import write_workbook
from lexbridge.settings.corpus import Tokenizing

log = logging.getLogger(__name__)

_SAMPLES = 5


def check(corpus: Path, verses: list[Path], out: Path) -> None:
    """Each pair of languages' size and health score, and any warning."""
    text, raw = Corpus.load(corpus), {path.stem: read_verses(path) for path in verses}
    report = {}
    for pair in combinations(text.languages, 2):
        sides = [unreserved(text.train[code]) for code in pair]
        found = health(sides, [Spellings(text.vocabularies[code].words) for code in pair])
        one, other = (raw[code] for code in pair)
        keys = [key for key in one if key in other]
        shift = find_shift(*(np.array([len(own[key]) for key in keys]) for own in (one, other)))
        warning = None
        if shift:
            start, lines = shift
            warning = (
                f"From about sentence {keys[start - 1]}, `{pair[1]}` seems to be {abs(lines)} "
                f"line(s) {'below' if lines > 0 else 'above'} its translation in `{pair[0]}`. "
                "Look for a missing or extra line near there."
            )
        elif not found:
            warning = f"`{pair[0]}` and `{pair[1]}` share too few sentences for a useful lexicon."
        elif found.poor:
            warning = (
                f"Few held-out sentences of `{pair[0]}` find their partner in `{pair[1]}`. Either "
                "the two are not translations line by line, or there is too little text."
            )
        read = len({key for own in (one, other) for key, sentence in own.items() if sentence})
        used = int(((sides[0].lengths > 0) & (sides[1].lengths > 0)).sum())
        report["-".join(pair)] = {
            "read": read,
            "skipped": read - used,
            "health": found and round(found.score, 1),
            "chance": found and round(found.chance, 1),
            "warning": warning,
        }
    write_json(out, report)


def folder(
    method: str,
    languages: dict[str, Tokenizing],
    min_count: int,
    csls_k: int,
    model: Path,
    record: Path,
    vectors: list[Path],
    aligners: Path,
    corpus: Path,
    split: Path,
    verses: list[Path],
    tokenizers: list[Path],
    health: Path,
    out: Path,
) -> None:
    text, keys = Corpus.load(corpus), json.loads(split.read_bytes())["train"]
    words = {code: own.frequent(min_count) for code, own in text.vocabularies.items()}
    raw = {path.stem: read_verses(path) for path in verses}
    sentences = {code: [own.get(key, "") for key in keys] for code, own in raw.items()}
    entries = {}
    with replacing_folder(out) as scratch:
        for pair in permutations(text.languages, 2):
            ranked = model_entries(model, pair, csls_k)
            entries[pair] = list(with_examples(ranked, pair, text))
            _write_lexicon(scratch, pair, entries[pair], sentences)
        write_index(scratch / INDEX, sentences, entries)
        copies = {path: path.name for path in vectors} | {aligners: ALIGNER}
        copies |= {path: tokenizer_file(path.stem) for path in tokenizers if path.stat().st_size}
        for path, name in copies.items():
            shutil.copyfile(path, scratch / name)
        facts = {
            "method": method,
            "languages": {code: {"language": code, **dict(how)} for code, how in languages.items()},
            "words": {code: len(own) for code, own in words.items()},
            "pairs": json.loads(health.read_bytes()),
            "samples": {"-".join(pair): _samples(own) for pair, own in entries.items()},
        }
        run = json.loads(record.read_bytes())
        write_lexicon_page(scratch / REPORT, facts, entries, text, model, aligners, run)
        write_manifest(scratch, LEXICON, facts)


def _write_lexicon(
    folder: Path, pair: tuple[str, str], entries: list[Entry], sentences: dict[str, list[str]]
) -> None:
    name = f"lexicon.{'-'.join(pair)}"
    widths = {"source": 20, "target": 20, "rank": 6, "score": 8, "count": 8}
    rows = [tuple(widths), *(entry[:5] for entry in entries)]
    write_lines(folder / f"{name}.tsv", ("\t".join(map(str, row)) for row in rows))
    write_workbook(
        folder / f"{name}.xlsx",
        widths | {f"example ({code})": 60 for code in pair},
        (
            [*own[:5], *(sentences[code][own.example] for code in pair if own.example is not None)]
            for own in entries
        ),
    )


def _samples(entries: list[Entry]) -> list[tuple[str, str]]:
    """First candidates, at even steps through the commonest tenth of the words."""
    firsts = [(entry.source, entry.target) for entry in entries if entry.rank == 1]
    step = max(1, len(firsts) // (10 * _SAMPLES))
    return firsts[step::step][:_SAMPLES]
