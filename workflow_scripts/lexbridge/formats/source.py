"""Where one language's text is."""

from dataclasses import dataclass
from pathlib import Path

TABLES = (".csv", ".tsv", ".tab", ".xlsx")


@dataclass(frozen=True)
class Source:
    path: Path
    member: str | None = None  # a file inside the archive at `path`
    column: str | int | None = None  # a header; or a position from 1, or from -1 at the end
    sheet: str | None = None
    encoding: str | None = None

    def __str__(self) -> str:
        return f"{self.path} ({self.member})" if self.member else str(self.path)

    @property
    def kind(self) -> str:
        """The file name's ending, under any for compression."""
        name = Path((self.member or self.path.name).lower())
        return (name.with_suffix("") if name.suffix in (".gz", ".bz2", ".xz") else name).suffix


def is_line_by_line(source: Source) -> bool:
    return source.column is None and source.kind not in (".xml", ".tmx", *TABLES)
