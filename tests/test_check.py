"""`lexbridge check`. The sentences are model-written."""

import shutil
from itertools import product
from pathlib import Path
from random import Random

import openpyxl
import pytest

from lexbridge.api import LexbridgeError, Lexicon, check, embed
from lexbridge.cli import main
from lexbridge.corpus.tokenizers import Tokenizer
from lexbridge.lexicon.breaches import find_breaches
from lexbridge.lexicon.findings import BREACHES
from lexbridge.lexicon.inflection import Inflection
from lexbridge.lexicon.intake import gather_review
from lexbridge.lexicon.literals import find_numbers, find_placeholders
from lexbridge.lexicon.review import Record, save_review
from linked_text import linked_text

STORED = Path(__file__).parent / "stored"
NAMES = {"Peter": "Petrus", "John": "Johannes", "Moses": "Mose", "James": "Jakobus"}
VERBS = {"bought": "kaufte", "painted": "bemalte", "carried": "schleppte", "wanted": "wollte"}
NOUNS = {
    **{"bread": "Brot", "water": "Wasser", "silver": "Silber", "timber": "Holz"},
    **{"leather": "Leder", "paper": "Papier", "copper": "Kupfer", "cotton": "Baumwolle"},
}
FAULTY = [
    ("So Peter bought bread.", "Da kaufte Johannes Brot."),
    ("So Moses painted silver.", "Da bemalte Mose Holz."),
    ("So James wanted paper.", "Da wollte Jakobbus Papier."),
    ("So John carried water 12.", "Da schleppte Johannes Wasser 21."),
]
EXPECTED = [
    ("name", "Peter", "Petrus", "Johannes"),
    ("rendering", "silver", "Silber", "Holz"),
    ("spelling", "James", "Jakobus", "Jakobbus"),
    ("number", "12", "12", "21"),
]


def table(pairs):
    return "".join(f"{one}\t{other}\n" for one, other in [("en", "de"), *pairs])


def faults(findings):
    return [finding.cells[1:5] for finding in findings]


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    pairs = [
        (f"So {name} {verb} {noun}.", f"Da {VERBS[verb]} {NAMES[name]} {NOUNS[noun]}.")
        for name, verb, noun in product(NAMES, VERBS, NOUNS)
    ]
    Random(1).shuffle(pairs)
    text = tmp_path_factory.mktemp("check") / "text.tsv"
    text.write_text(table([*pairs, *FAULTY]))
    return embed(text, text.parent / "folder", cores=1).folder


def test_the_folders_own_text_has_its_planted_faults_and_no_others(folder):
    findings = check(folder)
    assert faults(findings[:2]) == [EXPECTED[3], EXPECTED[0]]
    assert sorted(faults(findings)) == sorted(EXPECTED)
    sheet = openpyxl.load_workbook(folder / "lexicon.en-de.xlsx")["check"]
    assert list(sheet.values)[1:] == [finding.cells for finding in findings]
    assert "<bdi>Jakobbus</bdi>" in (folder / "report.html").read_text()


def test_a_new_text_is_held_to_the_folders_usage_even_where_it_agrees_with_itself(folder, write):
    new = write("new.tsv", table([FAULTY[0]] * 50 + [("So John bought paper.", "")]))
    assert faults(check(folder, new)) == [EXPECTED[0]] * 50


def test_only_a_breach_fails_a_job_and_an_error_is_told_from_it(folder, write, capsys):
    sides = [f"de={write('a.de', FAULTY[0][1])}", f"en={write('a.en', FAULTY[0][0])}"]
    assert main(["check", str(folder), *sides]) == 0
    header, row = capsys.readouterr().out.splitlines()
    assert header == "ref\tkind\tsource\texpected\tfound\ten\tde"
    assert row.split("\t") == ["1", *EXPECTED[0], *FAULTY[0]]
    glossary = write("terms.csv", "id,sourceString,targetString\n1,bought,erwarb\n")
    assert main(["check", str(folder), *sides, "--glossary", str(glossary)]) == 1
    assert "1\tmissing\tbought\terwarb\tkaufte\t" in capsys.readouterr().out
    assert main(["check", str(folder), "--glossary", str(write("empty.tsv", "en\tde\n"))]) == 2
    assert main(["check", str(folder), str(write("untranslated.tsv", "en\tde\nSo.\t\n"))]) == 2


CATALOGUE = r"""msgid ""
msgstr "Language: en\nX-Source-Language: de\n"

msgid "%d Brot"
msgid_plural "%d Brote"
msgstr[0] "one loaf"
msgstr[1] "%d loaves"

msgid "%d Name in %s"
msgid_plural "%d Namen in %s"
msgstr[0] "%d name"
msgstr[1] "names in %s"
"""


def test_a_catalogue_is_checked_in_its_own_direction_and_may_spell_out_one(folder, write, capsys):
    glossary = write("terms.csv", "de,en,status\nBrot,loaf,forbidden\n")
    main(["check", str(folder), str(write("x.po", CATALOGUE)), "--glossary", str(glossary)])
    header, *rows = (line.split("\t") for line in capsys.readouterr().out.splitlines())
    assert header[-2:] == ["de", "en"]
    assert [row[:3] for row in rows if row[1] in BREACHES] == [
        ["4", "forbidden", "Brot"],
        ["9", "placeholder", "%s"],
        ["9[1]", "placeholder", "%d"],
    ]


def drafts(source, target):
    return (
        '<xliff version="1.2"><file source-language="en" target-language="de"><body>'
        f'<trans-unit id="1"><source>{source}</source><target state="needs-review-translation" '
        f'state-qualifier="mt-suggestion">{target}</target></trans-unit></body></file></xliff>'
    )


def test_a_machines_drafts_are_checked_but_not_learnt_from(folder, write, tmp_path):
    files = [write(f"{n}.xlf", drafts(*FAULTY[n])) for n in (1, 3)]
    assert faults(check(folder, files[1])) == [EXPECTED[3]]
    assert sorted(faults(check(folder, files))) == [EXPECTED[3], EXPECTED[1]]
    for languages in ([], ["en", "de"]):
        with pytest.raises(LexbridgeError, match="Review and confirm them first"):
            embed(files[0], tmp_path / "out", languages=languages)


@pytest.mark.parametrize(
    ("source", "target", "difference"),
    [
        ('<g id="1">bread</g>', "Brot", ("<g:1>", "")),
        ('bread <x id="A" equiv-text="{{n}}"/>', "Brot", ("{{n}}", "")),
        ('bread <x id="1"/><x id="2"/>', 'Brot <x id="1"/><x id="1"/>', ("<x:2>", "")),
        ('bread <ph id="1">%s</ph>', 'Brot <ph id="1">%d</ph>', ("%s", "%d")),
        ('<ph id="1">%s</ph> <ph id="2">%s</ph>', 'Brot <ph id="1"/>', ("%s", "")),
        ('bread <x id="A"/>', 'Brot <x id="A"/><x id="A"/>', None),
        ('bread <ph id="1">&lt;img/></ph>', 'Brot <ph id="2">&lt;img/></ph>', None),
        ('bread <x id="a" xid="lockTU_a"/>', 'Brot <x id="b" xid="lockTU_b"/>', None),
        ('bread<x id="1" ctype="lb"/>', '<g id="2">Brot</g><ph id="3">&amp;apos;</ph>', None),
        ("bread", 'Brot <ph id="1">%s</ph>', ("", "%s")),
        ('bread <ph id="1">%s</ph>', "Brot %s", None),
        ('bread <ph id="1">%s</ph>', 'Brot <ph id="2">%s</ph>', None),
        ('bread <x id="A" equiv-text="{{n}}"/>', '<x id="A"/> Brot', None),
        ('<g id="1">bread</g>', '<bx id="1"/>Br<ex id="2"/>ot', None),
        ("bread", '<mrk mtype="x-sdl-deleted"><x id="1"/></mrk><mrk mtype="term">Brot</mrk>', None),
    ],
)
def test_inline_codes_of_xliff_are_placeholders(folder, write, source, target, difference):
    new = write("new.xlf", drafts(f"So John bought {source}.", f"Da kaufte Johannes {target}."))
    expected = [("placeholder", difference[0], *difference)] if difference else []
    assert faults(check(folder, new)) == expected


def test_inline_codes_of_tmx_are_checked_in_the_pair_alone(folder, write):
    units = [
        {"en": "bread <ph>%s</ph>", "de": "Brot <ph>%d</ph>"},
        {"en": "bread <ph>{\\pic}</ph>", "de": "Brot"},
        {"en": "bread <ph>%s</ph>", "de": "Brot <ph>%s</ph>", "fr": "pain"},
        {"en": "bread <ph>%s</ph>", "de": ""},
    ]
    variant = '<tuv xml:lang="{}"><seg>{}</seg></tuv>'.format
    body = "".join(f"<tu>{''.join(map(variant, unit, unit.values()))}</tu>" for unit in units)
    findings = check(folder, write("new.tmx", f"<tmx><body>{body}</body></tmx>"))
    assert [finding.cells[:5] for finding in findings] == [
        ("1", "placeholder", "%s", "%s", "%d"),
        ("2", "placeholder", "<ph>", "<ph>", ""),
    ]


def test_an_inline_code_may_move_to_another_segment_of_its_unit(folder, write):
    source, target = "So John bought bread.", "Da kaufte Johannes Brot."
    segment = "<segment><source>{}</source><target>{}</target></segment>".format
    unit = segment(f'{source}<ph id="1"/>', target) + segment(source, f'<ph id="1"/>{target}')
    xliff = f'<xliff srcLang="en" trgLang="de"><file><unit id="1">{unit}</unit></file></xliff>'
    assert check(folder, write("moved.xlf", xliff)) == []
    lost = write("lost.xlf", xliff.replace('<target><ph id="1"/>', "<target>"))
    assert [finding.cells[:3] for finding in check(folder, lost)] == [
        ("1:1", "placeholder", "<ph:1>")
    ]


def test_a_file_in_another_language_is_passed_over(folder, write, caplog):
    french = drafts("bread", "pain").replace('"de"', '"fr"')
    files = [write("de.xlf", drafts(*FAULTY[0])), write("fr.xlf", french)]
    assert faults(check(folder, files)) == [EXPECTED[0]]
    assert "fr.xlf was passed over" in caplog.text


def test_a_file_of_fuzzy_translations_among_others_is_named(folder, write, caplog):
    fuzzy = 'msgid ""\nmsgstr "Language: de\\n"\n\n#, fuzzy\nmsgid "bread"\nmsgstr "Brot"\n'
    check(folder, [write("new.xlf", drafts(*FAULTY[0])), write("de.po", fuzzy)])
    assert "de.po was passed over: it has no confirmed translations" in caplog.text


def test_a_glossary_that_is_idle_in_the_new_text_is_named(folder, write, caplog):
    swapped = write("new.tsv", table([FAULTY[0][::-1]]))
    check(folder, swapped, glossary=write("terms.tsv", table([("bread", "Brot")])))
    assert "No term of the glossary stands in the `en` text" in caplog.text


def test_a_decision_in_the_folders_workbook_binds_at_once(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "copy")
    book = openpyxl.load_workbook(copy / "lexicon.en-de.xlsx")
    header, *rows = book["lexicon"].rows
    row = next(row for row in rows if (row[0].value, row[1].value.lower()) == ("silver", "silber"))
    row[[cell.value for cell in header].index("decision")].value = "accept"
    book.save(copy / "lexicon.en-de.xlsx")
    about_silver = [found for found in check(copy) if found.source == "silver"]
    assert [(found.kind, found.found) for found in about_silver] == [("missing", "Holz")]


def test_a_linguists_glosses_bind_only_as_a_glossary(folder, write, tmp_path):
    lift = write(
        "flex.lift",
        '<lift><entry guid="g"><lexical-unit><form lang="de"><text>Laib</text></form>'
        '</lexical-unit><sense><gloss lang="en"><text>bread</text></gloss></sense></entry></lift>',
    )
    copy = shutil.copytree(folder, tmp_path / "copy")
    save_review(copy / "review.json", gather_review(copy, [lift], {"en": [], "de": []}).review)
    assert "missing" not in {finding.kind for finding in check(copy)}
    assert "missing" in {finding.kind for finding in check(copy, glossary=lift)}


def test_out_replaces_only_our_own_workbook(folder, write, tmp_path):
    theirs = write("theirs.xlsx", "a user's")
    with pytest.raises(LexbridgeError, match="--force"):
        check(folder, out=theirs)
    assert theirs.read_text() == "a user's"
    for _ in range(2):
        check(folder, out=tmp_path / "ours.xlsx")
    assert openpyxl.load_workbook(tmp_path / "ours.xlsx")["check"].max_row == 1 + len(EXPECTED)


@pytest.mark.parametrize("version", ["format1", "format2"])
def test_an_older_folder_checks_a_new_text(version, write):
    old = STORED / version / "lexicon"
    new = write("new.tsv", "en\tes\nthe dog\tel gato\nthe dogs\tlos perros\n")
    findings = check(old, new, glossary=write("terms.tsv", "en\tes\ndog\tperro\n"), source="en")
    assert [(f.source, f.target_text) for f in findings if f.is_breach] == [("dog", "el gato")]
    if Lexicon(old).has_only_words:
        with pytest.raises(LexbridgeError, match="Name the text"):
            check(old)
    else:
        assert not any(finding.is_breach for finding in check(old))


@pytest.mark.parametrize(
    ("rules", "source", "target", "kinds"),
    [
        ("house=Haus", "two houses", "zwei Häusern", []),
        ("house=Haus", "two houses", "zwei Gebäude", ["missing"]),
        ("computed property=propriété calculée", "computed properties", "des biens", ["missing"]),
        ("securities=Wertpapiere", "the security", "die Sicherheit", []),
        ("box=Kiste", "two boxes", "zwei Körbe", ["missing"]),
        ("storage=Speicher", "storage size", "die Datenspeichergröße", []),
        ("select=auswählen", "select it", "es wird ausgewählt", []),
        ("select=auswählen", "select it", "wählen Sie es aus", []),
        ("import=Import", "the import", "der Export", ["missing"]),
        ("shop=kauppa", "in the shop", "kaupassa", []),
        ("book=kitap", "in my books", "kitabımda", []),
        ("active case=cas actif", "active cases", "des cas encore actifs", []),
        ("active case=cas actif", "active cases", "des cas graves", ["missing"]),
        ("wash hands=se laver les mains", "wash hands", "lavez-vous les mains", []),
        ("T cell=T Zelle", "a T cell", "eine B-Zelle", ["missing"]),
        ("cell=Zelle, cell phone=Handy", "a cell phone", "ein Handy", []),
        ("WHO=OMS", "who came", "qui est venu", []),
        ("email=E-Mail", "an email", "eine Email", []),
        ("email=E-Mail, email!Email", "an email", "eine Email", ["forbidden"]),
        ("email=E-Mail, email!Mail", "an email", "eine E-Mail", []),
        ("file!Akte", "the files", "die Akten", ["forbidden"]),
        ("file!Akte", "the record", "die Akten", []),
        ("file!Akte, record=Akte", "file and record", "Datei und Akte", []),
        ("vaccine=疫苗", "a vaccine", "这种新疫苗很好", []),
        ("vaccine=疫苗", "a vaccine", "这种新药很好", ["missing"]),
        ("疫苗=vaccine", "这种新疫苗很好", "a good drug", ["missing"]),
        ("delete=削除する", "delete it", "それを削除しました", []),
        ("surface=सतहें, cough=खाँसी", "surfaces and cough", "सतहों और खांसी", []),
        ("vaccine=टीका", "vaccines", "टीकों से", []),
    ],
)
def test_a_glossary_holds_through_inflection_compounds_and_scripts(rules, source, target, kinds):
    glossary = [
        Record(
            ("en", "de"),
            *rule.replace("!", "=").split("="),
            "forbidden" if "!" in rule else "accept",
        )
        for rule in rules.split(", ")
    ]
    text, tokenizers = linked_text([(source, target)], links=[]), [Tokenizer("words", "")] * 2
    found = find_breaches(text, [0], glossary, tokenizers, [Inflection([])] * 2)
    assert [fault.kind for fault in found] == kinds


def test_a_changed_prefix_is_inflection_only_where_the_language_has_such():
    assert Inflection([["mtu", "watu"], ["kiti", "viti"]]).may_hold("vitabu", "kitabu")
    assert not Inflection([["haus", "hauses"]]).may_hold("vitabu", "kitabu")


@pytest.mark.parametrize(
    ("source", "target", "difference"),
    [
        ("1,000 and 2.50", "2,5 und 1 000", None),
        ("1,234,567 cases", "12,34,567 मामले", None),
        ("in 2019", "في ٢٠١٩", None),
        ("12 men", "zwölf Männer", None),
        ("1.5 million", "150万", None),
        ("at 5:30 p.m.", "à 17 h 30", None),
        ("on 3/14/2020", "am 14.03.2020", None),
        ("the 19th century", "1800-luvulla", None),
        ("the 1990s", "les années 90", None),
        ("%s of %d, 5%% off", "%2$d von %1$s, 5 %% weniger", None),
        ("add <mark>", "<Marke> anhängen", None),
        ("take 10 mg", "100 mg nehmen", ("10", "100")),
        ("take 1.5 mg", "15 mg nehmen", ("1.5", "15")),
        ("take 0.5 mg", "0,05 mg nehmen", ("0.5", "0,05")),
        ("2 million", "3 Millionen", ("2", "3")),
        ("%s and %s", "nur %s", ("%s", "")),
        ("Hello {name}", "Hallo {Name}", ("{name}", "{Name}")),
        ("<b>Save</b>", "<b>Sichern", ("<b> </b>", "")),
    ],
)
def test_numbers_and_placeholders_differ_only_in_substance(source, target, difference):
    text = linked_text([(source, target)], links=[])
    found = [*find_numbers(text, [0]), *find_placeholders(text, [0], ["1"])]
    assert [(fault.expected, fault.found) for fault in found] == [difference] * bool(difference)


def test_a_converted_measure_is_only_a_hint():
    text = linked_text([("40 miles", "65 km"), ("40 km", "65 km")], links=[])
    assert [fault.kind for fault in find_numbers(text, [0, 1])] == ["conversion", "number"]
