"""One Transformer layer (Vaswani et al. 2017), for encoders and decoders alike."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn import functional

from lexbridge.training.dropout import Dropout

ACTIVATIONS = {"relu": torch.relu_, "gelu": functional.gelu, "swish": functional.silu}


class Layer(nn.Module):
    """x + attention, then x + attention over `memory` if `crossed`, then x + feed-forward.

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
            return self.self_out(self._attend(*self._split(self.self_in(y), 3), bias=bias))

        def attend_to_memory(y: Tensor) -> Tensor:
            assert memory
            parts = *self._split(self.cross_query(y), 1), *self._split(self.cross_in(memory[0]), 2)
            return self.cross_out(self._attend(*parts, bias=memory[1]))

        def feed_forward(y: Tensor) -> Tensor:
            inner = self._activation(self.inner_in(y.flatten(0, 1)))
            return self.inner_out(inner).view(y.shape)

        x = self._add(x, attend_to_self, self.self_norm, dropout)
        if memory:
            x = self._add(x, attend_to_memory, self.cross_norm, dropout)
        return self._add(x, feed_forward, self.inner_norm, dropout)

    def _add(
        self, x: Tensor, branch: Callable[[Tensor], Tensor], norm: nn.Module, dropout: Dropout
    ) -> Tensor:
        y = branch(norm(x) if self._pre_norm else x)
        x = torch.addcmul(x, y, dropout(y)) if dropout else x + y
        return x if self._pre_norm else norm(x)

    def _split(self, joined: Tensor, count: int) -> tuple[Tensor, ...]:
        """`count` tensors [batch * heads, length, head size]."""
        parts = joined.unflatten(2, (count, self._heads, -1)).permute(2, 0, 3, 1, 4)
        return parts.flatten(1, 2).unbind()

    def _attend(self, *parts: Tensor, bias: Tensor) -> Tensor:
        """The context [batch, length, size] of each query."""
        # On sentence-sized inputs, plain products beat torch's fused attention on the CPU.
        queries, keys, values = parts
        scores = torch.baddbmm(bias, queries, keys.mT, alpha=queries.shape[2] ** -0.5)
        context = torch.bmm(scores.softmax(dim=2), values)  # [batch * heads, length, head size]
        return context.unflatten(0, (-1, self._heads)).transpose(1, 2).flatten(2)


def padding_bias(lengths: Tensor, longest: int, heads: int) -> Tensor:
    """[batch * heads, 1, longest]: very negative after each sentence's end."""
    padding = torch.arange(longest, device=lengths.device) >= lengths[:, None, None]
    return (padding * -1e9).repeat_interleave(heads, dim=0)
