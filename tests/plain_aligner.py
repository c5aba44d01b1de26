"""The aligner's formulas, written plainly, one sentence pair at a time: the tests' reference."""

from itertools import product

import numpy as np

from lexbridge.alignment.hmm import JUMPS, REACH


def _kind(jump):
    return REACH + np.clip(jump, -REACH, REACH)


def posteriors_by_paths(emissions, unlinked, jumps):
    """Sum over every path. `emissions` is [steps, states]. Also returns the expected jumps."""
    steps, states = emissions.shape
    posteriors, taken, total = np.zeros((steps, states)), np.zeros(JUMPS), 0.0
    for path in product([None, *range(states)], repeat=steps):
        position, probability, moves = -1, 1.0, []
        for step, state in enumerate(path):
            if state is None:
                probability *= unlinked[step]
                continue
            weights = jumps[_kind(np.arange(states) - position)]
            probability *= weights[state] / weights.sum() * emissions[step, state]
            moves.append((step, state, _kind(state - position)))
            position = state
        probability *= jumps[_kind(states - position)]
        total += probability
        for step, state, kind in moves:
            posteriors[step, state] += probability
            taken[kind] += probability
    return posteriors / total, taken / total


def posteriors(emissions, unlinked, jumps):
    """Forward-backward with a full matrix of transitions; or Model 1, if `jumps` is None."""
    steps, states = emissions.shape
    if jumps is None:
        return emissions / (emissions.sum(axis=1) + states * unlinked)[:, None]
    positions = np.arange(-1, states)
    moves = jumps[_kind(positions - positions[:, None])] * (positions >= 0)
    moves /= moves.sum(axis=1, keepdims=True)
    emissions = np.pad(emissions, ((0, 0), (1, 0)))
    alphas = [(positions == -1).astype(float)]
    for step in range(steps):
        alpha = alphas[-1] @ moves * emissions[step] + alphas[-1] * unlinked[step]
        alphas.append(alpha / alpha.sum())
    beta, found = jumps[_kind(states - positions)], np.zeros((steps, states + 1))
    for step in reversed(range(steps)):
        earlier = moves @ (emissions[step] * beta) + unlinked[step] * beta
        found[step] = alphas[step] @ moves * emissions[step] * beta / (alphas[step] @ earlier)
        beta = earlier / earlier.sum()
    return found[:, 1:]


def affinities(links, classes, prior):
    """[words, words]: the links of the two words' classes, over those expected by chance."""
    same = (classes[:, None] == classes).astype(float)
    expected = np.outer(same @ links.sum(axis=1), same @ links.sum(axis=0)) / max(links.sum(), 1)
    return (same @ links @ same + prior) / (expected + prior)


def emissions(links, alike, affinities, counts, stems, smoothing, generated, given):
    """[generated words, given words]: p(f | e). The dense tables have a row for each f."""
    found = np.zeros((len(generated), len(given)))
    for (i, f), (j, e) in product(enumerate(generated), enumerate(given)):
        forms_of_f, forms_of_e = stems[0] == stems[0][f], stems[1] == stems[1][e]
        stem_count = counts[forms_of_f].sum()
        backoff = smoothing.stem_prior * stem_count / counts.sum()
        by_stem = (links[forms_of_f][:, forms_of_e].sum() + backoff) / (
            links[:, forms_of_e].sum() + smoothing.stem_prior
        )
        backoff = by_stem * counts[f] / stem_count * affinities[f, e]
        found[i, j] = (links[f, e] + alike[f, e] + smoothing.word_prior * backoff) / (
            links[:, e].sum() + smoothing.word_prior
        )
    return found


def likeness(one, other):
    """Twice the longest common subsequence, over the two lengths."""
    common = np.zeros((len(one) + 1, len(other) + 1))
    for (i, a), (j, b) in product(enumerate(one), enumerate(other)):
        common[i + 1, j + 1] = max(common[i, j] + (a == b), common[i, j + 1], common[i + 1, j])
    return 2 * common[-1, -1] / (len(one) + len(other))
