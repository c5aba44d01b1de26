"""Adam or SGD for a network and, for its embedding tables, those or a cheaper row-wise rule."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import torch
from torch import Tensor, nn

from lexbridge.errors import LexbridgeError

_WARM_UP = 0.03  # the share of a linear schedule in which the rate rises
_LEAST_SCALE = 0.02  # of a relative rate, so that weights that start at 0 can move


@dataclass(frozen=True, kw_only=True)
class OptimizerSettings:
    learning_rate: float
    weight_decay: float
    table_optimizer: str
    table_learning_rate: float
    table_weight_decay: float
    schedule: str
    clip: float
    optimizer: str = "adam"
    warm_up: int = 1  # updates, for the schedule inverse_sqrt
    beta2: float = 0.999
    relative_rates: bool = False  # multiply each tensor's rate by its root mean square


class Optimizer:
    """Clips, follows the schedule and updates. Tables are the model's `nn.Embedding`s."""

    def __init__(self, model: nn.Module, settings: OptimizerSettings) -> None:
        self._settings = settings
        self._model = model
        tables = [part.weight for part in model.modules() if isinstance(part, nn.Embedding)]
        network = [p for p in model.parameters() if not any(p is table for table in tables)]
        kinds: dict[str, Callable[..., torch.optim.Optimizer]] = {
            "adam": partial(torch.optim.AdamW, betas=(0.9, settings.beta2), fused=True),
            "sgd": torch.optim.SGD,
            "rows": RowRMSprop,
        }
        self._optimizers = (
            kinds[settings.optimizer](
                self._groups(network, settings.learning_rate), weight_decay=settings.weight_decay
            ),
            kinds[settings.table_optimizer](
                self._groups(tables, settings.table_learning_rate),
                weight_decay=settings.table_weight_decay,
            ),
        )

    def _groups(self, tensors: Sequence[Tensor], rate: float) -> list[dict[str, Any]]:
        """torch's parameter groups, each with the rate that the schedule multiplies."""
        tensors = [tensor for tensor in tensors if tensor.requires_grad]
        if not (tensors and self._settings.relative_rates):
            return [{"params": tensors, "peak_lr": rate}]
        scales = (max(_LEAST_SCALE, t.detach().square().mean().sqrt().item()) for t in tensors)
        return [{"params": [t], "peak_lr": rate * s} for t, s in zip(tensors, scales, strict=True)]

    def step(self, batch: int, batches: int) -> None:
        """Use up the gradients. `batch` counts from 0, out of the whole run's `batches`."""
        self._clip()
        factor = 1.0
        if self._settings.schedule == "linear":
            factor = min((batch + 1) / (_WARM_UP * batches), 1 - batch / batches)
        elif self._settings.schedule == "inverse_sqrt":
            risen = (batch + 1) / self._settings.warm_up
            factor = min(risen, risen**-0.5)
        for optimizer in self._optimizers:
            for group in optimizer.param_groups:
                group["lr"] = group["peak_lr"] * factor
            optimizer.step()
        self._model.zero_grad()

    def state(self) -> dict[str, Tensor]:
        return {
            f"{n}/{parameter}/{name}": tensor
            for n, optimizer in enumerate(self._optimizers)
            for parameter, moments in optimizer.state_dict()["state"].items()
            for name, tensor in moments.items()
        }

    def load_state(self, state: dict[str, Tensor]) -> None:
        nested: list[dict[int, dict[str, Tensor]]] = [{} for _ in self._optimizers]
        for key, tensor in state.items():
            n, parameter, name = key.split("/")
            nested[int(n)].setdefault(int(parameter), {})[name] = tensor
        for optimizer, moments in zip(self._optimizers, nested, strict=True):
            optimizer.load_state_dict(optimizer.state_dict() | {"state": moments})

    def _clip(self) -> None:
        gradients = [p.grad for p in self._model.parameters() if p.grad is not None]
        values = [g._values() if g.is_sparse else g for g in gradients]
        norm = nn.utils.get_total_norm(values).item()
        if not math.isfinite(norm):
            raise LexbridgeError("Training diverged: a gradient is not finite. Lower the rates.")
        if norm > self._settings.clip:
            torch._foreach_mul_(values, self._settings.clip / norm)


class RowRMSprop(torch.optim.Optimizer):
    """RMSprop with one running mean square for each row, for sparse gradients with distinct rows.

    Only rows with a gradient are touched. A row first catches up on the steps it missed, in the
    decay of its mean square and of its weights. A rare word's mean square is small, so its few
    updates are large, as under dense Adam.
    """

    _BETA = 0.999

    def __init__(self, tables: Iterable[Any], lr: float = 0, weight_decay: float = 0) -> None:
        super().__init__(tables, {"lr": lr, "weight_decay": weight_decay})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group, table in ((g, table) for g in self.param_groups for table in g["params"]):
            if table.grad is None:
                continue
            state = self.state[table]
            if not state:
                state |= {name: table.new_zeros(()) for name in ("clock", "decay")}
                for name in ("square", "row_clock", "row_decay"):
                    state[name] = table.new_zeros(len(table))
            clock = state["clock"].add_(1)
            decay = state["decay"].add_(group["lr"] * group["weight_decay"])
            rows, gradient = table.grad._indices()[0], table.grad._values()  # [n], [n, size]

            steps_since_update = clock - state["row_clock"][rows]
            square = state["square"][rows] * self._BETA**steps_since_update
            square += (1 - self._BETA) * gradient.square().mean(dim=1)
            unbiased_square = square / (1 - self._BETA**clock)
            rates = group["lr"] / (unbiased_square.sqrt() + 1e-8)
            weights = table.index_select(0, rows)
            weights *= (state["row_decay"][rows] - decay).exp()[:, None]
            table.index_copy_(0, rows, weights.addcmul_(gradient, rates[:, None], value=-1))
            state["square"][rows] = square
            state["row_clock"][rows] = clock
            state["row_decay"][rows] = decay
