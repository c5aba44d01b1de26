"""An LSTM over unpadded sentences, with a hand-written backward pass for the CPU.

Dropout acts on the embedding table, so all occurrences of a word have the same input vector. The
first layer therefore multiplies each distinct word by its input weights once, not once per token,
which `torch.nn.LSTM` can't do. The weights live in an `nn.LSTM` all the same, and a GPU runs that.
"""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any, Literal

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence

from lexbridge.corpus.sentences import Sentences, concatenate
from lexbridge.training.device import Device, Factor, linear

_BF16_SIZE = 160  # below it, converting costs more than a time step's product gains


def run_lstm(
    lstm: nn.Module, table: Tensor, sentences: Sentences, device: Device, *, native: bool = False
) -> tuple[Tensor, np.ndarray]:
    """Read `table[sentences.ids]` from a zero state.

    Returns the last layer's states [tokens, hidden] in time order, and each token's row in them.
    """
    assert isinstance(lstm, nn.LSTM)
    longest_first = np.argsort(-sentences.lengths, kind="stable")
    widths = np.bincount(sentences.positions)  # how many sentences reach each time step
    # As in a packed sequence, rows go by time step, and within a step by falling sentence length.
    step_starts = np.cumsum(widths) - widths
    length_ranks = np.argsort(longest_first)
    rows = step_starts[sentences.positions] + length_ranks[sentences.owners]
    ids = np.empty_like(sentences.ids)
    ids[rows] = sentences.ids
    if native or table.is_cuda:
        packed = PackedSequence(table[device.tensor(ids)], torch.from_numpy(widths))
        return lstm(packed)[0].data, rows
    states, words = table, ids.astype(np.int64)
    for w_input, w_state, b_input, b_state in lstm.all_weights:
        inputs = linear(states, w_input, b_input + b_state, device.precision)
        states = _Recurrence.apply(inputs, words, w_state, widths.tolist(), device.precision)
        words = np.arange(len(states))
    return states, rows


def stack_languages(texts: Sequence[Sentences], tables: Sequence[Tensor]) -> Sentences:
    """All of `texts`, each of which numbers its own table, as rows of `torch.cat(tables)`."""
    first_rows = np.cumsum([0, *map(len, tables[:-1])])
    parts = zip(texts, first_rows, strict=True)
    return concatenate([Sentences(text.ids + first, text.lengths) for text, first in parts])


class _Recurrence(torch.autograd.Function):
    """The states of a layer whose gates come from `inputs[words]` + U h', where U is `weight`."""

    @staticmethod
    def forward(
        ctx: Any,
        inputs: Tensor,
        words: np.ndarray,
        weight: Tensor,
        widths: list[int],
        precision: torch.dtype,
    ) -> Tensor:
        from lexbridge.embeddings.lstm_cells import step_forward  # a GPU doesn't need numba

        size = weight.shape[1]
        step_precision = precision if size >= _BF16_SIZE else weight.dtype
        recurrent = weight.T.to(step_precision).contiguous()  # [size, 4 size]
        gates = weight.new_empty(len(words), 4 * size)
        cells, tanh_cells, states = (weight.new_empty(len(words), size) for _ in range(3))
        arrays = [_by_gate(inputs), words, _by_gate(gates), *_arrays(cells, tanh_cells, states)]
        gates[: widths[0]] = 0
        for start, width, earlier in _steps(widths):
            if start:
                step, before = gates[start : start + width], states[earlier : earlier + width]
                _add_product(step, before, recurrent, keep=0)
            step_forward(*arrays, start, width, earlier)
        ctx.save_for_backward(gates, cells, tanh_cells, states, weight)
        ctx.words, ctx.widths, ctx.input_rows = words, widths, len(inputs)
        ctx.precision, ctx.step_precision = precision, step_precision
        return states

    @staticmethod
    def backward(ctx: Any, d_output: Tensor) -> tuple[Tensor | None, ...]:
        from lexbridge.embeddings.lstm_cells import step_backward

        gates, cells, tanh_cells, states, weight = ctx.saved_tensors
        widths, first, size = ctx.widths, ctx.widths[0], weight.shape[1]
        recurrent = weight.to(ctx.step_precision)
        d_states = d_output.clone(memory_format=torch.contiguous_format)
        d_gates, d_cells = torch.empty_like(gates), gates.new_zeros(first, size)
        d_inputs = gates.new_zeros(ctx.input_rows, 4 * size)
        arrays = [_by_gate(d_inputs), ctx.words, _by_gate(gates)]
        arrays += [*_arrays(cells, tanh_cells, d_states, d_cells), _by_gate(d_gates)]
        for start, width, earlier in reversed(_steps(widths)):
            step_backward(*arrays, start, width, earlier)
            if start:
                step, before = d_gates[start : start + width], d_states[earlier : earlier + width]
                _add_product(before, step, recurrent, keep=1)

        # A token's predecessor lies as many rows back as the step before is wide.
        gaps = np.repeat(np.array(widths[:-1], dtype=np.int64), widths[1:])
        previous = torch.from_numpy(np.arange(first, len(gates)) - gaps)
        earlier_states = Factor.of(states.index_select(0, previous), ctx.precision)
        d_weight = Factor.of(d_gates[first:], ctx.precision).transposed() @ earlier_states
        return d_inputs, None, d_weight, None, None


def _steps(widths: list[int]) -> list[tuple[int, int, int]]:
    """Each time step's first row, its number of rows, and the first row of the step before."""
    starts = [0, *accumulate(widths[:-1])]
    return list(zip(starts, widths, [0, *starts[:-1]], strict=True))


def _arrays(*tensors: Tensor) -> list[np.ndarray]:
    return [tensor.detach().numpy() for tensor in tensors]


def _by_gate(gates: Tensor) -> np.ndarray:
    return gates.detach().contiguous().numpy().reshape(len(gates), 4, -1)


def _add_product(total: Tensor, left: Tensor, right: Tensor, *, keep: Literal[0, 1]) -> None:
    """total = keep total + left @ right, with the product in the precision of `right`."""
    if right.dtype == total.dtype:
        total.addmm_(left, right, beta=keep)
    elif keep:
        total += left.to(right.dtype) @ right
    else:
        total.copy_(left.to(right.dtype) @ right)
