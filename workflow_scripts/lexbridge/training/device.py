"""Where training runs, and in which precision its matrix products are taken."""

import ctypes
import platform
from dataclasses import dataclass

import numpy as np
import torch

from lexbridge.errors import LexbridgeError

_BF16_WIDTH = 384  # below it, a CPU loses more on conversions than it gains on products


@dataclass(frozen=True)
class Device:
    """Weights, states and sums stay in fp32; only the factors of products are in `precision`."""

    where: torch.device
    precision: torch.dtype

    def __str__(self) -> str:
        return f"{self.where.type} {str(self.precision).removeprefix('torch.')}"

    def tensor(self, array: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(np.ascontiguousarray(array)).to(self.where)

    def autocast(self) -> torch.autocast:
        mixed = self.precision != torch.float32
        return torch.autocast(self.where.type, self.precision if mixed else None, mixed)

    def matmul(self, left: torch.Tensor, right: torch.Tensor) -> torch.Tensor:
        return (left.to(self.precision) @ right.to(self.precision)).float()


def add_product(total: torch.Tensor, left: torch.Tensor, right: torch.Tensor) -> None:
    """total += left @ right, with the product in the precision of `right`."""
    if right.dtype == total.dtype:
        total.addmm_(left, right)
    else:
        total += left.to(right.dtype) @ right


def set_up(device: str, precision: str, threads: int, width: int = 0) -> Device:
    """Resolve the `auto` settings for a model of this `width`, and prepare this process."""
    if device == "cuda" and not torch.cuda.is_available():
        raise LexbridgeError("`compute.device` is cuda, but torch finds no GPU. Use auto or cpu.")
    cuda = device != "cpu" and torch.cuda.is_available()
    bf16 = precision == "bf16" or (precision == "auto" and _gains_by_bf16(cuda, width))
    torch.set_num_threads(threads)
    torch.set_flush_denormal(True)  # tiny probabilities slow a CPU's products many times over
    _keep_freed_memory()
    return Device(
        torch.device("cuda" if cuda else "cpu"), torch.bfloat16 if bf16 else torch.float32
    )


def _gains_by_bf16(cuda: bool, width: int) -> bool:
    """Only hardware support counts: emulated bf16 is slower than fp32."""
    if cuda:
        return torch.cuda.is_bf16_supported(including_emulation=False)
    native = torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported()
    return native and width >= _BF16_WIDTH


def _keep_freed_memory() -> None:
    """Stop glibc from returning each large tensor to the kernel, to be faulted in again."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(trim_threshold, 1 << 30)
        mallopt(mmap_threshold, 32 << 20)
