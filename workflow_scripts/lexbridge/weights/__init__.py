"""The fitted weights that ship with the package, and the one format that they all have.

Each file here is a copy of the workflow's target of that name.
"""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Self

import numpy as np

from lexbridge.atomic import write_text
from lexbridge.errors import LexbridgeError

Features = dict[str, np.ndarray]  # by name; each has a value for every example
_DECIMALS = 4


@dataclass(frozen=True)
class Weights:
    """A scorer's arrays, the features that they weigh, and the data that they were fitted on."""

    features: Sequence[str]
    arrays: Mapping[str, np.ndarray]
    sources: Sequence[Mapping[str, str]]  # each has a `credit` and a `licence`

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            stored = json.loads(path.read_bytes())
            features, sources = stored.pop("features"), stored.pop("sources", [])
            arrays = {name: np.array(values, np.float32) for name, values in stored.items()}
        except (ValueError, KeyError, TypeError, AttributeError):
            raise LexbridgeError(
                f"{path} doesn't hold fitted weights. A target such as ranker.json makes them."
            ) from None
        return cls(features, arrays, sources)

    def save(self, path: Path) -> None:
        """As JSON, with a line for each source and for each row of a matrix."""
        stored: dict[str, object] = {"sources": self.sources, "features": self.features}
        for name, array in self.arrays.items():
            stored[name] = array.astype(float).round(_DECIMALS).tolist()
        lines = (f'"{name}": {json.dumps(v, ensure_ascii=False)}' for name, v in stored.items())
        text = ",\n".join(lines).replace("], [", "],\n  [").replace("}, {", "},\n  {")
        write_text(path, "{\n" + text + "\n}\n")

    def inputs(self, features: Mapping[str, np.ndarray]) -> np.ndarray:
        """float32 [examples, features], in the order that the arrays expect."""
        if not set(self.features) <= set(features):
            raise LexbridgeError(
                "The weights were fitted on another version's features. Fit them again, or use the "
                "shipped ones."
            )
        return np.stack([features[name] for name in self.features], dtype=np.float32).T

    def logits(self, features: Mapping[str, np.ndarray]) -> np.ndarray:
        """Of a logistic regression, whose arrays are `weights` [features] and `bias` [1]."""
        return self.inputs(features) @ self.arrays["weights"] + self.arrays["bias"]

    @property
    def threshold(self) -> float:
        """The probability from which a logistic regression's answer counts as yes."""
        return float(self.arrays["threshold"][0])


def shipped_file(model: str) -> Path:
    return Path(__file__).with_name(f"{model}.json")


@cache
def shipped(model: str) -> Weights:
    return Weights.load(shipped_file(model))


def fitted_or_shipped(model: str, fitted: Mapping[str, Weights] | None) -> Weights:
    return (fitted or {}).get(model) or shipped(model)
