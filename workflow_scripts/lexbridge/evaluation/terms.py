"""How well translations bring in words that the source domain lacks."""

from collections import Counter
from collections.abc import Container, Iterable, Sequence


def new_terms(words: Iterable[str], known: Container[str]) -> list[str]:
    """The words that `known`, which is in lower case, lacks."""
    return [word for word in words if word.lower() not in known]


def term_recall(
    references: Iterable[Sequence[str]], outputs: Iterable[Sequence[str]], known: Container[str]
) -> float | None:
    """The share, in %, of the references' new terms that their translations have too."""
    wanted = found = 0
    for reference, output in zip(references, outputs, strict=True):
        terms = Counter(map(str.lower, new_terms(reference, known)))
        wanted += terms.total()
        found += (terms & Counter(map(str.lower, output))).total()
    return 100 * found / wanted if wanted else None
