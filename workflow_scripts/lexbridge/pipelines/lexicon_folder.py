"""The step that writes the folder that `embed` hands over."""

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
from lexbridge.alignment.faults import OUT_OF_STEP, Faults, load_faults
from lexbridge.alignment.screening import Health
from lexbridge.alignment.spelling import Spellings
from lexbridge.alignment.storage import load_aligner
from lexbridge.atomic import replacing_folder, write_lines
from lexbridge.corpus.prepared import Corpus
from lexbridge.corpus.segments import Tally
from lexbridge.corpus.sentences import Sentences
from lexbridge.corpus.split import Split
from lexbridge.corpus.text import RULES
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
from lexbridge.lexicon.index import IndexWriter, writing_index
from lexbridge.lexicon.induction import unreserved
from lexbridge.lexicon.linked import LinkedText, Side, shared_sides
from lexbridge.lexicon.review import Review, save_review
from lexbridge.lexicon.suspects import Finding, Suspects
from lexbridge.reports.dictionary_block import shortened
from lexbridge.reports.lexicon_page import write_lexicon_page
from lexbridge.reports.workbook import write_lexicon_workbook
from lexbridge.settings.corpus import Tokenizing

_SAMPLES = 5
_SURE = 0.5
_LEAST_HEALTH = 25  # points above chance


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
    faults: Path,
    out: Path,
    review: Review | None = None,
    tally: Tally | None = None,
    threads: int = 1,
) -> None:
    """`review` has the user's decisions, and `tally` says what the corpus's reader left out."""
    text, review, order = Corpus.load(corpus), review or Review(), list(languages)
    drawn, found = Split.load(split), load_faults(faults)
    raw = {path.stem: drawn.read(path) for path in sentences}
    refs, rows, sides = _in_file_order(text, drawn, raw, order[0])
    stretches = {pair: _append_faulty(refs, sides, pair, found[pair]) for pair in text.pairs}
    spellings = {code: Spellings(side.words) for code, side in sides.items()}
    orthographies = {path.stem: Orthography(languages[path.stem], path) for path in tokenizers}
    reports, samples, terms, verdicts, shown = {}, {}, {}, Counter[bool](), []

    def compiled(pair: Pair) -> list[Contents]:
        source, target = shared_sides(sides[pair[0]], sides[pair[1]])
        aligner, tokens = load_aligner(aligners, pair)[0], [source.tokens, target.tokens]
        scores = np.full(len(refs), np.nan)
        scores[: len(rows)] = aligner.scores[rows].astype(float).round(4)
        faulty = {refs[n] for stretch in stretches[pair] for n in stretch.pairs}
        repaired = [n for n in range(len(rows)) if refs[n] in faulty]
        suspects = Suspects(scores, stretches[pair], repaired)
        links = find_links(aligner, tokens, [spellings[code] for code in pair], threads=threads)
        linked = LinkedText(source, target, links.pairs, links.first, links.second)
        words = {
            (one.language, other.language): model_entries(
                model, (one.language, other.language), csls_k, (one.counts > 0, other.counts > 0)
            )
            for one, other in ((source, target), (target, source))
        }
        return list(compile_contents(linked, refs, words, suspects, review, orthographies))

    with replacing_folder(out) as scratch:
        with writing_index(scratch / INDEX) as index:
            index.add_text(refs, {code: side.sentences for code, side in sides.items()})
            for pair in text.pairs:
                both = compiled(pair)
                reports["-".join(pair)] = _report(both[0], found[pair], raw, tally)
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
        training = json.loads(record.read_bytes())
        write_lexicon_page(scratch / REPORT, facts, shown, sides, model, training)
        write_manifest(scratch, LEXICON, facts)


def _in_file_order(
    text: Corpus, split: Split, raw: Mapping[str, Mapping[str, str]], first: str
) -> tuple[list[str], np.ndarray, dict[str, Side]]:
    """The training sentences' refs, their rows in the shuffled corpus, and each language's side."""
    numbers = {ref: row for row, ref in enumerate(split.train)}
    refs = [ref for ref in dict.fromkeys(chain(raw[first], *raw.values())) if ref in numbers]
    rows, sides = np.array([numbers[ref] for ref in refs]), {}
    for code, texts in raw.items():
        words, tokens = text.vocabularies[code].words, unreserved(text.train[code].take(rows))
        sides[code] = Side(code, words, tokens, [texts.get(ref, "") for ref in refs])
    return refs, rows, sides


def _append_faulty(
    refs: list[str], sides: dict[str, Side], pair: Pair, faults: Faults
) -> list[Finding]:
    """Add the faulty pairs to the text, without tokens, so that a user can read them."""
    findings, texts = [], []
    for stretch in faults.stretches:
        findings.append(Finding(range(len(refs), len(refs) + len(stretch.rows)), 0.0, stretch))
        refs += [row.ref for row in stretch.rows]
        texts += [dict(zip(pair, row.texts, strict=True)) for row in stretch.rows]
    for code, side in sides.items():
        tokens = Sentences(side.tokens.ids, np.pad(side.tokens.lengths, (0, len(texts))))
        sentences = [*side.sentences, *(text.get(code, "") for text in texts)]
        sides[code] = Side(code, side.words, tokens, sentences)
    return findings


def _report(
    contents: Contents, faults: Faults, raw: Mapping[str, Mapping[str, str]], tally: Tally | None
) -> dict[str, Any]:
    """What became of two languages' sentences. A tally is of all the languages."""
    one, other = (raw[code] for code in contents.pair)
    read = len({ref for side in (one, other) for ref, sentence in side.items() if sentence})
    translated = faults.kept + faults.left_out
    used = int(np.count_nonzero(contents.text.source.tokens.lengths))
    reasons = Counter({"without a translation": read - translated})
    if tally and len(raw) == 2:
        reasons = tally.left_out.copy()
    reasons[OUT_OF_STEP] = faults.left_out
    unused = "too long or without words" if tally else "outside the training text"
    reasons[unused] = faults.kept - used
    runs = [
        {"first": rows[0].ref, "last": rows[-1].ref, "pairs": len(rows), "offset": offset}
        for rows, offset in faults.stretches
    ]
    return {
        "read": read,
        "used": used,
        "skipped": read - used,
        "untranslated": read - translated,
        "repaired": faults.moved,
        "health": faults.health and round(faults.health.score, 1),
        "chance": faults.health and round(faults.health.chance, 1),
        "warning": faults.warning(contents.pair) or _lack_of_text(contents.pair, faults.health),
        "runs": runs,
        "left_out": dict((+reasons).most_common()),
    }


def _lack_of_text(pair: Pair, health: Health | None) -> str | None:
    if not health:
        return f"`{pair[0]}` and `{pair[1]}` share too few sentences for a useful lexicon."
    if health.score < health.chance + _LEAST_HEALTH:
        return (
            f"Few held-out sentences of `{pair[0]}` find their partner in `{pair[1]}`. Either the "
            "translation is very free, or there is too little text."
        )
    return None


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
    suspects = (
        (contents.refs[number], score, *contents.sentence_pair(number))
        for number, score in contents.suspects.worst_first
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
                record.full_note if (record := contents.record(entry.source, entry.target)) else "",
            )
            for entry in entries
        )
        index.add_entries(contents.pair, name, rows)
    if contents.pair[0] < contents.pair[1]:  # both directions have the same
        index.add_suspects(contents.pair, contents.suspects.worst_first)
