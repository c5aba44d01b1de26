"""Searching, with `lookup` and on the page, and the pages' layout. The text is model-written."""

import json
import re
import shutil
from pathlib import Path

import pandas as pd
import pytest

from lexbridge.api import Lexicon, embed
from lexbridge.cli import main
from lexbridge.experiments.results_page import results_page
from lexbridge.reports.page import Section, example_blocks, write_page
from recipes import faulty_pairs, write_pairs

TESTS = Path(__file__).parent
QUERIES = [line.split("\t") for line in (TESTS / "queries.tsv").read_text("utf-8").splitlines()[1:]]
WRITTEN = {written: finds for _, written, finds in QUERIES}
# The Spanish of the recipes, in a script that runs from right to left.
HEBREW = str.maketrans("abcdefghijklmnopqrstuvyzáéíóúñ", "אבכדהפגחיזקלמנוףךרסטעץתשאהיועם")
RECIPES = [(en, es.lower().translate(HEBREW)) for en, es in faulty_pairs()]
BATATA, BONIATO = "batata".translate(HEBREW), "boniato".translate(HEBREW)
REVIEWED = [
    ["sweet potato", BONIATO, "preferred", "A <b>sweet</b> root", "noun"],
    ["sweet potato", BATATA, "forbidden", "", ""],
]
PAIRS = [
    *RECIPES,
    *((f"Serve {text} with the rice.", f"סירץה {n} כונ אררוש.") for n, text in enumerate(WRITTEN)),
    ("Serve the Acme rice.", "Acme סירץה הל אררוש."),
    ("תודה is what the cook says with the rice.", "הל כוכינהרו דיכה תודה כונ הל אררוש."),
    ("Serve the licorice.", "סירץה הל רהגאליש."),
    ("Stir " + "and stir " * 150 + "the endless soup.", "רהמעהץה " * 300),
]


@pytest.fixture(scope="module")
def lexicon(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pages")
    entries = [text for text, finds in WRITTEN.items() if finds == "entry"]
    rows = [["en", "es", "status", "definition", "part of speech"], *REVIEWED]
    rows += [[text, str(list(WRITTEN).index(text)), "", "", ""] for text in entries]
    (folder / "known.tsv").write_text("\n".join(map("\t".join, rows)), "utf-8")
    return embed(write_pairs(folder, PAIRS), folder / "out", cores=1, known=folder / "known.tsv")


@pytest.fixture
def page(lexicon, browse):
    return browse(lexicon.folder / "report.html")


def lookup(lexicon, capsys, *words):
    assert main(["lookup", str(lexicon.folder), *words]) == 0
    return capsys.readouterr().out


@pytest.mark.parametrize(("query", "written", "finds"), QUERIES)
def test_lookup_answers_the_table_of_queries(lexicon, query, written, finds):
    candidates = [found.word for found in lexicon.lookup(query)]
    sentences = [pair.source for pair in lexicon.sentences(query)]
    if finds == "entry":
        assert str(list(WRITTEN).index(written)) in candidates
    else:
        assert not candidates
        assert sentences == [f"Serve {written} with the rice."] * (finds == "sentence")


def test_the_page_answers_the_table_of_queries(lexicon, page):
    for query, written, finds in QUERIES:
        page.fill("input", query)
        shown = page.locator("article:first-child :is(h3 bdi, li p)").all_text_contents()
        if finds == "entry":
            assert shown[0] == lexicon.find(query)[0].text, query
        elif finds == "sentence":
            assert shown[0] == f"Serve {written} with the rice.", query
            assert page.locator("output").inner_text() == "1 of 1 shown", query
            assert query == "\u2014" or page.locator("mark").inner_text() in written, query
        else:
            assert not shown, query


def test_sentences_with_the_whole_word_come_first(lexicon, page):
    found = [pair.source for pair in lexicon.sentences("RICE")]
    assert found[-1] == "Serve the licorice."
    page.click("[value=sentences]")
    page.fill("input", "RICE")
    assert page.locator("output").inner_text() == f"20 of {len(found)} shown"
    assert page.locator("li p:first-of-type").all_inner_texts() == found[:20]
    assert set(page.locator("mark").all_inner_texts()) == {"rice"}


def test_a_sentence_that_is_too_long_to_learn_from_is_found(lexicon, page):
    assert [pair.ref for pair in lexicon.sentences("endless soup")] == [str(len(PAIRS))]
    page.fill("input", "endless soup")
    assert page.locator("cite").all_inner_texts() == [str(len(PAIRS))]


def test_lookup_falls_back_on_the_sentences_of_either_language(lexicon, capsys):
    ref = len(RECIPES) + list(WRITTEN).index("the Son of Man") + 1
    lines = lookup(lexicon, capsys, "son of man").splitlines()
    assert lines[1:3] == [
        "  The `en` text has it in 1 sentence(s):",
        "      Serve the Son of Man with the rice.",
    ]
    assert lines[3].endswith(f"[{ref}]")
    assert "The `es` text has it in 1 " in lookup(lexicon, capsys, "Acme סירץה")
    refs = [pair.ref for pair in lexicon.sentences("with the rice")]
    assert f"The others: {', '.join(refs[5:])}\n" in lookup(lexicon, capsys, "with the rice")
    assert not lexicon.sentences(" ")


@pytest.mark.parametrize(
    ("folder", "text", "ref"), [("format1", "BIG farmer found", None), ("format2", "n't burn", "2")]
)
def test_the_sentences_of_stored_folders_are_searched(folder, text, ref):
    first = Lexicon(TESTS / "stored" / folder / "lexicon").sentences(text, "en")[0]
    assert first.ref == ref
    assert text.lower() in first.source.lower().replace("\u2019", "'")


def test_termhood_and_the_reviews_marks_are_shown(lexicon, page, capsys):
    termhood = f"{lexicon.find('sweet potato')[0].termhood:.2f}"
    printed = lookup(lexicon, capsys, "sweet potato")
    assert re.search(rf"{BONIATO}  \(.*, preferred\)(.|\n)*{BATATA}  \(.*, forbidden\)", printed)
    assert f"speech: noun\n  definition: A <b>sweet</b> root\n  termhood: {termhood}\n" in printed
    page.fill("input", "sweet potato")
    card = page.locator("article").first
    assert f"noun · termhood {termhood}\n\nA <b>sweet</b> root" in card.inner_text()
    assert card.locator(".count").first.inner_text().startswith("preferred, seen")
    card.locator(".forbidden summary").click()
    assert card.locator(".forbidden mark").nth(1).inner_text() == BATATA


def test_a_term_is_found_by_any_of_its_forms(lexicon, page, capsys):
    term = next(term for term in lexicon.terms() if len(term.forms) > 1)
    form = next(form for form in term.forms if form != term.text)
    assert term in lexicon.find(form)
    assert lookup(lexicon, capsys, form).count(f"its forms: {', '.join(term.forms)}\n") == 1
    page.fill("input", form)
    page.click("[value=terms]")
    assert page.locator("h3 bdi").first.inner_text() == term.text
    assert page.locator("article > .forms").first.inner_text() == ", ".join(term.forms)


def test_a_typing_error_is_offered_the_nearest_spellings(lexicon, page):
    assert lexicon.similar("chiken", "en")[0] == "chicken"
    page.fill("input", "chiken")
    page.locator(".nearest button").first.click()
    assert page.locator("h3 bdi").first.inner_text() == page.input_value("input") == "chicken"
    assert not page.locator(".nearest button").count()


def test_a_sentence_runs_in_its_languages_direction(page, browse, tmp_path):
    directions = "found => found.map(e => getComputedStyle(e).direction)"
    page.click("[value=sentences]")
    for query in ("Acme", "what the cook says"):
        page.fill("input", query)
        assert page.locator("li p").evaluate_all(directions) == ["ltr", "rtl"]
    assert page.locator(".finding").first.locator("p").evaluate_all(directions)[1:] == [
        "ltr",
        "rtl",
    ]
    versions = {en: [("source", en, []), ("reference", other, [])] for en, other in PAIRS[-4:-2]}
    write_page(tmp_path / "page.html", "", [], [Section("", example_blocks(versions))])
    assert (
        browse(tmp_path / "page.html").locator("td").evaluate_all(directions) == ["ltr", "rtl"] * 2
    )


def test_a_search_of_the_suspects_shows_the_pair_that_matches(page):
    page.click("[value=suspects]")
    page.fill("input", PAIRS[110][0])
    assert "From 101 to 120" in page.locator("article").first.inner_text()
    assert page.locator("cite").first.inner_text() == "111"
    assert page.locator("mark").first.inner_text() == PAIRS[110][0]


def test_going_back_shows_the_same_search(page):
    page.select_option("select", "es → en")
    page.fill("input", "onion")
    page.click("[value=headwords]")
    before = page.locator(".results").inner_text()
    page.goto("about:blank")
    page.go_back()
    page.wait_for_selector("[value=headwords][aria-pressed=true]")
    assert (page.input_value("input"), page.locator(".results").inner_text()) == ("onion", before)


def test_the_focus_moves_to_the_first_new_item(page):
    place = "[...document.activeElement.parentNode.children].indexOf(document.activeElement)"
    page.click("[value=lexicon]")
    page.press(".more", "Enter")
    assert page.evaluate(f"[document.activeElement.tagName, {place}]") == ["ARTICLE", 20]
    page.locator(".sentences + button").first.press("Enter")
    assert page.evaluate(f"[document.activeElement.tagName, {place}]") == ["LI", 1]


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    """The page of the published tables."""
    folder = tmp_path_factory.mktemp("results")
    for name in ("alignment", "curve", "genres", "pretrained"):
        shutil.copy(TESTS.parent / f"docs/tables/{name}.csv", folder)
    sidecar = {
        "data": "real",
        "inputs": {},
        "settings": {"translation": {"a_long_name" * 6: "its value"}},
        "versions": {"lexbridge": "9.9"},
        "metrics": {"lexbridge": "p_at_1|csls"},
    }
    (folder / "curve.provenance.json").write_text(json.dumps(sidecar))
    adapted = pd.read_csv(folder / "pretrained.csv")
    adapted.loc[:1, "p_value"] = [0.001, 0.011]
    adapted.to_csv(folder / "pretrained.csv", index=False)
    methods = [f"method{n}" for n in range(16)]
    for method in methods:
        (run := folder / f"embeddings/{method}/set/seed1").mkdir(parents=True)
        (run / "training.json").write_text('{"history": [{"dev_loss": 2}, {"dev_loss": 1}]}')
    results_page("real", [], [], methods, [], [], 1, 10, {}, folder / "report.html")
    return folder / "report.html"


def cells(page, caption):
    rows = page.locator("figure", has_text=caption).locator("tr")
    return rows.evaluate_all(
        "rows => rows.map(r => [...r.cells].map(c => c.textContent.trim().replace(/\\s+/g, ' ')))"
    )


def test_the_results_page_gives_its_figures_in_full(results, browse):
    page = browse(results)
    header, *rows = cells(page, "Adapting published models")
    assert {"0.001", "0.011"} <= {row[header.index("p value")] for row in rows}
    assert cells(page, "Word alignment")[1][:3] == ["xlwa_es", "lexbridge", "15.8 14.8–17.0"]
    assert cells(page, "its own test words")[0][1] == "500 verses, 130 test words"
    genres = cells(page, "Other kinds of text")
    assert len(genres) == 13
    assert genres[1] == ["bible_fr", "en-fr", "1,845", "60.6", "62.0", "68.3", "68.8", "68.4"]
    assert ["lexbridge", "9.9"] in cells(page, "Versions.")
    assert ["lexbridge", "p_at_1|csls"] in cells(page, "How each was scored")
    styles = page.locator("polyline").evaluate_all(
        "lines => lines.map(getComputedStyle).map(s => [s.stroke, s.strokeDasharray])"
    )
    assert len(set(map(tuple, styles))) == 16
    assert len({dashes for _, dashes in styles}) == 4


def test_a_settings_value_can_be_read_on_a_phone(results, browse):
    page = browse(results)
    page.set_viewport_size({"width": 390, "height": 800})
    page.locator("figure", has_text="All settings").locator("summary").click()
    page.get_by_text("its value").click(timeout=2000)  # which fails if the name covers it
    assert page.evaluate("document.documentElement.scrollWidth") == 390
