"""Time and memory of the projections, on 50,000 random vectors of size 512 with 20,000 anchors.

    python benchmarks/projection_speed.py

The peer is the direct way to do LLM, one word at a time, timed on a sample and scaled up.
"""

import resource
import time

import numpy as np

from lexbridge.evaluation.neighbours import unit
from lexbridge.formats.vectors import Vectors
from lexbridge.translation.projection import Request, project

WORDS, ANCHORS, SIZE, SAMPLE = 50_000, 20_000, 512, 200


def word_by_word(new: np.ndarray, old: np.ndarray) -> np.ndarray:
    directions, rows = unit(new[:ANCHORS]), []
    for vector in new[-SAMPLE:]:
        near = np.argsort(directions @ vector)[-10:]
        gaps = (vector - new[near]).astype(np.float64)
        weights = np.linalg.solve(gaps @ gaps.T, np.ones(10))
        rows.append(weights / weights.sum() @ old[near])
    return np.array(rows)


def main() -> None:
    rng, words = np.random.default_rng(0), [str(n) for n in range(WORDS)]
    new = Vectors(words, rng.standard_normal((WORDS, SIZE), dtype=np.float32))
    old = Vectors(words[:ANCHORS], rng.standard_normal((ANCHORS, SIZE), dtype=np.float32))
    start = time.perf_counter()
    expected = word_by_word(new.matrix, old.matrix)
    print(f"llm, word by word {(time.perf_counter() - start) * WORDS / SAMPLE:6.1f} s")
    start = time.perf_counter()
    rows = project(Request(new, old), "llm")
    print(f"llm               {time.perf_counter() - start:6.1f} s")
    print(f"peak memory       {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024:6.0f} MB")
    assert np.allclose(rows[-SAMPLE:], expected, atol=1e-3)


if __name__ == "__main__":
    main()
