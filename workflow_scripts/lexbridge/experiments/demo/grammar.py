"""A seeded grammar that says the same thing in three word orders."""

from collections.abc import Sequence
from random import Random

from lexbridge.experiments.demo.word_list import (
    ADJECTIVES,
    ADVERBS,
    DOMAINS,
    Concept,
    spanish_adjective,
)


def sentence(domain: str, rng: Random) -> dict[str, str]:
    """One sentence by language. Japanese comes with spaces between its words."""
    clauses = [_clause(DOMAINS[domain], rng) for _ in range(1 + (rng.random() < 0.3))]
    en, es, ja = zip(*clauses, strict=True)
    return {
        "en": ", and ".join(en).capitalize() + ".",
        "es": " y ".join(es).capitalize() + ".",
        "ja": " 。 そして ".join(ja) + " 。",
    }


def aligned_clause(domain: str, rng: Random) -> tuple[str, str, set[tuple[int, int]]]:
    """A clause in English and Spanish, and its word links.

    They differ only in that a Spanish adverb comes first, and an adjective after its noun.
    """
    en, es, _ = _clause(DOMAINS[domain], rng)
    words = en.split()
    order = list(range(len(words)))  # the English word at each Spanish place
    for place, word in enumerate(words):
        if word in (adjective.en for adjective in ADJECTIVES):
            order[place : place + 2] = place + 1, place
    if words[-1] in (adverb.en for adverb in ADVERBS):
        order.insert(0, order.pop())
    return en, es, {(i, j) for j, i in enumerate(order)}


def _clause(words: dict[str, list[Concept]], rng: Random) -> tuple[str, str, str]:
    who, what = _phrase(words["people"], rng), _phrase(words["things"], rng)
    verb = zipf(words["verbs"], rng)
    en, es = [who[0], verb.en, what[0]], [who[1], verb.es, what[1]]
    ja = [who[2], "は", what[2], "を", verb.ja]
    if rng.random() < 0.5:
        where = _phrase(words["places"], rng)
        en += ["in", where[0]]
        es += ["en", where[1]]
        ja[2:2] = [where[2], "で"]
    if rng.random() < 0.3:
        adverb = zipf(ADVERBS, rng)
        en.append(adverb.en)
        es.insert(0, adverb.es)
        ja.insert(2, adverb.ja)
    return " ".join(en), " ".join(es), " ".join(ja)


def _phrase(nouns: Sequence[Concept], rng: Random) -> tuple[str, str, str]:
    noun = zipf(nouns, rng)
    article = "la" if noun.feminine else "el"
    if rng.random() < 0.6:
        return f"the {noun.en}", f"{article} {noun.es}", noun.ja
    adjective = zipf(ADJECTIVES, rng)
    return (
        f"the {adjective.en} {noun.en}",
        f"{article} {noun.es} {spanish_adjective(adjective, feminine=noun.feminine)}",
        f"{adjective.ja} {noun.ja}",
    )


def zipf(concepts: Sequence[Concept], rng: Random) -> Concept:
    return rng.choices(concepts, [1 / rank for rank in range(1, len(concepts) + 1)])[0]
