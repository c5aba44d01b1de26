"""The steps that judge a user's corpus, and write the folder that `embed` hands over."""

import gc
import json
import shutil
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any

import numpy as np

from lexbridge.alignment.aligner import find_links
from lexbridge.alignment.spelling import Spellings
from lexbridge.alignment.storage import load_aligner
from lexbridge.atomic import replacing_folder, write_json, write_lines
from lexbridge.corpus.normalising import RULES
from lexbridge.corpus.prepared import Corpus
from lexbridge.corpus.segments import Tally, read_segments
from lexbridge.corpus.split import Split
from lexbridge.formats.manifest import LEXICON, REPORT, write_manifest
from lexbridge.lexicon.contents import Contents, compile_contents
from lexbridge.lexicon.corrections import Orthography
from lexbridge.lexicon.entries import Entry, model_entries
from lexbridge.lexicon.folder import (
    ALIGNER,
    HEADWORDS,
    INDEX,
    REVIEW,
    SUSPECTS,
    TERMS,
    WORDS,
    Pair,
    table_file,
    tokenizer_file,
)
from lexbridge.lexicon.health import Health, health, shift_by_lengths
from lexbridge.lexicon.index import IndexWriter, writing_index
from lexbridge.lexicon.induction import unreserved
from lexbridge.lexicon.linked import LinkedText, Side
from lexbridge.lexicon.review import Review, save_review
from lexbridge.lexicon.suspects import find_suspects
from lexbridge.reports.dictionary_block import shortened
from lexbridge.reports.lexicon_page import write_lexicon_page
from lexbridge.reports.workbook import write_lexicon_workbook
from lexbridge.settings.corpus import Tokenizing

_SAMPLES = 5
_SURE = 0.5


def check(corpus: Path, sentences: list[Path], out: Path) -> None:
    """Each pair of languages' size and health score, and any warning."""
    text, raw = Corpus.load(corpus), {path.stem: read_segments(path) for path in sentences}
    report = {}
    for pair in text.pairs:
        sides = [unreserved(text.train[code]) for code in pair]
        found = health(sides, [Spellings(text.vocabularies[code].words) for code in pair])
        one, other = (raw[code] for code in pair)
        refs = [ref for ref in one if ref in other]
        shift = shift_by_lengths(*(np.array([len(side[r]) for r in refs]) for side in (one, other)))
        warning = None
        if shift:
            start, lines = shift
            warning = (
                f"From about sentence {refs[start]}, `{pair[1]}` seems to be {abs(lines)} "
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
        read = len({ref for side in (one, other) for ref, sentence in side.items() if sentence})
        translated = sum(bool(one[ref] and other[ref]) for ref in refs)
        used = int(((sides[0].lengths > 0) & (sides[1].lengths > 0)).sum())
        report["-".join(pair)] = {
            "read": read,
            "used": used,
            "skipped": read - used,
            "untranslated": read - translated,
            "health": found and round(found.score, 1),
            "chance": found and round(found.baseline, 1),
            "warning": warning,
        }
    write_json(out, report)


@contextmanager
def _collector_paused() -> Iterator[None]:
    """A lexicon is a million small objects without cycles, which the collector walks in vain."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_collector_paused()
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
    sentences: list[Path],
    tokenizers: list[Path],
    health: Path,
    out: Path,
    review: Review | None = None,
    tally: Tally | None = None,
    threads: int = 1,
) -> None:
    """`review` has the user's decisions, and `tally` says what the corpus's reader left out."""
    text, review, order = Corpus.load(corpus), review or Review(), list(languages)
    refs, rows, sides = _in_file_order(text, Split.load(split), sentences, order[0])
    spellings = {code: Spellings(side.words) for code, side in sides.items()}
    orthographies = {path.stem: Orthography(languages[path.stem], path) for path in tokenizers}
    reports = json.loads(health.read_bytes())
    samples, terms, verdicts, shown = {}, {}, Counter[bool](), []

    def compiled(pair: Pair) -> list[Contents]:
        aligner, tokens = load_aligner(aligners, pair)[0], [sides[code].tokens for code in pair]
        suspects = find_suspects(aligner, tokens, aligner.scores[rows])
        links = find_links(aligner, tokens, [spellings[code] for code in pair], threads=threads)
        sound = ~suspects.in_runs()[links.pairs]  # a faulty run would give terms false translations
        ends = links.pairs[sound], links.first[sound], links.second[sound]
        linked = LinkedText(sides[pair[0]], sides[pair[1]], *ends)
        words = {way: model_entries(model, way, csls_k) for way in (pair, (pair[1], pair[0]))}
        return list(compile_contents(linked, refs, words, suspects, review, orthographies))

    with replacing_folder(out) as scratch:
        with writing_index(scratch / INDEX) as index:
            index.add_text(refs, {code: side.sentences for code, side in sides.items()})
            for pair in text.pairs:
                both, report = compiled(pair), reports["-".join(pair)]
                report |= _findings(both[0], report)
                report["left_out"] = _left_out(report, tally, len(languages))
                used = max((contents.decisions for contents in both), key=len)
                verdicts.update(decision.accepted for decision in used)
                for contents in both:
                    _write_tables(scratch, contents, review.round)
                    _add_to_index(index, contents, orthographies[contents.pair[0]])
                    samples[contents.pair] = _samples(contents.lists[WORDS])
                    terms[contents.pair] = _term_facts(contents.lists[TERMS])
                    shown.append(shortened(contents, 2 * len(text.pairs)))
        copies = {path: path.name for path in vectors} | {aligners: ALIGNER}
        copies |= {path: tokenizer_file(path.stem) for path in tokenizers if path.stat().st_size}
        for path, name in copies.items():
            shutil.copyfile(path, scratch / name)
        shown.sort(key=lambda contents: [order.index(code) for code in contents.pair])
        facts = {
            "method": method,
            "languages": {c: {"language": c, **dict(languages[c]), "rules": RULES} for c in order},
            "order": order,
            "words": {code: len(text.vocabularies[code].frequent(min_count)) for code in order},
            "pairs": reports,
            "notes": tally.notes if tally else [],
            "warnings": tally.warnings if tally else [],
            "samples": {"-".join(contents.pair): samples[contents.pair] for contents in shown},
            "terms": {"-".join(contents.pair): terms[contents.pair] for contents in shown},
        }
        save_review(scratch / REVIEW, review)
        if decisions := review.decisions:
            unused = len(decisions) - verdicts.total()
            facts["known"] = {
                "accepted": verdicts[True],
                "rejected": verdicts[False],
                "unused": unused,
            }
        write_lexicon_page(scratch / REPORT, facts, shown, model, json.loads(record.read_bytes()))
        write_manifest(scratch, LEXICON, facts)


def _in_file_order(
    text: Corpus, split: Split, sentences: Sequence[Path], first: str
) -> tuple[list[str], np.ndarray, dict[str, Side]]:
    """The training sentences' refs, their rows in the shuffled corpus, and each language's side."""
    raw = {path.stem: split.read(path) for path in sentences}
    numbers = {ref: row for row, ref in enumerate(split.train)}
    refs = [ref for ref in dict.fromkeys(chain(raw[first], *raw.values())) if ref in numbers]
    rows, sides = np.array([numbers[ref] for ref in refs]), {}
    for code, texts in raw.items():
        words, tokens = text.vocabularies[code].words, unreserved(text.train[code].take(rows))
        sides[code] = Side(code, words, tokens, [texts.get(ref, "") for ref in refs])
    return refs, rows, sides


def _findings(contents: Contents, report: Mapping[str, Any]) -> dict[str, Any]:
    """The faulty runs. In a healthy text they say more exactly what sentence lengths suggested."""
    runs, refs = contents.suspects.runs, contents.refs
    listed = [
        {"first": refs[pairs[0]], "last": refs[pairs[-1]], "pairs": len(pairs), "offset": offset}
        for pairs, offset in runs
    ]
    warning = report["warning"]
    healthy = report["health"] and not Health(report["health"], report["chance"]).poor
    if runs and healthy:
        warning = max(runs, key=lambda run: len(run.pairs)).describe(refs, contents.pair)
        if len(runs) > 1:
            warning += f" This is the longest of {len(runs)} such stretches."
    return {"runs": listed, "warning": warning}


def _left_out(report: Mapping[str, Any], tally: Tally | None, languages: int) -> dict[str, int]:
    """How many sentences a pair of languages didn't use, by reason. A tally is of all languages."""
    reasons = Counter({"without a translation": report["untranslated"]})
    if tally and languages == 2:
        reasons = tally.left_out.copy()
    unused = "too long or without words" if tally else "outside the training text"
    reasons[unused] = report["skipped"] - report["untranslated"]
    return dict((+reasons).most_common())


def _samples(entries: Sequence[Entry]) -> list[Pair]:
    """Sure first candidates, at even steps through the commonest tenth of the words."""
    firsts = [entry for entry in entries if entry.rank == 1]
    firsts = [entry for entry in firsts if _is_telling(entry)] or firsts
    step = max(1, len(firsts) // (10 * _SAMPLES))
    return [(entry.source, entry.target) for entry in firsts[step::step][:_SAMPLES]]


def _is_telling(entry: Entry) -> bool:
    return entry.score >= _SURE and not entry.guess and entry.source != entry.target


def _term_facts(entries: Sequence[Entry]) -> dict[str, Any]:
    firsts = [entry for entry in entries if entry.rank == 1]
    phrases = (
        entry[:2] for entry in firsts if len(entry.source_forms[0]) > 1 and _is_telling(entry)
    )
    return {"count": len(firsts), "samples": list(islice(phrases, 3))}


def _write_tables(folder: Path, contents: Contents, review_round: int) -> None:
    def write(name: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        lines = ("\t".join(map(str, row)) for row in chain([header], rows))
        write_lines(folder / table_file(name, contents.pair), lines)

    columns = "source", "target", "rank", "score", "count"
    for name in (WORDS, TERMS):
        write(name, columns, (entry[:5] for entry in contents.lists[name]))
    headwords = ((*entry[:5], entry.forms) for entry in contents.lists[HEADWORDS])
    write(HEADWORDS, (*columns, "forms"), headwords)
    scores = contents.suspects.scores.tolist()
    suspects = (
        (contents.refs[number], scores[number], *contents.sentence_pair(number))
        for number in contents.suspects.worst_first()
    )
    write(SUSPECTS, ("ref", "score", *contents.pair), suspects)
    write_lexicon_workbook(
        folder / table_file(WORDS, contents.pair, "xlsx"), contents, review_round
    )


def _add_to_index(index: IndexWriter, contents: Contents, orthography: Orthography) -> None:
    for name, entries in contents.lists.items():
        rows = (
            (
                orthography.normalise(entry.source) if name == TERMS else entry.source,
                entry.source,
                entry.forms if name == HEADWORDS else "",
                entry.target,
                entry.score,
                entry.together,
                entry.sentences[0] if entry.sentences else None,
                entry.accepted,
                record.note if (record := contents.record(entry.source, entry.target)) else "",
            )
            for entry in entries
        )
        index.add_entries(contents.pair, name, rows)
    if contents.pair[0] < contents.pair[1]:  # both directions have the same
        scores, worst = contents.suspects.scores.tolist(), contents.suspects.worst_first()
        index.add_suspects(contents.pair, ((number, scores[number]) for number in worst))
