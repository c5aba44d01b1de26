"""A synthetic manual in English and in German without its inflection, and its glossary."""

from random import Random

NOUNS = {
    "file": "Datei",
    "message": "Nachricht",
    "window": "Fenster",
    "printer": "Drucker",
    "contact": "Kontakt",
    "picture": "Bild",
    "folder": "Ordner",
    "table": "Tabelle",
    "tree": "Baum",
    "report": "Bericht",
    "drawing": "Zeichnung",
    "calendar": "Kalender",
    "working tree": "Arbeitsverzeichnis",
    "Lotus Notes": "Lotus Notes",
    "point of sale": "Verkaufsstelle",
    "check-in": "Eingangs-Buchung",
    "remote branch": "externer Zweig",
    "hard disk": "Festplatte",
}
VERBS = {
    "Open": "Öffne",
    "Delete": "Lösche",
    "Copy": "Kopiere",
    "Show": "Zeige",
    "Save": "Sichere",
    "Find": "Suche",
    "Move": "Verschiebe",
    "Hide": "Verberge",
}
_CONNECTIVES = {
    "in the": "in der",
    "from a": "aus einer",
    "and the": "und die",
    "for a": "für eine",
}


def manual(size: int, rng: Random) -> list[tuple[str, str]]:
    """Sentence pairs, in which a quarter of the hard disks have a second translation."""
    pairs = []
    for _ in range(size):
        verb, connective = (rng.choice(list(words.items())) for words in (VERBS, _CONNECTIVES))
        article = rng.choice([("the", "die"), ("a", "eine")])
        first, second = (
            (noun, "Laufwerk" if noun == "hard disk" and rng.random() < 0.25 else translation)
            for noun, translation in rng.sample(list(NOUNS.items()), 2)
        )
        parts = [verb, article, first, connective, second][: rng.choice([3, 5, 5])]
        english, german = (" ".join(words) + "." for words in zip(*parts, strict=True))
        pairs.append((english, german))
    return pairs


def manual_files(size: int, rng: Random) -> list[list[str]]:
    """The lines of the English text, of the German text, and of the glossary."""
    sides = map(list, zip(*manual(size, rng), strict=True))
    return [*sides, ["sourceString,targetString", *map(",".join, NOUNS.items())]]
