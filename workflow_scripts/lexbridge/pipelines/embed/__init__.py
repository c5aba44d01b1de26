"""From a user's parallel text to a lexicon folder."""

import shutil
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import combinations
from os import PathLike
from pathlib import Path
from typing import Any

from lexbridge.corpus.codes import Pair
from lexbridge.corpus.segments import Tally, read_segments
from lexbridge.formats.dictionary import Dictionary, covered, read_dictionary
from lexbridge.formats.manifest import LEXICON, read_manifest, write_manifest
from lexbridge.formats.texts import locate
from lexbridge.lexicon.corrections import Orthography, word_pairs
from lexbridge.lexicon.intake import gather_review
from lexbridge.lexicon.review import Decision, Review
from lexbridge.pipelines import Device, Place, Texts, lexicon_folder
from lexbridge.pipelines.cache import StageCache, output
from lexbridge.pipelines.embed.methods import Learned, check_method, learn
from lexbridge.pipelines.embed.options import Options
from lexbridge.pipelines.embed.text import PreparedText, prepare, read
from lexbridge.pipelines.stored_lexicon import Lexicon
from lexbridge.pipelines.workspace import workspace
from lexbridge.settings.base import Count, checked
from lexbridge.settings.config import Config


@checked
def embed(
    corpus: Texts,
    out: Place,
    *,
    method: str = "quick",
    columns: Mapping[str, str | int] | None = None,
    languages: Collection[str] = (),
    pairs_with: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    tokenizers: Mapping[str, str] | None = None,
    letters: Mapping[str, str] | None = None,
    keep_case: Collection[str] = (),
    dictionary: Place | None = None,
    known: Place | Sequence[Place] | None = None,
    config: Place | None = None,
    cores: Count | None = None,
    device: Device | None = None,
    verbose: bool = False,
) -> Lexicon:
    """`corpus` is one file with all the languages, or a file for each code; or several such.

    `known` is a reviewed workbook or a dictionary to learn from, or several. It joins the review
    that `out` holds, as do that folder's edited workbooks. `dictionary` is only scored on.
    """
    sources = locate(corpus, columns, sheet, encoding, languages=languages)
    overlay = Path(config) if config else None
    options = Options(sources, tokenizers or {}, letters or {}, keep_case, overlay, cores, device)
    settings = options.config()
    check_method(method, settings)
    known_files = [Path(known)] if isinstance(known, str | PathLike) else [*map(Path, known or ())]

    with workspace(out, LEXICON, verbose=verbose, spared=known_files) as space:
        models = {code: options.tokenizer_model(code, settings) for code in sources}
        files = [path for source in sources.values() for path in source.paths]
        for path in [*files, *filter(None, models.values())]:
            space.check_input(path)
        raw = read(options.sources_under(settings), space, pairs_with)
        first_two = next(
            pair for pair in combinations(sources, 2) if tuple(sorted(pair)) in raw.language_pairs
        )
        lowercase = [settings.languages[code].lowercase for code in first_two]
        gold = (
            read_dictionary(Path(dictionary), lowercase, encoding, first_two)
            if dictionary
            else None
        )
        texts = {code: _sentences(raw.sentences[code]) for code in sources}
        cased = [code for code in sources if not settings.languages[code].lowercase]
        review, taken, warnings = gather_review(space.out, known_files, texts, encoding, cased)
        raw.tally.notes.extend(taken)
        raw.tally.warnings.extend(warnings)
        settings = options.config(raw.pairs, raw.unspaced)
        text = prepare(raw, models, settings, space.cache)
        priors = _priors(review.decisions, text, settings)
        learned = learn(method, text, settings, space.cache, priors)
        written = _write(
            method,
            list(sources),
            text,
            learned,
            raw.faults,
            review,
            raw.tally,
            settings,
            space.cache,
        )
        with space.publishing() as folder:
            shutil.copytree(written, folder, dirs_exist_ok=True)
            if gold:
                scored = _score(Lexicon(folder), first_two, gold)
                write_manifest(
                    folder, LEXICON, read_manifest(folder, LEXICON) | {"dictionary": scored}
                )
    return Lexicon(out)


def _sentences(path: Path) -> Iterator[str]:
    yield from read_segments(path).values()


def _priors(
    decisions: Sequence[Decision], text: PreparedText, config: Config
) -> dict[Pair, tuple[list[Pair], list[Pair]]]:
    """For each two languages that have decisions: the tokens to link, and those not to."""
    orthographies = {
        code: Orthography(config.languages[code].tokenizing, model)
        for code, model in zip(text.languages, text.tokenizers, strict=True)
    }
    decided = {(min(d.languages), max(d.languages)) for d in decisions}
    pairs = sorted(pair for pair in decided if set(pair) <= set(orthographies))
    return {
        pair: word_pairs(decisions, pair, [orthographies[code].tokenize for code in pair])
        for pair in pairs
    }


def _write(
    method: str,
    order: Sequence[str],
    text: PreparedText,
    learned: Learned,
    faults: Path,
    review: Review,
    tally: Tally,
    config: Config,
    cache: StageCache,
) -> Path:
    return cache.file(
        "publish",
        "Writing the lexicon",
        lexicon_folder.folder,
        method=method,
        languages={code: config.languages[code].tokenizing for code in order},
        min_count=config.vocabulary.min_count,
        csls_k=config.evaluation.csls_k,
        model=learned.model,
        record=learned.record,
        vectors=learned.vectors,
        aligners=learned.aligners,
        corpus=text.all_words,
        split=text.split,
        sentences=text.sentences,
        tokenizers=text.tokenizers,
        faults=faults,
        out=output("lexicon"),
        review=review,
        tally=tally,
        threads=config.compute.threads,
    )


def _score(lexicon: Lexicon, pair: Pair, gold: Dictionary) -> dict[str, Any]:
    """P@1 in whichever direction between the first two languages the dictionary covers better.

    A word whose translation the user has given isn't scored.
    """
    words = {code: set(lexicon.words(code)) for code in pair}
    both = [(covered(gold, words[s], words[t]), s, t) for s, t in (pair, pair[::-1])]
    entries, source, target = max(both, key=lambda direction: len(direction[0]))
    hits = [
        best.word in entries[word]
        for word, (best, *_), _ in lexicon.entries(source, target)
        if word in entries and not best.accepted
    ]
    return {
        "pair": f"{source}-{target}",
        "words": len(hits),
        "coverage": 100 * len(entries) / len(gold),
        "p_at_1": 100 * sum(hits) / len(hits) if hits else None,
    }
