"""Opening a user's file, and the one normal form that its text is brought to."""

import io
import lzma
import unicodedata
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from lexbridge.errors import LexbridgeError

_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u00ad"))  # a stray byte-order mark, a soft hyphen


@contextmanager
def open_bytes(path: Path) -> Iterator[BinaryIO]:
    """Open a local file, decompressing it if its name ends in .gz, .bz2 or .xz."""
    import smart_open  # here, so that a machine that only trains doesn't need it

    try:
        with smart_open.open(path.absolute(), "rb") as stream:  # absolute: never taken for a URL
            yield stream
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        cause = getattr(error, "strerror", None) or error
        raise LexbridgeError(f"Can't read {path}: {cause}.") from error


def read_lines(path: Path, encoding: str | None = None, hint: str = "") -> Iterator[str]:
    """Yield the lines of a text file. LF, CRLF and CR end a line.

    `hint` is added to the message for a file that is not text in that encoding.
    """
    remedy = f"Save it as UTF-8, or name its `encoding`. {hint}".strip()
    with open_bytes(path) as stream:
        try:
            for line in io.TextIOWrapper(stream, encoding or "utf-8-sig"):
                if "\0" in line:
                    raise LexbridgeError(f"{path} holds NUL bytes, as UTF-16 does. {remedy}")
                yield line.rstrip("\n")
        except UnicodeError as error:
            raise LexbridgeError(f"{path} is not {encoding or 'UTF-8'} text. {remedy}") from error
        except LookupError as error:
            raise LexbridgeError(f"Can't read {path}: unknown `encoding` {encoding!r}.") from error


def compose(text: str) -> str:
    """Give each accented letter one spelling (NFC)."""
    return unicodedata.normalize("NFC", text)


def clean(text: str) -> str:
    """Compose accents, and turn each run of white space of any kind into one space."""
    return " ".join(compose(text.translate(_INVISIBLE)).split())
