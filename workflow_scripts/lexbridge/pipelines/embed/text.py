"""The stages of `embed` from the user's files to a prepared corpus."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, compress, islice
from pathlib import Path

from lexbridge import progress
from lexbridge.alignment.faults import save_faults, sound_rows
from lexbridge.corpus.codes import Pair
from lexbridge.corpus.segments import Row, Tally, write_segments
from lexbridge.corpus.text import needs_segmenting
from lexbridge.corpus.tokenizers import SEGMENTING
from lexbridge.errors import LexbridgeError
from lexbridge.formats.parallel import read_rows
from lexbridge.formats.sources import Source
from lexbridge.formats.texts import pick
from lexbridge.pipelines import corpus, tokenizing
from lexbridge.pipelines.cache import StageCache, output
from lexbridge.pipelines.embed.options import LANGUAGE_SET
from lexbridge.pipelines.workspace import Workspace
from lexbridge.settings.config import Config

FEWEST_SENTENCES = 5  # that two languages must share
MOST_CHARACTERS = 100_000_000  # in all languages together
_SAMPLE = 2000  # sentences from which a tokenizer is chosen


@dataclass(frozen=True)
class RawText:
    sentences: dict[str, Path]  # by language
    faults: Path
    pairs: int  # sentences that have a translation
    unspaced: list[str]  # languages that are written without spaces
    tally: Tally
    language_pairs: list[Pair]  # to make lexicons for, each in alphabetical order


@dataclass(frozen=True)
class PreparedText:
    """Each list has a file for each of `languages`."""

    languages: list[str]
    sentences: list[Path]
    tokenizers: list[Path]
    split: Path
    corpus: Path
    all_words: Path  # the corpus, with the words that are too rare for its vocabulary


def read(sources: Mapping[str, Source], space: Workspace, pairs_with: str | None = None) -> RawText:
    """Read it all, so that a fault shows before any training."""
    pivot = None if pairs_with is None else pick([pairs_with], sources)[0]
    tally, languages = Tally(), list(sources)
    with progress.titled("Reading the text"):
        given = list(_within_the_limit(read_rows(sources, tally)))
    present = Counter(tuple(sorted(compress(languages, row.texts))) for row in given)
    shared = _shared_sentences(sources, present, pivot, tally)
    if len(sources) > 2:
        progress.log.info("%s", _cost(languages, shared, pivot))
    with progress.titled("Checking that the sentences are translations"):
        rows, faults = sound_rows(given, languages, shared)
    sentences = {code: space.folder / "text" / f"{code}.tsv" for code in sorted(sources)}
    unspaced = []
    for side, code in enumerate(languages):
        texts = {row.ref: row.texts[side] for row in rows}
        write_segments(sentences[code], texts)
        if needs_segmenting(islice(filter(None, texts.values()), _SAMPLE)):
            unspaced.append(code)
    save_faults(found := space.folder / "text" / "faults.json", faults)
    return RawText(sentences, found, tally.used, unspaced, tally, sorted(shared))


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
        reasons = ", ".join(f"{count:,} {reason}" for reason, count in tally.left_out.items())
        raise LexbridgeError(
            f"Only {max(counts[pair] for pair in wanted)} sentences have a translation: too few to "
            "learn from."
            + (f" Left out: {reasons}." if reasons else "")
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


def prepare(
    raw: RawText, models: Mapping[str, Path | None], config: Config, cache: StageCache
) -> PreparedText:
    """`models` has each language's tokenizer model."""
    for code in raw.unspaced:
        if (name := config.languages[code].tokenizer) not in SEGMENTING:
            raise LexbridgeError(
                f"`{code}` is written without spaces, and the tokenizer `{name}` doesn't find its "
                "words. Use `learned`, or segment the text beforehand."
            )
    tokens, tokenizers = [], []
    for code, sentences in raw.sentences.items():
        partners = {other for pair in raw.language_pairs if code in pair for other in pair} - {code}
        folder = cache.run(
            "tokenize",
            f"Finding the words of {code}",
            tokenizing.tokenize,
            settings=config.languages[code].tokenizing,
            sentences=sentences,
            model=models[code],
            out=output(f"{code}.tsv"),
            translations=[path for other, path in raw.sentences.items() if other in partners],
            used=output(f"{code}.model"),
        )
        tokens.append(folder / f"{code}.tsv")
        tokenizers.append(folder / f"{code}.model")
    split = cache.file(
        "split",
        "Matching the sentences",
        corpus.split,
        settings=config.split,
        seed=config.data_seed,
        partial=config.language_sets[LANGUAGE_SET].partial,
        files={},
        sentences=list(raw.sentences.values()),
        out=output("split.json"),
    )

    def count(title: str, min_count: int) -> Path:
        out = output("corpus.safetensors")
        return cache.file(
            "vocabulary",
            title,
            corpus.vocabulary,
            min_count,
            tokens,
            split,
            out,
            raw.language_pairs,
        )

    all_words, min_count = count("Counting the words", 1), config.vocabulary.min_count
    frequent = all_words if min_count == 1 else count("Leaving out rare words", min_count)
    return PreparedText(
        list(raw.sentences), list(raw.sentences.values()), tokenizers, split, frequent, all_words
    )
