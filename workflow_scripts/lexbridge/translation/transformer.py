"""The translation model: a Transformer whose decoder table is also its output layer."""

from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from lexbridge.corpus.sentences import BOS, Sentences
from lexbridge.training.device import Device
from lexbridge.training.layers import (
    Dropout,
    Layer,
    Masks,
    cross_entropy,
    draw_candidates,
    padding_bias,
)
from lexbridge.translation.bitext import Bitext
from lexbridge.translation.folder import OUTPUT_BIAS, TABLES, Weights, position_table


class Transformer(nn.Module):
    """Callers look up the table rows that a batch uses, so that gradients can be sparse."""

    output_bias: Tensor  # fixed; zero unless the model came from Marian
    encoder_is_frozen = False

    def __init__(
        self, weights: Weights, device: Device, *, sparse: bool = False, dropout: float = 0
    ) -> None:
        super().__init__()
        self.architecture = shape = weights.architecture
        self.device = device
        self.source_table, self.target_table = (
            nn.Embedding(len(weights.arrays[name]), shape.size, sparse=sparse) for name in TABLES
        )
        sizes = shape.size, shape.feed_forward, shape.heads
        self.encoder, self.decoder = (
            nn.ModuleList(
                Layer(*sizes, activation=shape.activation, pre_norm=shape.pre_norm, crossed=crossed)
                for _ in range(count)
            )
            for count, crossed in ((shape.encoder_layers, False), (shape.decoder_layers, True))
        )
        self.encoder_norm, self.decoder_norm = (
            nn.LayerNorm(shape.size) if shape.pre_norm else nn.Identity() for _ in range(2)
        )
        self.register_buffer(OUTPUT_BIAS, torch.zeros(self.target_table.num_embeddings))
        given = {name: torch.from_numpy(array) for name, array in weights.arrays.items()}
        self.load_state_dict(self.state_dict() | given)
        self.to(device.where)
        self._masks = Masks(dropout, device)
        self._positions = device.tensor(position_table(shape.size))

    def weights(self) -> Weights:
        arrays = {name: tensor.cpu().numpy() for name, tensor in self.state_dict().items()}
        return Weights(self.architecture, arrays)

    def save(self, path: Path) -> None:
        self.weights().save(path)

    def loss(
        self, batch: Bitext, rng: np.random.Generator, samples: int | None, smoothing: float
    ) -> Tensor:
        """The sum over target tokens, with a softmax over the batch's tokens and `samples` more."""
        device, size = self.device, self.target_table.num_embeddings
        source_types, source = np.unique(batch.source.ids, return_inverse=True)
        target_types, target = np.unique(np.append(BOS, batch.target.ids), return_inverse=True)
        candidates, offsets = draw_candidates(target_types, size, samples, rng)
        previous = np.where(batch.target.positions == 0, target[0], target[:-1])
        table = self.target_table(device.tensor(candidates))  # [candidates, size]
        states = self(  # [target tokens, size]
            self.source_table(device.tensor(source_types)),
            Sentences(source, batch.source.lengths),
            table[: len(target_types)],
            Sentences(previous, batch.target.lengths),
            self._masks.dropout(rng) if self.training else None,
        )
        log_weights = device.tensor(
            np.zeros(len(table), np.float32) if offsets is None else offsets
        )
        bias, gold = self.output_bias[device.tensor(candidates)], device.tensor(target[1:])
        loss = cross_entropy(states, table, gold, bias + log_weights, device)
        if smoothing:
            # Smoothing swaps a share of the gold logit for the vocabulary's mean logit.
            shares = log_weights.exp() / size  # [candidates]
            gap = (states * (table.index_select(0, gold) - shares @ table)).sum()
            loss = loss + smoothing * (gap + (bias[gold] - shares @ bias).sum())
        return loss

    def forward(
        self,
        source_rows: Tensor,
        source: Sentences,
        target_rows: Tensor,
        target: Sentences,
        dropout: Dropout = None,
    ) -> Tensor:
        """The decoder's state [target tokens, size] after reading each token of `target`.

        The ids of `source` and `target` are numbers of `source_rows` and `target_rows`.
        """
        device = self.device
        with device.autocast():
            x = self._embed(source_rows, source, dropout)  # [sentences, longest source, size]
            bias = padding_bias(device.tensor(source.lengths), x.shape[1], self.architecture.heads)
            for layer in self.encoder:
                x = layer(x, bias, dropout)
            x = self.encoder_norm(x)
            memory = x.detach() if self.encoder_is_frozen else x, bias

            y = self._embed(target_rows, target, dropout)  # [sentences, longest target, size]
            causal_bias = y.new_full((y.shape[1], y.shape[1]), -1e9).triu_(1)
            for layer in self.decoder:
                y = layer(y, causal_bias, dropout, memory)
        real = device.tensor(target.owners * y.shape[1] + target.positions)
        return self.decoder_norm(y.flatten(0, 1).index_select(0, real).float())

    def _embed(self, rows: Tensor, sentences: Sentences, dropout: Dropout) -> Tensor:
        words = functional.embedding(self.device.tensor(sentences.padded()), rows)
        scale = np.sqrt(self.architecture.size) if self.architecture.scale_embeddings else 1
        x = torch.add(self._positions[: words.shape[1]], words, alpha=scale)
        return x * dropout(x) if dropout else x
