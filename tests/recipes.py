"""A small English-Spanish cookery text with terms of several words. It is model-written."""

from random import Random

THINGS = [
    ("the olive oil", "el aceite de oliva"),
    ("the baking powder", "la levadura"),
    ("the sweet potato", "la batata"),
    ("the sweet potato", "el boniato"),
    ("the black pepper", "la pimienta negra"),
    ("the onion", "la cebolla"),
    ("the onions", "las cebollas"),
    ("the tomato", "el tomate"),
    ("the tomatoes", "los tomates"),
    ("the carrot", "la zanahoria"),
    ("the carrots", "las zanahorias"),
    ("the sugar", "el azúcar"),
    ("the rice", "el arroz"),
    ("the garlic", "el ajo"),
    ("the flour", "la harina"),
    ("the cheese", "el queso"),
    ("the lemon", "el limón"),
    ("the milk", "la leche"),
    ("the honey", "la miel"),
    ("the chicken", "el pollo"),
]
ACTIONS = [
    ("Add", "Añade"),
    ("Weigh", "Pesa"),
    ("Mix", "Mezcla"),
    ("Heat", "Calienta"),
    ("Buy", "Compra"),
    ("Serve", "Sirve"),
    ("Keep", "Guarda"),
    ("Taste", "Prueba"),
    ("Don’t burn", "No quemes"),
]
ENDINGS = [
    ("", ""),
    (" slowly", " despacio"),
    (" today", " hoy"),
    (" now", " ahora"),
    (" in the frying pan", " en la sartén"),
    (" in the kitchen", " en la cocina"),
    (" at night", " de noche"),
]


def recipe_pairs(count=240, seed=0):
    rng, pairs = Random(seed), []
    for _ in range(count):
        action, ending, things = rng.choice(ACTIONS), rng.choice(ENDINGS), rng.sample(THINGS, 2)
        joint = rng.choice([(" and ", " y "), (" with ", " con ")])
        parts = [action, (" ", " "), things[0], joint, things[1], ending, (".", ".")]
        pairs.append(tuple(map("".join, zip(*parts, strict=True))))
    return pairs


def faulty_pairs():
    """Line 31 has a wrong translation, and from 101 to 120 the Spanish is a line too high."""
    english, spanish = map(list, zip(*recipe_pairs(), strict=True))
    english[30], spanish[30] = "Buy the milk and the lemon now.", "Pesa tomates."
    spanish[100:120] = [*spanish[101:120], "Sirve el arroz."]
    return list(zip(english, spanish, strict=True))


def write_pairs(folder, pairs):
    """Returns `embed`'s corpus."""
    files = {code: folder / f"recipes.{code}" for code in ("en", "es")}
    for path, side in zip(files.values(), zip(*pairs, strict=True), strict=True):
        path.write_text("".join(f"{line}\n" for line in side), "utf-8")
    return files


def read_table(path):
    """A .tsv file's rows, by its header."""
    header, *rows = (line.split("\t") for line in path.read_text("utf-8").split("\n")[:-1])
    return [dict(zip(header, row, strict=True)) for row in rows]
