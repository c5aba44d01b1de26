"""Training's losses and speed as plain lines, for a job's log or for --verbose."""

import logging
import time
from collections.abc import Mapping
from datetime import timedelta

log = logging.getLogger(__name__)

_SECONDS_BETWEEN_LINES = 20


class LogLines:
    def __init__(self, batches_per_epoch: int, done: int) -> None:
        self._per_epoch = batches_per_epoch
        self._first = self._done = done
        self._started = self._reported = time.monotonic()
        self._loss, self._predictions, self._tokens = 0.0, 0, 0

    def add_loss(self, loss: float, predictions: int) -> None:
        self._loss += loss
        self._predictions += predictions

    def end_batch(self, tokens: int, total: int, dev: Mapping[str, float], fresh: bool) -> None:
        """Count a batch, and report if a line is due or the `dev` scores are `fresh`."""
        self._done += 1
        self._tokens += tokens
        now = time.monotonic()
        if not fresh and now - self._reported < _SECONDS_BETWEEN_LINES:
            return
        left = (now - self._started) / (self._done - self._first) * (total - self._done)
        parts = [
            f"epoch {self._done / self._per_epoch:.2f}/{total / self._per_epoch:.4g}",
            f"loss {self._loss / max(1, self._predictions):.3f}",
            *(
                f"{name.replace('_', ' ')} {value:.4g}"
                for name, value in dev.items()
                if name.startswith("dev")
            ),
            f"{self._tokens / max(now - self._reported, 1e-6):,.0f} tokens/s",
            f"{timedelta(seconds=round(left))} left",
        ]
        log.info(" | ".join(parts))
        self._reported = now
        self._loss, self._predictions, self._tokens = 0.0, 0, 0
