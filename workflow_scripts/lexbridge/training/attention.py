"""Dot-product attention compiled for the CPU, which reads its rows in place and needs no padding.

A query is a row of `states`, and attends to the `counts[query]` rows of `keys` and `values` that
`key_rows` lists from `firsts[query]`.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from lexbridge.compiled import compiled
from lexbridge.corpus.sentences import Sentences


class Attention(torch.autograd.Function):
    """See `layers.attend`."""

    @staticmethod
    def forward(
        ctx: Any, states: Tensor, keys: Tensor, values: Tensor, queries: Sentences, seen: Sentences
    ) -> Tensor:
        firsts, counts = seen.starts[queries.owners], seen.lengths[queries.owners]
        weights = states.new_empty(len(counts), seen.lengths.max())
        sums = states.new_empty(len(counts), states.shape[1])
        ctx.save_for_backward(states, keys, values, weights)
        ctx.indices, ctx.keys_are_values = (queries.ids, firsts, counts, seen.ids), keys is values
        _forward(*ctx.indices, *(x.detach().numpy() for x in (states, keys, values, weights, sums)))
        return sums

    @staticmethod
    def backward(ctx: Any, d_sums: Tensor) -> tuple[Tensor | None, ...]:
        states, keys, values, _ = ctx.saved_tensors
        d_states, d_keys = torch.zeros_like(states), torch.zeros_like(keys)
        d_values = d_keys if ctx.keys_are_values else torch.zeros_like(values)
        tensors = (*ctx.saved_tensors, d_sums.contiguous(), d_states, d_keys, d_values)
        _backward(*ctx.indices, *(x.detach().numpy() for x in tensors))
        return d_states, d_keys, None if ctx.keys_are_values else d_values, None, None


@compiled
def _dot(left: np.ndarray, right: np.ndarray) -> np.float32:
    total = np.float32(0)
    for n in range(len(left)):
        total += left[n] * right[n]
    return total


@compiled
def _add(total: np.ndarray, factor: np.float32, vector: np.ndarray) -> None:
    for n in range(len(total)):
        total[n] += factor * vector[n]


@compiled
def _forward(
    query_rows: np.ndarray,
    firsts: np.ndarray,
    counts: np.ndarray,
    key_rows: np.ndarray,
    states: np.ndarray,
    keys: np.ndarray,
    values: np.ndarray,
    weights: np.ndarray,
    sums: np.ndarray,
) -> None:
    """Fill `weights` [queries, longest] and `sums` [queries, size]."""
    for query, row in enumerate(query_rows):
        seen = key_rows[firsts[query] : firsts[query] + counts[query]]
        weight = weights[query, : len(seen)]
        for n, key in enumerate(seen):
            weight[n] = _dot(states[row], keys[key])
        highest = weight.max()
        for n in range(len(seen)):
            weight[n] = np.exp(weight[n] - highest)
        weight /= weight.sum()
        for n in range(states.shape[1]):
            sums[query, n] = states[row, n]
        for n, key in enumerate(seen):
            _add(sums[query], weight[n], values[key])


@compiled
def _backward(
    query_rows: np.ndarray,
    firsts: np.ndarray,
    counts: np.ndarray,
    key_rows: np.ndarray,
    states: np.ndarray,
    keys: np.ndarray,
    values: np.ndarray,
    weights: np.ndarray,
    d_sums: np.ndarray,
    d_states: np.ndarray,
    d_keys: np.ndarray,
    d_values: np.ndarray,
) -> None:
    """Add to the last three arrays."""
    d_weight = np.empty(weights.shape[1], np.float32)
    for query, row in enumerate(query_rows):
        seen = key_rows[firsts[query] : firsts[query] + counts[query]]
        weight = weights[query, : len(seen)]
        for n, key in enumerate(seen):
            d_weight[n] = _dot(d_sums[query], values[key])
        mean = _dot(weight, d_weight)
        _add(d_states[row], np.float32(1), d_sums[query])
        for n, key in enumerate(seen):
            d_score = weight[n] * (d_weight[n] - mean)
            _add(d_states[row], d_score, keys[key])
            _add(d_keys[key], d_score, states[row])
            _add(d_values[key], weight[n], d_sums[query])
