"""The steps around the training of our Transformer, from its ids to its scores."""

import shutil
import sys
from pathlib import Path
from typing import Any

from lexbridge.atomic import replacing_folder, write_json, write_lines
from lexbridge.corpus.segments import stored_lines
from lexbridge.pipelines import domains
from lexbridge.settings.methods import AlignerSettings
from lexbridge.settings.translation import Decoding, Swap, TransformerSettings
from lexbridge.translation.bitext import load_bitexts, save_bitexts
from lexbridge.translation.folder import (
    SIDES,
    WEIGHTS,
    Architecture,
    Weights,
    check_tables,
    finish_folder,
    save_side,
)
from lexbridge.translation.projection import (
    distances_from_rotation,
    fresh_weights,
    swap_vocabularies,
)
from lexbridge.translation.translator import open_translator, score_translations
from lexbridge.translation.units import Units


def bitext(
    pairs: list[int | None],
    tags: list[str],
    max_tokens: int,
    phrase_aligner: AlignerSettings | None,
    seed: int,
    units: list[Path],
    tokens: list[Path],
    out: Path,
) -> None:
    sides = list(map(Units.load, units))
    parts = domains.encode_pairs(pairs, tags, max_tokens, phrase_aligner, seed, sides, tokens)
    save_bitexts(out, **parts)


def fresh_start(
    transformer: TransformerSettings, swap: Swap, seed: int, units: list[Path], out: Path
) -> None:
    architecture = Architecture(**dict(transformer))
    fresh_weights(architecture, list(map(Units.load, units)), swap, seed).save(out)


def adapted_start(
    swap: Swap,
    aligner: AlignerSettings | None,
    seed: int,
    units: list[Path],
    bitext: Path | None,
    base: Path,
    base_units: list[Path],
    out: Path,
) -> None:
    old, new = list(map(Units.load, base_units)), list(map(Units.load, units))
    train = load_bitexts(bitext)["train"] if bitext else None
    check_tables(base, old)
    swap_vocabularies(Weights.load(base), old, new, swap, seed, train, aligner).save(out)


def compare_spaces(units: list[Path], base: Path, base_units: list[Path], out: Path) -> None:
    old, new = list(map(Units.load, base_units)), list(map(Units.load, units))
    found = distances_from_rotation(Weights.load(base), old, new)
    figures: dict[str, float] = {}
    for side, (distance, scale) in zip(SIDES, found, strict=True):
        figures |= {f"{side}_distance": distance, f"{side}_scale": scale}
    write_json(out, figures)


def package(
    decoding: Decoding,
    max_tokens: int,
    languages: list[str],
    notes: dict[str, Any],
    weights: Path,
    units: list[Path],
    tokenizers: list[Path],
    tokens: list[Path],
    out: Path,
) -> None:
    """Write the model folder. `notes`, with the model's domain `tags`, go into its manifest."""
    # CTranslate2 would import torch, for tensors that our weights never are. This job is alone in
    # its process, and that import would be most of its time.
    sys.modules.setdefault("torch", None)  # type: ignore[arg-type]
    facts = {"languages": languages, "decoding": dict(decoding, max_tokens=max_tokens)}
    with replacing_folder(out) as folder:
        shutil.copyfile(weights, folder / WEIGHTS)
        for side, name in enumerate(SIDES):
            save_side(folder / name, tokenizers[side], tokens[side], Units.load(units[side]))
        finish_folder(folder, notes | facts)


def decode(
    decoding: Decoding,
    max_tokens: int,
    part: str,
    languages: list[str],
    model: Path,
    text: Path,
    known: Path | None,
    out: Path,
    scores: Path,
) -> None:
    """Translate a `part` of a domain on one core, and score it. `known` is a folder of tokens."""
    translator = open_translator(model, max_tokens=max_tokens, **dict(decoding))
    texts = [list(stored_lines(text / f"{part}.{code}")) for code in languages]
    translations = list(translator.translate(texts[0]))
    write_lines(out, translations)
    words = domains.known_words(known) if known else None
    write_json(scores, score_translations(translator, texts, translations, languages[1], words))
