"""Synthetic corpora for the demo and the tests, written as a data folder in the real formats.

A seeded grammar says the same thing in English, Spanish and Japanese. Its words are model-written;
within a group, common ones lead.
"""

import io
import tarfile
import zipfile
from collections.abc import Sequence
from pathlib import Path
from random import Random
from typing import NamedTuple
from xml.etree import ElementTree

from lexbridge.atomic import replacing, write_lines, write_text
from lexbridge.evaluation.aer import format_links


class Concept(NamedTuple):
    en: str
    es: str
    ja: str
    feminine: bool


def concepts(entries: str) -> list[Concept]:
    """Each entry is English/Spanish/Japanese, and a feminine Spanish noun ends in `*`.

    Adjectives are in their masculine form, and verbs in the past tense.
    """
    rows = (entry.split("/") for entry in entries.split())
    return [Concept(en, es.rstrip("*"), ja, es.endswith("*")) for en, es, ja in rows]


ADJECTIVES = concepts("""
    big/grande/大きい small/pequeño/小さい new/nuevo/新しい old/viejo/古い white/blanco/白い
    black/negro/黒い red/rojo/赤い blue/azul/青い good/bueno/良い bad/malo/悪い
    beautiful/hermoso/美しい strong/fuerte/強い weak/débil/弱い heavy/pesado/重い light/ligero/軽い
    cold/frío/冷たい dirty/sucio/汚い yellow/amarillo/黄色い round/redondo/丸い long/largo/長い
    short/corto/短い rare/raro/珍しい
""")

ADVERBS = concepts("""
    yesterday/ayer/昨日 today/hoy/今日 slowly/despacio/ゆっくり again/nuevamente/再び
    quietly/silenciosamente/静かに suddenly/repentinamente/突然 finally/finalmente/ついに
    often/frecuentemente/しばしば carefully/cuidadosamente/慎重に secretly/secretamente/密かに
""")

# Each domain has its own people, things, places and verbs.
DOMAINS = {
    "village": {
        "people": concepts("""
            man/hombre/男 woman/mujer*/女 boy/niño/少年 girl/niña*/少女 mother/madre*/母
            father/padre/父 farmer/granjero/農夫 neighbour/vecino/隣人 friend/amigo/友人
            grandmother/abuela*/祖母 grandfather/abuelo/祖父 dog/perro/犬 cat/gato/猫
            fisherman/pescador/漁師 hunter/cazador/猟師 aunt/tía*/叔母 monkey/mono/猿 fox/zorro/狐
        """),
        "things": concepts("""
            bread/pan/パン apple/manzana*/りんご fish/pescado/魚 egg/huevo/卵 flower/flor*/花
            stone/piedra*/石 basket/cesta*/籠 rice/arroz/米 milk/leche*/牛乳 meat/carne*/肉
            seed/semilla*/種 rope/cuerda*/縄 hat/sombrero/帽子 shoe/zapato/靴 spoon/cuchara*/匙
            plate/plato/皿 cheese/queso/チーズ onion/cebolla*/玉ねぎ grape/uva*/葡萄 salt/sal*/塩
            feather/pluma*/羽 branch/rama*/枝 needle/aguja*/針 blanket/manta*/毛布 drum/tambor/太鼓
        """),
        "places": concepts("""
            house/casa*/家 field/campo/畑 garden/jardín/庭 forest/bosque/森 river/río/川
            mountain/montaña*/山 market/mercado/市場 kitchen/cocina*/台所 road/camino/道
            beach/playa*/浜 valley/valle/谷 island/isla*/島 cave/cueva*/洞窟
        """),
        "verbs": concepts("""
            saw/vio/見た found/encontró/見つけた took/tomó/取った carried/llevó/運んだ
            washed/lavó/洗った sold/vendió/売った bought/compró/買った hid/escondió/隠した
            cut/cortó/切った threw/lanzó/投げた lost/perdió/失くした touched/tocó/触った
            stole/robó/盗んだ buried/enterró/埋めた
        """),
    },
    "science": {
        "people": concepts("""
            student/estudiante/学生 teacher/profesora*/教師 doctor/médico/医者
            engineer/ingeniero/技師 chemist/química*/化学者 assistant/ayudante/助手
            nurse/enfermera*/看護師 physicist/físico/物理学者 robot/robot/ロボット
            inventor/inventor/発明家 pilot/piloto/操縦士 astronomer/astrónoma*/天文学者
        """),
        "things": concepts("""
            machine/máquina*/機械 sample/muestra*/試料 metal/metal/金属 battery/pila*/電池
            lens/lente*/レンズ magnet/imán/磁石 crystal/cristal/結晶 cell/célula*/細胞
            engine/motor/エンジン liquid/líquido/液体 circuit/circuito/回路 map/mapa/地図
            telescope/telescopio/望遠鏡 microscope/microscopio/顕微鏡 fossil/fósil/化石
            vaccine/vacuna*/ワクチン screw/tornillo/ねじ mirror/espejo/鏡 clock/reloj/時計
            thermometer/termómetro/温度計 valve/válvula*/弁 antenna/antena*/アンテナ
        """),
        "places": concepts("""
            laboratory/laboratorio/研究室 school/escuela*/学校 hospital/hospital/病院
            factory/fábrica*/工場 library/biblioteca*/図書館 museum/museo/博物館
            university/universidad*/大学 basement/sótano/地下室 tower/torre*/塔
        """),
        "verbs": concepts("""
            used/usó/使った measured/midió/測った made/hizo/作った examined/examinó/調べた
            repaired/reparó/直した heated/calentó/温めた broke/rompió/壊した chose/eligió/選んだ
            drew/dibujó/描いた moved/movió/動かした showed/mostró/見せた froze/congeló/凍らせた
        """),
    },
}


# The news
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

_NEWS_NOUNS = [noun for words in DOMAINS.values() for noun in words["things"] + words["people"]]
_IRREGULAR = {"man": "men", "woman": "women", "fisherman": "fishermen", "fish": "fishes"}
_ACCENTS = str.maketrans("áó", "ao")


# The manual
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


# The data folder
_BIBLES = {"en": "bible/English.xml", "es": "bible/Spanish.xml", "ja": "bible/Japanese.xml"}
_DICTIONARIES = {"es": "muse/es-en.txt", "ja": "muse/ja-en.txt"}
_TATOEBA, _KFTT = "tatoeba/en-ja.txt.zip", "kftt/kftt-data-1.0.tar.gz"
_GOLD = ["alignments/enes.src-tgt", "alignments/enes.gold"]
_NEWS = ["news/en.txt", "news/es.txt", "muse/en-es.txt"]
_MANUAL = ["manual/en.txt", "manual/de.txt", "manual/terms.csv"]
FILES = [*_BIBLES.values(), *_DICTIONARIES.values(), _TATOEBA, _KFTT, *_GOLD, *_NEWS, *_MANUAL]


def write_corpus(folder: Path, verses: int) -> None:
    rng, domains = Random(0), list(DOMAINS)
    text = {}
    for number in range(verses):
        domain = domains[number % len(domains)]
        text[f"b.{domain}.1.{number + 1}"] = sentence(domain, rng)
    for language, name in _BIBLES.items():
        root = ElementTree.Element("cesDoc")
        ElementTree.SubElement(root, "cesHeader").text = "Synthetic text, generated by lexbridge."
        body = ElementTree.SubElement(root, "body", lang=language)
        for key, verse in text.items():
            ElementTree.SubElement(body, "seg", id=key, type="verse").text = verse[language]
        ElementTree.indent(root)
        write_text(folder / name, ElementTree.tostring(root, encoding="unicode") + "\n")
    for language, name in _DICTIONARIES.items():
        write_text(folder / name, "".join(f"{word} {en}\n" for word, en in dictionary(language)))
    _write_domains(folder, verses, rng)
    gold = [_aligned_clause(domains[number % len(domains)], rng) for number in range(200)]
    write_lines(folder / _GOLD[0], (f"{en} ||| {es}" for en, es, _ in gold))
    write_lines(folder / _GOLD[1], (format_links(links) for *_, links in gold))
    english, spanish = zip(*news(verses // 3, rng), strict=True)
    word_pairs = [" ".join(pair) for pair in news_dictionary()]
    for name, side in zip(_NEWS, (english, spanish, word_pairs), strict=True):
        write_lines(folder / name, side)
    for name, lines in zip(_MANUAL, manual_files(verses // 3, Random(0)), strict=True):
        write_lines(folder / name, lines)


def sentence(domain: str, rng: Random) -> dict[str, str]:
    """One sentence by language. Japanese comes with spaces between its words."""
    clauses = [_clause(DOMAINS[domain], rng) for _ in range(1 + (rng.random() < 0.3))]
    en, es, ja = zip(*clauses, strict=True)
    return {
        "en": ", and ".join(en).capitalize() + ".",
        "es": " y ".join(es).capitalize() + ".",
        "ja": " 。 そして ".join(ja) + " 。",
    }


def _aligned_clause(domain: str, rng: Random) -> tuple[str, str, set[tuple[int, int]]]:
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


def dictionary(language: str) -> list[tuple[str, str]]:
    """Every content word of `language` (es or ja) with its English translation."""
    groups = [ADJECTIVES, ADVERBS, *(g for domain in DOMAINS.values() for g in domain.values())]
    pairs = [(getattr(concept, language), concept.en) for group in groups for concept in group]
    if language == "es":
        pairs += [(_spanish_adjective(each, feminine=True), each.en) for each in ADJECTIVES]
    return sorted(set(pairs))


def news(count: int, rng: Random) -> list[tuple[str, str]]:
    """Pairs of an English and a Spanish sentence, with what makes a real lexicon hard.

    They have plurals, cognates that are seen once or twice, names that stay as they are, and common
    words that stray untranslated into a title. Lists come in another order in each language, so
    that only spelling and endings tell their items apart.
    """
    pairs = [_list_of(rng.sample(COGNATES, 4), rng) for _ in range(count // 16)]
    for word in STRAYS:
        name = rng.choice(NAMES)
        pairs.append((f"{name} saw the {word} club.", f"{name} vio el {word} club."))
    while len(pairs) < count:
        if rng.random() < 0.15:
            pairs.append(_list_of([_zipf(_NEWS_NOUNS, rng) for _ in range(3)], rng))
            continue
        row = sentence(rng.choice(list(DOMAINS)), rng)
        speaker = f"{rng.choice(NAMES)}: " if rng.random() < 0.15 else ""
        pairs.append((speaker + row["en"], speaker + row["es"]))
    rng.shuffle(pairs)
    return pairs


def news_dictionary() -> list[tuple[str, str]]:
    """English words with their Spanish translations: a singular's is singular."""
    nouns = [_forms(noun, plural) for noun in _NEWS_NOUNS + COGNATES for plural in (False, True)]
    return sorted({*nouns, *((english, spanish) for spanish, english in dictionary("es"))})


def manual(size: int, rng: Random) -> list[tuple[str, str]]:
    """A manual in English and in German without its inflection.

    A quarter of the hard disks have a second translation.
    """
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


def _write_domains(folder: Path, pairs: int, rng: Random) -> None:
    """The village stands in for Tatoeba, and science for KFTT."""

    def sides(domain: str, count: int) -> list[tuple[str, bytes]]:
        rows = [sentence(domain, rng) for _ in range(count)]
        return [(c, "".join(f"{row[c]}\n" for row in rows).encode()) for c in ("en", "ja")]

    with replacing(folder / _TATOEBA) as scratch, zipfile.ZipFile(scratch, "w") as zipped:
        for code, text in sides("village", pairs):
            zipped.writestr(zipfile.ZipInfo(f"Tatoeba.en-ja.{code}"), text)
    with replacing(folder / _KFTT) as scratch, tarfile.open(scratch, "w:gz") as tar:
        for part, count in (("train", pairs), ("dev", pairs // 30), ("test", pairs // 30)):
            for code, text in sides("science", count):
                entry = tarfile.TarInfo(f"kftt-data-1.0/data/orig/kyoto-{part}.{code}")
                entry.size = len(text)
                tar.addfile(entry, io.BytesIO(text))


def _clause(words: dict[str, list[Concept]], rng: Random) -> tuple[str, str, str]:
    subject_en, subject_es, subject_ja = _phrase(words["people"], rng)
    object_en, object_es, object_ja = _phrase(words["things"], rng)
    verb = _zipf(words["verbs"], rng)
    en = [subject_en, verb.en, object_en]
    es = [subject_es, verb.es, object_es]
    ja = [subject_ja, "は", object_ja, "を", verb.ja]
    if rng.random() < 0.5:
        place_en, place_es, place_ja = _phrase(words["places"], rng)
        en += ["in", place_en]
        es += ["en", place_es]
        ja[2:2] = [place_ja, "で"]
    if rng.random() < 0.3:
        adverb = _zipf(ADVERBS, rng)
        en.append(adverb.en)
        es.insert(0, adverb.es)
        ja.insert(2, adverb.ja)
    return " ".join(en), " ".join(es), " ".join(ja)


def _phrase(nouns: Sequence[Concept], rng: Random) -> tuple[str, str, str]:
    noun = _zipf(nouns, rng)
    article = "la" if noun.feminine else "el"
    if rng.random() < 0.6:
        return f"the {noun.en}", f"{article} {noun.es}", noun.ja
    adjective = _zipf(ADJECTIVES, rng)
    return (
        f"the {adjective.en} {noun.en}",
        f"{article} {noun.es} {_spanish_adjective(adjective, feminine=noun.feminine)}",
        f"{adjective.ja} {noun.ja}",
    )


def _zipf(concepts: Sequence[Concept], rng: Random) -> Concept:
    """Draw one, with a probability inverse to its rank."""
    return rng.choices(concepts, [1 / rank for rank in range(1, len(concepts) + 1)])[0]


def _spanish_adjective(adjective: Concept, *, feminine: bool) -> str:
    return adjective.es[:-1] + "a" if feminine and adjective.es.endswith("o") else adjective.es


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
