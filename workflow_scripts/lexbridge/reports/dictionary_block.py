"""The searchable dictionary of a page: the data that templates/dictionary.js shows.

A sentence is stored as the numbers of its pieces. A piece is a token as the sentence spells it, or
the text between two tokens, and knows its word. So the page can find and mark all of an entry's
sentences, and they take less room than their plain text would.

Each language has a list of phrases. A phrase is a word, or [text, the sequences of words that stand
for it], which a term follows with their spellings. An entry is [source, candidates], and then any
further facts about it. A candidate is [target, score, count, sentences...]. Words, phrases and
sentences are given by their numbers.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate, chain, islice
from typing import Any

import numpy as np

from lexbridge.corpus.codes import Pair
from lexbridge.lexicon.contents import Contents
from lexbridge.lexicon.linked import Side
from lexbridge.lexicon.search import RULES
from lexbridge.lexicon.store import HEADWORDS, SUSPECTS, TERMS, WORDS, Entry, Forms, by_source
from lexbridge.reports.page import Block, writing_direction

# What a page holds, in all its languages together. A whole Bible in two languages fits.
_MOST_WORDS, _MOST_TOKENS = 60_000, 2_200_000

_NOTES = {
    TERMS: "Terms, the most typical of this text first, with each way in which they were "
    "translated. The score is that translation's share of the term's occurrences.",
    WORDS: "Words, the commonest first. The score, from 0 to 1, estimates how likely a dictionary "
    "is to list the translation. Open a translation to see its sentences.",
    HEADWORDS: "Forms that seem to belong to one word, counted together. The score is the "
    "translation's share of their links.",
    SUSPECTS: "The pairs that look least like translations, the worst first. The score, from 0 to "
    "1, says how well the rest of the text explains the pair. A free translation scores low too.",
    "sentences": "The sentence pairs that have what you typed: first as whole words, and then "
    "inside longer words.",
}
_NOTE_FOR_VECTORS = (
    "Words, the commonest first. The score is the similarity (CSLS) of the two words' vectors, "
    "not a probability. Open a translation to see its sentences."
)


class _Phrases:
    """Numbers the words and phrases of a language that a page mentions."""

    def __init__(self) -> None:
        self.listed: list[object] = []
        self._numbers: dict[object, int] = {}

    def number(self, text: str, forms: Forms = (), spellings: tuple[str, ...] = ()) -> int:
        is_word = not forms or forms == ((text,),)
        key = text if is_word else (text, forms, spellings)
        if key not in self._numbers:
            words = [] if is_word else [list(map(self.number, form)) for form in forms]
            stored = (text, words, spellings) if spellings else (text, words)
            self._numbers[key] = len(self.listed)
            self.listed.append(text if is_word else stored)
        return self._numbers[key]


def shortened(contents: Contents, directions: int) -> Contents:
    """With only as much of each list as a page of so many directions holds."""
    lists = {}
    for name, entries in contents.lists.items():
        groups = islice(by_source(entries), _MOST_WORDS // directions)
        lists[name] = [entry for _, group in groups for entry in group]
    return replace(contents, lists=lists)


def dictionary_block(
    directions: Sequence[Contents], sides: Mapping[str, Side], *, probabilities: bool
) -> Block:
    """The page opens with the first of the `shortened` directions. Words' scores may be CSLS."""
    phrases = {code: _Phrases() for code in sides}
    most_words = _MOST_WORDS // len(directions)
    lists = [
        {
            name: [group for _, group in by_source(contents.with_rejected(name))]
            for name in contents.lists
        }
        for contents in directions
    ]
    passages = [list(contents.suspects.worth_reading(contents.pair)) for contents in directions]
    needed = chain(
        (n for found in passages for passage in found for n in passage.pairs[:20]),
        (n for name in (TERMS, WORDS, HEADWORDS) for n in _examples([by[name] for by in lists])),
    )
    refs = directions[0].refs
    held = _held_sentences(list(sides.values()), needed)
    numbers = {sentence: number for number, sentence in enumerate(held)}
    languages = {code: _pieces(side, held, phrases[code]) for code, side in sides.items()}
    stored = [
        {
            "pair": contents.pair,
            "lists": {
                name: [_entry(group, contents.pair, phrases, numbers) for group in groups]
                for name, groups in by_name.items()
            },
            "suspects": [
                (score, pairs, remark or None)
                for sentences, score, remark in found
                if (pairs := [numbers[n] for n in sentences if n in numbers])
            ],
        }
        for contents, by_name, found in zip(directions, lists, passages, strict=True)
    ]
    limits = []
    if any(len(by_name[WORDS]) >= most_words for by_name in lists):
        limits.append(f"the {most_words:,} commonest words of a language")
    if len(held) < len(refs):
        limits.append(f"{len(held):,} of the {len(refs):,} sentence pairs")
    caption = (
        f"To stay small, this page has only {' and '.join(limits)}. The command `lexbridge lookup` "
        "searches them all."
    )
    notes = _NOTES if probabilities else _NOTES | {WORDS: _NOTE_FOR_VECTORS}
    held_refs = [refs[n] for n in held]
    return _block(stored, languages, phrases, held_refs, notes, caption if limits else "")


def searchable(pair: Pair, entries: Sequence[Entry]) -> Block:
    """A model's lexicon in one direction, without counts or sentences."""
    phrases = {code: _Phrases() for code in pair}
    listed = [
        (
            phrases[pair[0]].number(source),
            [(phrases[pair[1]].number(entry.target), entry.score, None) for entry in group],
        )
        for source, group in islice(by_source(entries), _MOST_WORDS // 3)
    ]
    caption = f"{' to '.join(pair)}: the {len(listed):,} commonest words."
    return _block([{"pair": pair, "lists": {WORDS: listed}}], {}, phrases, [], {}, caption)


def _block(
    directions: Sequence[Mapping[str, Any]],
    sentences: Mapping[str, dict[str, Any]],
    phrases: Mapping[str, _Phrases],
    refs: Sequence[str],
    notes: Mapping[str, str],
    caption: str,
) -> Block:
    languages = {}
    for code, own in phrases.items():
        words = (phrase for phrase in own.listed if isinstance(phrase, str))
        languages[code] = {"phrases": own.listed, "dir": writing_direction(islice(words, 5000))}
        languages[code] |= sentences.get(code, {})
    data = {"directions": directions, "languages": languages, "refs": refs, "rules": RULES}
    return Block("dictionary", {"data": data, "notes": notes}, caption)


def _entry(
    group: Sequence[Entry], pair: Pair, phrases: Mapping[str, _Phrases], numbers: Mapping[int, int]
) -> object:
    source, target = (phrases[code] for code in pair)
    candidates = [
        (
            target.number(entry.target, entry.target_forms, entry.target_spellings),
            entry.score,
            entry.together,
            *[numbers[sentence] for sentence in entry.sentences if sentence in numbers],
        )
        for entry in group
    ]
    first = group[0]
    phrase = source.number(first.source, first.source_forms, first.source_spellings)
    facts: dict[str, object] = {}
    if first.termhood is not None:
        facts["termhood"] = first.termhood
    for entry in reversed(group):  # the first definition and part of speech hold
        if entry.definition:
            facts["definition"] = entry.definition
        if entry.part_of_speech:
            facts["partOfSpeech"] = entry.part_of_speech
        if entry.status:
            facts["statuses"] = [one.status for one in group]
    return (phrase, candidates, facts) if facts else (phrase, candidates)


def _examples(lists: Sequence[Sequence[Sequence[Entry]]]) -> Iterable[int]:
    """The entries' best sentences, from the top of all these lists downwards."""
    for place in range(max(map(len, lists))):
        for groups in lists:
            for entry in groups[place] if place < len(groups) else ():
                yield from entry.sentences[:1]


def _held_sentences(sides: Sequence[Side], needed: Iterable[int]) -> list[int]:
    """In file order: all sentences if they fit, or else as many of the `needed` as do."""
    lengths = np.sum([side.tokens.lengths for side in sides], axis=0)
    if lengths.sum() <= _MOST_TOKENS:
        return list(range(len(lengths)))
    wanted = np.array(list(dict.fromkeys(needed)), int)
    return sorted(wanted[lengths[wanted].cumsum() <= _MOST_TOKENS].tolist())


def _pieces(side: Side, held: Sequence[int], phrases: _Phrases) -> dict[str, Any]:
    """A single space before a token is part of its piece."""
    pieces: dict[tuple[str, int], int] = {}  # the text, and its word or -1
    text, sentences = side.text, []
    beginnings = [0, *accumulate(len(sentence) + 1 for sentence in side.sentences)]
    firsts = [0, *side.tokens.lengths.cumsum().tolist()]
    tokens = np.column_stack([side.spans, side.tokens.ids.astype(np.int32)])
    for number in held:
        done, stop, found = beginnings[number], beginnings[number + 1] - 1, []
        for start, end, word in tokens[firsts[number] : firsts[number + 1]].tolist():
            if start > done and text[done:start] != " ":
                found.append(pieces.setdefault((text[done:start], -1), len(pieces)))
                done = start
            found.append(pieces.setdefault((text[done:end], word), len(pieces)))
            if end > done:
                done = end
        if done < stop:
            found.append(pieces.setdefault((text[done:stop], -1), len(pieces)))
        sentences.append(found)
    return {
        "pieces": [piece for piece, _ in pieces],
        "pieceWords": [-1 if word < 0 else phrases.number(side.words[word]) for _, word in pieces],
        "sentences": sentences,
    }
