"""Sentence pairs with 63 rare names and three common ones."""

import random
from itertools import product

KANA = dict(zip(["ja", "ko", "mi", "ta", "ru"], "ヤコミタル", strict=True))
RARE = ["".join(parts).title() for parts in product(KANA, repeat=3)][::2]
PEOPLE, PLACE = ["Mitaruko", "Kojamita"], "Rutakoja"
VERBS = {"sings": "imba", "sleeps": "lala", "reads": "soma", "eats": "kula"}
OPENINGS = {"then": "kisha", "now": "sasa", "so": "basi", "and": "na"}


def katakana(name):
    return "".join(KANA[name.lower()[start : start + 2]] for start in range(0, len(name), 2))


def named_pairs(spell):

    rng = random.Random(0)
    for name in RARE + PEOPLE * 40:
        first, verb = rng.choice(list(OPENINGS)), rng.choice(list(VERBS))
        source, target = f"{first} {name} {verb}", f"{OPENINGS[first]} {spell(name)} {VERBS[verb]}"
        if rng.random() < 0.4:
            place = rng.choice(["in", "near", "by", "at"])
            source, target = f"{source} {place} {PLACE}", f"{target} {place}ni {spell(PLACE)}"
        yield f"{source}.", f"{target}."
