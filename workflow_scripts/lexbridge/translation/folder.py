"""A translation model's folder: our Transformer's weights, writing them, and checking its parts."""

import json
import shutil
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
from safetensors import SafetensorError, safe_open

from lexbridge.arrays import load_arrays, save_arrays
from lexbridge.corpus.sentences import RESERVED, Vocabulary
from lexbridge.errors import LexbridgeError
from lexbridge.formats.manifest import TRANSLATION, check_files, read_manifest, write_manifest
from lexbridge.settings.corpus import NEED_A_MODEL
from lexbridge.translation.units import CASING, MODEL, PIECES, SETTINGS, VOCABULARY, Units

WEIGHTS, ENGINE, HUGGINGFACE = "weights.safetensors", "ctranslate2", "huggingface"
NAMES = "names.json"
SIDES = ("source", "target")
MARIAN_START = "<s>"  # what the CTranslate2 copy calls the padding token that Marian starts from

TABLES = ("source_table.weight", "target_table.weight")
OUTPUT_BIAS = "output_bias"
POSITIONS = 1024

RESERVED_NAMES = ("<unk>", "<s>", "</s>")  # in the order of their ids


@dataclass(frozen=True)
class Architecture:
    size: int
    feed_forward: int
    heads: int
    encoder_layers: int
    decoder_layers: int
    pre_norm: bool
    activation: str = "relu"
    scale_embeddings: bool = True


@dataclass(frozen=True)
class Weights:
    """`arrays` go by the names in `Transformer`. Any that are missing start at random."""

    architecture: Architecture
    arrays: dict[str, np.ndarray]

    def save(self, path: Path) -> None:
        metadata = {"architecture": json.dumps(asdict(self.architecture), sort_keys=True)}
        arrays = {name: np.ascontiguousarray(a, np.float32) for name, a in self.arrays.items()}
        save_arrays(path, arrays, metadata)

    @classmethod
    def load(cls, path: Path) -> Self:
        with _opened(path) as file:
            architecture = Architecture(**json.loads((file.metadata() or {})["architecture"]))
        return cls(architecture, load_arrays(path))


def position_table(size: int) -> np.ndarray:
    """Sines in the first half of each row and cosines in the second, as in Marian."""
    angles = np.outer(np.arange(POSITIONS), 10000.0 ** (-np.arange(0, size, 2) / size))
    return np.hstack([np.sin(angles), np.cos(angles)]).astype(np.float32)


def spelling(unit: str) -> str:
    """CTranslate2 finds reserved tokens by name, so a word spelt like one gets a space."""
    return f"{unit} " if unit in RESERVED_NAMES else unit


def open_folder(folder: Path) -> dict[str, Any]:
    """The upgraded manifest of a folder, of which no part is missing, empty or changed."""
    manifest = read_manifest(folder, TRANSLATION)
    if missing := {"languages", "level", "architecture", "decoding"} - manifest.keys():
        raise LexbridgeError(f"{folder} is damaged: its manifest lacks `{min(missing)}`.")
    names = [f"{ENGINE}/{name}" for name in ("model.bin", "config.json")]
    if not is_pretrained(manifest):
        names += [WEIGHTS, *(f"{side}/{name}" for side in SIDES for name in (SETTINGS, VOCABULARY))]
    check_files(folder, manifest, names)
    manifest = _upgraded(manifest, folder)
    # The report and the scores, at the top, are no part of the model.
    others = [name for name in manifest["checksums"] if "/" in name and name not in names]
    others += manifest["checksums"].keys() & {NAMES}
    check_files(folder, manifest, others)
    return manifest


def is_pretrained(manifest: dict[str, Any]) -> bool:
    """Whether the folder holds a published model's architecture, and not our Transformer."""
    return "family" in manifest["architecture"]


def save_side(side: Path, tokenizer: Path, casing: Path, units: Units) -> None:
    """Write one language of our Transformer, from the folders of its tokenizer and truecasing."""
    side.mkdir()
    for name in (SETTINGS, MODEL):
        if (tokenizer / name).exists():
            shutil.copyfile(tokenizer / name, side / name)
    shutil.copyfile(casing / CASING, side / CASING)
    replace(units, vectors=None).save(side)


def finish_folder(folder: Path, facts: dict[str, Any]) -> None:
    """Add CTranslate2's copy and the manifest to a folder that has its sides and its weights."""
    weights = Weights.load(folder / WEIGHTS)
    units = [Units.load(folder / side) for side in SIDES]
    export_engine(weights, [side.vocabulary for side in units], folder / ENGINE)
    shape = {
        "level": "subword" if units[1].pieces else "word",
        "architecture": asdict(weights.architecture),
    }
    write_manifest(folder, TRANSLATION, shape | facts)


def mixed_weights(adapted: Path, original: Path, share: float) -> Weights:
    """Of two folders, with this `share` of the first. Rows that only it has stay as they are."""
    weights, old = Weights.load(adapted / WEIGHTS), Weights.load(original / WEIGHTS).arrays
    for side, table in zip(SIDES, TABLES, strict=True):
        words, old_words = (Units.load(f / side).vocabulary.words for f in (adapted, original))
        old_rows = dict(zip(old_words, old[table][RESERVED:], strict=True))
        trained = zip(words, weights.arrays[table][RESERVED:], strict=True)
        rows = [old_rows.get(word, row) for word, row in trained]
        old[table] = np.vstack([old[table][:RESERVED], *rows])
    old[OUTPUT_BIAS] = weights.arrays[OUTPUT_BIAS]  # it isn't trained
    arrays = {name: old[name] + share * (new - old[name]) for name, new in weights.arrays.items()}
    return replace(weights, arrays=arrays)


def export_engine(weights: Weights, vocabularies: Sequence[Vocabulary], folder: Path) -> None:
    """Write our Transformer for CTranslate2's beam search."""
    from ctranslate2.specs import Activation, TransformerSpec

    shape, arrays = weights.architecture, weights.arrays
    spec = TransformerSpec.from_config(
        (shape.encoder_layers, shape.decoder_layers),
        shape.heads,
        pre_norm=shape.pre_norm,
        activation=getattr(Activation, shape.activation.upper()),
    )

    def linear(part: Any, name: str) -> None:
        part.weight, part.bias = arrays[f"{name}.weight"], arrays[f"{name}.bias"]

    def norm(part: Any, name: str) -> None:
        part.gamma, part.beta = arrays[f"{name}.weight"], arrays[f"{name}.bias"]

    for side, stack in (("encoder", spec.encoder), ("decoder", spec.decoder)):
        stack.scale_embeddings = shape.scale_embeddings
        stack.position_encodings.encodings = position_table(shape.size)
        if shape.pre_norm:
            norm(stack.layer_norm, f"{side}_norm")
        for number, layer in enumerate(stack.layer):
            parts: dict[str, Any] = {
                "self": (layer.self_attention, layer.self_attention.linear, ("in", "out")),
                "inner": (layer.ffn, (layer.ffn.linear_0, layer.ffn.linear_1), ("in", "out")),
            }
            if side == "decoder":
                parts["cross"] = layer.attention, layer.attention.linear, ("query", "in", "out")
            for kind, (branch, linears, names) in parts.items():
                norm(branch.layer_norm, f"{side}.{number}.{kind}_norm")
                for part, name in zip(linears, names, strict=True):
                    linear(part, f"{side}.{number}.{kind}_{name}")
    spec.encoder.embeddings[0].weight = arrays[TABLES[0]]
    spec.decoder.embeddings.weight = spec.decoder.projection.weight = arrays[TABLES[1]]
    spec.decoder.projection.bias = arrays[OUTPUT_BIAS]
    spec.config.add_source_eos = True
    source, target = ([*RESERVED_NAMES, *map(spelling, side.words)] for side in vocabularies)
    spec.register_source_vocabulary(source)
    spec.register_target_vocabulary(target)
    spec.validate()
    spec.optimize()
    folder.mkdir()
    spec.save(str(folder))


def check_tables(weights: Path, units: Sequence[Units]) -> None:
    """Refuse a file of weights whose tables don't fit the two vocabularies."""
    with _opened(weights) as file:
        heights = [file.get_slice(name).get_shape()[0] for name in TABLES]
    for side, height, side_units in zip(SIDES, heights, units, strict=True):
        if height != len(side_units.vocabulary):
            raise LexbridgeError(
                f"{weights.parent}: the {side} table has {height} rows, but its vocabulary has "
                f"{len(side_units.vocabulary)} ids. They are from different models."
            )


def _upgraded(manifest: dict[str, Any], folder: Path) -> dict[str, Any]:
    if manifest["format"] == 1:  # it has no checksums, and None asks only that a file be there
        names = [
            name for side in SIDES for name in _tokenizer_files(folder, side, manifest["level"])
        ]
        manifest = manifest | {"checksums": dict.fromkeys(names)}
    # Format 1 converted a Marian model to our Transformer, and named it in `imported_from`.
    manifest.setdefault("imported_from", None)
    manifest.setdefault("checksums", {})
    return manifest


def _tokenizer_files(folder: Path, side: str, level: str) -> list[str]:
    try:
        settings = json.loads((folder / side / SETTINGS).read_bytes())
        needed = {
            PIECES: level == "subword",
            CASING: settings["truecase"],
            MODEL: settings["tokenizer"] in NEED_A_MODEL,
        }
    except (ValueError, KeyError, TypeError) as error:
        raise LexbridgeError(f"{folder} is damaged: {side}/{SETTINGS} can't be read.") from error
    return [f"{side}/{name}" for name, is_needed in needed.items() if is_needed]


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    try:
        with safe_open(path, "numpy") as file:
            yield file
    except (SafetensorError, KeyError) as error:
        raise LexbridgeError(f"{path} is not a whole translation model.") from error
