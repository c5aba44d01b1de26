"""Language codes, as people write them: en, EN, en-GB, en_US."""

import re
from collections.abc import Iterable

_CODE = re.compile(r"[a-z]{2,3}([-_]([a-z]{2}|[a-z]{4}|\d{3})){0,2}", re.IGNORECASE)


def is_code(text: str) -> bool:
    return bool(_CODE.fullmatch(text))


def full_code(code: str) -> str:
    return code.strip().lower().replace("-", "_")


def base_code(code: str) -> str:
    """The language without its script or region."""
    return full_code(code).partition("_")[0]


def matching_codes(code: str, labels: Iterable[str]) -> list[str]:
    """The labels that spell `code` or, failing that, add a region to it or leave its own out."""
    labels = [label for label in labels if label]
    return [label for label in labels if full_code(label) == full_code(code)] or [
        label
        for label in labels
        if is_code(label)
        and (base_code(label) == full_code(code) or full_code(label) == base_code(code))
    ]
