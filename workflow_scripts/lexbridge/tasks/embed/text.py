"""The stages of `embed` from the user's files to a prepared corpus."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from lexbridge import progress
from lexbridge.corpus.scripts import needs_segmenting
from lexbridge.corpus.tokenizers import SEGMENTING
from lexbridge.errors import LexbridgeError
from lexbridge.formats.parallel import read_parallel
from lexbridge.formats.source import Source
from lexbridge.settings.config import Config
from lexbridge.settings.corpus import Reading
from lexbridge.stages import corpus, tokenizing
from lexbridge.stages.cache import StageCache, output
from lexbridge.tasks.embed.options import LANGUAGE_SET
from lexbridge.tasks.workspace import Workspace

MOST_CHARACTERS = 100_000_000  # in all languages together
_SAMPLE = 2000  # sentences from which a tokenizer is chosen


@dataclass(frozen=True)
class RawText:
    sentences: dict[str, Path]  # by language
    pairs: int  # sentences that have a translation
    unspaced: list[str]  # languages that are written without spaces


@dataclass(frozen=True)
class PreparedText:
    """Each list has a file for each of `languages`."""

    languages: list[str]
    sentences: list[Path]
    tokenizers: list[Path]
    split: Path
    corpus: Path
    all_words: Path  # the corpus, with the words that are too rare for its vocabulary


def read(sources: Mapping[str, Source], space: Workspace) -> RawText:
    """Read it all, so that a fault shows before any training."""
    sample: list[tuple[str, ...]] = []
    pairs = characters = 0
    with progress.titled("Reading the text"):
        for row in read_parallel(sources):
            pairs += sum(map(bool, row)) > 1
            characters += sum(map(len, row))
            if len(sample) < _SAMPLE and all(row):
                sample.append(row)
            if characters > MOST_CHARACTERS:
                raise LexbridgeError(
                    f"The text has over {MOST_CHARACTERS:,} characters, more than `embed` is made "
                    "for. Give it a part."
                )
        if pairs < 5:
            raise LexbridgeError(
                f"Only {pairs} sentences have a translation: too few to learn from."
            )
        sentences = {code: space.folder / "text" / f"{code}.tsv" for code in sorted(sources)}
        for code, source in sources.items():
            reading = Reading(**{key: getattr(source, key) for key in Reading.model_fields})
            corpus.read(reading, source.path, sentences[code])
    texts = zip(sources, zip(*sample, strict=True), strict=False)
    return RawText(sentences, pairs, [code for code, text in texts if needs_segmenting(text)])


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
        folder = cache.run(
            "tokenize",
            f"Finding the words of {code}",
            tokenizing.tokenize,
            settings=config.languages[code].tokenizing,
            sentences=sentences,
            model=models[code],
            out=output(f"{code}.tsv"),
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
        line_files={},
        sentences=list(raw.sentences.values()),
        out=output("split.json"),
    )

    def count(title: str, min_count: int) -> Path:
        out = output("corpus.safetensors")
        return cache.file("vocabulary", title, corpus.vocabulary, min_count, tokens, split, out)

    all_words, min_count = count("Counting the words", 1), config.vocabulary.min_count
    frequent = all_words if min_count == 1 else count("Leaving out rare words", min_count)
    return PreparedText(
        list(raw.sentences), list(raw.sentences.values()), tokenizers, split, frequent, all_words
    )
