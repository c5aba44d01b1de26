"""A progress bar for gensim's trainers."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager

from gensim.models.callbacks import CallbackAny2Vec

from lexbridge.progress import bar


class _AfterEpoch(CallbackAny2Vec):
    def __init__(self, advance: Callable[[], object]) -> None:
        self._advance = advance

    def on_epoch_end(self, model: object) -> None:
        self._advance()


@contextmanager
def epoch_bar(epochs: int) -> Iterator[list[CallbackAny2Vec]]:
    """Yield a trainer's `callbacks`."""
    with bar(epochs) as advance:
        yield [_AfterEpoch(advance)]
