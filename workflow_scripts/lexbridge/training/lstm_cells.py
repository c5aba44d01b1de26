"""An LSTM layer's loop over time, forward and backward, compiled for the CPU.

c = f c' + i g and h = o tanh(c). A time step's product U h' has few rows, and a BLAS library would
rearrange all of U for each one. Here U is packed once for all the steps.

Rows go by time step, and within a step by falling sentence length. A step's tokens are the
`widths[step]` rows from `starts[step]`. Gates have the shape [rows, 4, size], in the order
i, f, g, o.
"""

from functools import reduce
from itertools import pairwise
from typing import Any

import numpy as np
import torch
from numpy.polynomial import Polynomial
from torch import Tensor
from torch.autograd.graph import increment_version
from torch.nn import functional

from lexbridge.compiled import LANES, compiled, in_parallel, load, splat, store
from lexbridge.training.device import Factor

_HALF, _ONE = np.float32(0.5), np.float32(1)  # a Python float would make the sums 64-bit
_SATURATED = np.float32(9)  # from here on, tanh is 1 in fp32
_THREAD_SENTENCES = 8  # the fewest that earn a thread


class Recurrence(torch.autograd.Function):
    """The states of a layer whose gates come from `inputs[words]` + U h', where U is `weight`."""

    @staticmethod
    def forward(
        ctx: Any,
        inputs: Tensor,
        words: np.ndarray,
        weight: Tensor,
        widths: np.ndarray,
        precision: torch.dtype,
    ) -> Tensor:
        size = weight.shape[1]
        gates = weight.new_empty(len(words), 4, size)
        cells, tanh_cells, states = (weight.new_empty(len(words), size) for _ in range(3))
        by_gate = inputs.unflatten(1, (4, size))
        arrays = _arrays(_packed(weight.T), by_gate, gates, cells, tanh_cells, states)
        shares = _thread_shares(widths)
        in_parallel(lambda steps: _forward(*steps, words, *arrays), shares, len(shares))
        ctx.save_for_backward(gates, cells, tanh_cells, states, weight)
        ctx.words, ctx.widths, ctx.input_rows, ctx.precision = words, widths, len(inputs), precision
        return states

    @staticmethod
    def backward(ctx: Any, d_states: Tensor) -> tuple[Tensor | None, ...]:
        gates, cells, tanh_cells, states, weight = ctx.saved_tensors
        increment_version(gates)  # they become their gradients, so a second call must fail
        arrays = _arrays(_packed(weight), gates, cells, tanh_cells, d_states)

        def run(steps: tuple[np.ndarray, np.ndarray]) -> Tensor:
            d_inputs = gates.new_zeros(ctx.input_rows, len(weight))
            _backward(*steps, ctx.words, *arrays, d_inputs.numpy())
            return d_inputs

        shares = _thread_shares(ctx.widths)
        d_inputs = reduce(torch.add, in_parallel(run, shares, len(shares)))

        # A token's predecessor lies as many rows back as the step before is wide.
        first, gaps = ctx.widths[0], np.repeat(ctx.widths[:-1], ctx.widths[1:])
        previous = torch.from_numpy(np.arange(first, len(gates)) - gaps)
        earlier_states = Factor.of(states.index_select(0, previous), ctx.precision)
        errors = Factor.of(gates[first:].flatten(1), ctx.precision)
        return d_inputs, None, errors.transposed() @ earlier_states, None, None


def _thread_shares(widths: np.ndarray) -> list[tuple[np.ndarray, np.ndarray]]:
    """For each thread, the `starts` and `widths` of its own run of sentences."""
    threads = max(1, min(torch.get_num_threads(), widths[0] // _THREAD_SENTENCES))
    starts, cuts = np.cumsum(widths) - widths, np.arange(threads + 1) * widths[0] // threads
    return [(starts + first, widths.clip(first, end) - first) for first, end in pairwise(cuts)]


def _arrays(*tensors: Tensor) -> list[np.ndarray]:
    return [tensor.detach().contiguous().numpy() for tensor in tensors]


def _packed(matrix: Tensor) -> Tensor:
    """[panels, rows, LANES]: the columns in panels, of which the last is filled up with zeros."""
    if missing := -matrix.shape[1] % LANES:
        matrix = functional.pad(matrix, (0, missing))
    return matrix.unflatten(1, (-1, LANES)).transpose(0, 1)


def _tanh_fraction(terms: int) -> list[tuple[np.float32, ...]]:
    """P and Q, highest power first, for which tanh(x) is close to x P(x²) / Q(x²).

    They come from Lambert's continued fraction, x / (1 + x² / (3 + x² / (5 + ...))).
    """
    square = Polynomial([0, 1])
    numerator, denominator = Polynomial([1]), Polynomial([2 * terms - 1])
    for odd in range(2 * terms - 3, 0, -2):
        numerator, denominator = denominator, odd * denominator + square * numerator
    scale = denominator.coef[0]
    return [tuple(np.float32(c / scale) for c in p.coef[::-1]) for p in (numerator, denominator)]


_NUMERATOR, _DENOMINATOR = _tanh_fraction(16)


@compiled
def tanh(x: np.float32) -> np.float32:
    """Within 1e-6. A loop that calls the C library's tanh can't be vectorised."""
    x = min(max(x, -_SATURATED), _SATURATED)
    square = x * x
    numerator = denominator = x - x  # 0, in the type of x
    for n in range(len(_NUMERATOR)):
        numerator = numerator * square + _NUMERATOR[n]
    for n in range(len(_DENOMINATOR)):
        denominator = denominator * square + _DENOMINATOR[n]
    return x * numerator / denominator


@compiled
def _multiply(left: np.ndarray, packed: np.ndarray, product: np.ndarray) -> None:
    """Put `left` times a packed matrix into the first rows of `product`.

    Four rows' sums stay in registers. At the end, the last row stands in for any that are missing.
    """
    panels, last = len(packed), len(left) - 1
    for panel in range(panels):
        columns = packed[panel]
        for a in range(0, len(left), 4):
            b, c, d = min(a + 1, last), min(a + 2, last), min(a + 3, last)
            sum_a = sum_b = sum_c = sum_d = splat(0)
            for n in range(len(columns)):
                weights = load(columns, n)
                sum_a += splat(left[a, n]) * weights
                sum_b += splat(left[b, n]) * weights
                sum_c += splat(left[c, n]) * weights
                sum_d += splat(left[d, n]) * weights
            store(product, a * panels + panel, sum_a)
            store(product, b * panels + panel, sum_b)
            store(product, c * panels + panel, sum_c)
            store(product, d * panels + panel, sum_d)


@compiled
def _forward(
    starts: np.ndarray,
    widths: np.ndarray,
    words: np.ndarray,
    packed: np.ndarray,
    inputs: np.ndarray,
    gates: np.ndarray,
    cells: np.ndarray,
    tanh_cells: np.ndarray,
    states: np.ndarray,
) -> None:
    """Fill the last four arrays. `packed` is U transposed."""
    size = cells.shape[1]
    recurrent = np.zeros((widths[0], len(packed) * LANES), np.float32)  # U h'
    for step in range(len(widths)):
        start, width, earlier = starts[step], widths[step], starts[step - 1]
        if step:
            _multiply(states[earlier : earlier + width], packed, recurrent)
        for sentence in range(width):
            row, before = start + sentence, earlier + sentence
            word = words[row]
            for gate in range(4):
                slope = _ONE if gate == 2 else _HALF  # sigmoid(x) = tanh(x / 2) / 2 + 1 / 2
                from_state = recurrent[sentence, gate * size :]
                for n in range(size):
                    total = from_state[n] + inputs[word, gate, n]
                    gates[row, gate, n] = slope * tanh(slope * total) + (_ONE - slope)
            for n in range(size):
                cells[row, n] = gates[row, 0, n] * gates[row, 2, n]
            if step:
                for n in range(size):
                    cells[row, n] += gates[row, 1, n] * cells[before, n]
            for n in range(size):
                tanh_cells[row, n] = tanh(cells[row, n])
            for n in range(size):
                states[row, n] = gates[row, 3, n] * tanh_cells[row, n]


@compiled
def _backward(
    starts: np.ndarray,
    widths: np.ndarray,
    words: np.ndarray,
    packed: np.ndarray,
    gates: np.ndarray,
    cells: np.ndarray,
    tanh_cells: np.ndarray,
    d_states: np.ndarray,
    d_inputs: np.ndarray,
) -> None:
    """Replace `gates` by their gradients, and add those to `d_inputs`. `packed` is U."""
    size = cells.shape[1]
    errors = gates.reshape(len(gates), 4 * size)
    # These two carry each sentence's gradients on to the step before.
    d_h = np.zeros((widths[0], len(packed) * LANES), np.float32)
    d_c = np.zeros((widths[0], size), np.float32)
    for step in range(len(widths) - 1, -1, -1):
        start, width, earlier = starts[step], widths[step], starts[step - 1]
        for sentence in range(width):
            row, before = start + sentence, earlier + sentence
            i, f, g, o = gates[row, 0], gates[row, 1], gates[row, 2], gates[row, 3]
            for n in range(size):
                d_state, tanh_c = d_h[sentence, n] + d_states[row, n], tanh_cells[row, n]
                d_c[sentence, n] += d_state * o[n] * (_ONE - tanh_c * tanh_c)
                o[n] = d_state * tanh_c * o[n] * (_ONE - o[n])
            for n in range(size):
                d_i = d_c[sentence, n] * g[n] * i[n] * (_ONE - i[n])
                g[n] = d_c[sentence, n] * i[n] * (_ONE - g[n] * g[n])
                i[n] = d_i
            if step:
                for n in range(size):
                    d_c[sentence, n] *= f[n]
                    f[n] = d_c[sentence, n] * cells[before, n] * (_ONE - f[n])
            else:
                f[:] = 0
            word = words[row]
            for n in range(4 * size):
                d_inputs[word, n] += errors[row, n]
        if step:
            _multiply(errors[start : start + width], packed, d_h)
