"""The steps that prepare a genre's corpus as `embed` would, and train on it."""

from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from lexbridge.alignment.faults import Faults, sound_pairs
from lexbridge.corpus.prepared import Corpus
from lexbridge.corpus.segments import write_segments
from lexbridge.corpus.split import seeded_order
from lexbridge.corpus.text import needs_segmenting
from lexbridge.embeddings.model_file import save_model
from lexbridge.embeddings.registry import ConfiguredMethod
from lexbridge.formats.parallel import read_rows
from lexbridge.formats.sources import Source
from lexbridge.formats.texts import sides_of
from lexbridge.lexicon.induction import describe, eflomal_link_counts
from lexbridge.lexicon.storage import lexicon_arrays
from lexbridge.pipelines import corpus as corpus_stages
from lexbridge.pipelines import embeddings, tokenizing
from lexbridge.pipelines.configuration import scaled_epochs
from lexbridge.settings.corpus import Splitting, Tokenizing
from lexbridge.settings.methods import Compute, EncoderDecoderSettings

_SPLITTING = Splitting(train=None, dev=200, train_on_dev=True)


def prepare(
    languages: list[str],
    members: list[str],
    sentences: int | None,
    tokenizing_defaults: Tokenizing,
    seed: int,
    files: list[Path],
    out: Path,
) -> None:
    """Read, tokenize and count a random sample of `sentences` pairs, or all of them.

    `files` are one for each language, or one with both. That may be an archive with `members`.
    """
    sources = _sources(languages, files, members)
    given = (row for row in read_rows(sources) if all(row.texts))
    rows = {ref: texts for ref, texts in sound_pairs(given, languages, Faults()) if all(texts)}
    sample = set(seeded_order(rows, seed)[:sentences])
    with TemporaryDirectory(dir=out.parent) as name:
        folder = Path(name)
        texts = [folder / "text" / f"{code}.tsv" for code in languages]
        tokens = [folder / path.name for path in texts]
        sides = [{ref: row[n] for ref, row in rows.items() if ref in sample} for n in (0, 1)]
        for path, side in zip(texts, sides, strict=True):
            write_segments(path, side)
        for n, side in enumerate(sides):
            tokenizer = "learned" if needs_segmenting(list(side.values())) else "words"
            settings = tokenizing_defaults.changed(tokenizer=tokenizer)
            model = folder / "tokenizer.model"
            tokenizing.tokenize(settings, texts[n], None, tokens[n], model, [texts[1 - n]])
        corpus_stages.split(_SPLITTING, seed, True, {}, texts, folder / "split.json")
        corpus_stages.vocabulary(1, tokens, folder / "split.json", out)


def train_vectors(
    settings: EncoderDecoderSettings,
    seed: int,
    data_seed: int,
    compute: Compute,
    threads: int,
    corpus: Path,
    aids: Path,
    model: Path,
    record: Path,
) -> None:
    """The neural model of the method `lexbridge`, for as many epochs as `embed` would give it."""
    sentences = max(map(len, Corpus.load(corpus).train.values()))
    scaled = settings.changed(epochs=scaled_epochs(settings.epochs, sentences))
    embeddings.prepare_aids(settings.size, data_seed, corpus, aids)
    method = ConfiguredMethod(name="encoder_decoder", settings=scaled)
    embeddings.train(method, seed, compute, threads, corpus, [aids], model, record)


def run_eflomal(pair: tuple[str, str], prefix: int, corpus: Path, out: Path) -> None:
    """Its counts of links are stored as a lexicon is."""
    text = Corpus.load(corpus)
    counts = eflomal_link_counts(describe(text, pair, 1, {}), prefix)
    words = {code: vocabulary.words for code, vocabulary in text.vocabularies.items()}
    save_model(out, words, lexicon_arrays({pair: counts}))


def _sources(
    languages: Sequence[str], files: Sequence[Path], members: Sequence[str]
) -> dict[str, Source]:
    sources = [Source(files[0], member) for member in members] or list(map(Source, files))
    if len(sources) == 1:
        return sides_of(sources[0], languages)
    return dict(zip(languages, sources, strict=True))
