"""The multilingual encoder-decoder of Wada, Iwata and Matsumoto: weights and loss."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from lexbridge.corpus.sentences import RESERVED, Sentences, concatenate
from lexbridge.embeddings.aids import Aids
from lexbridge.embeddings.lstm import run_lstm
from lexbridge.training.device import Device
from lexbridge.training.softmax import cross_entropy

# (language, "encoder" or "decoder", word ids) -> a factor for each element of those words' rows
TableDropout = Callable[[int, str, np.ndarray], Tensor]
# Keys and values [batch, length, hidden], and a bias [batch, 1, length] on padding
Memory = tuple[Tensor, Tensor, Tensor]


@dataclass(frozen=True)
class Side:
    """One language's sentences in a batch, numbered by the table rows that the pass uses."""

    rows: np.ndarray  # word ids: the batch's first, then the softmax's other candidates
    present: int  # how many of `rows` occur in the batch, BOS and EOS included
    words: Sentences  # indices into `rows`


@dataclass(frozen=True)
class Target:
    """What one decoder reads and predicts in a pass."""

    sources: Sequence[int]  # the languages that it attends to, each in turn
    inputs: Sentences  # indices into `rows`; the batch once for each direction
    outputs: np.ndarray  # for each input token, the index of the next one
    scored: np.ndarray  # [sources, input tokens]: the predictions that enter the loss
    offsets: np.ndarray | None  # logit corrections of a sampled softmax


class EncoderDecoder(nn.Module):
    """p(w | h, u) = softmax(E W (c + h)), where c is dot-product attention from h over u.

    Each language has a table E and a decoder, whose states are h. The bidirectional encoder, whose
    states are u, and the matrix W are shared. Languages are numbered. Unless `tied`, the softmax
    has separate tables in place of E.

    `aids` turn on two additions from the authors' 2021 model: a word's row of E gains the mean of
    its subwords' vectors, and c gains the attended words' vectors. They need size = hidden.
    """

    def __init__(
        self,
        vocabularies: Sequence[int],
        *,
        size: int,
        hidden: int,
        decoder_layers: int,
        device: Device,
        tied: bool = True,
        sparse: bool = False,
        aids: Aids | None = None,
    ) -> None:
        super().__init__()
        self.device = device
        self.tables = nn.ModuleList(nn.Embedding(n, size, sparse=sparse) for n in vocabularies)
        self.encoder = nn.ModuleList(nn.LSTM(size, hidden // 2) for _direction in range(2))
        self.decoders = nn.ModuleList(nn.LSTM(size, hidden, decoder_layers) for _ in vocabularies)
        self.projection = nn.Parameter(torch.empty(size, hidden))
        untied = () if tied else vocabularies
        self.output_tables = nn.ModuleList(nn.Embedding(n, size, sparse=sparse) for n in untied)
        for parameter in self.parameters():
            nn.init.uniform_(parameter, -0.1, 0.1)
        self._aids = aids
        if aids:
            count = 1 + max(int(bags.ids.max(initial=0)) for bags in aids.subwords)
            self.subwords = nn.Parameter(torch.zeros(count, size))
            for table, start in zip(self.tables.parameters(), aids.starts, strict=True):
                table.data[RESERVED:] = torch.from_numpy(start)
        self.to(device.where)

    def rows(self, language: int, ids: np.ndarray) -> Tensor:
        """Rows [len(ids), size] of E."""
        rows = self.tables[language](self.device.tensor(ids))
        if not self._aids:
            return rows
        bags = self._aids.subwords[language].take(ids)
        subwords, starts = self.device.tensor(bags.ids), self.device.tensor(bags.starts)
        return rows + self._aids.scale * functional.embedding_bag(subwords, self.subwords, starts)

    @torch.no_grad()
    def start_copying(self) -> None:
        """Set some starting weights so that W u points along the word just read.

        The encoder's cells take in the word vector, half in each direction, and forget quickly;
        W maps them back. A source word then raises the logits of similar vectors from the first
        batch on, where a uniform start spends epochs before attention finds anything.
        """
        size, hidden = self.projection.shape
        identity = torch.eye(hidden, size)
        for lstm, half in zip(self.encoder, identity.chunk(2), strict=True):
            lstm.get_parameter("weight_ih_l0").chunk(4)[2].copy_(4 * half)
            take, forget, _, give = lstm.get_parameter("bias_ih_l0").chunk(4)
            take.fill_(1)
            forget.fill_(-2)
            give.fill_(1)
        self.projection.copy_(2 * identity.T)

    def forward(
        self, sides: Mapping[int, Side], targets: Mapping[int, Target], dropout: TableDropout | None
    ) -> Tensor:
        """The cross-entropy of every scored prediction, summed.

        Decoder states don't depend on the source, nor encoder states on the target or direction,
        so each is computed once however many pairs use it.
        """
        tables = {n: self.rows(n, side.rows) for n, side in sides.items()}

        def dropped(language: int, role: str, count: int | None) -> Tensor:
            table, rows = tables[language][:count], sides[language].rows[:count]
            return table * dropout(language, role, rows) if dropout else table

        sources = sorted({source for target in targets.values() for source in target.sources})
        encoded = self._encode(
            [dropped(n, "encoder", sides[n].present) for n in sources],
            [sides[n].words for n in sources],
        )
        memories = dict(zip(sources, encoded, strict=True))
        losses = []
        for n, target in targets.items():
            outputs = table = dropped(n, "decoder", None)
            if self.output_tables:
                outputs = self.output_tables[n](self.device.tensor(sides[n].rows))
                outputs = outputs * dropout(n, "decoder", sides[n].rows) if dropout else outputs
            inputs = table[: sides[n].present]
            losses.append(self._decode(n, inputs, outputs, len(sides[n].words), target, memories))
        return torch.stack(losses).sum()

    def _encode(self, tables: Sequence[Tensor], sides: Sequence[Sentences]) -> list[Memory]:
        shifts = np.cumsum([0] + [len(table) for table in tables[:-1]])
        text = concatenate(
            [Sentences(s.ids + shift, s.lengths) for s, shift in zip(sides, shifts, strict=True)]
        )
        table = torch.cat(list(tables))
        forward, rows = run_lstm(self.encoder[0], table, text, self.device)
        backward, _ = run_lstm(self.encoder[1], table, text.reversed(), self.device)
        opposite = np.empty_like(rows)
        opposite[rows] = rows[text.mirror]
        states = torch.cat([forward, backward.index_select(0, self.device.tensor(opposite))], dim=1)
        memories = []
        ends = np.cumsum([len(side.ids) for side in sides])
        for side, words, state_rows in zip(sides, tables, np.split(rows, ends[:-1]), strict=True):
            padded = self._pad(states, Sentences(state_rows, side.lengths))
            padding = np.arange(padded.shape[1]) >= side.lengths[:, None, None]
            values = padded + self._pad(words, side) if self._aids else padded
            memories.append((padded, values, self.device.tensor(padding * np.float32(-1e30))))
        return memories

    def _decode(
        self,
        language: int,
        inputs: Tensor,
        table: Tensor,
        batch: int,
        target: Target,
        memories: Mapping[int, Memory],
    ) -> Tensor:
        device = self.device
        states, rows = run_lstm(self.decoders[language], inputs, target.inputs, device)
        sentences = target.inputs.owners % batch
        by_sentence = np.argsort(sentences, kind="stable")  # both directions attend together
        attentional, gold = [], []
        for source, scored in zip(target.sources, target.scored, strict=True):
            tokens = by_sentence[scored[by_sentence]]
            query_rows = Sentences(rows[tokens], np.bincount(sentences[tokens], minlength=batch))
            queries = self._pad(states, query_rows)  # [batch, length, hidden]
            keys, values, padding = memories[source]
            scores = torch.baddbmm(padding, queries, keys.mT)  # [batch, length, source length]
            sums = torch.baddbmm(queries, scores.softmax(dim=2), values).flatten(0, 1)  # c + h
            real = query_rows.owners * queries.shape[1] + query_rows.positions
            attentional.append(sums.index_select(0, device.tensor(real)))
            gold.append(target.outputs[tokens])
        outputs, (size, hidden) = torch.cat(attentional), self.projection.shape
        # E W (c + h) can be bracketed either way: take the one with fewer multiplications.
        tokens, words = len(outputs), len(table)
        if words * hidden * (size + tokens) < tokens * size * (hidden + words):
            table = device.linear(table, self.projection.T)
        else:
            outputs = device.linear(outputs, self.projection)
        offsets = None if target.offsets is None else device.tensor(target.offsets)
        return cross_entropy(outputs, table, device.tensor(np.concatenate(gold)), offsets, device)

    def _pad(self, states: Tensor, rows: Sentences) -> Tensor:
        """Lay `states[rows.ids]` out as [batch, length, hidden]. Padding repeats row 0."""
        grid = rows.padded()
        return states.index_select(0, self.device.tensor(grid.ravel())).unflatten(0, grid.shape)
