"""Neural layers: dropout, a Transformer layer, a sampled softmax, an LSTM and attention."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.nn.utils.rnn import PackedSequence

from lexbridge.corpus.sentences import Sentences, concatenate
from lexbridge.training.device import Device, Factor, linear

Dropout = Callable[[Tensor], Tensor] | None  # gives a mask in the shape of its argument

ACTIVATIONS = {"relu": torch.relu_, "gelu": functional.gelu, "swish": functional.silu}

_MASK_STARTS = 1 << 18  # the places in the long mask at which a window may start
_BLOCK_LOGITS = 1 << 22  # how many the softmax holds at a time


class Masks:
    """Dropout masks. Each is a window, at a random place, on one long fixed mask.

    On a CPU, drawing fresh masks takes a quarter of a small Transformer's step.
    """

    def __init__(self, rate: float, device: Device) -> None:
        self._rate, self._device = rate, device
        self._pool = device.tensor(np.empty(0, dtype=np.float32))

    def dropout(self, rng: np.random.Generator) -> Dropout:
        return (lambda like: self.draw(like, rng)) if self._rate else None

    def draw(self, like: Tensor, rng: np.random.Generator) -> Tensor:
        count = like.numel()
        if len(self._pool) < count + _MASK_STARTS:  # a longer pool starts with the shorter one
            kept = np.random.default_rng(0).random(2 * count + _MASK_STARTS) >= self._rate
            self._pool = self._device.tensor(kept / np.float32(1 - self._rate))
        start = int(rng.integers(_MASK_STARTS))
        return self._pool[start : start + count].view(like.shape)


def fresh_mask(
    shape: tuple[int, ...], rate: float, rng: np.random.Generator, device: Device
) -> Tensor:
    """A dropout mask: 0 with probability `rate`, and otherwise 1 / (1 - rate)."""
    if device.is_gpu:
        generator = torch.Generator(device.where).manual_seed(int(rng.integers(2**63)))
        mask = torch.empty(shape, device=device.where)
        return mask.bernoulli_(1 - rate, generator=generator).div_(1 - rate)
    # Four 16-bit numbers from each raw draw: many times faster than torch's Bernoulli on a CPU.
    count, threshold = math.prod(shape), round(rate * 2**16)
    bits = rng.bit_generator.random_raw(math.ceil(count / 4)).view(np.uint16)[:count]
    kept = device.tensor(bits.reshape(shape) >= threshold)
    return kept.float().mul_(2**16 / (2**16 - threshold))


class Layer(nn.Module):
    """One Transformer layer (Vaswani et al. 2017), for encoders and decoders alike.

    x + attention, then x + attention over `memory` if `crossed`, then x + feed-forward.
    Each sum is normalised or, with `pre_norm`, each branch's input is.
    """

    def __init__(
        self,
        size: int,
        feed_forward: int,
        heads: int,
        *,
        activation: str,
        pre_norm: bool,
        crossed: bool = False,
    ) -> None:
        super().__init__()
        self._heads, self._pre_norm, self._activation = heads, pre_norm, ACTIVATIONS[activation]
        self.self_in, self.self_out = nn.Linear(size, 3 * size), nn.Linear(size, size)
        self.self_norm = nn.LayerNorm(size)
        if crossed:
            self.cross_query, self.cross_in = nn.Linear(size, size), nn.Linear(size, 2 * size)
            self.cross_out, self.cross_norm = nn.Linear(size, size), nn.LayerNorm(size)
        self.inner_in, self.inner_out = nn.Linear(size, feed_forward), nn.Linear(feed_forward, size)
        self.inner_norm = nn.LayerNorm(size)
        for part in self.children():
            if isinstance(part, nn.Linear):
                nn.init.xavier_uniform_(part.weight)
                nn.init.zeros_(part.bias)

    def forward(
        self, x: Tensor, bias: Tensor, dropout: Dropout, memory: tuple[Tensor, Tensor] | None = None
    ) -> Tensor:
        """x [batch, length, size]. A bias is added to the attention logits.

        It is [batch * heads, 1, keys] for padding, or [length, length] to hide later tokens.
        `memory` is the encoder's states with their bias.
        """

        def attend_to_self(y: Tensor) -> Tensor:
            queries, keys, values = self._split(self.self_in(y), 3)
            return self.self_out(self._attend(queries, keys, values, bias))

        def attend_to_memory(y: Tensor) -> Tensor:
            assert memory
            encoded, encoded_bias = memory
            [queries] = self._split(self.cross_query(y), 1)
            keys, values = self._split(self.cross_in(encoded), 2)
            return self.cross_out(self._attend(queries, keys, values, encoded_bias))

        def feed_forward(y: Tensor) -> Tensor:
            inner = self._activation(self.inner_in(y.flatten(0, 1)))
            return self.inner_out(inner).view(y.shape)

        x = self._residual(x, attend_to_self, self.self_norm, dropout)
        if memory:
            x = self._residual(x, attend_to_memory, self.cross_norm, dropout)
        return self._residual(x, feed_forward, self.inner_norm, dropout)

    def _residual(
        self, x: Tensor, branch: Callable[[Tensor], Tensor], norm: nn.Module, dropout: Dropout
    ) -> Tensor:
        y = branch(norm(x) if self._pre_norm else x)
        x = torch.addcmul(x, y, dropout(y)) if dropout else x + y
        return x if self._pre_norm else norm(x)

    def _split(self, joined: Tensor, count: int) -> tuple[Tensor, ...]:
        """`count` tensors [batch * heads, length, head size]."""
        parts = joined.unflatten(2, (count, self._heads, -1)).permute(2, 0, 3, 1, 4)
        return parts.flatten(1, 2).unbind()

    def _attend(self, queries: Tensor, keys: Tensor, values: Tensor, bias: Tensor) -> Tensor:
        """The context [batch, length, size] of each query."""
        # On sentence-sized inputs, plain products beat torch's fused attention on the CPU.
        scores = torch.baddbmm(bias, queries, keys.mT, alpha=queries.shape[2] ** -0.5)
        context = torch.bmm(scores.softmax(dim=2), values)  # [batch * heads, length, head size]
        return context.unflatten(0, (-1, self._heads)).transpose(1, 2).flatten(2)


def padding_bias(lengths: Tensor, longest: int, heads: int) -> Tensor:
    """[batch * heads, 1, longest]: very negative after each sentence's end."""
    padding = torch.arange(longest, device=lengths.device) >= lengths[:, None, None]
    return (padding * -1e9).repeat_interleave(heads, dim=0)


def draw_candidates(
    words: np.ndarray, vocabulary: int, samples: int | None, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray | None]:
    """Return `words` followed by `samples` other ids (None: all others), and their logit offsets.

    Each sampled id stands for (others / samples) ids. The offset is the log of that ratio, which
    makes the softmax's denominator an unbiased estimate of the full one.
    """
    free = np.ones(vocabulary, dtype=bool)
    free[words] = False
    others = np.flatnonzero(free)
    if samples is None or samples >= len(others):
        return np.concatenate([words, others]), None
    offsets = np.zeros(len(words) + samples, dtype=np.float32)
    offsets[len(words) :] = np.log(len(others) / samples)
    return np.concatenate([words, rng.choice(others, samples, replace=False)]), offsets


def cross_entropy(
    states: Tensor, table: Tensor, targets: Tensor, offsets: Tensor | None, device: Device
) -> Tensor:
    """The sum over tokens of -log softmax(states table' + offsets)[target].

    states [tokens, size], table [candidates, size], targets [tokens], offsets [candidates].
    """
    learning = torch.is_grad_enabled()
    return _CrossEntropy.apply(states, table, targets, offsets, device.precision, learning)


class _CrossEntropy(torch.autograd.Function):
    """Takes the gradients block by block in the forward pass, so that no logits are stored."""

    @staticmethod
    def forward(
        ctx: Any,
        states: Tensor,
        table: Tensor,
        targets: Tensor,
        offsets: Tensor | None,
        precision: torch.dtype,
        learning: bool,
    ) -> Tensor:
        loss = states.new_zeros(())
        d_states, d_table = torch.empty_like(states), torch.zeros_like(table)
        candidates = Factor.of(table, precision)
        rows = max(256, _BLOCK_LOGITS // len(table))
        columns = (states, targets[:, None], d_states)
        for block, gold, d_block in zip(*(x.split(rows) for x in columns), strict=True):
            inputs = Factor.of(block, precision)
            logits = inputs @ candidates.transposed()  # [rows, candidates]
            if offsets is not None:
                logits += offsets
            probabilities = torch.softmax(logits, dim=1, out=logits)
            likelihood = probabilities.gather(1, gold)
            loss -= likelihood.clamp(min=torch.finfo(torch.float32).tiny).log().sum()
            if learning:
                # The logits' gradient is the probabilities, less 1 at the target.
                d_logits = Factor.of(probabilities.scatter_(1, gold, likelihood - 1), precision)
                d_block.copy_(d_logits @ candidates)
                d_table += d_logits.transposed() @ inputs
        ctx.save_for_backward(d_states, d_table)
        return loss

    @staticmethod
    def backward(ctx: Any, d_loss: Tensor) -> tuple[Tensor | None, ...]:
        d_states, d_table = ctx.saved_tensors
        return d_states * d_loss, d_table * d_loss, None, None, None, None


def run_lstm(
    lstm: nn.Module, table: Tensor, sentences: Sentences, device: Device, *, native: bool = False
) -> tuple[Tensor, np.ndarray]:
    """Read `table[sentences.ids]` from a zero state.

    Returns the last layer's states [tokens, hidden] in time order, and each token's row in them.

    Dropout acts on the table, so all occurrences of a word have the same input vector. On the CPU,
    the first layer therefore multiplies each distinct word by its input weights once, which
    `nn.LSTM` can't do. The weights live in an `nn.LSTM` all the same, and a GPU runs that.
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
    from lexbridge.training.lstm_cells import Recurrence  # a GPU doesn't need numba

    states, words = table, ids.astype(np.int64)
    for w_input, w_state, b_input, b_state in lstm.all_weights:
        inputs = linear(states, w_input, b_input + b_state, device.precision)
        states = Recurrence.apply(inputs, words, w_state, widths, device.precision)
        words = np.arange(len(states))
    return states, rows


def attend(
    states: Tensor,
    keys: Tensor,
    values: Tensor,
    queries: Sentences,
    seen: Sentences,
    device: Device,
    *,
    native: bool = False,
) -> Tensor:
    """h + softmax(h keys') values, for each h of `states[queries.ids]`.

    A query attends to the rows of `keys` and `values` that its sentence has in `seen`.
    """
    if not (native or states.is_cuda):
        from lexbridge.training.attention import Attention

        return Attention.apply(states, keys, values, queries, seen)

    def padded(matrix: Tensor, rows: Sentences) -> Tensor:
        grid = rows.padded()
        return matrix.index_select(0, device.tensor(grid.ravel())).unflatten(0, grid.shape)

    h, u = padded(states, queries), padded(keys, seen)  # [sentences, longest, size]
    bias = padding_bias(device.tensor(seen.lengths), u.shape[1], heads=1)
    weights = torch.baddbmm(bias, h, u.mT).softmax(dim=2)
    sums = torch.baddbmm(h, weights, u if values is keys else padded(values, seen))
    unpadded = queries.owners * h.shape[1] + queries.positions
    return sums.flatten(0, 1).index_select(0, device.tensor(unpadded))


def stack_languages(texts: Sequence[Sentences], tables: Sequence[Tensor]) -> Sentences:
    """All of `texts`, each of which numbers its own table, as rows of `torch.cat(tables)`."""
    first_rows = np.cumsum([0, *map(len, tables[:-1])])
    parts = zip(texts, first_rows, strict=True)
    return concatenate([Sentences(text.ids + first, text.lengths) for text, first in parts])
