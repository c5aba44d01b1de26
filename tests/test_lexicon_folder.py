"""What a lexicon folder holds, as files, on its page, through the API and when exported."""

import csv
import json
import re
import shutil
import subprocess
import sys
from random import Random
from xml.etree import ElementTree

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexbridge.api import LexbridgeError, Lexicon, embed, export
from lexbridge.cli import main
from lexbridge.corpus.codes import language_tag
from lexbridge.formats.xlsx import Column, Sheet, SheetRow, write_workbook
from lexbridge.lexicon.store import LIKELY_TERM
from lexbridge.pipelines.stored_lexicon import FaultyRun
from lexbridge.reports import dictionary_block
from recipes import faulty_pairs, read_table, recipe_pairs, write_pairs
from toy import toy_rows, write_side

MARKUP = '</script><img src=x onerror=alert(1)> & "]]>'
ODD = [
    (f"=SUM(A1) {MARKUP} saffron \ufffe_x000D_.", f"=SUM(A1) {MARKUP} azafrán."),
    ("Add the 🌶 paprika.", "Añade el 🌶 pimentón."),
]
PAIRS = faulty_pairs() + ODD
IN_STEP = [*PAIRS[:100], ("", ""), *recipe_pairs()[101:120], *PAIRS[120:]]  # what is learnt from


@pytest.fixture(scope="module")
def lexicon(tmp_path_factory):
    folder = tmp_path_factory.mktemp("recipes")
    known = folder / "known.tsv"
    known.write_text("honey\tmiel\nlemon\tlima & <limón>\n", "utf-8")
    return embed(write_pairs(folder, PAIRS), folder / "out", method="quick", cores=1, known=known)


def count(*texts):
    return sum(all(t in side for t, side in zip(texts, pair, strict=True)) for pair in IN_STEP)


def tokens(pairs):
    return [[side.lower().replace(".", " .").split() for side in pair] for pair in pairs]


def test_the_files_and_the_api_agree(lexicon):
    for pair in (("en", "es"), ("es", "en")):
        listed = {
            "lexicon": lexicon.entries,
            "terms": lexicon.terms,
            "headwords": lexicon.headwords,
        }
        book = openpyxl.load_workbook(lexicon.folder / f"lexicon.{'-'.join(pair)}.xlsx")
        visible = [sheet.title for sheet in book if sheet.sheet_state == "visible"]
        assert visible == ["lexicon", "terms", "suspects", "headwords", "check"]
        for name, listings in listed.items():
            expected = [
                (listing.text, found.word, rank, found.score, found.together)
                for listing in listings(*pair)
                for rank, found in enumerate(listing.translations, 1)
            ]
            rows = read_table(lexicon.folder / f"{name}.{'-'.join(pair)}.tsv")
            assert list(rows[0])[:5] == ["source", "target", "rank", "score", "count"]
            assert [tuple(r.values())[:5] for r in rows] == [tuple(map(str, e)) for e in expected]
            header, *cells = book[name].values
            assert header[5:9] == (*(f"example ({c})" for c in pair), "decision", "correction")
            assert [row[:5] for row in cells] == expected
            assert all(("guess" in (r[-1] or "")) == (not r[4] and r[3] < 1) for r in cells)


def test_a_translation_of_several_words_comes_first_in_place_of_its_parts(lexicon):
    [headword] = lexicon.headwords("es", "en", word="sartén")
    for found in (lexicon.lookup("sartén", "es", "en"), headword.translations):
        assert found[0].word == "frying pan"
        assert not {"frying", "pan"} & {candidate.word for candidate in found}


def test_counts_and_examples_are_the_texts(lexicon):
    words = [[set(side) for side in pair] for pair in tokens(IN_STEP)]
    for word in ("rice", "with", "onions", "the"):
        for found in lexicon.lookup(word):
            both = [n for n, (en, es) in enumerate(words, 1) if word in en and found.word in es]
            assert found.together == len(both)
            assert found.guess or (
                int(found.ref) in both and IN_STEP[int(found.ref) - 1] == found.example
            )


def test_a_term_shows_each_of_its_translations(lexicon, capsys):
    found = {c.word: c.together for c in lexicon.lookup("Sweet-potato")}
    for word in ("batata", "boniato"):
        assert found[word] == pytest.approx(count("sweet potato", word), abs=4)
    assert main(["lookup", str(lexicon.folder), "olive  oil", "olive oils", "queso"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert lines[1].startswith("  aceite de oliva  (score 0.")
    assert "not among the `en` terms. The nearest spellings: olive oil" in "".join(lines)
    assert any(line.endswith("use --from es --to en.") for line in lines)
    main(["lookup", str(lexicon.folder), "oil", "onions"])
    printed = capsys.readouterr().out
    assert "  term olive oil: aceite de oliva (" in printed
    assert "  headword onion" in printed


def test_looking_up_does_not_import_numpy(lexicon):
    program = (
        "import sys; from lexbridge.cli import main; "
        "main(['lookup', sys.argv[1], 'rice']); print('numpy' in sys.modules)"
    )
    printed = subprocess.check_output([sys.executable, "-c", program, lexicon.folder], text=True)
    assert "arroz" in printed
    assert printed.splitlines()[-1] == "False"


def test_wrong_and_shifted_pairs_are_found(lexicon):
    suspects = lexicon.suspects()
    assert len(suspects) == len(PAIRS)
    assert {int(suspect.ref) for suspect in suspects[:24]} >= {31, *range(101, 121)}
    rows = read_table(lexicon.folder / "suspects.en-es.tsv")
    assert [tuple(row.values()) for row in rows] == [
        (suspect.ref, str(suspect.score), suspect.source, suspect.target) for suspect in suspects
    ]
    assert lexicon.faulty_runs() == [FaultyRun("101", "120", 20, -1)]
    assert lexicon.faulty_runs("es", "en") == [FaultyRun("101", "120", 20, 1)]
    assert "From 101 to 120" in lexicon.summary["pairs"]["en-es"]["warning"]
    sheet = openpyxl.load_workbook(lexicon.folder / "lexicon.en-es.xlsx")["suspects"]
    refs = [row[0] for row in sheet.values]
    assert refs[1] == "101 to 120"
    assert "31" in refs[2:5]
    assert "110" not in refs


def test_a_shifted_stretch_teaches_only_its_true_pairs(lexicon):
    report = lexicon.summary["pairs"]["en-es"]
    assert (report["repaired"], report["left_out"]["out of step or unrelated"]) == (19, 1)
    listings = [*lexicon.entries(), *lexicon.terms(), *lexicon.headwords()]
    examples = {found.example for listing in listings for found in listing.translations}
    assert examples.isdisjoint(PAIRS[100:120])
    assert examples & set(recipe_pairs()[101:120])


@pytest.mark.slow
def test_terms_of_a_real_text_owe_nothing_to_its_faulty_stretches(data_file, tmp_path):
    lexicon = embed(data_file("tico19/all.en-fr.tmx.zip"), tmp_path / "out", cores=1)
    assert max(run.pairs for run in lexicon.faulty_runs()) > 250
    faulty = {(one.source, one.target) for one in lexicon.suspects() if not one.score}
    examples = [found.example for term in lexicon.terms() for found in term.translations]
    assert len(examples) > 2000
    assert faulty.isdisjoint(examples)


def test_unrelated_texts_stop_the_run_and_leave_the_folder(lexicon, tmp_path):
    folder = shutil.copytree(lexicon.folder, tmp_path / "out")
    english, spanish = zip(*recipe_pairs(), strict=True)
    unrelated = Random(0).sample(spanish, len(spanish))
    with pytest.raises(LexbridgeError, match="not translations of each other"):
        embed(write_pairs(tmp_path, zip(english, unrelated, strict=True)), folder)
    assert Lexicon(folder).summary == lexicon.summary


def test_a_pairs_lexicon_has_only_the_words_of_its_own_sentences(tmp_path):
    village, science = toy_rows("village", 150), toy_rows("science", 150)
    files = {code: write_side(tmp_path / code, village + science, code) for code in ("en", "ja")}
    files["es"] = write_side(tmp_path / "es", village + [{"es": ""}] * 150, "es")
    lexicon = embed(files, tmp_path / "out", cores=1)
    shared = set(re.findall(r"\w+", " ".join(row["en"] for row in village).lower()))
    assert {listing.text for listing in lexicon.entries("en", "ja")} - shared
    assert {listing.text for listing in lexicon.entries("en", "es")} == shared
    for listings in (lexicon.entries, lexicon.headwords):
        assert {form for listing in listings("en", "es") for form in listing.forms} <= shared
        assert {t.word for listing in listings("es", "en") for t in listing.translations} <= shared


def test_a_languages_words_are_those_of_all_its_pairs(tmp_path, capsys):
    village, science = toy_rows("village", 150), toy_rows("science", 150)
    files = {"en": village + science, "es": village + [{"es": ""}] * 150, "ja": village + science}
    files = {code: write_side(tmp_path / code, rows, code) for code, rows in files.items()}
    lexicon = embed(files, tmp_path / "out", cores=1)
    es, ja = ({listing.text for listing in lexicon.entries("en", code)} for code in ("es", "ja"))
    word = min(ja - es)
    assert lexicon.words("en") == sorted(es | ja)
    assert lexicon.similar(word, "en", 1) == [word]
    assert main(["lookup", str(lexicon.folder), word, "--from", "en", "--to", "es"]) == 0
    assert capsys.readouterr().out == f"{word}: no translation into `es`. Try --to ja.\n"


@given(st.text("a _x0D&<\"'=\x01\ufffe😀", min_size=1))
def test_a_cell_keeps_its_text(tmp_path_factory, text):
    path = tmp_path_factory.getbasetemp() / "cell.xlsx"
    write_workbook(path, [Sheet("s", [Column("a", 9), Column("b", 9)], [SheetRow([text, 0.25])])])
    cell, number = openpyxl.load_workbook(path).active[2]
    allowed = text.replace("\x01", "\ufffd").replace("\ufffe", "\ufffd")
    assert (cell.data_type, number.value) == ("s", 0.25)
    assert cell.value.replace("_x005F_", "_") == allowed


def test_exports_hold_what_scores_enough_and_no_guess(lexicon, tmp_path):
    def pairs(name, **options):
        export(lexicon.folder, path := tmp_path / name, **({"source": "en"} | options))
        if name.endswith(".csv"):
            with path.open(encoding="utf-8-sig", newline="") as file:
                return set(map(tuple, list(csv.reader(file))[1:]))
        root = ElementTree.parse(path).getroot()
        if name.endswith(".lift"):
            return {
                (entry.findtext("lexical-unit/form/text"), gloss.text)
                for entry in root
                for gloss in entry.findall("sense/gloss/text")
            }
        concepts = ([t.text for t in c.iter("term")] for c in root.iter("termEntry"))
        return {(source, target) for source, *targets in concepts for target in targets}

    accepted = {("honey", "miel"), ("lemon", "lima & <limón>")}
    guesses = {(w.text, c.word) for w in lexicon.entries() for c in w.translations if c.guess}
    for name in ("x.csv", "x.tbx", "x.lift"):
        assert pairs(name) >= {("olive oil", "aceite de oliva"), *accepted}
        assert pairs(name, min_score=1) == accepted
    assert ("rice", "arroz") in pairs("x.csv") & pairs("x.lift")
    likely = {term.text for term in lexicon.terms() if (term.termhood or 0) >= LIKELY_TERM}
    assert {source for source, _ in pairs("x.tbx")} == likely | {"honey", "lemon"}
    assert not pairs("x.csv", min_score=0) & guesses
    assert ("arroz", "rice") in pairs("x.csv", source="es")
    assert not any(source == "the" for source, _ in pairs("x.tbx", min_score=0))


@pytest.mark.parametrize(
    ("code", "tag"), [("pt_br", "pt-BR"), ("sr_latn", "sr-Latn"), ("Kalamang", "qaa-x-kalamang")]
)
def test_language_tags(code, tag):
    assert language_tag(code) == tag


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda lexicon: Lexicon(None), "`folder`"),
        (lambda lexicon: lexicon.lookup(None), "`word`"),
        (lambda lexicon: lexicon.lookup(float("nan")), "`word`"),
        (lambda lexicon: lexicon.lookup("rice", 1), "`source`"),
        (lambda lexicon: lexicon.terms("en", "de"), "not `de`"),
        (lambda lexicon: lexicon.vectors(None), "not `None`"),
        (lambda lexicon: lexicon.similar("rice", "en", -1), "`count`"),
        (lambda lexicon: export(lexicon.folder, "x.pdf"), ".tbx, .lift, .csv"),
        (lambda lexicon: export(lexicon.folder, "x.csv", min_score=float("nan")), "`min_score`"),
        (lambda lexicon: export(lexicon.folder, "x.csv", min_score=50), "`min_score`"),
    ],
)
def test_wrong_arguments_are_refused(lexicon, call, message):
    with pytest.raises(LexbridgeError, match=message):
        call(lexicon)


@pytest.mark.parametrize("name", ["lookup.sqlite", "aligner.safetensors"])
@pytest.mark.parametrize(
    ("damage", "fault"),
    [
        (lambda path: path.unlink(), "missing"),
        (lambda path: path.write_bytes(b""), "empty"),
        (lambda path: path.write_bytes(path.read_bytes()[:-9]), "not as it was written"),
    ],
)
def test_a_damaged_folder_is_refused(lexicon, tmp_path, name, damage, fault):
    folder = shutil.copytree(lexicon.folder, tmp_path / "copy")
    damage(folder / name)
    with pytest.raises(LexbridgeError, match=f"{name} is {fault}"):
        list(Lexicon(folder).align(PAIRS[:1]))


def test_an_incomplete_manifest_is_refused(lexicon, tmp_path):
    facts = lexicon.summary | {"languages": {"en": {}}}
    (tmp_path / "lexbridge.json").write_text(json.dumps(facts))
    with pytest.raises(LexbridgeError, match="incomplete"):
        Lexicon(tmp_path)


READ_CARDS = """cards => cards.map(card => [
    card.querySelector("h3 bdi").textContent,
    [...card.querySelectorAll(".line")].map(line => [...line.children].map(e => e.textContent)),
])"""


def search(page, query, view=None):
    page.fill("input", query)
    if view:
        page.click(f".views [value={view}]")
    return cards(page)


def cards(page):
    return page.locator("article").evaluate_all(READ_CARDS)


@pytest.mark.slow
def test_the_page_shows_what_the_tables_have(lexicon, browse):
    page = browse(lexicon.folder / "report.html")
    for name in ("lexicon", "terms", "headwords"):
        search(page, "", name)
        assert page.locator("article").count() == 20
        while page.locator(".more").is_visible():
            page.click(".more")
        shown = [(word, *line) for word, lines in cards(page) for line in lines]
        rows = read_table(lexicon.folder / f"{name}.en-es.tsv")
        for (source, target, _, score, remark), row in zip(shown, rows, strict=True):
            assert (source, target) == (row["source"], row["target"])
            assert float(score) == pytest.approx(float(row["score"]), abs=0.00501)
            expected = {"0": "guess", "1": "seen once"}.get(row["count"], f"seen {row['count']} ")
            assert expected in remark or remark == "accepted"

    firsts = {"ONION": "onion", "don't": "don't", "Don’t": "don't", "azucar": "azúcar"}
    firsts |= {"olive oil": "olive oil", "aceite de oliva": "aceite de oliva"}
    page = browse(lexicon.folder / "report.html")
    for query, first in firsts.items():
        assert search(page, query)[0][0] == first
    assert "lemon" in [word for word, _ in search(page, "lima & <", "lexicon")]
    assert not search(page, "zzz")

    search(page, "rice", "lexicon")
    first = page.locator(".candidate").first
    while first.locator("button").is_visible():
        first.locator("button").click()
    assert first.locator("li").count() == count("rice", "arroz")
    for item in first.locator("li").all()[:3]:
        assert (
            tuple(item.locator("p").all_inner_texts())
            == IN_STEP[int(item.locator("cite").inner_text()) - 1]
        )
        assert item.locator("mark").all_inner_texts() == ["rice", "arroz"]
    search(page, "olive oil", "terms")
    assert page.locator("mark").all_inner_texts()[:2] == ["olive oil", "aceite de oliva"]
    search(page, "paprika", "lexicon")
    assert page.locator("mark").first.inner_text() == "paprika"
    search(page, "saffron", "lexicon")
    assert page.locator("li p").first.inner_text() == ODD[0][0]

    page.click(".views [value=suspects]")
    page.fill("input", "")
    assert "From 101 to 120" in page.locator("article").first.inner_text()
    page.set_viewport_size({"width": 390, "height": 800})
    assert page.evaluate("document.documentElement.scrollWidth") == 390
    light = page.evaluate("getComputedStyle(document.body).backgroundColor")
    page.emulate_media(color_scheme="dark")
    assert page.evaluate("getComputedStyle(document.body).backgroundColor") != light


@pytest.mark.slow
def test_the_page_of_a_large_text_says_what_it_leaves_out(tmp_path, monkeypatch, browse):
    monkeypatch.setattr(dictionary_block, "_MOST_TOKENS", 1000)
    monkeypatch.setattr(dictionary_block, "_MOST_WORDS", 60)
    embed(write_pairs(tmp_path, PAIRS), tmp_path / "out", method="quick", cores=1)
    page = browse(tmp_path / "out/report.html")
    assert "only the 30 commonest words" in page.locator("figcaption").first.inner_text()
    search(page, "with", "lexicon")
    assert page.locator("mark").all_inner_texts()[:2] == ["with", "con"]
