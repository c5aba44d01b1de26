"""BLEU against the number of in-domain pairs."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

from lexbridge.atomic import replacing


def draw_figure3(path: Path, rows: Iterable[Mapping[str, Any]], title: str) -> None:
    """`rows` have `system`, `pairs` and `bleu`."""
    from matplotlib.figure import Figure

    lines: dict[str, dict[int, float]] = {}
    for row in rows:
        lines.setdefault(row["system"], {})[int(row["pairs"])] = float(row["bleu"])
    figure = Figure(figsize=(6, 4), layout="constrained")
    axes = figure.subplots()
    for number, (system, points) in enumerate(lines.items()):
        pairs, scores = zip(*sorted(points.items()), strict=True)
        if pairs == (0,):
            axes.axhline(scores[0], linestyle=":", color="grey", label=system)
        else:
            axes.plot(pairs, scores, marker="os^Dv<>"[number % 7], label=system)
    sizes = sorted({pairs for points in lines.values() for pairs in points if pairs})
    axes.set(xscale="log", xlabel="In-domain pairs", ylabel="BLEU", ylim=(0, None))
    axes.set_title(title, parse_math=False)
    axes.set_xticks(sizes, [f"{size:,}" for size in sizes])
    axes.minorticks_off()
    axes.grid(alpha=0.3)
    axes.legend()
    with replacing(path) as scratch:
        figure.savefig(scratch, format="png", dpi=150)
