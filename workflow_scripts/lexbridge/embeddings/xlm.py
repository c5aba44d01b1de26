"""XLM (Lample and Conneau 2019) on words: one Transformer that fills in masked words."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from lexbridge.corpus.prepared import Corpus
from lexbridge.corpus.sentences import BOS, EOS, RESERVED, Sentences, total_lengths
from lexbridge.settings.methods import XlmSettings
from lexbridge.training.device import Device
from lexbridge.training.layers import (
    Dropout,
    Layer,
    Masks,
    cross_entropy,
    draw_candidates,
    padding_bias,
)
from lexbridge.training.loop import Loss, length_batches, mean_loss

MASK = RESERVED  # in the joint vocabulary, whose words follow it


class Xlm(nn.Module):
    """The input is word + position + language. The word table is also the output layer."""

    def __init__(
        self, words: int, languages: int, longest: int, settings: XlmSettings, device: Device
    ) -> None:
        super().__init__()
        self._device, self._heads = device, settings.heads
        size, sparse = settings.size, settings.table_optimizer == "rows"
        self.table = nn.Embedding(words, size, sparse=sparse)
        self.output_bias = nn.Parameter(torch.zeros(words))
        self.positions = nn.Parameter(torch.empty(longest, size))
        self.languages = nn.Parameter(torch.empty(languages, size))
        for weight in (self.table.weight, self.positions, self.languages):
            nn.init.normal_(weight, std=size**-0.5)
        self.norm = nn.LayerNorm(size)
        self.layers = nn.ModuleList(
            Layer(size, settings.feed_forward, settings.heads, activation="gelu", pre_norm=False)
            for _ in range(settings.layers)
        )
        self.to(device.where)

    def forward(
        self,
        rows: Tensor,
        text: Sentences,
        positions: np.ndarray,
        codes: np.ndarray,
        dropout: Dropout,
    ) -> Tensor:
        """The states [sentences, longest, size] of `text`, whose ids are numbers of `rows`."""
        device = self._device
        inputs = ((text.ids, rows), (positions, self.positions), (codes, self.languages))
        word, position, language = (
            functional.embedding(device.tensor(Sentences(ids, text.lengths).padded()), table)
            for ids, table in inputs
        )
        x = self.norm(word + position + language)
        x = x * dropout(x) if dropout else x
        bias = padding_bias(device.tensor(text.lengths), x.shape[1], self._heads)
        with device.autocast():
            for layer in self.layers:
                x = layer(x, bias, dropout)
        return x.float()


class XlmTask:
    """MLM masks words of one sentence, and TLM of a sentence joined to its translation."""

    def __init__(self, corpus: Corpus, settings: XlmSettings, device: Device, seed: int) -> None:
        self._corpus, self._settings, self._device = corpus, settings, device
        joint: dict[str, int] = {}  # one spelling is one word, whatever its language
        self._ids = []  # by language, the joint id of each of its own
        for vocabulary in corpus.vocabularies.values():
            ids = [joint.setdefault(word, MASK + 1 + len(joint)) for word in vocabulary.words]
            self._ids.append(np.array([*range(RESERVED), *ids]))
        self._words = MASK + 1 + len(joint)
        longest = max(side.lengths.max() for side in (*corpus.train.values(), *corpus.dev.values()))
        torch.default_generator.manual_seed(seed)
        self.model = Xlm(self._words, len(self._ids), longest + 2, settings, device)
        self.lengths = total_lengths(corpus.train)
        self._masks = Masks(settings.dropout, device)

    def vectors(self) -> dict[str, np.ndarray]:
        table = self.model.table.weight.detach().cpu().numpy()
        rows = (table[ids[RESERVED:]] for ids in self._ids)
        return dict(zip(self._corpus.languages, rows, strict=True))

    def batches(self, rng: np.random.Generator) -> list[np.ndarray]:
        return length_batches(self.lengths, self._settings.batch_size, rng)

    def losses(self, rows: np.ndarray, done: float, rng: np.random.Generator) -> Iterator[Loss]:
        dropout = self._masks.dropout(rng)
        for count in (1, 2):  # the languages in an input: MLM, then TLM
            groups = list(combinations(range(len(self._ids)), count))
            if self._settings.objectives == "sampled":
                groups = [groups[rng.integers(len(groups))]]
            for group in groups:
                if loss := self._loss(self._corpus.train, rows, group, rng, dropout):
                    yield loss

    def evaluate(self) -> dict[str, float]:
        """MLM's cross-entropy, on the same masks each time."""
        rng, dev = np.random.default_rng(0), self._corpus.dev
        losses = (
            self._loss(dev, rows, [language], rng, None)
            for rows in length_batches(total_lengths(dev), self._settings.batch_size, rng)
            for language in range(len(dev))
        )
        return {"dev_loss": mean_loss([loss for loss in losses if loss])}

    def _loss(
        self,
        part: Mapping[str, Sentences],
        rows: np.ndarray,
        group: Sequence[int],
        rng: np.random.Generator,
        dropout: Dropout,
    ) -> Loss | None:
        device, sides = self._device, list(part.values())
        in_all = np.all([sides[n].lengths[rows] > 0 for n in group], axis=0)
        rows = rows[in_all]
        batch = {n: sides[n].take(rows).enclose(BOS, EOS) for n in group}
        text, positions, codes = join(batch, self._ids)
        inputs, chosen = corrupt(text.ids, self._settings.masked, self._words, rng)
        if not len(chosen):
            return None
        present, local = np.unique(np.append(inputs, text.ids[chosen]), return_inverse=True)
        candidates, offsets = draw_candidates(
            present, self._words, self._settings.softmax_samples, rng
        )
        table = self.model.table(device.tensor(candidates))
        read = Sentences(local[: len(inputs)], text.lengths)
        states = self.model(table[: len(present)], read, positions, codes, dropout)
        states = states[device.tensor(text.owners[chosen]), device.tensor(text.positions[chosen])]
        # The bias learns as one more column, which meets a constant input.
        table = torch.column_stack([table, self.model.output_bias[device.tensor(candidates)]])
        states = functional.pad(states, (0, 1), value=1)
        gold = device.tensor(local[len(inputs) :])
        corrections = None if offsets is None else device.tensor(offsets)
        return Loss(cross_entropy(states, table, gold, corrections, device), len(chosen))


def join(
    batch: Mapping[int, Sentences], joint_ids: Sequence[np.ndarray]
) -> tuple[Sentences, np.ndarray, np.ndarray]:
    """Each sentence followed by its translations, with each token's position and language."""
    order = np.argsort(np.concatenate([side.owners for side in batch.values()]), kind="stable")
    columns = [
        np.stack([joint_ids[n][side.ids], side.positions, np.full(len(side.ids), n)])
        for n, side in batch.items()
    ]
    ids, positions, codes = np.hstack(columns)[:, order]
    lengths = np.sum([side.lengths for side in batch.values()], axis=0)
    return Sentences(ids, lengths), positions, codes


def corrupt(
    ids: np.ndarray, share: float, words: int, rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """Choose a `share` of the words. Of those, 80% become MASK and 10% a random word."""
    chosen = np.flatnonzero((ids > MASK) & (rng.random(len(ids)) < share))
    draws = rng.random(len(chosen))
    random_words = rng.integers(MASK + 1, words, len(chosen))
    inputs = ids.copy()
    inputs[chosen] = np.select([draws < 0.8, draws < 0.9], [MASK, random_words], ids[chosen])
    return inputs, chosen
