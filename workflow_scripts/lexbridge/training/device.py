"""Where training runs, and its matrix products, whose factors may be in bf16."""

import ctypes
import logging
import math
import os
import platform
import sys
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext
from dataclasses import dataclass
from itertools import count, product
from pathlib import Path
from typing import Any, Self

import numpy as np
import torch
from filelock import FileLock, Timeout
from torch import Tensor
from torch.nn import functional
from torch.overrides import TorchFunctionMode

from lexbridge.errors import LexbridgeError

log = logging.getLogger(__name__)

_BF16_WIDTH = 128  # below it, a CPU loses more on conversions than it gains on products


@dataclass(frozen=True)
class Device:
    """Weights, states and sums stay in fp32; only the factors of products are in `precision`."""

    where: torch.device
    precision: torch.dtype

    def __str__(self) -> str:
        return f"{self.where.type} {str(self.precision).removeprefix('torch.')}"

    @property
    def is_gpu(self) -> bool:
        return self.where.type == "cuda"

    def tensor(self, array: np.ndarray) -> torch.Tensor:
        return torch.from_numpy(np.ascontiguousarray(array)).to(self.where, non_blocking=True)

    def autocast(self) -> AbstractContextManager[Any]:
        """A block in which a network's large products are in `precision`."""
        if self.precision == torch.float32:
            return nullcontext()
        if self.is_gpu:
            return torch.autocast("cuda", self.precision)
        return LinearLayers(self.precision)

    def linear(self, x: torch.Tensor, weight: torch.Tensor) -> torch.Tensor:
        """x weight'."""
        return linear(x, weight, None, self.precision)


@contextmanager
def using_device(
    setting: str, precision: str, threads: int, *, width: int = 0, jobs_per_gpu: int = 1
) -> Iterator[Device]:
    """Resolve the `auto` settings for a model of this `width`, and set torch up for the block.

    The caller may be somebody's program, so torch's settings and generator are put back afterwards.
    """
    with ExitStack() as undo:
        undo.callback(torch.set_num_threads, torch.get_num_threads())
        flushes_denormals = sys.float_info.min / 2 == 0  # torch has no getter for it
        undo.callback(torch.set_flush_denormal, flushes_denormals)
        undo.enter_context(torch.random.fork_rng(devices=[]))
        torch.set_flush_denormal(True)  # tiny probabilities slow a CPU's products many times over
        torch.set_num_threads(threads)
        _keep_freed_memory(undo)
        on_gpu = setting != "cpu" and _take_gpu(setting, jobs_per_gpu, undo)
        if on_gpu:
            bf16_is_faster = torch.cuda.is_bf16_supported(including_emulation=False)
        else:
            native = torch.cpu._is_avx512_bf16_supported() or torch.cpu._is_amx_tile_supported()
            bf16_is_faster = native and width >= _BF16_WIDTH  # emulated bf16 is slower than fp32
        bf16 = precision == "bf16" or (precision == "auto" and bf16_is_faster)
        if on_gpu:
            undo.enter_context(_repeatable_cuda(tf32=bf16))
        where = torch.device("cuda" if on_gpu else "cpu")
        try:
            yield Device(where, torch.bfloat16 if bf16 else torch.float32)
        except torch.cuda.OutOfMemoryError as error:
            raise LexbridgeError(
                "The GPU ran out of memory. Lower `batch_size` or `compute.jobs_per_gpu`, or train "
                "on the CPU."
            ) from error


@contextmanager
def claim_gpu(names: Sequence[str], jobs_per_gpu: int, *, wait: bool = True) -> Iterator[int]:
    """Wait for a place on one of the GPUs, among the user's jobs, and yield its number.

    Without `wait`, raises BlockingIOError if there is none.
    """
    user = "" if sys.platform == "win32" else os.getuid()  # Windows gives each user a folder
    folder = Path(tempfile.gettempdir()) / f"lexbridge-gpus-{user}"
    folder.mkdir(exist_ok=True)
    for attempt in count():
        for place, (number, name) in product(range(jobs_per_gpu), enumerate(names)):
            with ExitStack() as held:
                try:
                    held.enter_context(FileLock(folder / f"{name}.{place}", timeout=0))
                except Timeout:
                    continue
                yield number
                return
        if not wait:
            raise BlockingIOError
        if not attempt:
            log.info("waiting for a free GPU; `compute.jobs_per_gpu` lets jobs share one")
        time.sleep(1)


def gpu_names() -> list[str]:
    """In the order of their numbers, which differ between jobs that see different GPUs."""
    numbers = range(torch.cuda.device_count())
    return [str(torch.cuda.get_device_properties(number).uuid) for number in numbers]


def check_device(setting: str) -> None:
    """Refuse `cuda` without a GPU, before the work that comes ahead of the training."""
    if setting == "cuda" and not torch.cuda.is_available():
        raise LexbridgeError("The device is set to cuda, but torch finds no GPU. Use auto or cpu.")


def _take_gpu(setting: str, jobs_per_gpu: int, undo: ExitStack) -> bool:
    """Make a free GPU the current one, if there is one and it can compute."""
    problem = "torch finds no GPU"
    if torch.cuda.is_available():
        try:
            with ExitStack() as claim:
                number = claim.enter_context(claim_gpu(gpu_names(), jobs_per_gpu))
                claim.enter_context(torch.cuda.device(number))
                # A card that is too old for this build of torch is listed, and fails only here.
                probe = torch.ones(2, 2, device="cuda")
                (probe @ probe).sum().item()
                undo.push(claim.pop_all())
            undo.callback(torch.cuda.empty_cache)
            undo.enter_context(torch.random.fork_rng(devices=[number]))
            torch.cuda.reset_peak_memory_stats()
            return True
        except (RuntimeError, torch.cuda.DeferredCudaCallError) as error:
            problem = "the GPU can't be used ({})".format(str(error).partition("\n")[0])
            if setting == "auto":
                log.warning("%s: training on the CPU", problem)
    if setting == "cuda":
        raise LexbridgeError(f"The device is set to cuda, but {problem}. Use auto or cpu.")
    return False


@contextmanager
def _repeatable_cuda(*, tf32: bool) -> Iterator[None]:
    """Use kernels that sum in a fixed order, and let cuDNN's LSTM round to TF32 only if `tf32`."""
    mode = torch.get_deterministic_debug_mode()
    torch.set_deterministic_debug_mode(mode or "warn")
    try:
        with torch.backends.cudnn.flags(enabled=True, deterministic=True, allow_tf32=tf32):
            yield
    finally:
        torch.set_deterministic_debug_mode(mode)


def _keep_freed_memory(undo: ExitStack) -> None:
    """Stop glibc from returning each large tensor to the kernel, to be faulted in again."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3
        mallopt = ctypes.CDLL(None).mallopt
        mallopt(trim_threshold, 1 << 30)
        mallopt(mmap_threshold, 32 << 20)
        # These two values are what glibc itself arrives at once a large block has been freed.
        undo.callback(mallopt, trim_threshold, 64 << 20)


@dataclass(frozen=True)
class Factor:
    """A matrix, converted once for any number of products.

    On a CPU, torch compiles a kernel for each new shape of a bf16 product, which takes longer
    than a small product itself. So `values` is padded with zeros to one of a few shapes.
    """

    values: Tensor
    rows: int
    columns: int

    @classmethod
    def of(cls, matrix: Tensor, precision: torch.dtype) -> Self:
        rows, columns = matrix.shape
        shape = _padded(rows), _padded(columns)
        if precision == matrix.dtype or not matrix.is_cpu or shape == (rows, columns):
            return cls(matrix.to(precision), rows, columns)
        values = torch.empty(shape, dtype=precision)
        values[:rows, :columns] = matrix
        values[:rows, columns:] = values[rows:] = 0
        return cls(values, rows, columns)

    def transposed(self) -> "Factor":
        return Factor(self.values.T, self.columns, self.rows)

    def __matmul__(self, right: "Factor") -> Tensor:
        return (self.values @ right.values)[: self.rows, : right.columns].float()


def linear(x: Tensor, weight: Tensor, bias: Tensor | None, precision: torch.dtype) -> Tensor:
    """As torch's `linear`, with its factors in `precision`, and results and gradients in fp32."""
    if precision == x.dtype:
        return functional.linear(x, weight, bias)
    return _Linear.apply(x, weight, bias, precision)


class LinearLayers(TorchFunctionMode):
    """Within the block, every linear layer is `linear` in this precision. All else is unchanged."""

    def __init__(self, precision: torch.dtype) -> None:
        self._precision = precision

    def __torch_function__(
        self, function: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        if function is functional.linear and len(args) == 3:  # as `nn.Linear` calls it
            return _Linear.apply(*args, self._precision)
        return function(*args, **(kwargs or {}))


class _Linear(torch.autograd.Function):
    @staticmethod
    def forward(
        ctx: Any, x: Tensor, weight: Tensor, bias: Tensor | None, precision: torch.dtype
    ) -> Tensor:
        inputs, weights = Factor.of(x.flatten(0, -2), precision), Factor.of(weight, precision)
        ctx.factors, ctx.shape = (inputs, weights), x.shape
        y = inputs @ weights.transposed()
        # Detached, since a caller may not change a view in place.
        return (y if bias is None else y.add_(bias)).view(*x.shape[:-1], -1).detach()

    @staticmethod
    def backward(ctx: Any, d_y: Tensor) -> tuple[Tensor | None, ...]:
        inputs, weights = ctx.factors
        del ctx.factors
        d_y = d_y.flatten(0, -2)
        errors = Factor.of(d_y, weights.values.dtype)
        needs_x, needs_weight, needs_bias, _ = ctx.needs_input_grad
        return (
            (errors @ weights).view(ctx.shape) if needs_x else None,
            errors.transposed() @ inputs if needs_weight else None,
            d_y.sum(dim=0) if needs_bias else None,
            None,
        )


def _padded(length: int) -> int:
    """Round up to a multiple of 32, or for long sides to one of eight steps in each doubling."""
    step = 1 << max(5, length.bit_length() - 4)
    return math.ceil(length / step) * step
