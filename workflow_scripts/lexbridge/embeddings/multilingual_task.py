"""What the encoder-decoder is asked to generate from what: the paper's objective and its levers."""

from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import torch

from lexbridge.corpus.prepared import Corpus
from lexbridge.corpus.sentences import BOS, EOS, RESERVED, Sentences, shifted, total_lengths
from lexbridge.embeddings.aids import Aids
from lexbridge.embeddings.encoder_decoder import EncoderDecoder, Side, TableDropout, Target
from lexbridge.evaluation.retrieval import retrieval_accuracy
from lexbridge.settings.methods import EncoderDecoderSettings
from lexbridge.training.batching import draw_directions, length_batches
from lexbridge.training.device import Device
from lexbridge.training.dropout import fresh_mask
from lexbridge.training.loop import Loss, mean_loss
from lexbridge.training.softmax import draw_candidates

Routes = Mapping[int, Sequence[int]]  # target language -> the source languages it attends to


class MultilingualTask:
    """Generate each sentence in every language from every language, and from itself (eq. 12)."""

    def __init__(
        self,
        corpus: Corpus,
        settings: EncoderDecoderSettings,
        device: Device,
        seed: int,
        aids: Aids | None = None,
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
            aids=aids,
        )
        if settings.start == "copying":
            self.model.start_copying()
        self.lengths = total_lengths(corpus.train)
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
        routes, directions = self._draw(batch, rng)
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
            if loss := self.loss(batch, *self._draw(batch, rng), None, rng):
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
            words = Sentences(local[2:], sentences.lengths)
            sides[language] = Side(present, len(present), words)
            if language not in routes:
                continue
            inputs, outputs = shifted(words.enclose(local[0], local[1]), directions)
            sources, pairs = routes[language], inputs.owners % len(words)
            scored = np.stack([batch[source].lengths[pairs] > 0 for source in sources])
            shares = [self._settings.reconstruction if s == language else 1 for s in sources]
            probabilities = np.outer(shares, self._probabilities[language][present[outputs]])
            scored &= rng.random(scored.shape) < probabilities
            if scored.any():
                samples = self._settings.softmax_samples
                rows, offsets = draw_candidates(present, self._sizes[language], samples, rng)
                offsets = offsets if self._settings.softmax_correction else None
                sides[language] = Side(rows, len(present), words)
                targets[language] = Target(sources, inputs, outputs, scored, offsets)
        predictions = sum(int(target.scored.sum()) for target in targets.values())
        return Loss(self.model(sides, targets, dropout), predictions) if targets else None

    def _draw(
        self, batch: Sequence[Sentences], rng: np.random.Generator
    ) -> tuple[Routes, list[bool]]:
        """The routes and directions of a batch, among the languages that it has."""
        present = [language for language, side in enumerate(batch) if len(side.ids)]
        # Shifts around a ring of the languages use each one equally often as a source.
        shifts = [0, *rng.permutation(range(1, len(present)))[: self._settings.translation_sources]]
        routes = {
            target: [present[(place + shift) % len(present)] for shift in shifts]
            for place, target in enumerate(present)
        }
        return routes, draw_directions(self._settings.directions, rng)

    def _dropout(self, rate: float, rng: np.random.Generator) -> TableDropout:
        size = self._settings.size
        return lambda _language, _role, rows: fresh_mask((len(rows), size), rate, rng, self._device)


def _scoring_probabilities(side: Sentences, size: int, subsample: float | None) -> np.ndarray:
    """For each id, the probability that its prediction enters the loss. All words are read."""
    if subsample is None:
        return np.ones(size)
    counts = np.bincount(side.enclose(BOS, EOS).ids, minlength=size)
    return np.minimum(1, np.sqrt(subsample * counts.sum() / np.maximum(counts, 1)))
