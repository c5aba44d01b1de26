"""What a person sees of a running command: its progress, and no control code from their text."""

import logging
import re
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TextIO, cast

log = logging.getLogger(__name__)

_SECONDS_BETWEEN_LINES = 20
_title: ContextVar[str | None] = ContextVar("title", default=None)

# C0 but tab and newline, DEL, C1, and the surrogates that stand for a file name's raw bytes.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
# A progress bar, ours or a library's, begins a write by returning to its line.
_REDRAW = re.compile(r"\r|(\x1b\[A)+\Z")
# Colorama, which numba starts, writes this to a terminal at exit.
_RESET_COLOURS = "\x1b[0m"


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


def _printable(text: str) -> str:
    """Each control code as JSON escapes it, so that JSON still means the same."""
    return _CONTROL.sub(lambda code: f"\\u{ord(code[0]):04x}", text)


class _Guarded:
    """A text stream that writes no control code."""

    def __init__(self, stream: TextIO, *, bars: bool) -> None:
        self.stream, self._bars = stream, bars

    def write(self, text: str) -> int:
        if text == _RESET_COLOURS:
            return len(text)
        redraw = _REDRAW.match(text) if self._bars else None
        start = redraw.end() if redraw else 0
        self.stream.write(text[:start] + _printable(text[start:]))
        return len(text)

    def writelines(self, lines: Iterable[str]) -> None:
        for line in lines:
            self.write(line)

    def __getattr__(self, name: str) -> Any:
        return getattr(self.stream, name)


def guard_streams() -> None:
    """Guard all that this process prints from now on. A pipe too may end at a terminal."""
    sys.stdout = cast(TextIO, _Guarded(_unguarded(sys.stdout), bars=False))
    sys.stderr = cast(TextIO, _Guarded(_unguarded(sys.stderr), bars=True))


def exact_stdout() -> TextIO:
    """Standard output for a text that must stay as it is. Only a terminal is still guarded."""
    return sys.stdout if sys.stdout.isatty() else _unguarded(sys.stdout)


def _unguarded(stream: TextIO) -> TextIO:
    return stream.stream if isinstance(stream, _Guarded) else stream
