"""English-Spanish text with what makes a real lexicon hard, and the answers for it.

It has plurals, cognates that are seen once or twice, names that stay as they are, and common words
that stray untranslated into a title. Lists come in another order in each language, so that only
spelling and endings tell their items apart. The words are model-written.
"""

from random import Random

from lexbridge.experiments.demo.grammar import sentence, zipf
from lexbridge.experiments.demo.word_list import DOMAINS, Concept, concepts, dictionary

COGNATES = concepts("""
    nation/nación*/ station/estación*/ fraction/fracción*/ solution/solución*/ mission/misión*/
    region/región*/ opinion/opinión*/ tradition/tradición*/ election/elección*/ theory/teoría*/
    economy/economía*/ industry/industria*/ colony/colonia*/ victory/victoria*/ family/familia*/
    comedy/comedia*/ tragedy/tragedia*/ melody/melodía*/ artist/artista/ dentist/dentista/
    tourist/turista/ pianist/pianista/ monument/monumento/ document/documento/ planet/planeta/
    instrument/instrumento/ argument/argumento/ president/presidente/ elephant/elefante/
    diamond/diamante/ desert/desierto/ concert/concierto/ palace/palacio/ temple/templo/
    theatre/teatro/ senator/senador/ emperor/emperador/ volcano/volcán/ ocean/océano/ poem/poema/
    system/sistema/ problem/problema/ program/programa/ method/método/ symbol/símbolo/
    pyramid/pirámide*/ guitar/guitarra*/ trumpet/trompeta*/ medal/medalla*/ statue/estatua*/
""")
NAMES = ["Kovacs", "Okafor", "Tanaka", "Nguyen", "Olsen", "Haddad", "Murphy", "Ivanov", "Unesco"]
STRAYS = ["dog", "garden", "bread", "house", "machine", "school"]

_NOUNS = [noun for words in DOMAINS.values() for noun in words["things"] + words["people"]]
_IRREGULAR = {"man": "men", "woman": "women", "fisherman": "fishermen", "fish": "fishes"}
_ACCENTS = str.maketrans("áó", "ao")


def news(count: int, rng: Random) -> list[tuple[str, str]]:
    """Pairs of an English and a Spanish sentence."""
    pairs = [_list_of(rng.sample(COGNATES, 4), rng) for _ in range(count // 16)]
    pairs += [(f"{name} saw the {w} club.", f"{name} vio el {w} club.") for name, w in _titles(rng)]
    while len(pairs) < count:
        if rng.random() < 0.15:
            pairs.append(_list_of([zipf(_NOUNS, rng) for _ in range(3)], rng))
            continue
        row = sentence(rng.choice(list(DOMAINS)), rng)
        speaker = f"{rng.choice(NAMES)}: " if rng.random() < 0.15 else ""
        pairs.append((speaker + row["en"], speaker + row["es"]))
    rng.shuffle(pairs)
    return pairs


def news_dictionary() -> list[tuple[str, str]]:
    """English words with their Spanish translations: a singular's is singular."""
    nouns = [_forms(noun, plural) for noun in _NOUNS + COGNATES for plural in (False, True)]
    return sorted({*nouns, *((english, spanish) for spanish, english in dictionary("es"))})


def _titles(rng: Random) -> list[tuple[str, str]]:
    return [(rng.choice(NAMES), word) for word in STRAYS]


def _list_of(nouns: list[Concept], rng: Random) -> tuple[str, str]:
    items = [_forms(noun, plural=rng.random() < 0.5) for noun in nouns]
    english, spanish = zip(*items, strict=True)
    return f"See: {', '.join(english)}.", f"Véase: {', '.join(rng.sample(spanish, len(items)))}."


def _forms(noun: Concept, plural: bool) -> tuple[str, str]:
    if not plural:
        return noun.en, noun.es
    if noun.en.endswith(("s", "x", "ch", "o")):
        english = noun.en + "es"
    elif noun.en.endswith("y") and noun.en[-2] not in "aeo":
        english = noun.en[:-1] + "ies"
    else:
        english = _IRREGULAR.get(noun.en, noun.en + "s")
    if noun.es[-1] in "aeo":
        return english, noun.es + "s"
    return english, noun.es[:-2] + noun.es[-2:].translate(_ACCENTS).replace("z", "c") + "es"
