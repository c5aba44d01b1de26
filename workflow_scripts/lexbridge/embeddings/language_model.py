"""Language models that share one network across languages: MNLM, its tied form, and XLM."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from lexbridge.corpus.prepared import Corpus
from lexbridge.corpus.sentences import (
    BOS,
    EOS,
    RESERVED,
    Sentences,
    concatenate,
    shifted,
    total_lengths,
)
from lexbridge.settings.methods import LanguageModelSettings, XlmSettings
from lexbridge.training.device import Device
from lexbridge.training.layers import (
    Dropout,
    Layer,
    Masks,
    cross_entropy,
    draw_candidates,
    fresh_mask,
    padding_bias,
    run_lstm,
    stack_languages,
)
from lexbridge.training.loop import Loss, draw_directions, length_batches, mean_loss

_START, _END = 0, 1  # the shared marks' rows, which come before a language's in a pass
_MARKS = 2

MASK = RESERVED  # in XLM's joint vocabulary, whose words follow it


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


class Xlm(nn.Module):
    """XLM (Lample and Conneau 2019) on words: one Transformer that fills in masked words.

    The input is word + position + language. The word table is also the output layer.
    """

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
