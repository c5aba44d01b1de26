"""Keeping the control codes in users' text from acting on a terminal."""

import re
import sys
from collections.abc import Iterable
from typing import Any, TextIO, cast

# C0 but tab and newline, DEL, C1, and the surrogates that stand for a file name's raw bytes.
_CONTROL = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")
# A progress bar, ours or a library's, begins a write by returning to its line.
_REDRAW = re.compile(r"\r|(\x1b\[A)+\Z")
# Colorama, which numba starts, writes this to a terminal at exit.
_RESET_COLOURS = "\x1b[0m"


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
