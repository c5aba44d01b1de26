"""Opening a user's file, and the one normal form that its text is brought to."""

import io
import lzma
import shutil
import tarfile
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from lexbridge.errors import LexbridgeError

_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u00ad"))  # a stray byte-order mark, a soft hyphen
_DAMAGE = (OSError, EOFError, lzma.LZMAError, zlib.error, tarfile.TarError, zipfile.BadZipFile)
LONGEST_LINE = 1 << 24  # characters


@contextmanager
def open_bytes(path: Path, member: str | None = None) -> Iterator[IO[bytes]]:
    """Open a local file, decompressing it if its name ends in .gz, .bz2 or .xz.

    A `member` of a zip or tar archive is read in place: nothing is ever unpacked to disk.
    """
    import smart_open  # here, so that a machine that only trains doesn't need it

    try:
        if member is None:
            with smart_open.open(path.absolute(), "rb") as stream:  # absolute: never a URL
                yield stream
        elif path.suffix.lower() == ".zip":
            with zipfile.ZipFile(path) as zipped:
                if member not in zipped.namelist():
                    raise LexbridgeError(f"{path} holds no file called {member}.")
                with zipped.open(member) as stream:
                    yield stream
        else:
            with tarfile.open(path) as tar:
                found = (each for each in tar if each.isfile() and Path(each.name) == Path(member))
                if (entry := next(found, None)) is None:
                    raise LexbridgeError(f"{path} holds no file called {member}.")
                yield tar.extractfile(entry) or io.BytesIO()
    except _DAMAGE as error:
        cause = getattr(error, "strerror", None) or error
        raise LexbridgeError(f"Can't read {path}: {cause}.") from error


def read_lines(
    path: Path, encoding: str | None = None, hint: str = "", member: str | None = None
) -> Iterator[str]:
    """Yield the lines of a text file, as `stream_lines` does."""
    with open_bytes(path, member) as stream:
        yield from stream_lines(stream, str(path), encoding, hint)


def stream_lines(
    stream: IO[bytes], name: str, encoding: str | None = None, hint: str = ""
) -> Iterator[str]:
    """LF and CRLF end a line. A lone CR does only in a file that has no other line ends.

    `hint` is added to the message for a file that is not text in that encoding.
    """
    remedy = f"Save it as UTF-8, or name its `encoding` (--encoding). {hint}".strip()
    try:
        text = io.TextIOWrapper(stream, encoding or "utf-8-sig", newline="\n")
        for number, line in enumerate(iter(lambda: text.readline(LONGEST_LINE), ""), 1):
            if "\0" in line:
                raise LexbridgeError(f"{name} holds NUL bytes, as UTF-16 does. {remedy}")
            if len(line) == LONGEST_LINE:
                raise LexbridgeError(
                    f"{name}, line {number}: a line may have at most {LONGEST_LINE:,} characters."
                )
            if number == 1 and not line.endswith("\n"):
                yield from line.removesuffix("\r").split("\r")
            else:
                yield line.rstrip("\r\n")
    except UnicodeError as error:
        raise LexbridgeError(f"{name} is not {encoding or 'UTF-8'} text. {remedy}") from error
    except LookupError as error:
        raise LexbridgeError(f"Can't read {name}: unknown `encoding` {encoding!r}.") from error


def copy_unpacked(origin: Path, copy: Path) -> None:
    with open_bytes(origin) as packed, copy.open("wb") as plain:
        shutil.copyfileobj(packed, plain)


def compose(text: str) -> str:
    """Give each accented letter one spelling (NFC)."""
    return unicodedata.normalize("NFC", text)


def clean(text: str) -> str:
    """Compose accents, and turn each run of white space of any kind into one space."""
    return " ".join(compose(text.translate(_INVISIBLE)).split())
