"""From a user's files to the sound, tokenized text that every method learns from."""

import logging
import sys
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, combinations, compress, islice
from pathlib import Path

from lexbridge import progress
from lexbridge.alignment.screening import Faults, sound_rows
from lexbridge.corpus.codes import Pair
from lexbridge.corpus.prepared import Corpus, Split, draw_split
from lexbridge.corpus.segments import Row, Tally
from lexbridge.corpus.text import UNSPACED, is_unsegmented
from lexbridge.corpus.tokenizers import SEGMENTING, Tokenizer, suited_tokenizer
from lexbridge.errors import LexbridgeError
from lexbridge.formats.sources import Source
from lexbridge.formats.texts import pick
from lexbridge.pipelines.pairing import read_parallel
from lexbridge.settings.corpus import Splitting, Tokenizing

log = logging.getLogger(__name__)

FEWEST_SENTENCES = 5  # that two languages must share
MOST_CHARACTERS = 100_000_000  # in all languages together
ALL_FOR_TRAINING = Splitting(train=None, dev=200, train_on_dev=True)
_MOST_TRANSLATIONS = 3  # that a tokenizer learns from: more add time, and little evidence


@dataclass(frozen=True)
class ParallelText:
    """A text without its faulty pairs."""

    languages: list[str]  # in the user's order, which is that of a row's texts
    rows: list[Row]
    pairs: list[Pair]  # to make lexicons for, each in alphabetical order
    faults: dict[Pair, Faults]
    tally: Tally  # of reading it

    def sentences(self, language: str) -> dict[str, str]:
        """By reference. A sentence that the language lacks is empty."""
        side = self.languages.index(language)
        return {row.ref: row.texts[side] for row in self.rows}

    def tokenizer_for(self, language: str, default: str) -> str:
        return suited_tokenizer(default, self.sentences(language).values())


@dataclass(frozen=True)
class PreparedText:
    """The dicts of languages are in the user's order."""

    sentences: dict[str, dict[str, str]]  # by language and reference
    tokenizers: dict[str, Tokenizer]
    split: Split
    corpus: Corpus  # with every word
    faults: dict[Pair, Faults]
    tally: Tally | None = None  # None for a workflow's sample of a larger text


def read_text(sources: Mapping[str, Source], pairs_with: str | None = None) -> ParallelText:
    """Read and screen it all, so that a fault shows before any training."""
    pivot = None if pairs_with is None else pick([pairs_with], sources)[0]
    tally, languages = Tally(), list(sources)
    with progress.titled("Reading the text"):
        given = list(_within_the_limit(read_parallel(sources, tally)))
        present = Counter(tuple(sorted(compress(languages, row.texts))) for row in given)
        shared = _shared_sentences(sources, present, pivot, tally)
        if len(sources) > 2:
            progress.log.info("%s", _cost(languages, shared, pivot))
        rows, faults = sound_rows(given, languages, shared)
    return ParallelText(languages, rows, sorted(shared), faults, tally)


def prepare(
    text: ParallelText,
    languages: Mapping[str, Tokenizing],
    splitting: Splitting,
    seed: int,
    tokenizer_models: Mapping[str, Path] = {},
) -> PreparedText:
    """Tokenize each language, draw the split, and number the words."""
    sentences = {code: text.sentences(code) for code in text.languages}
    tokenizers, tokens = {}, {}
    for code in text.languages:
        given = Tokenizer.of(code, languages[code], tokenizer_models.get(code, b""))
        if text.tokenizer_for(code, given.name) != given.name:
            raise _unsegmented(given)
        partners = sorted({other for pair in text.pairs if code in pair for other in pair} - {code})
        with progress.titled(f"Finding the words of {code}"):
            translations = (sentences[other] for other in partners)
            tokenizers[code], tokens[code] = tokenized(given, sentences[code], translations)
    refs = [list(compress(side, side.values())) for side in sentences.values()]
    split = draw_split(refs, splitting, seed, partial=True)
    corpus = replace(Corpus.build(tokens, split), chosen_pairs=tuple(text.pairs))
    return PreparedText(sentences, tokenizers, split, corpus, text.faults, text.tally)


def tokenized(
    tokenizer: Tokenizer, sentences: Mapping[str, str], translations: Iterable[Mapping[str, str]]
) -> tuple[Tokenizer, dict[str, list[str]]]:
    """The tokenizer with what it has learnt from the text, and the usable sentences' tokens."""
    texts = {ref: text for ref, text in sentences.items() if text}
    chunks = chain.from_iterable(map(str.split, texts.values()))
    may_be_unspaced = tokenizer.name not in SEGMENTING and any(map(UNSPACED.search, texts.values()))
    if may_be_unspaced and is_unsegmented(chunks):
        raise _unsegmented(tokenizer)
    others = list(islice(translations, _MOST_TRANSLATIONS))
    translated = [" ".join(other.get(ref, "") for other in others) for ref in texts]
    tokenizer = tokenizer.learn(list(texts.values()), translated)
    kept, too_long, limit = {}, 0, tokenizer.max_tokens
    for ref, text in texts.items():
        tokens = tokenizer(text)
        if limit and len(tokens) > limit:
            too_long += 1
        elif tokens:
            kept[ref] = list(map(sys.intern, tokens))
    if too_long and not kept:
        raise LexbridgeError(
            f"Every sentence of `{tokenizer.language}` has over {limit} tokens, which is its "
            "`max_tokens`. Give the text one sentence to a line, or raise that setting."
        )
    if texts and not kept:
        raise LexbridgeError(f"The text of `{tokenizer.language}` has no words, only markup.")
    log.info("%d sentences; skipped %d of over %s tokens", len(kept), too_long, limit)
    return tokenizer, kept


def _unsegmented(tokenizer: Tokenizer) -> LexbridgeError:
    return LexbridgeError(
        f"`{tokenizer.language}` is written without spaces, and the tokenizer `{tokenizer.name}` "
        "doesn't find its words. Use `learned`, or `udpipe` with a model, or segment the text "
        "beforehand."
    )


def _within_the_limit(rows: Iterable[Row]) -> Iterator[Row]:
    characters = 0
    for row in rows:
        characters += sum(map(len, row.texts))
        if characters > MOST_CHARACTERS:
            raise LexbridgeError(
                f"The text has over {MOST_CHARACTERS:,} characters, more than `embed` is made "
                "for. Give it a part, or fewer languages with --languages."
            )
        if any(row.texts):
            yield row


def _shared_sentences(
    sources: Mapping[str, Source],
    present: Mapping[tuple[str, ...], int],
    pivot: str | None,
    tally: Tally,
) -> dict[Pair, int]:
    """For each pair of languages that is wanted and can be learned, its number of sentences."""
    counts: Counter[Pair] = Counter()
    for languages, rows in present.items():
        counts.update(dict.fromkeys(combinations(languages, 2), rows))
    wanted = [pair for pair in combinations(sorted(sources), 2) if pivot is None or pivot in pair]
    shared = {pair: counts[pair] for pair in wanted if counts[pair] >= FEWEST_SENTENCES}
    for code, source in sources.items():
        if not any(code in languages for languages in present):
            raise LexbridgeError(f"{source} has no text in `{code}`.")
    if not shared:
        raise LexbridgeError(
            f"Only {max(counts[pair] for pair in wanted)} sentences have a translation: too few to "
            "learn from."
            + (f" Left out: {tally.reasons}." if tally.reasons else "")
            + "".join(f"\n{warning}" for warning in tally.warnings)
        )
    if lone := [code for code in sources if not any(code in pair for pair in shared)]:
        others = ",".join(code for code in sources if code not in lone)
        raise LexbridgeError(
            f"Under {FEWEST_SENTENCES} sentences of {', '.join(lone)} have a translation"
            f"{f' into {pivot}' if pivot else ''}: too few to learn from. Pick the other "
            f"languages with --languages {others}."
        )
    if lacking := ["-".join(pair) for pair in wanted if pair not in shared]:
        names = ", ".join(lacking) if len(lacking) < 7 else f"{len(lacking)} pairs of languages"
        tally.notes.append(f"There is no lexicon for {names}: too few sentences are in both.")
    return shared


def _cost(languages: Sequence[str], shared: Mapping[Pair, int], pivot: str | None) -> str:
    cost = (
        f"  {len(languages)} languages ({', '.join(languages)}) make {len(shared)} pairs: "
        f"{len(shared)} aligners to train on {sum(shared.values()):,} sentence pairs in all, and "
        f"{2 * len(shared)} lexicons."
    )
    if pivot or len(shared) < len(languages):
        return cost
    first = "en" if "en" in languages else languages[0]
    second = next(code for code in languages if code != first)
    return (
        f"{cost}\n  For less, stop this and add --languages {first},{second}, or "
        f"--pairs-with {first} for the {sum(first in pair for pair in shared)} pairs with {first}."
    )
