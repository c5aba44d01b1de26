"""Language models that share their LSTMs across languages, and learn from no parallel text."""

from collections.abc import Callable, Iterator, Sequence

import numpy as np
import torch
from torch import Tensor, nn

from lexbridge.corpus.prepared import Corpus
from lexbridge.corpus.sentences import BOS, EOS, RESERVED, Sentences, concatenate, shifted
from lexbridge.embeddings.lstm import run_lstm, stack_languages
from lexbridge.settings.methods import LanguageModelSettings
from lexbridge.training.device import Device
from lexbridge.training.layers import cross_entropy, draw_candidates, fresh_mask
from lexbridge.training.loop import Loss, draw_directions, length_batches, mean_loss

_START, _END = 0, 1  # the shared marks' rows, which come before a language's in a pass
_MARKS = 2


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
        self.marks = nn.Parameter(torch.empty(_MARKS, size))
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
        device = self._device

        def dropped(x: Tensor) -> Tensor:
            return x * fresh_mask(x.shape, rate, rng, device) if rate else x

        inputs, softmaxes, texts = [], [], []
        for language, text in enumerate(batch):
            present, local = np.unique(text.ids, return_inverse=True)
            candidates, offsets = self._candidates(language, present, rng)
            ids = device.tensor(candidates)  # `present` comes first
            if self._tied:
                table = output = dropped(torch.cat([self.marks, self.tables[language](ids)]))
            else:
                table = torch.cat([self.marks, self.tables[language](ids[: len(present)])])
                output = torch.cat([self.end, self.output_tables[language](ids)])
            inputs.append(table[: _MARKS + len(present)])
            marks = len(output) - len(offsets)
            softmaxes.append((output, device.tensor(np.pad(offsets, (marks, 0)))))
            texts.append(Sentences(local + _MARKS, text.lengths).enclose(_START, _END))

        by_direction = [self._states(inputs, texts, backward, dropped) for backward in directions]
        losses, predictions = [], 0
        for language, (output, bias) in enumerate(softmaxes):
            states = torch.cat([by_language[language] for by_language in by_direction])
            _, gold = shifted(texts[language], directions)
            if not self._tied:
                gold = np.maximum(gold - 1, 0)  # one mark ends a sentence in both directions
            losses.append(cross_entropy(states, output, device.tensor(gold), bias, device))
            predictions += len(gold)
        return Loss(torch.stack(losses).sum(), predictions)

    def _states(
        self,
        tables: Sequence[Tensor],
        texts: Sequence[Sentences],
        backward: bool,
        dropped: Callable[[Tensor], Tensor],
    ) -> Sequence[Tensor]:
        """Read all the languages together in one direction, and return each one's states."""
        inputs = [shifted(text, [backward])[0] for text in texts]
        x, text = torch.cat(list(tables)), stack_languages(inputs, tables)
        layers = self._settings.layers
        first = layers if backward and not self._tied else 0
        for lstm in self.stacks[first : first + layers]:
            x, rows = run_lstm(lstm, x, text, self._device)
            x = x if self._tied else dropped(x)
            text = Sentences(rows, text.lengths)
        if self._tied:
            x = self._device.linear(x, self.projection)
        states = x.index_select(0, self._device.tensor(text.ids))  # [tokens, size or hidden]
        return states.split([len(each.ids) for each in inputs])

    def _candidates(
        self, language: int, present: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray]:
        """The softmax's words and their offsets. The table's BOS and EOS rows go unused."""
        size, samples = self._sizes[language], self._settings.softmax_samples
        rows, offsets = draw_candidates(np.append([BOS, EOS], present), size, samples, rng)
        if offsets is None:
            offsets = np.zeros(len(rows), np.float32)
        return rows[_MARKS:], offsets[_MARKS:]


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
        self._train = concatenate(list(self._corpus.train.values()))
        self._dev = concatenate(list(self._corpus.dev.values()))
        self.lengths = self._train.lengths

    def vectors(self) -> dict[str, np.ndarray]:
        tables = zip(self._corpus.languages, self.model.tables.parameters(), strict=True)
        return {code: table.detach().cpu().numpy()[RESERVED:] for code, table in tables}

    def batches(self, rng: np.random.Generator) -> list[np.ndarray]:
        return self._batches(self._train, rng)

    def losses(self, rows: np.ndarray, done: float, rng: np.random.Generator) -> Iterator[Loss]:
        if self.lengths[rows].any():
            directions = draw_directions(self._settings.directions, rng)
            batch = [self._train.take(sentences) for sentences in rows]
            yield self.model(batch, directions, rng, self._settings.dropout)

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
        size, by_language = self._settings.batch_size, []
        for numbers in np.split(np.arange(len(text)), len(self._corpus.languages)):
            batches = [numbers[rows] for rows in length_batches(text.lengths[numbers], size, rng)]
            by_language.append(
                sorted(batches, key=lambda rows: (len(rows), text.lengths[rows].max()))
            )
        batches = [np.stack(rows) for rows in zip(*by_language, strict=True)]
        return [batches[i] for i in rng.permutation(len(batches))]


class TiedModelTask(LanguageModelTask):
    """The shared language model."""

    _TIED = True
