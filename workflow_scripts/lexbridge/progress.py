"""Telling the person who runs a command what it is doing, and how long that will take."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

log = logging.getLogger(__name__)

_SECONDS_BETWEEN_LINES = 20
_title: ContextVar[str | None] = ContextVar("title", default=None)


@contextmanager
def reporting(*, verbose: bool = False) -> Iterator[None]:
    """Print the block's titles to standard error and, if `verbose`, all its log messages."""
    logger = logging.getLogger("lexbridge") if verbose else log
    handler, level = logging.StreamHandler(), logger.level
    handler.addFilter(lambda record: record.levelno < logging.WARNING)
    logger.addHandler(handler)
    logger.setLevel(logging.DEBUG if verbose else logging.INFO)
    try:
        yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)


@contextmanager
def titled(title: str) -> Iterator[None]:
    """Name the work in hand. Progress shows only under a title, so a workflow job has none."""
    log.info("%s", title)
    token = _title.set(title)
    try:
        yield
    finally:
        _title.reset(token)


@contextmanager
def bar(total: int, done: int = 0) -> Iterator[Callable[..., None]]:
    """Yield a function to call after each of `total` steps. It takes a new total, if there is one.

    A terminal gets a bar, and anything else a line now and then.
    """
    if _title.get() is None:
        yield lambda total=total: None
    elif not sys.stderr.isatty():
        yield _lines(total, done)
    else:
        from tqdm import tqdm

        layout = "  {percentage:3.0f}% |{bar}| {remaining} left"
        with tqdm(total=total, initial=done, bar_format=layout, leave=False) as shown:

            def step(total: int = total) -> None:
                shown.total = total
                shown.update()

            yield step


def _lines(total: int, first: int) -> Callable[..., None]:
    start = shown = time.monotonic()
    done = first

    def step(total: int = total) -> None:
        nonlocal done, shown
        done += 1
        if (now := time.monotonic()) - shown >= _SECONDS_BETWEEN_LINES:
            shown, left = now, (now - start) * max(0, total - done) / (done - first)
            log.info("  %d%%, %d:%02d left", 100 * done // total, *divmod(round(left), 60))

    return step
