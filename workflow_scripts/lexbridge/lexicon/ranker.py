"""The ranker: a small network that gives each candidate its probability of being right."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Self

import numpy as np
from scipy.sparse import csr_array
from scipy.special import expit

from lexbridge.atomic import write_text
from lexbridge.errors import LexbridgeError
from lexbridge.lexicon.features import Candidates
from lexbridge.sparse import top

CANDIDATES = 10  # kept for each word


def weights_file(setting: str | None) -> Path:
    """The file that `ranker.weights` names, or the package's copy of results/ranker.json."""
    return Path(setting).expanduser() if setting else Path(__file__).with_name("weights.json")


@dataclass(frozen=True)
class Ranker:
    """Two hidden layers. The second also sees the first's maximum over the word's candidates.

    So a candidate is judged beside its rivals, but the scores of a word need not sum to 1: it may
    have several right translations, or none.
    """

    features: list[str]
    first: np.ndarray  # [features, hidden]
    first_bias: np.ndarray  # [hidden]
    second: np.ndarray  # [hidden, second hidden]
    rivals: np.ndarray  # [hidden, second hidden]
    second_bias: np.ndarray  # [second hidden]
    output: np.ndarray  # [hidden + second hidden]
    output_bias: np.ndarray  # [1]

    @classmethod
    def load(cls, path: Path) -> Self:
        try:
            stored = json.loads(path.read_bytes())
            arrays = {f.name: np.array(stored[f.name], np.float32) for f in fields(cls)[1:]}
            return cls(stored["features"], **arrays)
        except (ValueError, KeyError, TypeError):
            raise LexbridgeError(
                f"{path} doesn't hold a ranker's weights. The target ranker.json makes such a file."
            ) from None

    def save(self, path: Path) -> None:
        """As JSON, with a line for each row of a matrix."""
        stored = {
            name: value if name == "features" else value.astype(float).round(4).tolist()
            for name, value in vars(self).items()
        }
        lines = (f'"{name}": {json.dumps(value)}' for name, value in stored.items())
        write_text(path, "{\n" + ",\n".join(lines).replace("], [", "],\n  [") + "\n}\n")

    def probabilities(self, candidates: Candidates) -> np.ndarray:
        if set(self.features) != set(candidates.features):
            raise LexbridgeError(
                "The ranker's weights were fitted on another version's features. Fit them again, "
                "or set `ranker.weights` to null."
            )
        inputs = np.stack([candidates.features[name] for name in self.features], dtype=np.float32)
        hidden = np.maximum(inputs.T @ self.first + self.first_bias, 0)  # [candidates, hidden]
        starts = np.flatnonzero(np.diff(candidates.sources, prepend=-1))
        rivals = np.maximum.reduceat(hidden, starts) @ self.rivals  # [words, second hidden]
        rivals = np.repeat(rivals, np.diff(starts, append=len(hidden)), axis=0)
        second = np.maximum(hidden @ self.second + rivals + self.second_bias, 0)
        return expit(np.hstack([hidden, second]) @ self.output + self.output_bias)

    def lexicon(self, blocks: Iterable[Candidates], shape: tuple[int, int]) -> csr_array:
        """[source words, target words]: the scores of each word's best candidates."""
        lexicon = csr_array(shape, dtype=np.float32)
        for block in blocks:
            scores = csr_array((self.probabilities(block), (block.sources, block.targets)), shape)
            lexicon += top(scores, CANDIDATES)
        return lexicon
