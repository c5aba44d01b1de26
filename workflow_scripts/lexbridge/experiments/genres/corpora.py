"""The steps that prepare a genre's corpus as `embed` would, and train on it."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from lexbridge.corpus.prepared import Corpus, seeded_order
from lexbridge.embeddings.model_file import Model
from lexbridge.embeddings.registry import ConfiguredMethod
from lexbridge.embeddings.subword_init import SubwordInit
from lexbridge.formats.sources import Source
from lexbridge.formats.texts import sides_of
from lexbridge.lexicon.induction import describe, eflomal_link_counts
from lexbridge.pipelines import vectors
from lexbridge.pipelines.configuration import scaled_epochs
from lexbridge.pipelines.preparation import ALL_FOR_TRAINING, PreparedText, prepare, read_text
from lexbridge.pipelines.record import finish
from lexbridge.settings.corpus import Tokenizing
from lexbridge.settings.methods import Compute, EncoderDecoderSettings


def prepared_text(
    languages: Sequence[str],
    files: Sequence[Path],
    tokenizing: Tokenizing,
    seed: int,
    members: Sequence[str] = (),
    sentences: int | None = None,
) -> PreparedText:
    """A random sample of `sentences` pairs, or all of them, as `embed` prepares a text.

    `files` are one for each language, or one with both. That may be an archive with `members`.
    """
    sources = [Source(files[0], member) for member in members] or list(map(Source, files))
    if len(sources) == 1:
        text = read_text(sides_of(sources[0], languages))
    else:
        text = read_text(dict(zip(languages, sources, strict=True)))
    sample = set(seeded_order((row.ref for row in text.rows if all(row.texts)), seed)[:sentences])
    text = replace(text, rows=[row for row in text.rows if row.ref in sample])
    settings = {
        code: tokenizing.changed(tokenizer=text.tokenizer_for(code, "words")) for code in languages
    }
    return prepare(text, settings, ALL_FOR_TRAINING, seed)


def save_corpus(
    languages: list[str],
    members: list[str],
    sentences: int | None,
    tokenizing_defaults: Tokenizing,
    seed: int,
    files: list[Path],
    out: Path,
) -> None:
    prepared_text(languages, files, tokenizing_defaults, seed, members, sentences).corpus.save(out)


def train_vectors(
    settings: EncoderDecoderSettings,
    seed: int,
    data_seed: int,
    compute: Compute,
    threads: int,
    corpus: Path,
    model: Path,
    record: Path,
) -> None:
    """The neural model of the method `lexbridge`, for as many epochs as `embed` would give it."""
    text = Corpus.load(corpus)
    epochs = scaled_epochs(settings.epochs, max(map(len, text.train.values())))
    method = ConfiguredMethod(name="encoder_decoder", settings=settings.changed(epochs=epochs))
    subword_init = SubwordInit.prepare(text, settings.size, data_seed)
    trained = vectors.train_vectors(
        text, method, seed, compute.changed(threads=threads), record, subword_init
    )
    trained.save(model)
    finish(record, threads, trained.record)


def run_eflomal(pair: tuple[str, str], prefix: int, corpus: Path, out: Path) -> None:
    """Its counts of links are stored as a lexicon is."""
    text = Corpus.load(corpus)
    counts = eflomal_link_counts(describe(text, pair, 1, {}), prefix)
    Model(text.words, lexicons={pair: counts}).save(out)
