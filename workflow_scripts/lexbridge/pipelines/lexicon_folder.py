"""Compiling a dictionary's lists, and writing the folder that `embed` hands over."""

import gc
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from lexbridge.alignment import POSTERIOR
from lexbridge.alignment.aligner import Aligner, save_aligners
from lexbridge.alignment.screening import OUT_OF_STEP, Faults, Health, Stretch
from lexbridge.arrays import release_memory
from lexbridge.atomic import write_lines
from lexbridge.corpus.codes import Pair
from lexbridge.corpus.sentences import Sentences
from lexbridge.corpus.tokenizers import Tokenizer
from lexbridge.formats.glossary import FORBIDDEN
from lexbridge.formats.manifest import LEXICON, REPORT, write_manifest
from lexbridge.formats.vectors import write_vectors
from lexbridge.formats.xlsx import Sheet
from lexbridge.lexicon.checking import check_text
from lexbridge.lexicon.contents import Contents, Suspects, compile_contents
from lexbridge.lexicon.findings import Finding
from lexbridge.lexicon.induction import model_entries, unreserved
from lexbridge.lexicon.inflection import Inflection
from lexbridge.lexicon.linked import LinkedText, Side, link
from lexbridge.lexicon.review import DECISIONS, save_review
from lexbridge.lexicon.store import (
    ALIGNER,
    BETWEEN_FORMS,
    HEADWORDS,
    INDEX,
    REVIEW,
    SURE,
    SUSPECTS,
    TERMS,
    WORDS,
    Entry,
    IndexWriter,
    table_file,
    tokenizer_file,
    writing_index,
)
from lexbridge.pipelines.dictionary import LearntDictionary
from lexbridge.pipelines.preparation import PreparedText
from lexbridge.reports.dictionary_block import shortened
from lexbridge.reports.lexicon_page import write_lexicon_page
from lexbridge.reports.workbook import findings_sheet, write_lexicon_workbook

_SAMPLES = 5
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


class TextInOrder:
    """A prepared text's training sentences in the order of its files, and then its faulty pairs."""

    def __init__(self, text: PreparedText) -> None:
        numbers = {ref: row for row, ref in enumerate(text.split.train)}
        self.refs = [
            ref for ref in dict.fromkeys(chain(*text.sentences.values())) if ref in numbers
        ]
        self._rows = np.array([numbers[ref] for ref in self.refs])  # of the shuffled corpus
        self.sound = range(len(self.refs))
        self.sides: dict[str, Side] = {}
        for code, words in text.corpus.words.items():
            tokens = unreserved(text.corpus.train[code].take(self._rows))
            sentences = [text.sentences[code].get(ref, "") for ref in self.refs]
            self.sides[code] = Side(code, words, tokens, sentences)
        self._stretches = {
            pair: _append_faulty(self.refs, self.sides, pair, text.faults[pair])
            for pair in text.corpus.pairs
        }

    def linked(
        self, pair: Pair, aligner: Aligner, symmetrization: str = POSTERIOR, threads: int = 1
    ) -> LinkedText:
        return link(self.sides[pair[0]], self.sides[pair[1]], aligner, symmetrization, threads)

    def suspects(self, pair: Pair, aligner: Aligner) -> Suspects:
        scores = np.full(len(self.refs), np.nan)
        scores[: len(self._rows)] = aligner.scores[self._rows].astype(float).round(4)
        faulty = {self.refs[n] for numbers, _ in self._stretches[pair] for n in numbers}
        repaired = [n for n in self.sound if self.refs[n] in faulty]
        return Suspects(pair, scores, self._stretches[pair], repaired)


@_collector_paused()
def write_lexicon_folder(
    folder: Path, dictionary: LearntDictionary, csls_k: int, threads: int = 1
) -> None:
    """The lists are compiled for one pair of languages at a time, which bounds the memory."""
    text, model, review = dictionary.text, dictionary.model, dictionary.review
    ordered, order = TextInOrder(text), list(text.tokenizers)
    reports, samples, terms, verdicts, shown = {}, {}, {}, Counter[bool](), []
    sentences = {code: side.sentences for code, side in ordered.sides.items()}
    findings: dict[Pair, list[Finding]] = {}
    with writing_index(folder / INDEX, ordered.refs, sentences) as index:
        for pair in text.corpus.pairs:
            both = _compiled(dictionary, ordered, pair, csls_k, threads)
            reports["-".join(pair)] = _report(both[0], text)
            used = {one.key(*words): r for one in both for words, r in one.applied.items()}
            verdicts.update(r.accepted for r in used.values() if r.decision in DECISIONS)
            checked = min(both, key=lambda contents: order.index(contents.pair[0])).pair
            findings[checked] = _findings(both, checked, ordered.sound, dictionary)
            sheet = findings_sheet(findings[checked], checked)
            for contents in both:
                _write_tables(folder, contents, review.round, sheet)
                _add_to_index(index, contents, text.tokenizers[contents.pair[0]])
                samples[contents.pair] = _samples(contents.lists[WORDS])
                terms[contents.pair] = _term_facts(contents.lists[TERMS])
                shown.append(shortened(contents, 2 * len(text.corpus.pairs)))
    save_aligners(folder / ALIGNER, dictionary.aligners)
    save_review(folder / REVIEW, review)
    for code, tokenizer in text.tokenizers.items():
        write_vectors(folder / f"{code}.vec", model.vectors_of(code))
        if tokenizer.model:
            tokenizer.save_model(folder / tokenizer_file(code))
    shown.sort(key=lambda contents: [order.index(code) for code in contents.pair])
    facts = {
        "method": dictionary.method,
        "languages": {code: tokenizer.settings for code, tokenizer in text.tokenizers.items()},
        "order": order,
        "words": {code: len(model.words[code]) for code in order},
        "pairs": reports,
        "notes": text.tally.notes if text.tally else [],
        "warnings": text.tally.warnings if text.tally else [],
        "samples": {"-".join(contents.pair): samples[contents.pair] for contents in shown},
        "terms": {"-".join(contents.pair): terms[contents.pair] for contents in shown},
    }
    if decisions := review.decisions:
        unused = len(decisions) - verdicts.total()
        facts["known"] = {"accepted": verdicts[True], "rejected": verdicts[False], "unused": unused}
    release_memory()
    write_lexicon_page(folder / REPORT, facts, shown, ordered.sides, model, findings)
    write_manifest(folder, LEXICON, facts)


def _compiled(
    dictionary: LearntDictionary, ordered: TextInOrder, pair: Pair, csls_k: int, threads: int
) -> list[Contents]:
    """The words, terms and headwords of both directions."""
    aligner = dictionary.aligners[pair]
    linked = ordered.linked(pair, aligner, threads=threads)

    def words(text: LinkedText) -> list[Entry]:
        source, target = text.source, text.target
        way, present = (source.language, target.language), (source.counts > 0, target.counts > 0)
        return model_entries(dictionary.model, way, csls_k, present)

    suspects, tokenizers = ordered.suspects(pair, aligner), dictionary.text.tokenizers
    return list(
        compile_contents(linked, ordered.refs, words, suspects, dictionary.review, tokenizers)
    )


def _findings(
    both: Sequence[Contents], pair: Pair, sound: range, dictionary: LearntDictionary
) -> list[Finding]:
    """What `check` lists for the text, from the pair's first language to its second."""
    directions = sorted(both, key=lambda contents: contents.pair != pair)
    inflections = [
        Inflection(entry.forms.split() for entry in contents.lists[HEADWORDS] if entry.rank == 1)
        for contents in directions
    ]
    tokenizers = [dictionary.text.tokenizers[code] for code in pair]
    text, refs = directions[0].text, directions[0].refs
    return check_text(text, refs, tokenizers, inflections, sound, dictionary.review.records)


def _append_faulty(
    refs: list[str], sides: dict[str, Side], pair: Pair, faults: Faults
) -> list[tuple[range, Stretch]]:
    """Add the faulty pairs to the text, without tokens, so that a user can read them."""
    numbered, texts = [], []
    for stretch in faults.stretches:
        numbered.append((range(len(refs), len(refs) + len(stretch.rows)), stretch))
        refs += [row.ref for row in stretch.rows]
        texts += [dict(zip(pair, row.texts, strict=True)) for row in stretch.rows]
    for code, side in sides.items():
        tokens = Sentences(side.tokens.ids, np.pad(side.tokens.lengths, (0, len(texts))))
        sentences = [*side.sentences, *(text.get(code, "") for text in texts)]
        sides[code] = Side(code, side.words, tokens, sentences)
    return numbered


def _report(contents: Contents, text: PreparedText) -> dict[str, Any]:
    """What became of two languages' sentences. A tally is of all the languages."""
    raw, faults, tally = text.sentences, text.faults[contents.pair], text.tally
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
    return entry.score >= SURE and not entry.guess and entry.source != entry.target


def _term_facts(entries: Sequence[Entry]) -> dict[str, Any]:
    firsts = [entry for entry in entries if entry.rank == 1]
    phrases = [entry for entry in firsts if len(entry.source_forms[0]) > 1 and _is_telling(entry)]
    samples = [(entry.source, entry.target) for entry in phrases[:3]]
    return {"count": len(firsts), "samples": samples}


def _write_tables(folder: Path, contents: Contents, review_round: int, findings: Sheet) -> None:
    def write(name: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
        lines = ("\t".join(map(str, row)) for row in chain([header], rows))
        write_lines(folder / table_file(name, contents.pair), lines)

    columns = "source", "target", "rank", "score", "count"  # an entry's first five fields
    write(WORDS, columns, (entry[:5] for entry in contents.lists[WORDS]))
    terms = (
        (*entry[:5], entry.termhood or "", entry.forms, BETWEEN_FORMS.join(entry.target_spellings))
        for entry in contents.lists[TERMS]
    )
    write(TERMS, (*columns, "termhood", "forms", "target forms"), terms)
    headwords = ((*entry[:5], entry.forms) for entry in contents.lists[HEADWORDS])
    write(HEADWORDS, (*columns, "forms"), headwords)
    suspects = (
        (contents.refs[number], score, *contents.sentence_pair(number))
        for number, score in contents.suspects.worst_first
    )
    write(SUSPECTS, ("ref", "score", *contents.pair), suspects)
    write_lexicon_workbook(
        folder / table_file(WORDS, contents.pair, "xlsx"), contents, review_round, findings
    )


def _add_to_index(index: IndexWriter, contents: Contents, tokenizer: Tokenizer) -> None:
    for name in contents.lists:
        rows = (
            (
                tokenizer.normalise(entry.source) if name == TERMS else entry.source,
                entry.source,
                entry.forms if name == HEADWORDS else BETWEEN_FORMS.join(entry.source_spellings),
                entry.target,
                entry.score,
                entry.together,
                entry.sentences[0] if entry.sentences else None,
                int(entry.accepted),  # sqlite3 binds a bool slowly
                entry.note,
                entry.termhood,
                BETWEEN_FORMS.join(entry.target_spellings) if name == TERMS else "",
                BETWEEN_FORMS.join(map(tokenizer.normalise, entry.source_spellings)),
                entry.status,
                entry.definition,
                entry.part_of_speech,
            )
            for entry in contents.with_rejected(name, FORBIDDEN)
        )
        index.add_entries(contents.pair, name, rows)
    index.add_capitals(contents.pair[0], contents.text.source.capitals)
    phrases = {e.target: e.target_spellings[0] for e in contents.lists[WORDS] if e.target_spellings}
    index.add_capitals(contents.pair[1], phrases)
    if contents.pair[0] < contents.pair[1]:  # both directions have the same
        index.add_suspects(contents.pair, contents.suspects.worst_first)
