"""From a user's parallel text to a lexicon folder."""

import shutil
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from lexbridge.formats.dictionary import Dictionary, covered, read_dictionary
from lexbridge.formats.manifest import LEXICON, read_manifest, write_manifest
from lexbridge.formats.parallel import locate
from lexbridge.settings.base import Count
from lexbridge.settings.config import Config
from lexbridge.settings.mistakes import checked
from lexbridge.stages import lexicon_folder
from lexbridge.stages.cache import StageCache, output
from lexbridge.tasks import Device, Place
from lexbridge.tasks.embed.methods import Learned, check_method, learn
from lexbridge.tasks.embed.options import Options
from lexbridge.tasks.embed.text import PreparedText, prepare, read
from lexbridge.tasks.stored_lexicon import Lexicon
from lexbridge.tasks.workspace import workspace


@checked
def embed(
    corpus: Place | Mapping[str, Place],
    out: Place,
    *,
    method: str = "lexbridge",
    columns: Mapping[str, str | int] | None = None,
    languages: Collection[str] = (),
    pairs_with: str | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    tokenizers: Mapping[str, str] | None = None,
    letters: Mapping[str, str] | None = None,
    keep_case: Collection[str] = (),
    dictionary: Place | None = None,
    config: Place | None = None,
    cores: Count | None = None,
    device: Device | None = None,
    verbose: bool = False,
) -> Lexicon:
    """`corpus` is one file with all the languages, or a file for each language code."""
    sources = locate(corpus, columns, sheet, encoding, languages=languages)
    overlay = Path(config) if config else None
    options = Options(sources, tokenizers or {}, letters or {}, keep_case, overlay, cores, device)
    settings = options.config()
    check_method(method, settings)
    first_two = list(sources)[:2]
    lowercase = [settings.languages[code].lowercase for code in first_two]
    gold = read_dictionary(Path(dictionary), lowercase, encoding) if dictionary else None

    with workspace(out, verbose=verbose) as space:
        models = {code: options.tokenizer_model(code, settings) for code in sources}
        for path in [*(source.path for source in sources.values()), *filter(None, models.values())]:
            space.check_input(path)
        raw = read(options.sources_under(settings), space, pairs_with)
        settings = options.config(raw.pairs, raw.unspaced)
        text = prepare(raw, models, settings, space.cache)
        health = space.cache.file(
            "publish",
            "Checking that the sentences are translations",
            lexicon_folder.check,
            corpus=text.all_words,
            verses=text.sentences,
            out=output("health.json"),
        )
        learned = learn(method, text, settings, space.cache)
        written = _write(method, text, learned, health, settings, space.cache)
        with space.publishing() as folder:
            shutil.copytree(written, folder, dirs_exist_ok=True)
            facts = read_manifest(folder, LEXICON) | {"order": list(sources)}
            if gold:
                facts["dictionary"] = _score(Lexicon(folder), first_two, gold)
            write_manifest(folder, LEXICON, facts)
    return Lexicon(out)


def _write(
    method: str,
    text: PreparedText,
    learned: Learned,
    health: Path,
    config: Config,
    cache: StageCache,
) -> Path:
    return cache.file(
        "publish",
        "Writing the lexicon",
        lexicon_folder.folder,
        method=method,
        languages={code: config.languages[code].tokenizing for code in text.languages},
        min_count=config.vocabulary.min_count,
        csls_k=config.evaluation.csls_k,
        model=learned.model,
        record=learned.record,
        vectors=learned.vectors,
        aligners=learned.aligners,
        corpus=text.all_words,
        split=text.split,
        verses=text.sentences,
        tokenizers=text.tokenizers,
        health=health,
        out=output("lexicon"),
    )


def _score(lexicon: Lexicon, pair: list[str], gold: Dictionary) -> dict[str, Any]:
    """P@1 in whichever direction between the first two languages the dictionary covers better."""
    words = {code: set(lexicon.words(code)) for code in pair}
    both = [(covered(gold, words[s], words[t]), s, t) for s, t in (pair, pair[::-1])]
    entries, source, target = max(both, key=lambda direction: len(direction[0]))
    firsts = {word: lexicon.lookup(word, source, target)[:1] for word in entries}
    right = sum(best.word in entries[word] for word, first in firsts.items() for best in first)
    return {
        "pair": f"{source}-{target}",
        "words": len(entries),
        "coverage": 100 * len(entries) / len(gold),
        "p_at_1": 100 * right / len(entries) if entries else None,
    }
