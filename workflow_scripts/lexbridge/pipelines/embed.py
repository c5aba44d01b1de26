"""The command `embed`: from a user's files and options to a published lexicon folder."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import combinations
from pathlib import Path
from typing import Any

from lexbridge import progress
from lexbridge.corpus.codes import Pair
from lexbridge.embeddings.registry import ConfiguredMethod
from lexbridge.errors import LexbridgeError, choices, require_packages
from lexbridge.formats.dictionary import Dictionary, covered, read_dictionary
from lexbridge.formats.manifest import LEXICON, read_manifest, write_manifest
from lexbridge.formats.texts import locate
from lexbridge.lexicon.induction import weights_file
from lexbridge.lexicon.intake import gather_review
from lexbridge.pipelines import Device, Place, Texts, as_paths
from lexbridge.pipelines.cache import digest, revision
from lexbridge.pipelines.configuration import (
    command_config,
    data_folder,
    read_yaml,
    require,
    scaled_epochs,
)
from lexbridge.pipelines.dictionary import given_vectors, learn_dictionary
from lexbridge.pipelines.lexicon_folder import write_lexicon_folder
from lexbridge.pipelines.preparation import ALL_FOR_TRAINING, ParallelText, read_text
from lexbridge.pipelines.stored_lexicon import Lexicon
from lexbridge.pipelines.workspace import workspace
from lexbridge.settings.base import Count, checked
from lexbridge.settings.config import Config
from lexbridge.settings.corpus import NEED_A_MODEL

# What a user's text calls for, where the papers' settings don't suit it.
_DEFAULTS: dict[str, Any] = {
    "language_defaults": {"tokenizer": "words"},
    "split": dict(ALL_FOR_TRAINING),
    "vocabulary": {"min_count": 1},
    "methods": {
        "sentence_id": {"learning_rate": 0.1, "epochs": [25, 50]},
        "encoder_decoder": {"start": "copying"},
    },
    "variants": {"quick": {"base": "lexbridge", "epochs": 0}},
}
_SCALED_METHODS = ("encoder_decoder", "encoder_decoder_2021", "lexbridge")
# In the settings, this stands for a path that an option gives, which unlike theirs may have braces.
_NAMED_BY_AN_OPTION = "<option>"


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
    tokenizers = tokenizers or {}
    overlay = Path(config) if config else None
    options = _language_options(list(sources), tokenizers, letters or {}, keep_case)
    settings = command_config(_DEFAULTS | {"languages": options}, overlay, cores, device)
    _check_method(method, settings)
    require_packages(f"The method {method}", *_packages_of(method, settings, sources))
    for code, source in sources.items():
        require(code, settings.languages, ["languages"], "languages")
        reading = settings.languages[code].reading.model_dump(exclude_none=True)
        sources[code] = replace(source, **reading)
    known_files = as_paths(known)
    models = _tokenizer_models(list(sources), tokenizers, settings)

    with workspace(out, LEXICON, verbose=verbose, spared=known_files) as space:
        for path in [*(path for s in sources.values() for path in s.paths), *models.values()]:
            space.check_input(path)
        text = read_text(sources, pairs_with)
        settings = _suited_to(text, settings, overlay, tokenizers)
        cased = [code for code in sources if not settings.languages[code].lowercase]
        sentences = {code: text.sentences(code).values() for code in sources}
        review, taken, warnings = gather_review(space.out, known_files, sentences, encoding, cased)
        text.tally.notes.extend(taken)
        text.tally.warnings.extend(warnings)
        first_two = _first_pair(text)
        gold = None
        if dictionary:
            lowercase = [code not in cased for code in first_two]
            gold_encoding = settings.evaluation.dictionary_encoding or encoding
            gold = read_dictionary(Path(dictionary), lowercase, gold_encoding, first_two)

        files = models, given_vectors(settings), weights_file(settings.ranker.weights)
        code_versions = revision("embed"), ConfiguredMethod.of(settings, method, "").revision
        effective_settings = settings.model_copy(update={"compute": None})
        key = digest([code_versions, method, effective_settings, files, text, review, gold])
        if space.has_result(key):
            return Lexicon(out)
        learnt = learn_dictionary(text, method, settings, models, review, space.cache)
        with progress.titled("Writing the lexicon"), space.publishing(key) as folder:
            write_lexicon_folder(
                folder, learnt, settings.evaluation.csls_k, settings.compute.threads
            )
            if gold:
                scored = {"dictionary": _score(Lexicon(folder), first_two, gold)}
                write_manifest(folder, LEXICON, read_manifest(folder, LEXICON) | scored)
    return Lexicon(out)


def _language_options(
    codes: Sequence[str],
    tokenizers: Mapping[str, str],
    letters: Mapping[str, str],
    keep_case: Collection[str],
) -> dict[str, Any]:
    """The options, as config's `languages`. A tokenizer is NAME, or NAME:FILE."""
    for code in {*tokenizers, *letters, *keep_case} - set(codes):
        raise LexbridgeError(f"`{code}` is not among the languages: {', '.join(codes)}.")
    languages: dict[str, dict[str, Any]] = {code: {"corpus": _NAMED_BY_AN_OPTION} for code in codes}
    for code, choice in tokenizers.items():
        name, _, model = choice.partition(":")
        if name in NEED_A_MODEL and not model:
            raise LexbridgeError(f"{name} needs a model: write the tokenizer as {name}:FILE.")
        languages[code] |= {
            "tokenizer": name,
            "tokenizer_model": _NAMED_BY_AN_OPTION if model else None,
        }
    for code, characters in letters.items():
        languages[code]["letters"] = characters
    for code in keep_case:
        languages[code]["lowercase"] = False
    return languages


def _tokenizer_models(
    codes: Sequence[str], tokenizers: Mapping[str, str], config: Config
) -> dict[str, Path]:
    models = {}
    for code in codes:
        language = config.languages[code]
        if language.tokenizer not in NEED_A_MODEL:
            continue
        if language.tokenizer_model == _NAMED_BY_AN_OPTION:
            models[code] = Path(tokenizers[code].partition(":")[2])
        else:
            models[code] = data_folder(config) / Path(language.tokenizer_model or "").expanduser()
    return models


def _check_method(method: str, config: Config) -> None:
    names = *config.methods, *config.variants
    entries = {name: ConfiguredMethod.of(config, name, "").entry for name in names}
    usable = [name for name, entry in entries.items() if entry.has_vectors and not entry.supervised]
    if method in usable:
        return
    if method not in entries:
        raise LexbridgeError(f"There is no method `{method}`. {choices(method, usable)}")
    supervised = entries[method].supervised
    reason = "learns from a dictionary" if supervised else "is here for comparison only"
    raise LexbridgeError(f"{method} {reason}. Use lexbridge, or quick.")


def _packages_of(method: str, config: Config, languages: Collection[str]) -> list[str]:
    """What the method needs beyond envs/dictionary.txt."""
    kind = ConfiguredMethod.of(config, method, "").entry.kind
    if kind == "neural" or config.inner_model(method, ""):
        return ["torch"]
    trains_fasttext = kind == "mapping" and not set(languages) <= set(config.mapping.vectors)
    return ["gensim"] if kind == "counting" or trains_fasttext else []


def _suited_to(
    text: ParallelText, config: Config, overlay: Path | None, tokenizers: Collection[str]
) -> Config:
    """Fill in what depends on the text, unless the user has set it: epochs, and segmenting."""
    methods, languages = dict(config.methods), dict(config.languages)
    given = read_yaml(overlay) if overlay else {}
    for name in _SCALED_METHODS:
        if "epochs" not in given.get("methods", {}).get(name, {}):
            epochs = scaled_epochs(dict(methods[name])["epochs"], text.tally.used)
            methods[name] = methods[name].changed(epochs=epochs)
    for code in text.languages:
        if code not in tokenizers and "tokenizer" not in given.get("languages", {}).get(code, {}):
            suited = text.tokenizer_for(code, languages[code].tokenizer)
            languages[code] = languages[code].changed(tokenizer=suited)
    return config.model_copy(update={"methods": methods, "languages": languages})


def _first_pair(text: ParallelText) -> Pair:
    """The first two languages, in the user's order, that get a lexicon."""
    pairs = combinations(text.languages, 2)
    return next(pair for pair in pairs if tuple(sorted(pair)) in text.pairs)


def _score(lexicon: Lexicon, pair: Pair, gold: Dictionary) -> dict[str, Any]:
    """P@1 in whichever direction between the first two languages the dictionary covers better.

    A word whose translation the user has given isn't scored.
    """
    directions = pair, pair[::-1]
    listings = {source: lexicon.entries(source, target) for source, target in directions}
    words = {code: {listing.text for listing in listings[code]} for code in pair}
    both = [(covered(gold, words[s], words[t]), s, t) for s, t in directions]
    entries, source, target = max(both, key=lambda direction: len(direction[0]))
    firsts = {listing.text: listing.translations[0] for listing in listings[source]}
    hits = [
        best.word in entries[word]
        for word, best in firsts.items()
        if word in entries and not best.accepted
    ]
    return {
        "pair": f"{source}-{target}",
        "words": len(hits),
        "coverage": 100 * len(entries) / len(gold),
        "p_at_1": 100 * sum(hits) / len(hits) if hits else None,
    }
