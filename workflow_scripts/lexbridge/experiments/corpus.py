"""The steps from the languages' files to a prepared corpus."""

import logging
import sys
from collections.abc import Mapping
from dataclasses import replace
from itertools import combinations
from pathlib import Path

from lexbridge.alignment.screening import save_faults, sound_rows
from lexbridge.atomic import write_json
from lexbridge.corpus.prepared import Corpus, Split, draw_split
from lexbridge.corpus.segments import (
    Record,
    RecordStream,
    Row,
    Tally,
    join_by_key,
    merged,
    ranges,
    read_segments,
    unequal_lengths,
    write_segments,
)
from lexbridge.corpus.tokenizers import Tokenizer
from lexbridge.errors import LexbridgeError
from lexbridge.formats.parallel import read_language
from lexbridge.formats.sources import Source
from lexbridge.formats.verses import MISNUMBERED, chapter_numberings, numbering_note, parse_key
from lexbridge.pipelines.preparation import tokenized
from lexbridge.settings.corpus import Reading, Splitting, Tokenizing

log = logging.getLogger(__name__)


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


def tokenize(
    settings: Tokenizing,
    sentences: Path,
    model: Path | None,
    out: Path,
    used: Path,
    translations: list[Path],
) -> None:
    """`sentences` is named after its language. `used` gets the tokenizer's model, if it has one."""
    given = Tokenizer.of(sentences.stem, settings, model or b"")
    tokenizer, tokens = tokenized(given, read_segments(sentences), map(read_segments, translations))
    tokenizer.save_model(used)
    write_segments(out, {ref: " ".join(words) for ref, words in tokens.items()})


def split(
    settings: Splitting,
    seed: int,
    partial: bool,
    files: dict[str, str],
    sentences: list[Path],
    out: Path,
    faults: Path,
) -> None:
    """Join the languages and draw the split. `files` names their originals, for messages.

    What is faulty in any language is in no part of the split.
    """
    texts = {path.stem: read_segments(path, ranges=True) for path in sentences}
    _check_numbering(texts, files)
    sides = [
        RecordStream(code, 1, [Record(ref, (text,), ref) for ref, text in segments.items()])
        for code, segments in texts.items()
    ]
    groups = list(ranges(join_by_key(sides)))
    groups = _without_misnumbered(groups, texts)
    rows = [Row(record.ref, record.texts) for record in map(merged, groups)]
    sound, found = sound_rows(rows, list(texts), repair=False)
    rows = [row for row, screened in zip(rows, sound, strict=True) if row == screened]
    save_faults(faults, found)
    for pair in combinations(texts, 2):
        if warning := found[pair].warning(pair):
            log.warning("%s", warning)
    refs = [[row.ref for row in rows if row.texts[place]] for place in range(len(sides))]
    drawn = draw_split(refs, settings, seed, partial=partial)
    log.info("%d training and %d dev sentences", len(drawn.train), len(drawn.dev))
    spans = {group[0].ref: [row.ref for row in group] for group in groups if len(group) > 1}
    write_json(out, vars(replace(drawn, ranges=spans)))


def _check_numbering(texts: Mapping[str, Mapping[str, str]], files: Mapping[str, str]) -> None:
    """Files that pair their sentences by position must be of equal length."""
    numbered = {files[code]: texts[code] for code in files if _is_numbered(texts[code])}
    shortest = min(map(len, numbered.values()), default=0)
    if any(any(list(file.values())[shortest:]) for file in numbered.values()):
        raise unequal_lengths((name, len(file)) for name, file in numbered.items())
    if len({next(iter(file)) for file in numbered.values()}) > 1:
        raise LexbridgeError(
            f"Of {', '.join(numbered)}, some have a header row and some don't, so their rows "
            "would be shifted by one. Remove the header, and give `column` as a number."
        )


def _without_misnumbered(
    groups: list[list[Record]], texts: Mapping[str, Mapping[str, str]]
) -> list[list[Record]]:
    """A split holds for all the languages, so all lose a chapter that two number differently."""
    misfits = set().union(*chapter_numberings(list(texts.values())))
    kept, lost = [], []
    for group in groups:
        verse = parse_key(group[0].key)
        is_alone = sum(map(bool, merged(group).texts)) == 1
        if verse and (is_alone if verse.numbering else verse[:2] in misfits):
            lost.append(verse[:2])
        else:
            kept.append(group)
    if lost:
        log.info("left out: %d %s", len(lost), MISNUMBERED)
        log.warning("%s", numbering_note(set(lost)))
    return kept


def _is_numbered(segments: Mapping[str, str]) -> bool:
    refs = list(segments)
    return any(refs == list(map(str, range(first, first + len(refs)))) for first in (1, 2))


def vocabulary(min_count: int, tokens: list[Path], split: Path, out: Path) -> None:
    drawn = Split.load(split)
    texts = {
        path.stem: {
            ref: list(map(sys.intern, line.split())) for ref, line in drawn.read(path).items()
        }
        for path in tokens
    }
    corpus = Corpus.build(texts, drawn, min_count)
    for language, words in corpus.words.items():
        count = len(corpus.train[language].ids)
        log.info("%s: %d words in %d training tokens", language, len(words), count)
    corpus.save(out)
