"""One offline HTML page, put together from blocks. The template escapes all of their text.

Learning curves are drawn as inline SVG, so that no plotting library is needed.
"""

import base64
import gzip
import io
import json
import math
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import jinja2
import regex

from lexbridge import __version__
from lexbridge.atomic import writing
from lexbridge.corpus.text import needs_segmenting

History = Sequence[Mapping[str, float]]

# Their numbers share no factor, so two lines of one colour have other dashes and markers.
_COLOURS = ("#1f77b4", "#e69f00", "#009e73", "#d62728", "#9467bd", "#56c4e9", "#7f7f7f")
_DASHES = ("none", "7 3", "2 3", "9 3 2 3")
_MARKERS = "os^Dv"
_RIGHT_TO_LEFT = regex.compile(r"[\p{Bidi_Class=R}\p{Bidi_Class=AL}]")
_LEFT, _TOP, _WIDTH, _HEIGHT = 60, 10, 400, 220  # of the area inside the axes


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
    blocks: Sequence[Block]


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
    templates.filters["packed"] = _packed
    shown = [section for section in sections if section.blocks]
    page = templates.get_template("page.html").generate(
        title=title,
        summary=summary,
        holds=holds,
        notes=notes,
        sections=shown,
        searchable=any(block.kind == "dictionary" for part in shown for block in part.blocks),
        version=__version__,
    )
    with writing(path) as file:
        file.writelines(page)


def _packed(data: object) -> str:
    """JSON, compressed, in base 64."""
    packed = io.BytesIO()
    with gzip.GzipFile(mode="wb", compresslevel=3, fileobj=packed, mtime=0) as file:
        file.writelines(map(str.encode, _json_parts(data)))
    return base64.b64encode(packed.getbuffer()).decode()


def _json_parts(data: object) -> Iterator[str]:
    """A dict's values one by one, as a Bible's JSON is large. Its keys must be strings."""
    if isinstance(data, dict) and data:
        for n, (key, value) in enumerate(data.items()):
            yield from ("," if n else "{", json.dumps(key), ":")
            yield from _json_parts(value)
        yield "}"
    else:
        yield json.dumps(data, ensure_ascii=False, separators=(",", ":"))


def writing_direction(texts: Iterable[str]) -> str:
    """HTML's `dir` for one language. Its first letter is no guide: that may begin a Latin name."""
    words = [word for text in texts for word in text.split()]
    leftwards = sum(1 for word in words if _RIGHT_TO_LEFT.search(word))
    return "rtl" if 4 * leftwards > len(words) else "ltr"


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


def example_blocks(
    examples: Mapping[str, Sequence[tuple[str, str, Collection[str]]]],
) -> list[Block]:
    """Under each caption, a sentence's versions: a name, the text, and the terms to mark.

    The first version is the source, and all others are in one other language.
    """
    source = writing_direction(versions[0][1] for versions in examples.values())
    target = writing_direction(
        text for versions in examples.values() for _, text, _ in versions[1:]
    )
    blocks = []
    for caption, versions in examples.items():
        rows = [
            (name, marked(text, terms), target if n else source)
            for n, (name, text, terms) in enumerate(versions)
        ]
        blocks.append(Block("example", {"versions": rows}, caption))
    return blocks


def picture(png: bytes, caption: str) -> Block:
    return Block(
        "picture", {"png": base64.b64encode(png).decode(), "description": caption}, caption
    )


def line_style(number: int) -> dict[str, str]:
    """The colour and marker of a picture's nth line, as matplotlib names them."""
    return {"color": _COLOURS[number % len(_COLOURS)], "marker": _MARKERS[number % len(_MARKERS)]}


def history_of(record: Mapping[str, Any]) -> History:
    """A training record's scores, or those of the neural model among its parts."""
    return record.get("parts", {}).get("neural", record).get("history", [])


def learning_curves(
    runs: Mapping[str, History], score: str, caption: str, order: Sequence[str] = ()
) -> list[Block]:
    """One picture, of the runs that recorded `score`; or none. `order` fixes each run's colour."""
    curves = {
        name: [point[score] for point in history]
        for name, history in runs.items()
        if history and score in history[0]
    }
    finite = [value for values in curves.values() for value in values if math.isfinite(value)]
    if not finite:
        return []
    ticks = _ticks(min(finite), max(finite))

    def x(share: float) -> float:
        return round(_LEFT + _WIDTH * share, 1)

    def y(value: float) -> float:
        return round(_TOP + _HEIGHT * (ticks[-1] - value) / (ticks[-1] - ticks[0]), 1)

    numbers = {name: number for number, name in enumerate(dict.fromkeys([*order, *runs]))}
    lines = [
        {
            "name": name,
            "colour": line_style(numbers[name])["color"],
            "dashes": _DASHES[numbers[name] % len(_DASHES)],
            "points": [
                (x(n / len(values)), y(value))
                for n, value in enumerate(values, 1)
                if math.isfinite(value)
            ],
        }
        for name, values in curves.items()
    ]
    content = {
        "lines": lines,
        "x_ticks": [(x(percent / 100), str(percent)) for percent in range(0, 101, 25)],
        "y_ticks": [(y(tick), f"{tick:g}") for tick in ticks],
        "y_label": score.replace("_", " ").capitalize(),
    }
    return [Block("curves", content, caption)]


def _ticks(low: float, high: float) -> list[float]:
    """Two to seven round numbers at even steps, which enclose `low` and `high`."""
    rough = (high - low or 1) / 5
    power = 10 ** math.floor(math.log10(rough))
    step = next(factor * power for factor in (1, 2, 5, 10) if factor * power >= rough)
    first = math.floor(low / step)
    return [n * step for n in range(first, max(math.ceil(high / step), first + 1) + 1)]
