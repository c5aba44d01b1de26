"""An LSTM over unpadded sentences, with a hand-written backward pass for the CPU.

Dropout acts on the embedding table, so all occurrences of a word have the same input vector. The
first layer therefore multiplies each distinct word by its input weights once, not once per token,
which `torch.nn.LSTM` can't do. The weights live in an `nn.LSTM` all the same, and a GPU runs that.
"""

from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import PackedSequence

from lexbridge.corpus.sentences import Sentences
from lexbridge.training.device import Device
from lexbridge.training.products import Factor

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
    rows = (np.cumsum(widths) - widths)[sentences.positions]
    rows += np.argsort(longest_first)[sentences.owners]
    ids = np.empty_like(sentences.ids)
    ids[rows] = sentences.ids
    words: Tensor | None = device.tensor(ids)
    if native or table.is_cuda:
        return lstm(PackedSequence(table[words], torch.from_numpy(widths)))[0].data, rows
    states = table
    for w_input, w_state, b_input, b_state in lstm.all_weights:
        inputs = device.linear(states, w_input) + (b_input + b_state)
        states = _Recurrence.apply(inputs, words, w_state, widths.tolist(), device.precision)
        words = None
    return states, rows


class _Recurrence(torch.autograd.Function):
    """c = f c' + i g and h = o tanh(c), with the gates (i, f, g, o) from `inputs` + U h'.

    Torch's tanh takes four times as long as its sigmoid on some processors, so tanh(x) is taken as
    2 sigmoid(2x) - 1: the g gate's inputs and the stored cell are doubled.
    """

    @staticmethod
    def forward(
        ctx: Any,
        inputs: Tensor,
        words: Tensor | None,
        weight: Tensor,
        widths: list[int],
        precision: torch.dtype,
    ) -> Tensor:
        size = weight.shape[1]
        doubling = weight.new_ones(4 * size)
        doubling[2 * size : 3 * size] = 2
        gates = inputs * doubling
        if words is not None:
            gates = gates.index_select(0, words)
        step_precision = precision if size >= _BF16_SIZE else weight.dtype
        recurrent = (weight * doubling[:, None]).to(step_precision).T  # [size, 4 size]
        cells, squashed, states = (gates.new_empty(len(gates), size) for _ in range(3))
        minus_one = gates.new_tensor(-1.0)
        cell = state = None
        columns = (gates, *gates.chunk(4, dim=1), cells, squashed, states)
        for step, i, f, g, o, c, tanh_c, h in zip(*(x.split(widths) for x in columns), strict=True):
            if state is not None and cell is not None:
                if (width := h.shape[0]) < state.shape[0]:
                    state, cell = state[:width], cell[:width]
                _add_product(step, state, recurrent)
            step.sigmoid_()
            torch.add(minus_one, g, alpha=2, out=g)
            if cell is None:
                c.zero_()
            else:
                torch.mul(f, cell, out=c)
            c.addcmul_(i, g, value=2)
            torch.sigmoid(c, out=tanh_c)
            torch.add(minus_one, tanh_c, alpha=2, out=tanh_c)
            torch.mul(o, tanh_c, out=h)
            cell, state = c, h
        ctx.save_for_backward(gates, cells, squashed, states, weight, words)
        ctx.widths, ctx.input_rows = widths, len(inputs)
        ctx.precision, ctx.step_precision = precision, step_precision
        return states

    @staticmethod
    def backward(ctx: Any, d_output: Tensor) -> tuple[Tensor | None, ...]:
        gates, cells, squashed, states, weight, words = ctx.saved_tensors
        widths, first, size = ctx.widths, ctx.widths[0], weight.shape[1]
        gaps = np.repeat(np.array(widths[:-1], dtype=np.int64), widths[1:])
        previous = torch.from_numpy(np.arange(first, len(gates)) - gaps)
        i, f, g, o = gates.chunk(4, dim=1)

        # The factors that don't depend on later steps, for all steps at once.
        times_sigmoid_slope = torch.ops.aten.sigmoid_backward.grad_input
        times_tanh_slope = torch.ops.aten.tanh_backward.grad_input
        d_gates, d_cells = torch.empty_like(gates), torch.empty_like(cells)
        d_i, d_f, d_g, d_o = d_gates.chunk(4, dim=1)
        times_sigmoid_slope(g, i, grad_input=d_i)
        d_f[:first] = 0
        earlier_cells = cells.index_select(0, previous).mul_(0.5)
        times_sigmoid_slope(earlier_cells, f[first:], grad_input=d_f[first:])
        times_tanh_slope(i, g, grad_input=d_g)
        times_sigmoid_slope(squashed, o, grad_input=d_o)
        times_tanh_slope(o, squashed, grad_input=d_cells)

        recurrent = weight.to(ctx.step_precision)
        d_ifg = d_gates.view(-1, 4, size)[:, :3]
        columns = (d_gates, d_ifg, d_o, d_cells, d_cells[:, None], d_output.clone(), f)
        later = None
        for step, ifg, out, d_c, d_c_wide, d_h, forget in reversed(
            list(zip(*(x.split(widths) for x in columns), strict=True))
        ):
            if later is None:
                d_c.mul_(d_h)
            else:
                later_step, later_d_c, later_forget = later
                width = later_step.shape[0]
                same = width == step.shape[0]
                _add_product(d_h if same else d_h[:width], later_step, recurrent)
                d_c.mul_(d_h)
                (d_c if same else d_c[:width]).addcmul_(later_d_c, later_forget)
            ifg.mul_(d_c_wide)
            out.mul_(d_h)
            later = step, d_c, forget

        earlier_states = Factor.of(states.index_select(0, previous), ctx.precision)
        d_weight = Factor.of(d_gates[first:], ctx.precision).transposed() @ earlier_states
        if words is not None:
            d_gates = gates.new_zeros(ctx.input_rows, 4 * size).index_add_(0, words, d_gates)
        return d_gates, None, d_weight, None, None


def _add_product(total: Tensor, left: Tensor, right: Tensor) -> None:
    """total += left @ right, with the product in the precision of `right`."""
    if right.dtype == total.dtype:
        total.addmm_(left, right)
    else:
        total += left.to(right.dtype) @ right
