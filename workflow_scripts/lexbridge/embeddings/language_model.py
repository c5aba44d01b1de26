"""Language models that share their LSTMs across languages, and learn from no parallel text."""

from collections.abc import Iterator, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from lexbridge.corpus.prepared import Corpus
from lexbridge.corpus.sentences import BOS, EOS, RESERVED, Sentences, concatenate, shifted
from lexbridge.embeddings.lstm import run_lstm
from lexbridge.settings.methods import LanguageModelSettings
from lexbridge.training.device import Device
from lexbridge.training.layers import cross_entropy, draw_candidates, fresh_mask
from lexbridge.training.loop import Loss, draw_directions, length_batches, mean_loss

_START, _END = 0, 1  # the shared marks' rows, which come before a language's in a pass


class LanguageModel(nn.Module):
    """Each language has a table E; the LSTMs and the marks for a sentence's ends are shared.

    MNLM (Wada, Iwata and Matsumoto 2019) has an LSTM for each direction, with dropout on each
    layer's states, and p(w | h) = softmax(H h) with an output table H for each language.

    The `tied` model is the encoder-decoder without its encoder: one LSTM for both directions,
    dropout on E, and p(w | h) = softmax(E W h).
    """

    def __init__(
        self,
        vocabularies: Sequence[int],
        settings: LanguageModelSettings,
        device: Device,
        *,
        tied: bool,
    ) -> None:
        super().__init__()
        self._settings, self._device, self._tied = settings, device, tied
        self._sizes = vocabularies
        size, hidden, sparse = settings.size, settings.hidden, settings.table_optimizer != "adam"
        self.tables = nn.ModuleList(nn.Embedding(n, size, sparse=sparse) for n in vocabularies)
        self.marks = nn.Parameter(torch.empty(2, size))
        self.stacks = nn.ModuleList(
            nn.LSTM(hidden if layer else size, hidden)
            for _direction in range(1 if tied else 2)
            for layer in range(settings.layers)
        )
        if tied:
            self.projection = nn.Parameter(torch.empty(size, hidden))
        else:
            self.output_tables = nn.ModuleList(
                nn.Embedding(n, hidden, sparse=sparse) for n in vocabularies
            )
            self.end = nn.Parameter(torch.empty(1, hidden))
        for parameter in self.parameters():
            nn.init.uniform_(parameter, -0.1, 0.1)
        self.to(device.where)

    def forward(
        self,
        batch: Sequence[Sentences],
        directions: Sequence[bool],
        rng: np.random.Generator,
        rate: float,
    ) -> Loss:
        """The cross-entropy of each language's sentences in each direction, at a dropout `rate`."""
        device, layers = self._device, self._settings.layers

        def dropped(x: Tensor, applies: bool) -> Tensor:
            return x * fresh_mask(x.shape, rate, rng, device) if rate and applies else x

        tables, softmaxes, sides = [], [], []
        for n, side in enumerate(batch):
            present, local = np.unique(side.ids, return_inverse=True)
            rows, offsets = self._candidates(n, present, rng)
            ids = device.tensor(rows)
            words = self.tables[n](ids if self._tied else ids[: len(present)])
            table = output = dropped(torch.cat([self.marks, words]), self._tied)
            if not self._tied:
                output = torch.cat([self.end, self.output_tables[n](ids)])
            tables.append(table[: 2 + len(present)])
            softmaxes.append((output, offsets))
            sides.append(Sentences(local + 2, side.lengths).enclose(_START, _END))

        shifts = np.cumsum([0] + [len(table) for table in tables[:-1]])
        states: list[list[Tensor]] = [[] for _ in batch]
        for backward in directions:
            inputs = [shifted(side, [backward])[0] for side in sides]
            text = concatenate(
                [
                    Sentences(s.ids + shift, s.lengths)
                    for s, shift in zip(inputs, shifts, strict=True)
                ]
            )
            x, first = torch.cat(tables), 0 if self._tied else backward * layers
            for lstm in self.stacks[first : first + layers]:
                x, rows = run_lstm(lstm, x, text, device)
                x, text = dropped(x, not self._tied), Sentences(rows, text.lengths)
            x = device.linear(x, self.projection) if self._tied else x
            parts = x.index_select(0, device.tensor(text.ids)).split([len(s.ids) for s in inputs])
            for language_states, part in zip(states, parts, strict=True):
                language_states.append(part)

        losses, predictions = [], 0
        for side, language_states, (output, offsets) in zip(sides, states, softmaxes, strict=True):
            gold = shifted(side, directions)[1]
            gold = gold if self._tied else np.maximum(gold - 1, 0)  # one end for both directions
            bias = device.tensor(np.pad(offsets, (len(output) - len(offsets), 0)))
            losses.append(
                cross_entropy(torch.cat(language_states), output, device.tensor(gold), bias, device)
            )
            predictions += len(gold)
        return Loss(torch.stack(losses).sum(), predictions)

    def _candidates(
        self, language: int, present: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """The softmax's words and their offsets. The table's BOS and EOS rows go unused."""
        size, samples = self._sizes[language], self._settings.softmax_samples
        rows, offsets = draw_candidates(np.append([BOS, EOS], present), size, samples, rng)
        return rows[2:], np.zeros(len(rows) - 2, np.float32) if offsets is None else offsets[2:]


class LanguageModelTask:
    """MNLM. A batch has `batch_size` sentences of each language, drawn apart from the others'."""

    _TIED = False

    def __init__(
        self, corpus: Corpus, settings: LanguageModelSettings, device: Device, seed: int
    ) -> None:
        self._corpus, self._settings = corpus.unaligned(seed), settings
        torch.default_generator.manual_seed(seed)
        sizes = [len(vocabulary) for vocabulary in corpus.vocabularies.values()]
        self.model = LanguageModel(sizes, settings, device, tied=self._TIED)
        self._train, self._dev = (
            concatenate(list(part.values())) for part in (self._corpus.train, self._corpus.dev)
        )
        self.lengths = self._train.lengths

    def vectors(self) -> dict[str, np.ndarray]:
        tables = (
            table.detach().cpu().numpy()[RESERVED:] for table in self.model.tables.parameters()
        )
        return dict(zip(self._corpus.languages, tables, strict=True))

    def batches(self, rng: np.random.Generator) -> list[np.ndarray]:
        return self._batches(self._train, rng)

    def losses(self, rows: np.ndarray, done: float, rng: np.random.Generator) -> Iterator[Loss]:
        if self.lengths[rows].any():
            directions = draw_directions(self._settings.directions, rng)
            yield self.model(
                [*map(self._train.take, rows)], directions, rng, self._settings.dropout
            )

    def evaluate(self) -> dict[str, float]:
        rng = np.random.default_rng(0)
        losses = [
            self.model([*map(self._dev.take, rows)], [False], rng, 0)
            for rows in self._batches(self._dev, rng)
            if self._dev.lengths[rows].any()
        ]
        return {"dev_loss": mean_loss(losses)}

    def _batches(self, text: Sentences, rng: np.random.Generator) -> list[np.ndarray]:
        """Each is [languages, sentences]. Short sentences go with short ones, to save steps."""
        size, columns = self._settings.batch_size, []
        for numbers in np.split(np.arange(len(text)), len(self._corpus.languages)):
            batches = [numbers[rows] for rows in length_batches(text.lengths[numbers], size, rng)]
            columns.append(sorted(batches, key=lambda rows: (len(rows), text.lengths[rows].max())))
        batches = [np.stack(rows) for rows in zip(*columns, strict=True)]
        return [batches[i] for i in rng.permutation(len(batches))]


class TiedModelTask(LanguageModelTask):
    """The shared language model."""

    _TIED = True
