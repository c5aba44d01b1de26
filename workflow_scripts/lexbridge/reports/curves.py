"""Learning curves."""

import base64
import io
from collections.abc import Mapping, Sequence
from typing import Any

from lexbridge.reports.page import Block

History = Sequence[Mapping[str, float]]


def picture(png: bytes, caption: str) -> Block:
    return Block(
        "picture", {"png": base64.b64encode(png).decode(), "description": caption}, caption
    )


def history_of(record: Mapping[str, Any]) -> History:
    """A training record's scores, or those of the neural model among its parts."""
    return record.get("parts", {}).get("neural", record).get("history", [])


def learning_curves(runs: Mapping[str, History], score: str, caption: str) -> list[Block]:
    """One picture, of the runs that recorded `score`; or none."""
    from matplotlib.figure import Figure

    lines = {
        name: [own[score] for own in run] for name, run in runs.items() if run and score in run[0]
    }
    if not lines:
        return []
    figure = Figure(figsize=(6, 3.6), layout="constrained")
    axes = figure.subplots()
    for number, (name, values) in enumerate(lines.items()):
        shares = [100 * n / len(values) for n in range(1, len(values) + 1)]
        axes.plot(shares, values, marker="os^Dv<>"[number % 7], markersize=4, label=name)
    axes.set(xlabel="Share of the run, in %", ylabel=score.replace("_", " ").capitalize())
    axes.set_xlim(0, 103)
    axes.grid(alpha=0.3)
    figure.legend(loc="outside right upper", fontsize="small", frameon=False)
    png = io.BytesIO()
    figure.savefig(png, format="png", dpi=130)
    return [picture(png.getvalue(), caption)]
