"""One offline HTML page, put together from blocks. The template escapes all of their text."""

import json
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import jinja2
import regex

from lexbridge import __version__
from lexbridge.atomic import write_text
from lexbridge.corpus.text import needs_segmenting


@dataclass(frozen=True)
class Cell:
    text: str
    interval: str = ""
    published: str = ""
    best: bool = False


@dataclass(frozen=True)
class Block:
    """`kind` names the macro of templates/blocks.html that shows `content`."""

    kind: str
    content: Mapping[str, Any]
    caption: str = ""


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block] = field(default_factory=list)


def table(
    header: Sequence[str], rows: Iterable[Iterable[Any]], caption: str = "", *, folded: bool = False
) -> Block:
    cells = [[cell if isinstance(cell, Cell) else Cell(str(cell)) for cell in row] for row in rows]
    return Block("table", {"header": header, "rows": cells, "folded": folded}, caption)


def flat_settings(settings: Mapping[str, Any], prefix: str = "") -> dict[str, str]:
    """Nested settings as text, under dotted keys."""
    flat: dict[str, str] = {}
    for key, value in settings.items():
        if isinstance(value, Mapping):
            flat |= flat_settings(value, f"{prefix}{key}.")
        else:
            flat[prefix + key] = value if isinstance(value, str) else json.dumps(value)
    return flat


def marked(text: str, terms: Collection[str]) -> list[tuple[str, bool]]:
    """The text in runs, each with whether it is one of `terms`."""
    if not terms:
        return [(text, False)]
    whole = r"(\L<terms>)" if needs_segmenting([text]) else r"(?<!\w)(\L<terms>)(?!\w)"
    runs = regex.split(whole, text, flags=regex.IGNORECASE, terms=list(terms))
    return [(run, n % 2 == 1) for n, run in enumerate(runs) if run]


def write_page(
    path: Path,
    title: str,
    notes: Sequence[str],
    sections: Iterable[Section],
    summary: str = "",
    holds: str = "",
) -> None:
    """`summary` stands under the title, and `notes` stand out. Empty sections are left out.

    `holds` tells whoever would pass the page on what it has of the user's text.
    """
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("lexbridge.reports"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {"ensure_ascii": False, "separators": (",", ":")}
    shown = [section for section in sections if section.blocks]
    page = templates.get_template("page.html").render(
        title=title,
        summary=summary,
        holds=holds,
        notes=notes,
        sections=shown,
        searchable=any(block.kind == "dictionary" for part in shown for block in part.blocks),
        version=__version__,
    )
    write_text(path, page)
