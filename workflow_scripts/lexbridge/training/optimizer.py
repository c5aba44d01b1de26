"""Adam or SGD for a network and, for its embedding tables, those or a cheaper row-wise rule.

torch's optimiser classes import its compiler, which takes longer than a small model's training.
So the rules here call torch's functions.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import torch
from torch import Tensor, nn
from torch.optim.adamw import adamw

from lexbridge.errors import LexbridgeError

_WARM_UP = 0.03  # the share of a linear schedule in which the rate rises
_LEAST_SCALE = 0.02  # of a relative rate, so that weights that start at 0 can move
_ROW_BETA = 0.999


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


@dataclass
class _Group:
    """Tensors that share a rule and a rate, which the schedule multiplies."""

    rule: str
    tensors: list[Tensor]
    peak_rate: float
    weight_decay: float
    states: list[dict[str, Tensor]] = field(init=False)  # each empty until its first update

    def __post_init__(self) -> None:
        self.states = [{} for _ in self.tensors]


class Optimizer:
    """Clips, follows the schedule and updates. Tables are the model's `nn.Embedding`s."""

    def __init__(self, model: nn.Module, settings: OptimizerSettings) -> None:
        self._settings = settings
        self._model = model
        tables = [part.weight for part in model.modules() if isinstance(part, nn.Embedding)]
        network = [p for p in model.parameters() if not any(p is table for table in tables)]
        self._groups = [
            *self._grouped(
                settings.optimizer, network, settings.learning_rate, settings.weight_decay
            ),
            *self._grouped(
                settings.table_optimizer,
                tables,
                settings.table_learning_rate,
                settings.table_weight_decay,
            ),
        ]

    def _grouped(
        self, rule: str, tensors: Sequence[Tensor], rate: float, weight_decay: float
    ) -> list[_Group]:
        trained = [tensor for tensor in tensors if tensor.requires_grad]
        if not self._settings.relative_rates:
            return [_Group(rule, trained, rate, weight_decay)]
        scales = (max(_LEAST_SCALE, t.detach().square().mean().sqrt().item()) for t in trained)
        return [
            _Group(rule, [tensor], rate * scale, weight_decay)
            for tensor, scale in zip(trained, scales, strict=True)
        ]

    @torch.no_grad()
    def step(self, batch: int, batches: int) -> None:
        """Use up the gradients. `batch` counts from 0, out of the whole run's `batches`."""
        self._clip()
        factor = 1.0
        if self._settings.schedule == "linear":
            factor = min((batch + 1) / (_WARM_UP * batches), 1 - batch / batches)
        elif self._settings.schedule == "inverse_sqrt":
            risen = (batch + 1) / self._settings.warm_up
            factor = min(risen, risen**-0.5)
        for group in self._groups:
            rate = group.peak_rate * factor
            both = zip(group.tensors, group.states, strict=True)
            updates = [(tensor, tensor.grad, state) for tensor, state in both]
            due = [(tensor, grad, state) for tensor, grad, state in updates if grad is not None]
            if group.rule == "adam":
                _adam(due, rate, group.weight_decay, self._settings.beta2)
                continue
            for tensor, gradient, state in due:
                if group.rule == "rows":
                    row_rmsprop(tensor, gradient, state, rate, group.weight_decay)
                else:
                    if group.weight_decay:
                        gradient = gradient.add(tensor, alpha=group.weight_decay)
                    tensor.add_(gradient, alpha=-rate)
        self._model.zero_grad()

    def state(self) -> dict[str, Tensor]:
        return {
            f"{number}/{place}/{name}": tensor
            for number, group in enumerate(self._groups)
            for place, state in enumerate(group.states)
            for name, tensor in state.items()
        }

    def load_state(self, state: dict[str, Tensor]) -> None:
        for key, tensor in state.items():
            number, place, name = key.split("/")
            group = self._groups[int(number)]
            group.states[int(place)][name] = tensor.to(group.tensors[int(place)].device, copy=True)

    def _clip(self) -> None:
        gradients = [p.grad for p in self._model.parameters() if p.grad is not None]
        values = [g._values() if g.is_sparse else g for g in gradients]
        norm = nn.utils.get_total_norm(values).item()
        if not math.isfinite(norm):
            raise LexbridgeError("Training diverged: a gradient is not finite. Lower the rates.")
        if norm > self._settings.clip:
            torch._foreach_mul_(values, self._settings.clip / norm)


def _adam(
    due: Sequence[tuple[Tensor, Tensor, dict[str, Tensor]]],
    rate: float,
    weight_decay: float,
    beta2: float,
) -> None:
    """AdamW on tensors, each with its gradient and its state."""
    for tensor, _, state in due:
        if not state:
            state["step"] = tensor.new_zeros((), dtype=torch.float32)
            state["mean"], state["square"] = torch.zeros_like(tensor), torch.zeros_like(tensor)
    adamw(
        [tensor for tensor, _, _ in due],
        [gradient for _, gradient, _ in due],
        [state["mean"] for _, _, state in due],
        [state["square"] for _, _, state in due],
        [],
        [state["step"] for _, _, state in due],
        fused=True,
        amsgrad=False,
        beta1=0.9,
        beta2=beta2,
        lr=rate,
        weight_decay=weight_decay,
        eps=1e-8,
        maximize=False,
    )


def row_rmsprop(
    table: Tensor, gradient: Tensor, state: dict[str, Tensor], rate: float, weight_decay: float
) -> None:
    """RMSprop with one running mean square for each row, for sparse gradients with distinct rows.

    Only rows with a gradient are touched. A row first catches up on the steps it missed, in the
    decay of its mean square and of its weights. A rare word's mean square is small, so its few
    updates are large, as under dense Adam.
    """
    if not state:
        state |= {name: table.new_zeros(()) for name in ("clock", "decay")}
        state |= {
            name: table.new_zeros(len(table)) for name in ("square", "row_clock", "row_decay")
        }
    clock = state["clock"].add_(1)
    decay = state["decay"].add_(rate * weight_decay)
    rows, values = gradient._indices()[0], gradient._values()  # [n], [n, size]

    steps_since_update = clock - state["row_clock"][rows]
    square = state["square"][rows] * _ROW_BETA**steps_since_update
    square += (1 - _ROW_BETA) * values.square().mean(dim=1)
    unbiased_square = square / (1 - _ROW_BETA**clock)
    rates = rate / (unbiased_square.sqrt() + 1e-8)
    weights = table.index_select(0, rows)
    weights *= (state["row_decay"][rows] - decay).exp()[:, None]
    table.index_copy_(0, rows, weights.addcmul_(values, rates[:, None], value=-1))
    state["square"][rows] = square
    state["row_clock"][rows] = clock
    state["row_decay"][rows] = decay
