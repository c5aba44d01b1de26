"""The multilingual encoder-decoder of Wada, Iwata and Matsumoto: the model, then its objective."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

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
from lexbridge.embeddings.subword_init import SubwordInit
from lexbridge.evaluation.neighbours import retrieval_accuracy
from lexbridge.settings.methods import EncoderDecoderSettings
from lexbridge.training.device import Device
from lexbridge.training.layers import (
    attend,
    cross_entropy,
    draw_candidates,
    fresh_mask,
    run_lstm,
    stack_languages,
)
from lexbridge.training.loop import Loss, draw_directions, length_batches, mean_loss

# (language, "encoder" or "decoder", word ids) -> a factor for each element of those words' rows
TableDropout = Callable[[int, str, np.ndarray], Tensor]
Routes = Mapping[int, Sequence[int]]  # target language -> the source languages it attends to

# From a uniform start, a small corpus's run can end before attention has found anything.
VERSES_FOR_UNIFORM_START = 20_000


class Memory(NamedTuple):
    """What the decoders attend to."""

    keys: Tensor  # [tokens, hidden]
    values: Tensor  # [tokens, hidden]
    rows: Mapping[int, Sentences]  # by source language, its tokens' rows in those two


@dataclass(frozen=True)
class BatchText:
    """One language's sentences in a batch, numbered by the table rows that the pass uses."""

    rows: np.ndarray  # word ids: the batch's first, then the softmax's other candidates
    present: int  # how many of `rows` occur in the batch, BOS and EOS included
    words: Sentences  # indices into `rows`


@dataclass(frozen=True)
class DecoderTarget:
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

    `subword_init` turns on two additions from the authors' 2021 model: a word's row of E gains the
    mean of its subwords' vectors, and c gains the attended words' vectors. They need size = hidden.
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
        subword_init: SubwordInit | None = None,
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
        self._subword_init = subword_init
        if subword_init:
            count = 1 + max(int(bags.ids.max(initial=0)) for bags in subword_init.subwords)
            self.subwords = nn.Parameter(torch.zeros(count, size))
            for table, start in zip(self.tables.parameters(), subword_init.starts, strict=True):
                table.data[RESERVED:] = torch.from_numpy(start)
        self.to(device.where)

    def rows(self, language: int, ids: np.ndarray) -> Tensor:
        """Rows [len(ids), size] of E."""
        rows = self.tables[language](self.device.tensor(ids))
        if not self._subword_init:
            return rows
        bags = self._subword_init.subwords[language].take(ids)
        subwords, starts = self.device.tensor(bags.ids), self.device.tensor(bags.starts)
        means = functional.embedding_bag(subwords, self.subwords, starts)
        return rows + self._subword_init.scale * means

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
            _, _, cell_weight, _ = lstm.get_parameter("weight_ih_l0").chunk(4)
            cell_weight.copy_(4 * half)
            input_bias, forget_bias, _, output_bias = lstm.get_parameter("bias_ih_l0").chunk(4)
            input_bias.fill_(1)
            forget_bias.fill_(-2)
            output_bias.fill_(1)
        self.projection.copy_(2 * identity.T)

    def forward(
        self,
        sides: Mapping[int, BatchText],
        targets: Mapping[int, DecoderTarget],
        dropout: TableDropout | None,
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
        memory = self._encode(
            {n: dropped(n, "encoder", sides[n].present) for n in sources},
            [sides[n].words for n in sources],
        )
        losses = []
        for n, target in targets.items():
            outputs = table = dropped(n, "decoder", None)
            if self.output_tables:
                outputs = self.output_tables[n](self.device.tensor(sides[n].rows))
                outputs = outputs * dropout(n, "decoder", sides[n].rows) if dropout else outputs
            inputs = table[: sides[n].present]
            losses.append(self._decode(n, inputs, outputs, len(sides[n].words), target, memory))
        return torch.stack(losses).sum()

    def _encode(self, tables: Mapping[int, Tensor], sides: Sequence[Sentences]) -> Memory:
        """Read all the languages in one run of the shared encoder."""
        parts = list(tables.values())
        table, text = torch.cat(parts), stack_languages(sides, parts)
        forward, rows = run_lstm(self.encoder[0], table, text, self.device)
        backward, _ = run_lstm(self.encoder[1], table, text.reversed(), self.device)
        tokens = np.argsort(rows)  # of each forward state
        backward = backward.index_select(0, self.device.tensor(rows[text.mirror[tokens]]))
        keys = values = torch.cat([forward, backward], dim=1)  # [tokens, hidden]
        if self._subword_init:
            values = keys + table.index_select(0, self.device.tensor(text.ids[tokens]))
        ends = np.cumsum([len(side.ids) for side in sides])
        by_side = map(Sentences, np.split(rows, ends[:-1]), [side.lengths for side in sides])
        return Memory(keys, values, dict(zip(tables, by_side, strict=True)))

    def _decode(
        self,
        language: int,
        inputs: Tensor,
        table: Tensor,
        batch: int,
        target: DecoderTarget,
        memory: Memory,
    ) -> Tensor:
        """One decoder's cross-entropy, over the rows of `table`, as it attends to each source."""
        device = self.device
        states, rows = run_lstm(self.decoders[language], inputs, target.inputs, device)
        sentences = target.inputs.owners % batch
        by_sentence = np.argsort(sentences, kind="stable")  # both directions attend together
        queries, gold = [], []
        for scored in target.scored:
            tokens = by_sentence[scored[by_sentence]]
            queries.append(Sentences(rows[tokens], np.bincount(sentences[tokens], minlength=batch)))
            gold.append(target.outputs[tokens])
        seen = concatenate([memory.rows[source] for source in target.sources])
        outputs = attend(states, memory.keys, memory.values, concatenate(queries), seen, device)
        # E W (c + h) can be bracketed either way: take the one with fewer multiplications.
        size, hidden = self.projection.shape
        tokens, words = len(outputs), len(table)
        if words * hidden * (size + tokens) < tokens * size * (hidden + words):
            table = device.linear(table, self.projection.T)
        else:
            outputs = device.linear(outputs, self.projection)
        offsets = None if target.offsets is None else device.tensor(target.offsets)
        return cross_entropy(outputs, table, device.tensor(np.concatenate(gold)), offsets, device)


class MultilingualTask:
    """Generate each sentence in every language from every language, and from itself (eq. 12)."""

    def __init__(
        self,
        corpus: Corpus,
        settings: EncoderDecoderSettings,
        device: Device,
        seed: int,
        subword_init: SubwordInit | None = None,
    ) -> None:
        self._corpus, self._settings, self._device = corpus, settings, device
        self._sizes = [len(vocabulary) for vocabulary in corpus.vocabularies.values()]
        torch.default_generator.manual_seed(seed)
        self.model = EncoderDecoder(
            self._sizes,
            size=settings.size,
            hidden=settings.hidden,
            decoder_layers=settings.decoder_layers,
            tied=settings.tied,
            device=device,
            sparse=settings.table_optimizer == "rows",
            subword_init=subword_init,
        )
        self.lengths = total_lengths(corpus.train)
        is_small = len(self.lengths) < VERSES_FOR_UNIFORM_START
        if settings.start == "copying" or (settings.start == "auto" and is_small):
            self.model.start_copying()
        self._probabilities = [
            _scoring_probabilities(side, size, settings.subsample)
            for side, size in zip(corpus.train.values(), self._sizes, strict=True)
        ]

    def vectors(self) -> dict[str, np.ndarray]:
        """Each language's table, without the reserved rows."""
        rows = (self.model.rows(n, np.arange(RESERVED, size)) for n, size in enumerate(self._sizes))
        arrays = (table.detach().cpu().numpy() for table in rows)
        return dict(zip(self._corpus.languages, arrays, strict=True))

    def batches(self, rng: np.random.Generator) -> list[np.ndarray]:
        return length_batches(self.lengths, self._settings.batch_size, rng)

    def losses(self, rows: np.ndarray, done: float, rng: np.random.Generator) -> Iterator[Loss]:
        ramp = self._settings.dropout_ramp
        rate = self._settings.dropout * (min(1.0, done / ramp) if ramp else 1.0)
        dropout = self._dropout(rate, rng) if rate else None
        batch = [side.take(rows) for side in self._corpus.train.values()]
        routes, directions = self._draw_routes(batch, rng)
        passes = [(routes, directions)]
        if self._settings.update == "pass":
            passes = [
                ({target: [source] for target in routes if source in routes[target]}, [direction])
                for source in routes
                for direction in directions
            ]
        for routes, directions in passes:
            if loss := self.loss(batch, routes, directions, dropout, rng):
                yield loss

    def evaluate(self) -> dict[str, float]:
        """The training objective without dropout, on the same draws each time, and retrieval."""
        rng, dev = np.random.default_rng(0), self._corpus.dev
        losses = []
        for rows in length_batches(total_lengths(dev), self._settings.batch_size, rng):
            batch = [side.take(rows) for side in dev.values()]
            if loss := self.loss(batch, *self._draw_routes(batch, rng), None, rng):
                losses.append(loss)
        retrieval = retrieval_accuracy(self.vectors(), dev)
        return {"dev_loss": mean_loss(losses), "dev_retrieval": retrieval}

    def loss(
        self,
        batch: Sequence[Sentences],
        routes: Routes,
        directions: Sequence[bool],
        dropout: TableDropout | None,
        rng: np.random.Generator,
    ) -> Loss | None:
        """One pass over `batch`, which has a side for each language. None if nothing is scored."""
        sides, targets = {}, {}
        for language in sorted({*routes}.union(*routes.values())):
            sentences = batch[language]
            present, local = np.unique(np.append([BOS, EOS], sentences.ids), return_inverse=True)
            bos, eos = local[:2]
            words = Sentences(local[2:], sentences.lengths)
            sides[language] = BatchText(present, len(present), words)
            if language not in routes:
                continue
            inputs, outputs = shifted(words.enclose(bos, eos), directions)
            sources = routes[language]
            # A prediction may be scored if its sentence exists in the source language.
            owners = inputs.owners % len(words)
            scored = np.stack([batch[source].lengths[owners] > 0 for source in sources])
            shares = [self._settings.reconstruction if s == language else 1 for s in sources]
            probabilities = np.outer(shares, self._probabilities[language][present[outputs]])
            scored &= rng.random(scored.shape) < probabilities
            if scored.any():
                samples = self._settings.softmax_samples
                rows, offsets = draw_candidates(present, self._sizes[language], samples, rng)
                offsets = offsets if self._settings.softmax_correction else None
                sides[language] = BatchText(rows, len(present), words)
                targets[language] = DecoderTarget(sources, inputs, outputs, scored, offsets)
        predictions = sum(int(target.scored.sum()) for target in targets.values())
        return Loss(self.model(sides, targets, dropout), predictions) if targets else None

    def _draw_routes(
        self, batch: Sequence[Sentences], rng: np.random.Generator
    ) -> tuple[Routes, list[bool]]:
        """The routes and directions of a batch, among the languages that it has."""
        present = [language for language, side in enumerate(batch) if len(side.ids)]
        # Shifts around a ring of the languages use each one equally often as a source.
        translations = rng.permutation(range(1, len(present)))[: self._settings.translation_sources]
        shifts = [0, *translations]  # 0 is reconstruction
        routes = {
            target: [present[(place + shift) % len(present)] for shift in shifts]
            for place, target in enumerate(present)
        }
        return routes, draw_directions(self._settings.directions, rng)

    def _dropout(self, rate: float, rng: np.random.Generator) -> TableDropout:
        size = self._settings.size
        return lambda _language, _role, rows: fresh_mask((len(rows), size), rate, rng, self._device)


def _scoring_probabilities(side: Sentences, size: int, subsample: float | None) -> np.ndarray:
    """For each id, the probability that its prediction enters the loss. All words are read.

    It is sqrt(subsample / relative frequency), as in Mikolov et al. 2013.
    """
    if subsample is None:
        return np.ones(size)
    counts = np.bincount(side.enclose(BOS, EOS).ids, minlength=size)
    return np.minimum(1, np.sqrt(subsample * counts.sum() / np.maximum(counts, 1)))
