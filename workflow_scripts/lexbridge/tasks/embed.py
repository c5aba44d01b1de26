"""From a user's parallel text to a lexicon folder, through the workflow."""

import shutil
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any

from lexbridge.corpus.scripts import needs_segmenting
from lexbridge.corpus.tokenizers import NEED_A_MODEL, SEGMENTING
from lexbridge.errors import LexbridgeError
from lexbridge.experiments.launch import default_config
from lexbridge.formats.dictionary import Dictionary, covered, read_dictionary
from lexbridge.formats.manifest import LEXICON, read_manifest, write_manifest
from lexbridge.formats.parallel import locate, read_parallel
from lexbridge.formats.source import Source
from lexbridge.tasks import Place
from lexbridge.tasks.old_workspace import Workspace, workspace
from lexbridge.tasks.stored_lexicon import Lexicon

MOST_CHARACTERS = 100_000_000  # in all languages together
_SAMPLE = 2000  # sentences from which a tokenizer is chosen


def embed(
    corpus: Place | Mapping[str, Place],
    out: Place,
    *,
    method: str = "lexbridge",
    columns: Mapping[str, str | int] | None = None,
    sheet: str | None = None,
    encoding: str | None = None,
    tokenizers: Mapping[str, str] | None = None,
    letters: Mapping[str, str] | None = None,
    keep_case: Collection[str] = (),
    dictionary: Place | None = None,
    config: Place | None = None,
    cores: int | None = None,
    verbose: bool = False,
) -> Lexicon:
    """`corpus` is one table or TMX file, or a file for each language code."""
    tokenizers, letters = tokenizers or {}, letters or {}
    sources = locate(corpus, columns or {}, sheet, encoding)
    for code in {*tokenizers, *letters, *keep_case} - set(sources):
        raise LexbridgeError(f"`{code}` is not among the languages: {', '.join(sources)}.")
    if method in ("procrustes", "rcsls"):
        raise LexbridgeError(f"{method} learns from a dictionary. Use lexbridge, or quick.")
    if method == "eflomal":
        raise LexbridgeError("eflomal is here for comparison only. Use lexbridge, or quick.")
    rows, unspaced = _survey(sources)
    for code in unspaced:
        if tokenizers.get(code, "learned").partition(":")[0] not in SEGMENTING:
            raise LexbridgeError(
                f"`{code}` is written without spaces, and the tokenizer `{tokenizers[code]}` "
                "doesn't find its words. Use `learned`, or segment the text beforehand."
            )
    first_two = list(sources)[:2]
    gold = None
    if dictionary:
        lowercase = [code not in keep_case for code in first_two]
        gold = read_dictionary(Path(dictionary), lowercase, encoding)

    with workspace(Path(out)) as space:
        languages = {
            code: {key: getattr(source, key) for key in ("column", "sheet", "encoding")}
            | {"corpus": space.add(source.path), "letters": letters.get(code, "")}
            | {"lowercase": code not in keep_case}
            | _tokenizer(tokenizers.get(code, "learned" if code in unspaced else "words"), space)
            for code, source in sources.items()
        }
        target = f"lexicons/{method}/yours"
        overlay = Path(config) if config else None
        settings = _settings(languages, rows, method, checked=overlay is None)
        space.run(settings, [target], overlay=overlay, cores=cores, verbose=verbose)
        with space.publishing() as folder:
            shutil.copytree(space.results / target, folder, dirs_exist_ok=True)
            facts = read_manifest(folder, LEXICON) | {"order": list(sources)}
            if gold:
                facts["dictionary"] = _score(Lexicon(folder), first_two, gold)
            write_manifest(folder, LEXICON, facts)
    return Lexicon(out)


def _survey(sources: Mapping[str, Source]) -> tuple[int, list[str]]:
    """Read it all, so that a fault shows now. Returns the rows, and the unspaced languages."""
    sample: list[tuple[str, ...]] = []
    rows = characters = 0
    for row in read_parallel(sources):
        rows += sum(map(bool, row)) > 1
        characters += sum(map(len, row))
        if len(sample) < _SAMPLE and all(row):
            sample.append(row)
        if characters > MOST_CHARACTERS:
            raise LexbridgeError(
                f"The text has over {MOST_CHARACTERS:,} characters, more than `embed` is made "
                "for. Give it a part."
            )
    if rows < 5:
        raise LexbridgeError(f"Only {rows} sentences have a translation: too few to learn from.")
    texts = zip(sources, zip(*sample, strict=True), strict=False)
    return rows, [code for code, text in texts if needs_segmenting(text)]


def _tokenizer(choice: str, space: Workspace) -> dict[str, str | None]:
    name, _, model = choice.partition(":")
    if name in NEED_A_MODEL and not model:
        raise LexbridgeError(f"{name} needs a model: write the tokenizer as {name}:FILE.")
    return {"tokenizer": name, "tokenizer_model": space.add(Path(model)) if model else None}


def _settings(
    languages: dict[str, Any], rows: int, method: str, *, checked: bool
) -> dict[str, Any]:
    """The workflow's config. Epochs are fitted so that training takes about as many updates."""
    default = default_config()
    if checked and method not in (*default["methods"], "quick"):
        choices = "lexbridge, quick, encoder_decoder, sentence_id"
        raise LexbridgeError(f"There is no method `{method}`. Choose from: {choices}.")
    scale = min(3, default["split"]["train"] / rows)
    return {
        "languages": dict.fromkeys(default["languages"]) | languages,
        "language_sets": dict.fromkeys(default["language_sets"])
        | {"yours": {"languages": list(languages), "partial": True}},
        "table1": {"sets": ["yours"]},
        "split": {"train": None, "dev": 200, "train_on_dev": True},
        "vocabulary": {"min_count": 1},
        "methods": {
            name: {"epochs": max(1, round(scale * default["methods"][name]["epochs"]))}
            for name in ("encoder_decoder", "lexbridge")
        },
        "variants": {"quick": {"base": "lexbridge", "epochs": 0}},
    }


def _score(lexicon: Lexicon, pair: list[str], gold: Dictionary) -> dict[str, Any]:
    """P@1 in whichever direction between the first two languages the dictionary covers better."""
    words = {code: set(lexicon.words(code)) for code in pair}
    both = [(covered(gold, words[s], words[t]), s, t) for s, t in (pair, pair[::-1])]
    entries, source, target = max(both, key=lambda own: len(own[0]))
    firsts = {word: lexicon.lookup(word, source, target)[:1] for word in entries}
    right = sum(own.word in entries[word] for word, first in firsts.items() for own in first)
    return {
        "pair": f"{source}-{target}",
        "words": len(entries),
        "coverage": 100 * len(entries) / len(gold),
        "p_at_1": 100 * right / len(entries) if entries else None,
    }
