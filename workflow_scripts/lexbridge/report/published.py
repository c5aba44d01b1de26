"""P@1 in Table 1 of Wada, Iwata and Matsumoto, on their Bibles and their test words."""

from collections.abc import Iterable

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


def published_p_at_1(method: str, languages: Iterable[str], pair: str) -> float | None:
    """The paper's figure for a method trained on `languages`, if it has one."""
    row = _TABLE_1.get((" ".join(sorted(languages)), pair), ())
    return dict(zip(_METHODS, row, strict=False)).get(method)
