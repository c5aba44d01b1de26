"""Fine-tuning a published model: the network that the training loop sees."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from lexbridge.corpus.sentences import Sentences
from lexbridge.training.device import Device
from lexbridge.training.layers import cross_entropy, draw_candidates
from lexbridge.translation.bitext import Bitext
from lexbridge.translation.pretrained import Pretrained, tables, token_layers

_TOKENS_AT_ONCE = 64  # under the full softmax


class FineTuner(nn.Module):
    """A transformers model's encoder and decoder, under our cheaper tables and softmax.

    Of the tables, only the rows that `train` uses are trained, and not those of `frozen` ids.
    """

    encoder_is_frozen = False

    def __init__(
        self,
        model: Pretrained,
        train: Bitext,
        device: Device,
        *,
        sparse: bool,
        dropout: float,
        frozen: Sequence[int] = (),
    ) -> None:
        super().__init__()
        network = model.network
        self._model, self._config, self._device = model, network.config, device
        self.encoder, self.decoder = network.get_encoder(), network.get_decoder()
        self._outputs = np.unique(train.target.ids).astype(np.int64)
        trained = np.setdiff1d(np.union1d(self._outputs, train.source.ids), np.array(frozen, int))
        if frozen:  # a new source token must move away from the fixed row that it began as
            self._outputs = np.union1d(self._outputs, trained)
        self._layers, distinct = token_layers(network), tables(network)
        self.tables: Any = nn.ModuleList(_Table(table, trained) for table in distinct)
        numbers = {id(table): number for number, table in enumerate(distinct)}
        self._table_of = [numbers[id(layer.weight)] for layer in self._layers]
        self.encoder.embed_tokens, self.decoder.embed_tokens = (
            _Lookup(self.tables[number], getattr(layer, "embed_scale", 1.0))
            for number, layer in zip(self._table_of[:2], self._layers, strict=False)
        )
        self._bias = getattr(network, "final_logits_bias", torch.zeros(1, len(distinct[-1])))[0]
        self._bias = self._bias.to(device.where)
        for name, weight in self.named_parameters():
            if "embed_positions" in name:  # Marian's sines, which loading computes anew
                weight.requires_grad_(False)
        self._dropout = dropout
        for name, part in self.named_modules():
            _set_dropout(part, 0.0 if "DenseReluDense" in name else dropout)
        self.to(device.where)
        for part in self.modules():
            if isinstance(part, nn.Embedding) and part.weight.requires_grad:
                convert = _make_sparse if sparse else _densifier(part.weight)
                part.weight.register_post_accumulate_grad_hook(convert)

    def save(self, path: Path) -> None:
        """Write a Hugging Face folder. This ends the training."""
        self.cpu()
        self.encoder.embed_tokens, self.decoder.embed_tokens = self._layers[:2]
        for weight, table in zip(tables(self._model.network), self.tables, strict=True):
            weight.data = table.whole()
        self._model.save(path)

    def loss(
        self, batch: Bitext, rng: np.random.Generator, samples: int | None, smoothing: float
    ) -> Tensor:
        """The sum over target tokens.

        The softmax has every token of the training targets, the batch's source tokens, which a
        model is most tempted to write instead, and `samples` of the rest. Only the first move.
        """
        device, table = self._device, self.tables[self._table_of[2]]
        if self.training and self._dropout:
            torch.manual_seed(int(rng.integers(2**32)))
        states = self._decode(batch)  # [target tokens, size]
        if samples is None and not smoothing and not torch.is_grad_enabled():
            return self._full_loss(states, table.whole(), device.tensor(batch.target.ids).long())
        outputs = np.union1d(self._outputs, batch.target.ids)
        rivals = np.setdiff1d(batch.source.ids, outputs)
        ids, offsets = draw_candidates(np.append(outputs, rivals), len(self._bias), samples, rng)
        candidates = device.tensor(ids)
        with torch.no_grad():
            others = table(candidates[len(outputs) :])
        rows = torch.cat([table(candidates[: len(outputs)]), others])  # [candidates, size]
        # Centring changes no probability, and keeps logits small enough for bf16.
        rows = rows - rows[: len(outputs)].detach().mean(dim=0)
        bias = self._bias[candidates]
        gold = device.tensor(np.searchsorted(outputs, batch.target.ids))
        shifts = bias if offsets is None else bias + device.tensor(offsets)
        loss = cross_entropy(states, rows, gold, shifts, device)
        if smoothing:  # swaps a share of the gold logit for the mean logit of the outputs
            gaps = rows.index_select(0, gold) - rows[: len(outputs)].mean(dim=0)
            loss = loss + smoothing * (states * gaps).sum()
        return loss

    def _full_loss(self, states: Tensor, table: Tensor, gold: Tensor) -> Tensor:
        """A few tokens at a time, and with no copy of the table, which takes 1 GB in NLLB."""
        loss = states.new_zeros(())
        for block, ids in zip(
            states.split(_TOKENS_AT_ONCE), gold.split(_TOKENS_AT_ONCE), strict=True
        ):
            logits = torch.addmm(self._bias, block, table.T)  # [tokens, vocabulary]
            loss += nn.functional.cross_entropy(logits, ids, reduction="sum")
        return loss

    def _decode(self, batch: Bitext) -> Tensor:
        config, device, source, target = self._config, self._device, batch.source, batch.target
        previous = np.roll(target.ids, 1)
        previous[target.starts] = config.decoder_start_token_id
        source_ids = self._padded(source)
        target_ids = self._padded(Sentences(previous, target.lengths))
        mask = device.tensor(np.arange(source_ids.shape[1]) < source.lengths[:, None]).long()
        with device.autocast():
            with torch.set_grad_enabled(torch.is_grad_enabled() and not self.encoder_is_frozen):
                memory = self.encoder(input_ids=source_ids, attention_mask=mask)[0]
            states = self.decoder(
                input_ids=target_ids,
                encoder_hidden_states=memory,
                encoder_attention_mask=mask,
                use_cache=False,
            )[0]
        real = device.tensor(target.owners * states.shape[1] + target.positions)
        scale = config.d_model**-0.5 if getattr(config, "scale_decoder_outputs", False) else 1
        return states.flatten(0, 1).index_select(0, real).float() * scale

    def _padded(self, sentences: Sentences) -> Tensor:
        """[sentences, longest], filled up with the model's padding token in place of 0."""
        pad = self._config.pad_token_id
        return self._device.tensor(Sentences(sentences.ids - pad, sentences.lengths).padded()) + pad


class _Table(nn.Module):
    """A table of which only some rows are trained. The others cost no gradient and no update."""

    fixed: Tensor  # [tokens, size]
    places: Tensor  # [tokens]: each token's row in `trained`, or -1

    def __init__(self, table: Tensor, trained: np.ndarray) -> None:
        super().__init__()
        self.register_buffer("fixed", table.detach(), persistent=False)
        self.register_buffer("places", torch.full((len(table),), -1), persistent=False)
        self.places[trained] = torch.arange(len(trained))
        self.trained = nn.Embedding.from_pretrained(self.fixed[trained], freeze=False, sparse=True)

    def forward(self, ids: Tensor) -> Tensor:
        if not self.trained.num_embeddings:
            return self.fixed[ids]
        places = self.places[ids]
        rows = self.trained(places.clamp(min=0))
        return torch.where(places[..., None] >= 0, rows, self.fixed[ids])

    def whole(self) -> Tensor:
        """The table as it is now. It is no copy: the trained rows overwrite their first values."""
        self.fixed[self.places >= 0] = self.trained.weight.detach()
        return self.fixed


class _Lookup(nn.Module):
    """Stands in for a stack's embedding. It doesn't own the table, which is thus stored once."""

    def __init__(self, table: nn.Module, scale: float) -> None:
        super().__init__()
        self._look_up, self._scale = table.forward, scale

    def forward(self, ids: Tensor) -> Tensor:
        return self._look_up(ids) * self._scale


def _set_dropout(part: nn.Module, rate: float) -> None:
    """Our one rate takes the place of the model's. It acts on each residual branch's output."""
    if isinstance(part, nn.Dropout):
        part.p = rate
    for name in ("dropout", "activation_dropout", "layerdrop"):
        if isinstance(getattr(part, name, None), float | int):
            is_residual = name == "dropout" and "Attention" not in type(part).__name__
            setattr(part, name, rate if is_residual else 0.0)


def _make_sparse(weight: Tensor) -> None:
    assert weight.grad is not None
    weight.grad = weight.grad.to_sparse(1).coalesce()


def _densifier(table: Tensor) -> Callable[[Tensor], None]:
    """A hook that reuses one dense gradient, since a new one for each lookup is slow to fill."""
    dense = torch.empty_like(table)

    def make_dense(weight: Tensor) -> None:
        assert weight.grad is not None
        weight.grad = dense.zero_().add_(weight.grad)

    return make_dense
