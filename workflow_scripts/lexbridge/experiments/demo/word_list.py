"""The words of the synthetic corpus. The list is model-written; within a group, common ones lead.

An entry is English/Spanish/Japanese. A Spanish noun that is feminine ends in `*`; a Spanish
adjective is given in its masculine form. Verbs are in the past tense.
"""

from typing import NamedTuple


class Concept(NamedTuple):
    en: str
    es: str
    ja: str
    feminine: bool


def concepts(entries: str) -> list[Concept]:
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


def spanish_adjective(adjective: Concept, *, feminine: bool) -> str:
    return adjective.es[:-1] + "a" if feminine and adjective.es.endswith("o") else adjective.es


def dictionary(language: str) -> list[tuple[str, str]]:
    """Every content word of `language` (es or ja) with its English translation."""
    groups = [ADJECTIVES, ADVERBS, *(g for domain in DOMAINS.values() for g in domain.values())]
    pairs = [(getattr(concept, language), concept.en) for group in groups for concept in group]
    if language == "es":
        pairs += [(spanish_adjective(each, feminine=True), each.en) for each in ADJECTIVES]
    return sorted(set(pairs))
