"""The papers' figures. They come from other data than ours, so they are a guide only."""

from collections.abc import Iterable

# Wada, Iwata and Matsumoto: P@1
_METHODS = ("sentence_id", "encoder_decoder")
_TABLE_1 = {
    ("en ja", "ja-en"): (39.1, 47.2),
    ("en es", "es-en"): (53.7, 65.3),
    ("en es fr it", "es-en"): (54.7, 65.3),
    ("en es fr it", "fr-en"): (47.4, 58.3),
    ("en es fr it", "it-en"): (49.4, 59.7),
    ("en es fr it", "es-fr"): (63.2, 70.9),
    ("en es fr it", "es-it"): (60.7, 68.7),
    ("en es fr it", "fr-it"): (63.3, 69.9),
}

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
