"""The stages from the languages' files to a prepared corpus."""

import logging
import sys
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path

from lexbridge.atomic import write_json, writing
from lexbridge.corpus.join import Record, Side, join_by_key, merged, ranges, unequal_lengths
from lexbridge.corpus.prepared import Corpus
from lexbridge.corpus.segments import Tally, read_segments, write_segments
from lexbridge.corpus.split import Split, draw_split
from lexbridge.errors import LexbridgeError
from lexbridge.formats.parallel import read_language, read_rows
from lexbridge.formats.source import Source
from lexbridge.formats.verses import numbering_warnings, parse_key
from lexbridge.settings.corpus import Reading, Splitting

log = logging.getLogger(__name__)


def read_corpus(
    sources: Mapping[str, Source], folder: Path, most_characters: int | None = None
) -> Tally:
    """Join the languages, and write each one's segments to `folder`/CODE.tsv."""
    tally, characters = Tally(), 0
    with ExitStack() as stack:
        files = [stack.enter_context(writing(folder / f"{code}.tsv")) for code in sources]
        for ref, texts in read_rows(sources, tally):
            if not any(texts):
                continue
            characters += sum(map(len, texts))
            if most_characters and characters > most_characters:
                raise LexbridgeError(
                    f"The text has over {most_characters:,} characters, more than a lexicon is "
                    "made for. Give a part of it, or fewer languages with --languages."
                )
            for file, text in zip(files, texts, strict=True):
                file.write(f"{ref}\t{text}\n")
    return tally


def read(settings: Reading, corpus: Path, out: Path) -> None:
    """One language of a config. Empty sentences stay, so that `split` can compare the files."""
    tally = Tally()
    segments = dict(read_language(Source(corpus, **dict(settings)), out.stem, tally))
    filled = sum(map(bool, segments.values()))
    if not filled:
        raise LexbridgeError(f"{corpus} has no text in `{out.stem}`.")
    log.info("%d sentences, and %d empty ones", filled, len(segments) - filled)
    for reason, count in tally.left_out.items():
        log.info("left out: %d %s", count, reason)
    for message in (*tally.notes, *tally.warnings):
        log.warning("%s", message)
    write_segments(out, segments)


def split(
    settings: Splitting,
    seed: int,
    partial: bool,
    line_files: dict[str, str],
    sentences: list[Path],
    out: Path,
) -> None:
    """`line_files` names, by language, the files that must be of equal length."""
    texts = {path.stem: read_segments(path, ranges=True) for path in sentences}
    _check_numbering(texts, line_files)
    sides = [
        Side(code, 1, [Record(ref, (text,), ref) for ref, text in segments.items()])
        for code, segments in texts.items()
    ]
    groups = list(ranges(join_by_key(sides)))
    rows = list(map(merged, groups))
    drawn = draw_split(
        [[row.ref for row in rows if row.texts[place]] for place in range(len(sides))],
        train=settings.train,
        dev=settings.dev,
        seed=seed,
        partial=partial,
    )
    if settings.train_on_dev:
        drawn.train.extend(drawn.dev)
    log.info("%d training and %d dev sentences", len(drawn.train), len(drawn.dev))
    spans = {group[0].ref: [row.ref for row in group] for group in groups if len(group) > 1}
    fields = vars(replace(drawn, ranges=spans))
    write_json(out, {name: value for name, value in fields.items() if value or name != "ranges"})


def _check_numbering(texts: Mapping[str, Mapping[str, str]], line_files: Mapping[str, str]) -> None:
    firsts = {code: next(iter(segments)) for code, segments in texts.items()}
    numbered = {code: line_files[code] for code in line_files if firsts[code].isdecimal()}
    lines = {name: list(texts[code].values()) for code, name in numbered.items()}
    shortest = min(map(len, lines.values()), default=0)
    if any(any(file[shortest:]) for file in lines.values()):
        raise unequal_lengths((name, len(file)) for name, file in lines.items())
    if any(map(parse_key, firsts.values())):
        for warning in numbering_warnings(texts):
            log.warning("%s", warning)


def vocabulary(min_count: int, tokens: list[Path], split: Path, out: Path) -> None:
    drawn = Split.load(split)
    texts = {
        path.stem: {
            ref: list(map(sys.intern, text.split(" ")))
            for ref, text in drawn.read(path).items()
            if text
        }
        for path in tokens
    }
    corpus = Corpus.build(texts, drawn, min_count)
    for language, known in corpus.vocabularies.items():
        count = len(corpus.train[language].ids)
        log.info("%s: %d words in %d training tokens", language, len(known.words), count)
    corpus.save(out)
