"""Nothing is lost, and the glossary is obeyed. The models are scripted, but for the stored ones."""

import re

import pytest

from lexbridge.errors import LexbridgeError
from lexbridge.formats.drafts import InlineCode
from lexbridge.lexicon.review import Record
from lexbridge.translation.checked import Segment, translate_checked
from lexbridge.translation.glossary import Glossary, load_glossary
from lexbridge.translation.names import Names, StandIn
from lexbridge.translation.translator import UNKNOWN, Hypothesis, open_translator
from toy import ROOT

STORED = ROOT / "tests/stored"


class Scripted:
    """Writes each word in capitals, or as `words` says. `script` has whole answers, best first."""

    languages, reads_words, names = ("en", "de"), False, None

    def __init__(self, script=None, words=None):
        self.script, self.renamed, self.asked = script or {}, words or {}, []

    def word(self, word):
        return self.renamed.get(word, word.upper())

    def search(self, queries):
        self.asked += [query.source for query in queries]
        return [[Hypothesis(text, -0.1) for text in self.answers(query)] for query in queries]

    def answers(self, query):
        if query.source in self.script and query.may_repeat and not query.banned:
            return self.script[query.source]
        text = re.sub(r"\w+", lambda word: self.word(word[0]), query.source.replace("\n", " "))
        return [" ".join(query.prefix.split() + text.split()[len(query.prefix.split()) :])]

    def continuations(self, query, count):
        return [f"{query.prefix}{article} X" for article in ("DER", "DIE")]

    def score(self, pairs):
        return [
            [-0.1 if token in map(self.word, self.words(0, source)) else -8 for token in tokens]
            for source, target in pairs
            for tokens in [self.target_tokens(target)]
        ]

    def words(self, side, sentence):
        return re.findall(r"\w+|\S", sentence)

    def target_tokens(self, text):
        return self.words(1, text)

    def spell(self, side, word):
        return [word] if word.isascii() and "<" not in word else None


def checked(text, model=None, glossary=None):
    (translation,) = translate_checked(model or Scripted(), [text], glossary)
    return translation.text, *translation.failed


def glossary(*rows):
    return Glossary([Record(("en", "de"), *(*row, "accept")[:3]) for row in rows])


def test_each_sentence_is_translated_and_the_layout_stays():
    model = Scripted()
    wrapped = "Your changes to the files below would be lost by\nthe merge of the two branches"
    text = f"  We open.  Come in!\n\t- one\n2. two<br/>{wrapped} \n"
    assert checked(text, model) == (text.upper().replace("BR/", "br/"),)
    assert model.asked == ["We open.", "Come in!", "one", "two", wrapped.replace("\n", " ")]


def test_a_common_name_stands_in_for_a_rare_one_that_the_model_loses():
    script = {"Joel spoke.": ["Yeremia sprach."], "Amos spoke.": ["Amosi sprach."]}
    script |= {"Peter spoke.": ["Petro sprach."], "Joel ran.": ["Er lief."]}
    model = Scripted(script | {"Peter ran.": ["Er rannte."], "Joeli spoke.": ["Er sprach."]})
    spellings, peter = {"Joel": "Yoeli", "Amos": "Amosi"}, StandIn("Peter", ["Petro"], False, 9, {})
    model.names = Names(["en", "de"], spellings, frozenset(), [peter], frozenset())
    assert checked("Amos spoke.", model) == ("Amosi sprach.",)
    assert model.asked == ["Amos spoke."]
    assert checked("Joel spoke.", model) == ("Yoeli sprach.",)
    assert checked("Joel spoke.", model, glossary(("Joel", "Joeli"))) == ("Joeli sprach.",)
    assert checked("Joel ran.", model) == ("Er lief.", "name")


def test_a_space_comes_between_sentences_that_had_none():
    model = Scripted({"雨です。": ["It rains."], "寒い。": ["It is cold."]})
    model.spell = lambda side, word: [word]
    assert checked("雨です。寒い。", model) == ("It rains. It is cold.",)


@pytest.mark.parametrize(
    "piece",
    [
        *[
            "%s",
            "%2$.1f",
            "%(n)d",
            "{name}",
            "{{user}}",
            "${HOME}",
            "$path",
            "<file>",
            "<b>",
            "&amp;",
            "%<PRIuMAX>",
            "%%",
            "-3.5",
            '5"',
        ],
        *[
            "--force",
            "-x",
            "--sort=key",
            "/usr/bin",
            "~/.config",
            "C:\\Temp\\a.txt",
            "my_var",
            "os.path",
            "run()",
        ],
        *[
            "https://a.org/b?c=%20d",
            "www.a.org",
            "ann@a.org",
            ":func:`len`",
            "µg",
            "<8",
            "São",
            "™",
            "😀",
            "北京",
        ],
        *[
            "``a + b``",
            "`git add`",
            "<code>let x</code>",
            "Привет мир",
            "%s: %s",
            "{old,new}",
            "\x1b[1m",
        ],
    ],
)
def test_a_piece_comes_back_exactly(piece):
    model = Scripted()
    assert checked(f"Please use {piece} in here.", model) == (f"PLEASE USE {piece} IN HERE.",)
    assert model.asked == ["Please use X1 in here."]


@pytest.mark.parametrize(
    ("text", "seen", "expected"),
    [
        ("The U.S. and/or a well-known 5% e.g. 3.5", None, None),
        ("Don\u2019t \u201cgo\u201d", 'Don\'t "go"', 'DON\'T "GO"'),
        ("%d file%s in %dms", "X1 file X2 in X3 ms", "%d FILE%s IN %d MS"),
        ("The X1 has %s", "The X1 has X2", "THE X1 HAS %s"),
        ("Save &as", "Save as", "S&AVE AS"),
        (">>deu<< Go %s", ">>deu<< Go X1", ">>DEU<< GO %s"),
    ],
)
def test_what_the_model_sees(text, seen, expected):
    model = Scripted()
    assert checked(text, model)[0] == (expected or text.upper())
    assert model.asked == [seen or text]


@pytest.mark.parametrize(
    ("text", "script", "expected"),
    [
        ("Hi {a} you", {"Hi X1 you": ["HALLO DU", "HALLO X1 DU"]}, ("HALLO {a} DU",)),
        ("Hi {a} you", {"Hi X1 you": ["HALLO MANN DU"]}, ("HI {a} YOU",)),
        ("Hi {a}.", {"Hi X1.": ["HALLO."], "Hi 21.": ["HALLO."]}, ("HALLO {a}.", "placeholder")),
        ("{a} of {b}", {"X1 of X2": ["X2 HAT X1"]}, ("{b} HAT {a}",)),
        ("%d of %s", {"X1 of X2": ["X2 HAT X1"]}, ("%d OF %s",)),
        (
            "%d of %s",
            {"X1 of X2": ["X2 A X1"], "21 of 22": ["22 A 21"]},
            ("%d A %s", "placeholder"),
        ),
        ("It is 0.3", {"It is 0.3": ["ES IST 0,3"]}, ("ES IST 0,3",)),
        ("45,012 died", {"45,012 died": ["45 019 TOTE"]}, ("45 012 TOTE",)),
        ("Take 17 now", {"Take 17 now": ["NIMM 71"]}, ("TAKE 17 NOW",)),
        ("In São Paulo", {"In São Paulo": ["IN Séo Paulo"]}, ("IN São Paulo",)),
        (
            "Take 17",
            {"Take 17": ["NIMM."], "Take X1": ["NIMM."], "Take 21": ["NIMM."]},
            ("NIMM 17.", "number"),
        ),
        ("Take 2 pills 2 times", {"Take 2 pills 2 times": ["NIMM 2 PILLEN"]}, None),
        ('Go home."', {'Go home."': ["GEH HEIM."]}, ('GEH HEIM."',)),
        ("Go on", {"Go on": ["WEITER WEITER WEITER"]}, ("GO ON",)),
        (
            "The disk is so full. try it later",
            {"The disk is so full. try it later": ["SIE IST SEHR VOLL."]},
            None,
        ),
        ("Go on", {"Go on": [""]}, ("Go on", "omitted")),
        (
            "we are all here",
            {"we are all here": ["we are all here"]},
            ("we are all here", "untranslated"),
        ),
        ("Change it", {"Change it": [f"{UNKNOWN}ndere es"]}, ("CHANGE IT",)),
        ("Привет, мир is", {}, ("Привет, мир IS", "unknown")),
    ],
)
def test_a_fault_is_mended_or_marked(text, script, expected):
    model = Scripted(script)
    model.spell = lambda side, word: None if re.search("[а-я]", word) else [word]
    assert checked(text, model) == (expected or (text.upper(),))


def test_a_failed_check_lowers_the_confidence():
    model = Scripted({"Go on": [""]})
    good, bad, empty = translate_checked(model, ["Go", "Go on", " "])
    assert bad.confidence < good.confidence < empty.confidence == 1


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Take the <b>green</b> apple", "APPLE <b>GREEN</b> THE TAKE"),
        ("<i>Take</i> the **green apple**", "**APPLE GREEN** THE <i>TAKE</i>"),
        ("Take the <a b='c'>green <b>apple</b></a>", "<a b='c'><b>APPLE</b> GREEN</a> THE TAKE"),
        ("<b>Take the green apple</b>", "<b>APPLE GREEN THE TAKE</b>"),
        ("Buy <b>some. Then eat</b> them.", "BUY <b>SOME. THEN EAT</b> THEM."),
        (
            Segment("Take the @green# apple", (InlineCode(9, 10, 1), InlineCode(15, 16, 0))),
            "APPLE @GREEN# THE TAKE",
        ),
    ],
)
def test_tags_go_around_the_linked_words(text, expected):
    model = Scripted({"Take the green apple": ["APPLE GREEN THE TAKE"]})
    assert checked(text, model) == (expected,)


def test_several_terms_come_out():
    terms = glossary(("order", "Auftrag"), ("sales order", "Kundenauftrag"), ("entry", "Posten"))
    model = Scripted(words={"Kundenauftrag": "Kundenauftrag", "Posten": "Posten"})
    assert checked("The sales order has entries", model, terms) == ("THE Kundenauftrag HAS Posten",)
    assert checked("Stop ordering", model, terms) == ("STOP ORDERING",)


def test_a_noun_term_in_a_verbs_place_is_reworded():
    model = Scripted(words={"Edition": "Edition"})
    checked("You can change the name", model, glossary(("change", "Edition")))
    assert model.asked[1:3] == ["You can Edition the name", "You can perform a Edition of the name"]


def test_a_noun_term_that_begins_a_sentence_as_a_verb_becomes_a_heading():
    model = Scripted(words={"Anzeige": "Anzeige"})
    checked("Displays the name", model, glossary(("display", "Anzeige")))
    assert "Anzeige of the name" in model.asked


def test_a_noun_term_is_not_conjugated():
    model = Scripted(words={"Edition": "Editionr"})
    text, *_ = checked("You can change it", model, glossary(("change", "Edition")))
    assert "Edition" in text.split()


def test_the_article_agrees_with_a_forced_term():
    model = Scripted(words={"the": "DER", "Zone": "Zone"})
    model.score = lambda pairs: [
        [-0.1 if "DIE Zone" in target else -1] * (len(target.split()) + 1) for _, target in pairs
    ]
    assert checked("Open the area", model, glossary(("area", "Zone"))) == ("OPEN DIE Zone",)


def test_terms_come_out_of_a_model_that_copies_nothing():
    model = Scripted(words={"Auftrag": "WAS", "Posten": "WAS"})
    terms = glossary(("order", "Auftrag"), ("entry", "Posten"))
    assert checked("The order has one entry", model, terms) == ("THE Auftrag HAS ONE Posten",)


@pytest.mark.parametrize(
    ("rendering", "written", "is_there"),
    [
        ("Auftrag", "die Aufträge", True),
        ("Konto", "das Benutzerkonto", True),
        ("auswählen", "wählen Sie aus", True),
        ("ordre de vente", "les ordres de vente", True),
        ("Lieferant", "die Lieferung", False),
        ("Konto", "die Kontrolle", False),
        ("fiche", "un affichage", False),
    ],
)
def test_an_inflected_term_is_left_alone(rendering, written, is_there):
    model = Scripted({"the thing": [written]})
    text, *_ = checked("the thing", model, glossary(("thing", rendering)))
    assert (text == written) == is_there == (len(model.asked) == 1)


def test_a_forbidden_term_does_not_come_out():
    model = Scripted({"the password": ["die Kennworte"]})
    assert checked("the password", model, glossary(("password", "Kennwort", "forbidden"))) == (
        "THE PASSWORD",
    )
    stubborn, terms = (
        Scripted(words={"password": "Kennwort"}),
        [("password", "Kennwort", "forbidden")],
    )
    assert checked("the password", stubborn, glossary(*terms)) == ("THE Kennwort", "forbidden")
    terms.append(("password", "Passwort"))
    assert checked("the password", stubborn, glossary(*terms)) == ("THE PASSWORT",)


def test_a_model_of_whole_words_copies_names_but_not_plain_words():
    model = Scripted({"we saw X1 and zebras": [f"WIR SAHEN {UNKNOWN} UND TIERE"]})
    model.reads_words = True
    model.spell = lambda side, word: [word] if word in ("we", "saw", "and") else None
    assert checked("we saw Joel and zebras", model) == ("WIR SAHEN Joel UND TIERE", "unknown")


def test_a_lexicon_folder_binds_only_its_terms_and_decisions(write):
    folder, text = STORED / "format3/lexicon", "olive oil, sweet potato and chicken in the kitchen"
    terms = load_glossary([folder], ["en", "es"])
    assert [use.rendering for use in terms.uses(text)] == ["aceite de oliva", "batata"]
    assert terms.forbidden(terms.uses(text), "dos boniatos") == [(4, 12)]
    terms = load_glossary([folder, write("own.tsv", "olive oil\tAOVE\n")], ["en", "es"])
    assert [use.rendering for use in terms.uses(text)] == ["AOVE", "batata"]
    with pytest.raises(LexbridgeError, match="no lexicon of `en` and `xx`"):
        load_glossary([folder], ["en", "xx"])


@pytest.mark.parametrize("rows", ["kind\tArt\nbill\tRechnung\n", "Art\tkind\nRechnung\tbill\n"])
@pytest.mark.parametrize("sentences", [[], ["Art is long."]])
def test_the_model_shows_which_way_round_a_bare_glossary_is(write, rows, sentences):
    def translate(words):
        return [{"kind": "Art", "bill": "Rechnung"}.get(word, word) for word in words]

    terms = load_glossary([write("bare.tsv", rows)], ["en", "de"], sentences, None, translate)
    assert [use.rendering for use in terms.uses("The bill for art")] == ["Rechnung"]


@pytest.mark.parametrize("header", ["en\tde", "English\tGerman"])
def test_a_glossary_of_another_language_is_refused(write, header):
    with pytest.raises(LexbridgeError, match="is about en and de"):
        load_glossary([write("de.tsv", f"{header}\nfolder\tOrdner\n")], ["en", "fr"])


@pytest.mark.parametrize(
    ("rows", "terms"),
    [
        ("Deutsch\tEnglish\nOrdner\tfolder\n", ["folder"]),
        ("German\tDeutsch\nfolder\tOrdner\n", ["German", "folder"]),
    ],
)
def test_a_glossarys_header_may_spell_out_its_languages(write, rows, terms):
    records = load_glossary([write("named.tsv", rows)], ["en", "de"]).records
    assert sorted(record.source for record in records) == terms


@pytest.mark.parametrize("folder", ["format1/translation", "format3/marian"])
def test_a_stored_model_keeps_pieces_and_terms(folder):
    translator = open_translator(STORED / folder)
    text = "The <b>student</b> used {name} in the laboratory."
    output, *_ = checked(text, translator, glossary(("laboratory", "Halle")))
    assert [output.count(piece) for piece in ("<b>", "</b>", "{name}", "Halle")] == [1] * 4
