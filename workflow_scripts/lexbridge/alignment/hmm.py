"""One direction of a hidden Markov alignment model (Vogel et al. 1996), a batch at a time."""

import numpy as np

REACH = 15  # longer jumps share one weight in each direction
JUMPS = 2 * REACH + 1
FIRST_JUMPS = 1 / (1 + np.abs(np.arange(JUMPS) - REACH - 1))  # the next word is likeliest


def unordered_posteriors(
    emissions: np.ndarray, unlinked: np.ndarray, states: np.ndarray
) -> np.ndarray:
    """As `posteriors`, if word order tells nothing: IBM Model 1."""
    totals = emissions.sum(axis=2) + unlinked * states.astype(np.float32)
    return emissions / totals[:, :, None]


def posteriors(
    emissions: np.ndarray,
    unlinked: np.ndarray,
    states: np.ndarray,
    steps: np.ndarray,
    jumps: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Forward-backward. Each word of one sentence comes from a word of the other, or from none.

    emissions [steps, batch, states] are 0 on padding, and unlinked [steps, batch] is the chance of
    coming from no word, which keeps the position. `states` and `steps` are the sentences' lengths.
    Returns the chance of each link, in the shape of `emissions`, and the expected jumps.
    """
    count, batch, width = emissions.shape
    places = np.arange(width + 1)
    # From the place before the sentence and from each word, to each word and to the place after.
    kinds = np.clip(places - places[:, None] + 1, -REACH, REACH) + REACH
    weights = jumps[kinds].astype(np.float32)
    moves = np.ascontiguousarray(weights[:, :-1])
    totals = np.cumsum(moves, axis=1)[:, states - 1].T  # [batch, 1 + states]
    unlinked = np.where(np.arange(count)[:, None] < steps, unlinked, np.float32(1))[:, :, None]

    leaving = np.empty((count, batch, width + 1), np.float32)
    linked, scales = np.empty_like(emissions), np.empty((count, batch, 1), np.float32)
    at = np.zeros((batch, width + 1), np.float32)
    at[:, 0] = 1
    for step in range(count):
        np.divide(at, totals, out=leaving[step])
        np.multiply(leaving[step] @ moves, emissions[step], out=linked[step])
        at *= unlinked[step]
        at[:, 1:] += linked[step]
        scales[step] = 1 / at.sum(axis=1, keepdims=True)
        at *= scales[step]

    ahead = weights[:, states].T.copy()
    ahead /= (at * ahead).sum(axis=1, keepdims=True)
    arriving = np.empty_like(emissions)
    for step in reversed(range(count)):
        ahead *= scales[step]
        linked[step] *= ahead[:, 1:]
        np.multiply(ahead[:, 1:], emissions[step], out=arriving[step])
        ahead *= unlinked[step]
        ahead += arriving[step] @ moves.T / totals
    taken = leaving.reshape(-1, width + 1).T @ arriving.reshape(-1, width) * moves
    return linked, np.bincount(kinds[:, :-1].ravel(), taken.ravel(), JUMPS)


def jump_weights(counts: np.ndarray) -> np.ndarray:
    """From expected jumps to the weight of one jump of each kind."""
    weights = counts / max(counts.sum(), 1e-9) + 1e-3
    weights[[0, -1]] = weights[[1, -2]] / 2  # these counts are those of many jumps
    return weights
