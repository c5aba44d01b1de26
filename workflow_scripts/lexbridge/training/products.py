"""Matrix products whose factors may be in bf16, with results and gradients in fp32."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self

import torch
from torch import Tensor
from torch.nn import functional
from torch.overrides import TorchFunctionMode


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


def _padded(length: int) -> int:
    """Round up to a multiple of 32, or for long sides to one of eight steps in each doubling."""
    step = 1 << max(5, length.bit_length() - 4)
    return -(-length // step) * step


def linear(x: Tensor, weight: Tensor, bias: Tensor | None, precision: torch.dtype) -> Tensor:
    """As torch's `linear`, with the factors of its products in `precision`."""
    if precision == x.dtype:
        return functional.linear(x, weight, bias)
    return _Linear.apply(x, weight, bias, precision)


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
        (inputs, weights), d_y = ctx.factors, d_y.flatten(0, -2)
        del ctx.factors
        errors = Factor.of(d_y, weights.values.dtype)
        needs_x, needs_weight, needs_bias, _ = ctx.needs_input_grad
        return (
            (errors @ weights).view(ctx.shape) if needs_x else None,
            errors.transposed() @ inputs if needs_weight else None,
            d_y.sum(dim=0) if needs_bias else None,
            None,
        )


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
