"""The output layer's loss, in full or over a sample of the vocabulary."""

from typing import Any

import numpy as np
import torch
from torch import Tensor

from lexbridge.training.device import Device
from lexbridge.training.products import Factor

_BLOCK_LOGITS = 1 << 22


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
            error = torch.softmax(logits, dim=1, out=logits)
            likelihood = error.gather(1, gold)
            loss -= likelihood.clamp(min=torch.finfo(torch.float32).tiny).log().sum()
            if learning:
                errors = Factor.of(error.scatter_(1, gold, likelihood - 1), precision)
                d_block.copy_(errors @ candidates)
                d_table += errors.transposed() @ inputs
        ctx.save_for_backward(d_states, d_table)
        return loss

    @staticmethod
    def backward(ctx: Any, d_loss: Tensor) -> tuple[Tensor | None, ...]:
        d_states, d_table = ctx.saved_tensors
        return d_states * d_loss, d_table * d_loss, None, None, None, None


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
