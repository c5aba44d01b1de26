"""Where text is, and what a reader makes of it."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath
from typing import IO, NamedTuple

from lexbridge.formats.reading import Archive, is_pipe, open_bytes, spooled, stream_lines

TABLES = (".csv", ".tsv", ".tab", ".xlsx", ".xlsm")
SOURCE, TARGET = "source", "target"  # label the sides of a bilingual file that doesn't name them
ORIGINAL = "original"  # labels the source of a file whose target is in the same language
ROLES = (SOURCE, TARGET, ORIGINAL)


@dataclass
class Labels:
    """A file's own names for its languages, and what one pass over it shows about them."""

    files: "dict[str, Source]"
    counts: Counter[str] = field(default_factory=Counter)  # of texts, in the order met
    together: set[tuple[str, ...]] = field(default_factory=set)  # labels that share a unit
    samples: dict[str, list[str]] = field(default_factory=lambda: defaultdict(list))
    units: "list[Unit] | None" = None  # all of them, if they are few enough to save a second pass


@dataclass(frozen=True)
class Source:
    path: Path  # a file, a folder or an archive
    member: str | None = None  # a file in the archive at `path`; or a folder, if it ends in /
    column: str | int | None = None  # a header or a label; or a position from 1, or -1 for the last
    sheet: str | None = None
    encoding: str | None = None
    shown: str | None = field(default=None, compare=False)  # in messages, in place of `path`
    archive: Archive | None = field(default=None, compare=False)  # `path`, if it is already open
    labels: Labels | None = field(default=None, compare=False, repr=False)  # if already surveyed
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
        return path.with_suffix("") if path.suffix.lower() in (".gz", ".bz2", ".xz") else path

    @property
    def suffix(self) -> str:
        return self.file.suffix.lower()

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

    def open(self) -> AbstractContextManager[IO[bytes]]:
        return open_bytes(self.path, self.member, self.archive)

    def lines(self) -> Iterator[str]:
        with self.open() as stream:
            yield from stream_lines(stream, str(self), self.encoding)


class Unit(NamedTuple):
    """What a reader yields: a sentence, uncleaned, in each language that the file has for it.

    `texts` is keyed by the file's own labels for its languages. A bilingual format has its source
    first, and a format that holds one language uses the label "".
    """

    ref: str
    texts: dict[str, str]
    key: str = ""  # for formats that are not joined by position
    left_out: Mapping[str, str] = {}  # by label: the reason why that text is not to be used
