"""Progress bars, for a person who is watching a terminal."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_title: ContextVar[str | None] = ContextVar("title", default=None)


@contextmanager
def titled(title: str) -> Iterator[None]:
    """Name the work in hand. Bars show only under a title, so a workflow job has none."""
    token = _title.set(title)
    try:
        yield
    finally:
        _title.reset(token)


def is_watched() -> bool:
    return _title.get() is not None and sys.stderr.isatty()


@contextmanager
def bar(total: int, done: int = 0) -> Iterator[Callable[[], object]]:
    """Yield a function to call after each of `total` steps."""
    if not is_watched():
        yield lambda: None
        return
    from tqdm import tqdm

    layout = "{desc} {percentage:3.0f}% |{bar}| {remaining} left"
    with tqdm(
        desc=_title.get(), total=total, initial=done, bar_format=layout, leave=False
    ) as shown:
        yield shown.update
