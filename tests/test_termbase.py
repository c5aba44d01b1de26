"""From a review and a glossary to TBX and LIFT, and back. The samples are model-written."""

import shutil
from dataclasses import replace
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest
from lxml import etree
from translate.storage.tbx import tbxfile

from lexbridge.api import LexbridgeError, Lexicon, embed, export
from lexbridge.corpus.tokenizers import Tokenizer
from lexbridge.formats.dictionary import Candidate, Listing
from lexbridge.formats.exports import write_csv
from lexbridge.lexicon.editor import Editor
from lexbridge.lexicon.intake import read_known
from lexbridge.lexicon.review import Record, between
from lexbridge.lexicon.store import Entry
from recipes import recipe_pairs, write_pairs
from test_review import BACK, FORWARD, edit, shown

NOTE = 'ask <Ana> & "Bo",\nthen decide'
OIL, BATATA = ("olive oil", "aceite de oliva"), ("sweet potato", "batata")
BONIATO, POWDER = ("sweet potato", "boniato"), ("baking powder", "levadura")
GUID, SENSE = "0120348c-3314-4b4a-b1a7-af670f998f36", "86751791-855e-43d9-98b1-6657ac110330"
CLIENT = """<martif type="TBX" xml:lang="en"><text><body><termEntry>
<descripGrp><descrip type="definition">A sealed pot.</descrip></descripGrp>
<langSet xml:lang="en-US"><tig><term>Pressure Cooker</term></tig>
  <tig><term>digester</term><termNote type="normativeAuthorization">supersededTerm</termNote></tig>
</langSet>
<langSet xml:lang="de"><tig><term>Schnellkochtopf</term></tig></langSet>
<langSet xml:lang="es"><ntig><termGrp><term>olla <hi>exprés</hi></term>
  <termNote type="administrativeStatus">deprecatedTerm-admn-sts</termNote></termGrp></ntig>
  <tig><term>olla a presión</term><termNote type="partOfSpeech">noun</termNote>
  <termNote type="administrativeStatus">preferredTerm-admn-sts</termNote></tig>
</langSet></termEntry>
<termEntry><descrip type="definition">A fish.</descrip>
<langSet xml:lang="en-US"><tig><term>sole</term></tig><tig><term>Dover sole</term></tig></langSet>
<langSet xml:lang="es"><tig><term>lenguado</term></tig></langSet></termEntry>
<termEntry><descrip type="definition">Of a shoe.</descrip>
<langSet xml:lang="en-US"><tig><term>sole</term></tig></langSet>
<langSet xml:lang="es"><tig><term>suela</term></tig></langSet></termEntry>
</body></text></martif>"""
LINGUIST = f"""<lift version="0.13"><entry id="x" guid="{GUID}">
<lexical-unit><form lang="es"><text>ques</text></form></lexical-unit>
<citation><form lang="es"><text>queso</text></form></citation>
<sense id="{SENSE}"><grammatical-info value="Noun"/><gloss lang="en"><text>cheese</text></gloss>
</sense></entry>
<entry guid="g2"><lexical-unit><form lang="es"><text>leche</text></form></lexical-unit></entry>
<entry guid="g3"><lexical-unit><form lang="es"><text>-s</text></form></lexical-unit>
<trait name="morph-type" value="suffix"/><sense><gloss lang="en"><text>PL</text></gloss></sense>
</entry></lift>"""


def run(out, **options):
    return embed(write_pairs(out.parent, recipe_pairs()), out, cores=1, **options)


def known(path):
    records = between(read_known([path], {"en": [], "es": []}), ("en", "es"))
    return {(record.source, record.target): record for record in records}


def lift_entries(path):
    return {e.findtext("lexical-unit/form/text"): e for e in ElementTree.parse(path).getroot()}


def translations(listings):
    return {one.text: [found.word for found in one.translations] for one in listings}


@pytest.fixture(scope="module")
def reviewed(tmp_path_factory):
    """Beside the folder lies first.lift, which was exported before the review."""
    out = tmp_path_factory.mktemp("termbase") / "out"
    export(run(out).folder, out.parent / "first.lift")
    book = out / FORWARD
    described = {"definition": "Pressed from olives.", "part of speech": "mass noun"}
    edit(book, OIL, "terms", decision="accept", note=NOTE, **described)
    edit(book, BATATA, "terms", decision="Preferred")
    edit(book, BONIATO, "terms", decision="forbidden")
    edit(book, POWDER, "terms", decision="reject")
    edit(book, ("black pepper", "pimienta negra"), "terms", decision="not a term")
    edit(book, ("onions", "cebollas"), decision="accept")
    edit(book, ("carrot", "zanahorias"), "headwords", decision="reject")
    edit(book, ("garlic", "ajo"), "headwords", **{"merge into": "onion"})
    edit(book, ("tomato", "tomate"), "headwords", **{"split off": "tomatoes"})
    (out.parent / "client.tbx").write_text(CLIENT, "utf-8")
    (out.parent / "flex.lift").write_text(LINGUIST, "utf-8")
    run(out, known=[out.parent / "client.tbx", out.parent / "flex.lift"])
    return out


def test_a_status_is_said_of_the_target(reviewed):
    found = Lexicon(reviewed).lookup("sweet potato")
    assert [(f.word, f.status) for f in (found[0], found[-1])] == [
        ("batata", "preferred"),
        ("boniato", "forbidden"),
    ]
    assert shown(reviewed / FORWARD, BONIATO, "terms")["decision"] == "forbidden"
    assert shown(reviewed / BACK, BONIATO[::-1], "terms")["decision"] == "reject"


def test_a_rejected_rendering_keeps_its_sentences(reviewed):
    lines = [n for n, (_, text) in enumerate(recipe_pairs(), 1) if "levadura" in text]
    row = shown(reviewed / FORWARD, POWDER, "terms")
    assert (row["count"], row["ref"]) == (len(lines), ", ".join(map(str, lines)))
    assert "levadura" in row["example (es)"]


def edited(*said, **fields):
    """The terms that stay of one with two forms, after each (source, target, decision).

    The first record also has the `fields`.
    """
    text = [("key word", "mot clé")] * 3 + [("key words", "mots clés")] * 2 + [("key word", "mot")]

    def search(*sides):
        spelt = [{" ".join(form) for form in forms} for forms in sides]
        return [
            n for n, (a, b) in enumerate(text) if a in spelt[0] and (b in spelt[1] or not sides[1])
        ]

    forms = {"source_forms": (("key", "word"), ("key", "words"))}
    targets = ("mot", "clé"), ("mots", "clés")
    terms = [
        Entry("key word", "mot clé", 1, 0.7, 5, target_forms=targets, **forms),
        Entry("key word", "mot", 2, 0.1, 1, target_forms=(("mot",),), **forms),
    ]
    side = SimpleNamespace(words=[])
    records = [Record(("en", "fr"), *cells, origin="terms") for cells in said]
    editor = Editor(
        SimpleNamespace(source=side, target=side),
        {"lexicon": [], "terms": terms, "headwords": []},
        [replace(records[0], **fields), *records[1:]],
        search,
        [Tokenizer("words", code) for code in ("en", "fr")],
    )
    return editor.lists["terms"] + [e for e in editor.rejected["terms"] if e.status == "forbidden"]


@pytest.mark.parametrize(
    ("said", "expected"),
    [
        ([("key word", "mot clé", "reject")], []),  # and its fragment is not promoted
        ([("key words", "mots clés", "reject")], []),
        ([("key words", "", "not a term")], []),
        ([("key words", "mots clés", "accept")], [("mot clé", True), ("mot", False)]),
        ([("key word", "mots clés", "reject")], [("mot clé", False), ("mot", False)]),
        ([("key words", "mots clés", "accept"), ("key word", "mot clé", "reject")], []),
        (
            [("key word", "mots clés", "accept"), ("key word", "mot clé", "reject")],
            [("mots clés", True), ("mot", False)],
        ),
    ],
)
def test_a_decision_on_a_form_reaches_the_pooled_term(said, expected):
    entries = [(entry.source, entry.target, entry.accepted) for entry in edited(*said)]
    assert entries == [("key word", *entry) for entry in expected]


def test_a_forbidden_form_stays_beside_an_accepted_form_of_the_same_translation():
    entries = edited(("key word", "mot clé", "forbidden"), ("key word", "mots clés", "accept"))
    assert [(e.target, e.status) for e in entries if e.accepted or e.status] == [
        ("mots clés", ""),
        ("mot clé", "forbidden"),
    ]


def test_a_term_can_be_renamed_and_corrected_in_one_row():
    said = ("key word", "mot clé", "reject"), ("key word", "mots clés", "accept")
    first, *_ = edited(("key word", ""), *said, merge_into="keyword")
    assert (first.source, first.target) == ("keyword", "mots clés")


def test_a_definition_outlives_the_translation_in_whose_row_it_stands():
    first, *_ = edited(("key word", "mot", "reject"), definition="Reserved.", part_of_speech="n")
    assert (first.target, first.definition, first.part_of_speech) == ("mot clé", "Reserved.", "n")


def test_entries_are_merged_and_split_and_a_form_decides_for_its_entry(reviewed):
    headwords = {one.text: one for one in Lexicon(reviewed).headwords()}
    assert "garlic" not in headwords
    assert set(headwords["onion"].forms) == {"onion", "onions", "garlic"}
    onion = [(found.word, found.accepted) for found in headwords["onion"].translations[:2]]
    assert onion == [("cebolla", True), ("ajo", False)]
    assert [headwords[word].forms for word in ("tomato", "tomatoes")] == [["tomato"], ["tomatoes"]]
    plurals = sum("tomatoes" in text for text, _ in recipe_pairs())
    assert headwords["tomatoes"].translations[0].together == plurals
    assert headwords["carrot"].translations[0].word == "zanahoria"  # only a plural was rejected


def test_what_is_said_of_a_source_can_be_taken_back(reviewed, tmp_path):
    out = shutil.copytree(reviewed, tmp_path / "out")
    assert "black pepper" not in translations(Lexicon(out).terms())
    edit(out / FORWARD, ("black pepper", None), "terms", decision=None)
    edit(out / FORWARD, ("garlic", None), "headwords", **{"merge into": None})
    edit(out / BACK, BATATA[::-1], "terms", decision="preferred")
    lexicon = run(out)
    assert "black pepper" in translations(lexicon.terms())
    assert translations(lexicon.headwords())["garlic"][0] == "ajo"
    assert lexicon.lookup("sweet potato")[0].status == "preferred"
    assert lexicon.lookup("batata", "es")[0].status == "preferred"


@pytest.mark.parametrize("edition", [2008, 3])
def test_a_termbase_comes_back_whole(reviewed, tmp_path, edition):
    export(reviewed, path := tmp_path / "x.tbx", tbx=edition)
    records = known(path)
    oil, cooker = records[OIL], records["Pressure Cooker", "olla a presión"]
    assert (oil.definition, oil.part_of_speech) == ("Pressed from olives.", "mass noun")
    assert oil.note == NOTE
    assert (cooker.decision, cooker.definition) == ("preferred", "A sealed pot.")
    assert records["Pressure Cooker", "olla exprés"].decision == "forbidden"
    assert records["digester", "olla a presión"].reversed().decision == "forbidden"
    assert [records[pair].decision for pair in (BATATA, BONIATO)] == ["preferred", "forbidden"]
    assert not {"black pepper", "baking powder", "the"} & {source for source, _ in records}
    assert records["frying pan", "sartén"].note == ""


def test_a_clients_synonyms_share_an_entry_and_its_homonyms_dont(reviewed, tmp_path):
    export(reviewed, path := tmp_path / "x.tbx")
    entries = [
        (entry.findtext("descrip"), [term.text for term in entry.iter("term")])
        for entry in ElementTree.parse(path).iter("termEntry")
    ]
    assert entries[-3:] == [
        ("A sealed pot.", ["Pressure Cooker", "digester", "olla a presión", "olla exprés"]),
        ("A fish.", ["sole", "Dover sole", "lenguado"]),
        ("Of a shoe.", ["sole", "suela"]),
    ]


def test_a_plural_that_was_accepted_is_not_exported_as_the_singulars(
    reviewed, tmp_path, monkeypatch
):
    plural = Candidate("cebollas", 1, 5, accepted=True, forms=["cebollas", "cebolla"])
    onion = Listing("onion", [plural], ["onion", "onions"], termhood=0.9)
    monkeypatch.setattr(Lexicon, "terms", lambda *_: [onion])
    export(reviewed, tmp_path / "x.tbx")
    assert [p for p in known(tmp_path / "x.tbx") if "onion" in p[0]] == [("onions", "cebollas")]


def test_translate_toolkit_reads_the_default_termbase(reviewed, tmp_path):
    export(reviewed, tmp_path / "x.tbx")
    units = {unit.source: unit for unit in tbxfile.parsefile(str(tmp_path / "x.tbx")).units}
    assert [units[source].target for source, _ in (OIL, BATATA)] == [OIL[1], BATATA[1]]
    assert units["olive oil"].getnotes("definition") == "Pressed from olives."


@pytest.mark.parametrize(
    ("name", "edition", "schema"),
    [("x.tbx", 3, "TBXcoreStructV03_TBX-Basic_integrated.rng"), ("x.lift", 2008, "lift-0.13.rng")],
)
def test_exports_follow_their_schemas(reviewed, tmp_path, data_file, name, edition, schema):
    validator = etree.RelaxNG(file=str(data_file(f"formats/schemas/{schema}")))
    export(reviewed, tmp_path / name, tbx=edition, examples=True)
    validator.assertValid(etree.parse(tmp_path / name))


def test_a_second_lift_merges_with_the_first_and_with_the_linguists(reviewed, tmp_path):
    export(reviewed, tmp_path / "x.lift")
    first, second = map(lift_entries, (reviewed.parent / "first.lift", tmp_path / "x.lift"))
    for word in ("arroz", "cebolla"):  # the second has been accepted since
        assert ElementTree.tostring(first[word]) == ElementTree.tostring(second[word])
    cheese = second["ques"]
    assert (cheese.get("guid"), [s.get("id") for s in cheese.iter("sense")]) == (GUID, [SENSE])
    assert (cheese.findtext("citation/form/text"), "queso" in second) == ("queso", False)
    assert (second["leche"].get("guid"), second["leche"].findtext(".//gloss/text")) == (
        "g2",
        "milk",
    )
    assert "-s" not in second
    oil = known(tmp_path / "x.lift")[OIL]
    assert (oil.definition, oil.part_of_speech) == ("Pressed from olives.", "mass noun")
    assert oil.note == NOTE


def test_an_entry_keeps_its_guid_under_another_of_its_forms(reviewed, tmp_path):
    earlier = LINGUIST.replace("leche", "zanahorias").replace("g2", "g4")
    (path := tmp_path / "x.lift").write_text(earlier, "utf-8")
    export(reviewed, path, force=True)
    assert lift_entries(path)["zanahoria"].get("guid") == "g4"


def test_a_lift_has_every_gloss_language_and_english_headwords_only_if_asked(reviewed, tmp_path):
    files = write_pairs(tmp_path, recipe_pairs(80))
    (tmp_path / "gl").write_text(files["es"].read_text("utf-8").replace("leche", "leite"), "utf-8")
    folder = embed(files | {"gl": tmp_path / "gl"}, tmp_path / "out", cores=1).folder
    for lexicon, target in ((folder, None), (reviewed, "es")):
        with pytest.raises(LexbridgeError, match="Name the vernacular"):
            export(lexicon, tmp_path / "x.lift", target=target)
    export(folder, tmp_path / "x.lift", source="es")
    glosses = lift_entries(tmp_path / "x.lift")["leche"].find("sense").findall("gloss")
    assert {g.get("lang"): g.findtext("text") for g in glosses} == {"en": "milk", "gl": "leite"}


def test_a_table_has_no_forbidden_term_and_comes_back(reviewed, tmp_path):
    export(reviewed, tmp_path / "x.csv", min_score=1)
    records = known(tmp_path / "x.csv")
    assert BONIATO not in records
    assert (records[BATATA].decision, records[OIL].note) == ("preferred", NOTE)
    assert records["Pressure Cooker", "olla a presión"].definition == "A sealed pot."


def test_an_exported_csv_has_no_formula_and_reads_back(tmp_path):
    words = ["=1+cmd|' /C calc'!A0", "@SUM(A1)", "-ta", "=ni", 'a, "b"']
    listings = [Listing(word, [Candidate("x", 1, 1, accepted=True)]) for word in words]
    write_csv(tmp_path / "x.csv", ("en", "es"), listings)
    lines = (tmp_path / "x.csv").read_text("utf-8-sig").splitlines()
    assert [line[:2] for line in lines] == ["en", "'=", "'@", "'-", "'=", '"a']
    assert [source for source, _ in known(tmp_path / "x.csv")] == words


def test_a_tables_columns_are_found_under_their_usual_names(write):
    table = write("g.csv", "id,POS,description,sourceString,Target term\n1,noun,A pet,dog,perro\n")
    (record,) = known(table).values()
    assert (record.source, record.target) == ("dog", "perro")
    assert (record.part_of_speech, record.definition) == ("noun", "A pet")


def test_a_termbase_of_other_languages_is_refused(write):
    with pytest.raises(LexbridgeError, match="is about en-US and de and es, but the text has"):
        read_known([write("client.tbx", CLIENT)], {"en": [], "fr": []})
