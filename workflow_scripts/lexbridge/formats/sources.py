"""Where a user's text is, how it is opened and read line by line, and its one normal form."""

import atexit
import io
import lzma
import posixpath
import re
import shutil
import sys
import tarfile
import tempfile
import unicodedata
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import IO, TYPE_CHECKING, NamedTuple

from lexbridge.corpus.codes import Pair, full_code
from lexbridge.corpus.segments import RANGE
from lexbridge.errors import LexbridgeError

if TYPE_CHECKING:
    from lexbridge.formats.texts import Labels

LONGEST_LINE = 1 << 24  # characters; also of a cell, a segment or a message
NAME_THE_ENCODING = "Save it as UTF-8, or name its `encoding` (--encoding)."

SOURCE, TARGET = "source", "target"  # label the sides of a bilingual file that doesn't name them
ORIGINAL = "original"  # labels the source of a file whose target is in the same language
ROLES = (SOURCE, TARGET, ORIGINAL)
FUZZY = "marked fuzzy"  # the reason for leaving out a translation that awaits review

_INVISIBLE = re.compile("[\ufeff\u00ad]")  # a stray byte-order mark, a soft hyphen
_COLOUR = re.compile(r"\x1b\[[\d;]*m")
_DAMAGE = (
    *(OSError, EOFError, lzma.LZMAError, zlib.error, tarfile.TarError, zipfile.BadZipFile),
    *(UnicodeDecodeError, NotImplementedError),  # from a zip file's names and version
)
_COMPRESSED = (".gz", ".bz2", ".xz")
_ARCHIVES = (".zip", ".tar", ".tgz", ".tar.gz", ".tar.bz2", ".tar.xz")


class Archive:
    """A zip or tar file. Its members are read in place: nothing is ever unpacked to disk."""

    def __init__(self, path: Path, opened: zipfile.ZipFile | tarfile.TarFile) -> None:
        self._path, self._opened = path, opened

    def names(self) -> list[str]:
        """The plain files in it. Links are never followed."""
        if isinstance(self._opened, zipfile.ZipFile):
            return [name for name in self._opened.namelist() if name and not name.endswith("/")]
        return [posixpath.normpath(entry.name) for entry in self._opened if entry.isfile()]

    def open(self, member: str) -> IO[bytes]:
        if isinstance(self._opened, zipfile.ZipFile):
            try:
                return self._opened.open(member)
            except RuntimeError as error:  # a password, or an unknown kind of compression
                raise LexbridgeError(
                    f"Can't read {member} in {self._path}: {error}. Unpack it first."
                ) from error
            except KeyError:
                pass
        else:
            wanted = posixpath.normpath(member)
            for entry in self._opened:
                if entry.isfile() and posixpath.normpath(entry.name) == wanted:
                    return self._opened.extractfile(entry) or io.BytesIO()
        raise LexbridgeError(f"{self._path} holds no file called {member}.")


@dataclass(frozen=True)
class Source:
    path: Path  # a file, a folder or an archive
    member: str | None = None  # a file in the archive at `path`; or a folder, if it ends in /
    column: str | int | None = None  # a header or a label; or a position from 1, or -1 for the last
    sheet: str | None = None
    encoding: str | None = None
    to_check: bool = False  # whether XLIFF's machine drafts, and inline codes that differ, are read
    shown: str | None = field(default=None, compare=False)  # in messages, in place of `path`
    archive: Archive | None = field(default=None, compare=False)  # `path`, if it is already open
    labels: "Labels | None" = field(default=None, compare=False, repr=False)  # once surveyed
    # If several texts are read one after another: this language's source in each, or None where
    # it has none, by the name that their references begin with.
    joined: "Mapping[str, Source | None]" = field(default_factory=dict, compare=False, repr=False)

    def __str__(self) -> str:
        name = self.shown or str(self.path)
        return f"{name} ({self.member})" if self.member else name

    @property
    def file(self) -> PurePosixPath:
        """The file's path, without an ending for compression."""
        path = PurePosixPath(self.member or self.path.as_posix())
        return path.with_suffix("") if path.suffix.lower() in _COMPRESSED else path

    @property
    def suffix(self) -> str:
        return self.file.suffix.lower()

    @property
    def is_container(self) -> bool:
        """Whether it is a folder, an archive, or a folder in an archive."""
        if self.member is not None:
            return self.member.endswith("/")
        return self.path.is_dir() or self.path.name.lower().endswith(_ARCHIVES)

    @property
    def paths(self) -> list[Path]:
        """Every file, folder or archive that is read."""
        return [source.path for source in self.joined.values() if source] or [self.path]

    def within(self, name: str) -> "Source | None":
        """One of the `joined` sources, under the settings that have been made for them all."""
        if not (source := self.joined[name]):
            return None
        return replace(
            source,
            member=self.member or source.member,
            column=self.column or source.column,
            sheet=self.sheet or source.sheet,
            encoding=self.encoding or source.encoding,
        )

    def rereadable(self) -> "Source":
        """The same, but with a pipe's content kept in a temporary file."""
        if not is_pipe(self.path):
            return self
        shown = "standard input" if str(self.path) == "-" else str(self.path)
        return replace(self, path=spooled(self.path), shown=shown)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The file's bytes. A compressed file is unpacked as it is read."""
        with _naming_damage(self.path), ExitStack() as stack:
            stream: IO[bytes]
            if self.member is None:
                stream = stack.enter_context(self.path.open("rb"))
            else:
                archive = self.archive or stack.enter_context(open_archive(self.path))
                stream = stack.enter_context(archive.open(self.member))
            suffix = posixpath.splitext(self.member or self.path.name)[1].lower()
            if suffix in _COMPRESSED:
                from smart_open.compression import compression_wrapper  # slow to import

                stream = stack.enter_context(compression_wrapper(stream, "rb", suffix))
            yield stream

    def read_whole(self, limit: int) -> bytes:
        """For formats that can't be streamed. `limit` is in bytes."""
        content = io.BytesIO()
        with self.open() as stream:
            while chunk := stream.read(1 << 20):
                content.write(chunk)
                if content.tell() > limit:
                    raise LexbridgeError(f"{self} is too large: over {limit >> 20} MiB. Split it.")
        return content.getvalue()

    def lines(self, remedy: str = NAME_THE_ENCODING) -> Iterator[str]:
        with self.open() as stream:
            yield from stream_lines(stream, str(self), self.encoding, remedy)


class Unit(NamedTuple):
    """What a reader yields: a sentence, uncleaned, in each language that the file has for it.

    `texts` is keyed by the file's own labels for its languages. A bilingual format has its source
    first, and a format that holds one language uses the label "".
    """

    ref: str
    texts: dict[str, str]
    key: str = ""  # for formats that are not joined by position
    left_out: Mapping[str, str] = {}  # by label: the reason why that text is not to be used

    @classmethod
    def of_message(cls, ref: str, key: str, labels: Pair, texts: Pair, reason: str) -> "Unit":
        """A source and its translation, which is left out if there is a `reason`."""
        source, target = labels
        if full_code(source) == full_code(target):
            source = ORIGINAL
        if reason:
            return cls(ref, {source: texts[0], target: ""}, key, {target: reason})
        return cls(ref, {source: texts[0], target: texts[1]}, key)


@contextmanager
def open_archive(path: Path) -> Iterator[Archive]:
    is_zip = path.suffix.lower() == ".zip"
    with _naming_damage(path), zipfile.ZipFile(path) if is_zip else tarfile.open(path) as opened:
        yield Archive(path, opened)


def is_pipe(path: Path) -> bool:
    """Whether it can be read only once. `-` is standard input."""
    return str(path) in ("-", "/dev/stdin") or path.is_fifo() or path.is_char_device()


def spooled(path: Path) -> Path:
    """A copy of a pipe's content, which lasts until the program ends; or else `path` itself."""
    if not is_pipe(path):
        return path
    folder = tempfile.mkdtemp(prefix="lexbridge-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    copy = Path(folder, f"piped{''.join(path.suffixes)}")
    with _naming_damage(path), ExitStack() as stack:
        pipe = sys.stdin.buffer if str(path) == "-" else stack.enter_context(path.open("rb"))
        shutil.copyfileobj(pipe, stack.enter_context(copy.open("wb")))
    return copy


def read_lines(path: Path) -> Iterator[str]:
    return Source(path).lines()


def stream_lines(
    stream: IO[bytes], name: str, encoding: str | None = None, remedy: str = NAME_THE_ENCODING
) -> Iterator[str]:
    """LF and CRLF end a line. A lone CR does only in a file that has no other line ends.

    `remedy` ends the message for a file that is not text in that encoding.
    """
    lines = decoded(stream, name, encoding or "UTF-8", remedy, LONGEST_LINE)
    for number, line in enumerate(lines, 1):
        if "\0" in line:
            raise LexbridgeError(f"{name} holds NUL bytes, as UTF-16 does. {remedy}")
        if len(line) == LONGEST_LINE:
            raise too_large(f"{name}, line {number}", "line")
        if number > 1:
            yield line.rstrip("\r\n")
        elif line.endswith("\n"):
            yield line.removeprefix("\ufeff").rstrip("\r\n")
        elif line := line.removeprefix("\ufeff"):
            yield from line.removesuffix("\r").split("\r")


def decoded(stream: IO[bytes], name: str, encoding: str, remedy: str, most: int) -> Iterator[str]:
    """Yield each line with its end, in pieces of at `most` so many characters."""
    number = 1
    try:
        text = io.TextIOWrapper(stream, encoding, newline="\n")
        while piece := text.readline(most):
            number += piece.endswith("\n")
            yield piece
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):  # it has the block that was being decoded
            number += error.object[: error.start].count(b"\n")
        raise LexbridgeError(
            f"{name}, line {number}: this is not {encoding} text. {remedy}"
        ) from error
    except LookupError as error:
        raise LexbridgeError(f"Can't read {name}: unknown `encoding` {encoding!r}.") from error


def too_large(where: str, what: str) -> LexbridgeError:
    return LexbridgeError(
        f"{where}: too large. A {what} may have at most {LONGEST_LINE:,} characters."
    )


def paired_surrogates(text: str) -> str:
    """Mend text that was written as UTF-16 escapes, where half a character may stand alone."""
    if text.isascii():
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def compose(text: str) -> str:
    """Give each accented letter one spelling (NFC)."""
    return unicodedata.normalize("NFC", text)


def without_colours(text: str) -> str:
    """Drop a terminal's colour codes, whose last letter would join the next word."""
    return _COLOUR.sub("", text) if "\x1b" in text else text


def clean(text: str) -> str:
    """Compose accents, and turn each run of white space of any kind into one space."""
    text = without_colours(text)
    if not text.isascii():
        text = compose(_INVISIBLE.sub("", text))
    return " ".join(text.split())


def read_plain(source: Source) -> Iterator[Unit]:
    for number, line in enumerate(source.lines(), 1):
        yield Unit(str(number), {"": RANGE if line.strip() == RANGE else line})


@contextmanager
def _naming_damage(path: Path) -> Iterator[None]:
    try:
        yield
    except _DAMAGE as error:
        cause = getattr(error, "strerror", None) or error
        raise LexbridgeError(f"Can't read {path}: {cause}.") from error
