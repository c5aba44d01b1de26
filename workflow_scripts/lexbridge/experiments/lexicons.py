"""The steps that align words, rank a lexicon directly, and write a lexicon folder."""

import json
from pathlib import Path

from scipy.sparse import csr_array

from lexbridge.alignment.aligner import load_aligner, save_aligners
from lexbridge.alignment.screening import load_faults
from lexbridge.atomic import replacing_folder
from lexbridge.corpus.prepared import Corpus, Split
from lexbridge.corpus.tokenizers import Tokenizer
from lexbridge.embeddings.model_file import Model
from lexbridge.lexicon import induction
from lexbridge.lexicon.induction import Ranker
from lexbridge.pipelines.cache import cpu_seconds, finish
from lexbridge.pipelines.dictionary import LearntDictionary
from lexbridge.pipelines.lexicon_folder import write_lexicon_folder
from lexbridge.pipelines.preparation import PreparedText
from lexbridge.settings.corpus import Tokenizing
from lexbridge.settings.methods import AlignerSettings


def aligners(
    settings: AlignerSettings, threads: int, corpus: Path, out: Path, record: Path
) -> None:
    save_aligners(out, induction.train_aligners(Corpus.load(corpus), settings, threads=threads))
    finish(record, threads, {"cpu_seconds": cpu_seconds(), "device": "cpu"})


def induce(
    size: int,
    min_count: int,
    seed: int,
    weights: Path,
    corpus: Path,
    aligners: Path,
    aligners_record: Path,
    neural: Path | None,
    neural_record: Path | None,
    model: Path,
    record: Path,
) -> None:
    text, ranker = Corpus.load(corpus), Ranker.load(weights)
    trained = {pair: load_aligner(aligners, pair) for pair in text.pairs}
    vectors = Model.load(neural) if neural else None
    induction.induce(text, trained, ranker, min_count, size, seed, vectors).save(model)
    records = filter(None, [aligners_record, neural_record])
    parts = {path.stem: json.loads(path.read_bytes()) for path in records}
    seconds = round(cpu_seconds() + sum(part["cpu_seconds"] for part in parts.values()), 1)
    finish(record, 1, {"cpu_seconds": seconds, "device": "cpu", "parts": parts})


def eflomal(prefix: int, min_count: int, corpus: Path, model: Path, record: Path) -> None:
    text, lexicons = Corpus.load(corpus), {}
    for pair in text.pairs:
        languages = induction.describe(text, pair, min_count, {})
        links = induction.eflomal_link_counts(languages, prefix)
        lexicons[pair] = induction.lexicon_of_links(links, *languages)
        lexicons[pair[::-1]] = csr_array(lexicons[pair].T)
    Model(text.frequent(min_count).words, lexicons=lexicons).save(model)
    finish(record, 1, {"cpu_seconds": cpu_seconds(), "device": "cpu"})


def folder(
    method: str,
    languages: list[tuple[str, Tokenizing]],
    csls_k: int,
    model: Path,
    record: Path,
    aligners: Path,
    corpus: Path,
    split: Path,
    sentences: list[Path],
    tokenizers: list[Path],
    faults: Path,
    out: Path,
) -> None:
    """`sentences` and `tokenizers` have a file for each of `languages`."""
    drawn = Split.load(split)
    text = PreparedText(
        {path.stem: drawn.read(path) for path in sentences},
        {
            code: Tokenizer.of(code, settings, path if path.stat().st_size else b"")
            for (code, settings), path in zip(languages, tokenizers, strict=True)
        },
        drawn,
        Corpus.load(corpus),
        load_faults(faults),
    )
    trained = {pair: load_aligner(aligners, pair) for pair in text.corpus.pairs}
    with replacing_folder(out) as scratch:
        write_lexicon_folder(
            scratch, LearntDictionary(method, text, trained, Model.load(model, record)), csls_k
        )
