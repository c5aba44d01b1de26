"""The papers' figures and settings. The figures come from other data, so they are a guide only."""

import json
from collections.abc import Iterable
from pathlib import Path

import pandas as pd
import yaml

from lexbridge.experiments.tables import Recorded, write_table

# Wada, Iwata and Matsumoto: P@1
_METHODS = (
    "vecmap",
    "mnlm",
    "shared_lm",
    "procrustes",
    "rcsls",
    "xlm",
    "sentence_id",
    "encoder_decoder",
)
_TABLE_1 = {
    ("en ja", "ja-en"): (0.9, 0.0, 4.1, None, None, 0.0, 39.1, 47.2),
    ("en es", "es-en"): (0.2, 20.8, 16.9, 13.6, 14.8, 5.8, 53.7, 65.3),
    ("en es fr it", "es-en"): (0.2, 23.1, 25.9, 13.6, 14.8, 7.2, 54.7, 65.3),
    ("en es fr it", "fr-en"): (0.3, 20.0, 21.7, 13.2, 14.6, 12.1, 47.4, 58.3),
    ("en es fr it", "it-en"): (0.0, 17.1, 21.3, 7.5, 8.5, 6.7, 49.4, 59.7),
    ("en es fr it", "es-fr"): (0.0, 28.7, 36.7, 15.8, 16.5, 10.7, 63.2, 70.9),
    ("en es fr it", "es-it"): (0.0, 29.9, 36.8, 18.5, 16.8, 19.5, 60.7, 68.7),
    ("en es fr it", "fr-it"): (0.0, 31.7, 38.7, 17.1, 16.7, 8.7, 63.3, 69.9),
}
_ABLATIONS = ("encoder_decoder", "no_backward", "no_dropout", "no_tying", "no_reconstruction")
_TABLE_2 = {"en es fr it": (65.5, 63.9, 63.0, 55.6, 64.1), "en ja": (47.2, 46.2, 45.2, 38.4, 0.4)}

# Sato et al., JESC to ASPEC: BLEU at word and subword level, with 100,000 pairs
_TABLE_3 = {
    "out_domain": (4.36, 3.50),
    "in_domain": (10.09, 11.06),
    "fine_tuning": (5.30, 11.01),
    "domain_mixing": (17.98, 17.53),
    "linear": (18.18, 18.04),
    "llm": (23.65, 24.14),
}
_FIGURE_3_PAIRS = ("10000", "100000", "1000000", "2000000")
_FIGURE_3 = {
    "in_domain": (3.59, 10.09, 27.04, 37.73),
    "fine_tuning": (1.36, 5.30, 21.31, 26.37),
    "domain_mixing": (11.24, 17.98, 31.06, 36.54),
    "linear": (11.83, 18.18, 30.14, 37.32),
    "llm": (10.64, 23.65, 38.23, 40.19),
}


def published_bleu(system: str, level: str, table: str, pairs: str) -> float | None:
    """Table 3's figure, whatever `pairs` is; for Figure 3, the one at that size, if any."""
    if table.startswith("table3"):
        return dict(zip(("word", "subword"), _TABLE_3.get(system, ()), strict=False)).get(level)
    points = dict(zip(_FIGURE_3_PAIRS, _FIGURE_3.get(system, ()), strict=False))
    return points.get(pairs) if level == "word" else None


def published_p_at_1(method: str, languages: Iterable[str], pair: str) -> float | None:
    """The paper's figure for a method trained on `languages`, if it has one."""
    row = _TABLE_1.get((" ".join(sorted(languages)), pair), ())
    return dict(zip(_METHODS, row, strict=False)).get(method)


def published_ablation(method: str, languages: Iterable[str]) -> float | None:
    """Table 2's figure, which is the mean over the pairs of `languages`."""
    row = _TABLE_2.get(" ".join(sorted(languages)), ())
    return dict(zip(_ABLATIONS, row, strict=False)).get(method)


def hyperparameters(used: Recorded, paper: Path, out: Path) -> None:
    """A row for each setting in `used`, beside its value in the overlay `paper` if it has one."""
    published = _flattened(yaml.safe_load(paper.read_bytes()))
    rows = [
        {"setting": key, "used": _shown(value), "paper": _shown(published.get(key, ""))}
        | {"differs": "yes" if published.get(key, value) != value else ""}
        for key, value in _flattened(used).items()
    ]
    write_table(out, rows, ["setting", "used", "paper", "differs"])


def _flattened(settings: Recorded) -> dict:
    """Keyed by dotted names."""
    return pd.json_normalize(settings).to_dict("records")[0]


def _shown(value: object) -> str:
    return value if isinstance(value, str) else json.dumps(value)
