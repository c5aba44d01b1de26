"""The element-wise part of one LSTM time step, forward and backward, compiled for the CPU.

c = f c' + i g and h = o tanh(c). As a chain of torch calls, this takes half as long as the step's
matrix product.

A step's tokens are the `width` rows from `start`, and those of the step before begin at `earlier`.
Gates have the shape [rows, 4, size], in the order i, f, g, o.
"""

import numpy as np
from numpy.polynomial import Polynomial

from lexbridge.compiled import compiled

_HALF, _ONE = np.float32(0.5), np.float32(1)  # a Python float would make the sums 64-bit
_SATURATED = np.float32(9)  # from here on, tanh is 1 in fp32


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
def step_forward(
    inputs: np.ndarray,
    words: np.ndarray,
    gates: np.ndarray,
    cells: np.ndarray,
    tanh_cells: np.ndarray,
    states: np.ndarray,
    start: int,
    width: int,
    earlier: int,
) -> None:
    """`gates` come in as U h', and each row's share from the input is `inputs[words[row]]`."""
    size = cells.shape[1]
    for row in range(start, start + width):
        word, before = words[row], earlier + row - start
        for gate in range(4):
            slope = _ONE if gate == 2 else _HALF  # sigmoid(x) = tanh(x / 2) / 2 + 1 / 2
            for n in range(size):
                total = gates[row, gate, n] + inputs[word, gate, n]
                gates[row, gate, n] = slope * tanh(slope * total) + (_ONE - slope)
        for n in range(size):
            cells[row, n] = gates[row, 0, n] * gates[row, 2, n]
        if start:
            for n in range(size):
                cells[row, n] += gates[row, 1, n] * cells[before, n]
        for n in range(size):
            tanh_cells[row, n] = tanh(cells[row, n])
        for n in range(size):
            states[row, n] = gates[row, 3, n] * tanh_cells[row, n]


@compiled
def step_backward(
    d_inputs: np.ndarray,
    words: np.ndarray,
    gates: np.ndarray,
    cells: np.ndarray,
    tanh_cells: np.ndarray,
    d_states: np.ndarray,
    d_cells: np.ndarray,
    d_gates: np.ndarray,
    start: int,
    width: int,
    earlier: int,
) -> None:
    """Fill the step's `d_gates`, and add them to `d_inputs`.

    `d_cells` has a row for each sentence, and carries its gradient on to the step before.
    """
    size = cells.shape[1]
    for sentence in range(width):
        row, before = start + sentence, earlier + sentence
        for n in range(size):
            o, tanh_c = gates[row, 3, n], tanh_cells[row, n]
            d_cells[sentence, n] += d_states[row, n] * o * (_ONE - tanh_c * tanh_c)
        for n in range(size):
            o = gates[row, 3, n]
            d_gates[row, 3, n] = d_states[row, n] * tanh_cells[row, n] * o * (_ONE - o)
        for n in range(size):
            i, g = gates[row, 0, n], gates[row, 2, n]
            d_gates[row, 0, n] = d_cells[sentence, n] * g * i * (_ONE - i)
        for n in range(size):
            i, g = gates[row, 0, n], gates[row, 2, n]
            d_gates[row, 2, n] = d_cells[sentence, n] * i * (_ONE - g * g)
        if start:
            for n in range(size):
                d_cells[sentence, n] *= gates[row, 1, n]
            for n in range(size):
                f = gates[row, 1, n]
                d_gates[row, 1, n] = d_cells[sentence, n] * cells[before, n] * (_ONE - f)
        else:
            d_gates[row, 1] = 0
        word = words[row]
        for gate in range(4):
            for n in range(size):
                d_inputs[word, gate, n] += d_gates[row, gate, n]
