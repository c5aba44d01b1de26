"""Dropout masks that cost few random draws."""

import math
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from lexbridge.training.device import Device

Dropout = Callable[[Tensor], Tensor] | None  # gives a mask in the shape of its argument

_SPARE = 1 << 18


class Masks:
    """Each mask is a window, at a random place, on one long fixed mask.

    On a CPU, drawing fresh masks takes a quarter of a small Transformer's step.
    """

    def __init__(self, rate: float, device: Device) -> None:
        self._rate, self._device = rate, device
        self._pool = device.tensor(np.empty(0, dtype=np.float32))

    def dropout(self, rng: np.random.Generator) -> Dropout:
        return (lambda like: self.draw(like, rng)) if self._rate else None

    def draw(self, like: Tensor, rng: np.random.Generator) -> Tensor:
        count = like.numel()
        if len(self._pool) < count + _SPARE:  # a longer pool starts with the shorter one
            kept = np.random.default_rng(0).random(2 * count + _SPARE) >= self._rate
            self._pool = self._device.tensor(kept / np.float32(1 - self._rate))
        start = int(rng.integers(_SPARE))
        return self._pool[start : start + count].view(like.shape)


def fresh_mask(
    shape: tuple[int, ...], rate: float, rng: np.random.Generator, device: Device
) -> Tensor:
    """0 with probability `rate`, and otherwise 1 / (1 - rate)."""
    if device.is_gpu:
        generator = torch.Generator(device.where).manual_seed(int(rng.integers(2**63)))
        mask = torch.empty(shape, device=device.where)
        return mask.bernoulli_(1 - rate, generator=generator).div_(1 - rate)
    # Four 16-bit numbers from each raw draw: many times faster than torch's Bernoulli on a CPU.
    count, threshold = math.prod(shape), round(rate * 2**16)
    bits = rng.bit_generator.random_raw(-(-count // 4)).view(np.uint16)[:count]
    kept = device.tensor(bits.reshape(shape) >= threshold)
    return kept.float().mul_(2**16 / (2**16 - threshold))
