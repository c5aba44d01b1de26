"""Our Transformer's shape and weights: as arrays, on disk, and for CTranslate2's beam search."""

import json
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, Self

import numpy as np
from safetensors import SafetensorError, safe_open

from lexbridge.arrays import load_arrays, save_arrays
from lexbridge.corpus.sentences import Vocabulary
from lexbridge.errors import LexbridgeError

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


def table_heights(path: Path) -> list[int]:
    with _opened(path) as file:
        return [file.get_slice(name).get_shape()[0] for name in TABLES]


def position_table(size: int) -> np.ndarray:
    """Sines in the first half of each row and cosines in the second, as in Marian."""
    angles = np.outer(np.arange(POSITIONS), 10000.0 ** (-np.arange(0, size, 2) / size))
    return np.hstack([np.sin(angles), np.cos(angles)]).astype(np.float32)


def spelling(unit: str) -> str:
    """CTranslate2 finds reserved tokens by name, so a word spelt like one gets a space."""
    return f"{unit} " if unit in RESERVED_NAMES else unit


def export_engine(weights: Weights, vocabularies: Sequence[Vocabulary], folder: Path) -> None:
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


@contextmanager
def _opened(path: Path) -> Iterator[Any]:
    try:
        with safe_open(path, "numpy") as file:
            yield file
    except (SafetensorError, KeyError) as error:
        raise LexbridgeError(f"{path} is not a whole translation model.") from error
