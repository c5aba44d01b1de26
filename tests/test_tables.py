import json
import re
import runpy
from pathlib import Path

import pandas as pd
import pytest
import yaml
from hypothesis import given
from hypothesis import strategies as st

from lexbridge.embeddings.encoder_decoder import VERSES_FOR_UNIFORM_START
from lexbridge.experiments.bli_tables import column, joined
from lexbridge.experiments.plan import Plan
from lexbridge.experiments.results_page import results_page, score_table
from lexbridge.experiments.runs import Row, Run
from lexbridge.experiments.tables import (
    best_cells,
    latex,
    markdown,
    pivot,
    read_table,
    write_table,
)
from lexbridge.formats.tables import guard_formula, unguard_formula
from lexbridge.pipelines.configuration import load_config
from lexbridge.reports.page import Cell

DOCS = Path(__file__).parents[1] / "docs"
PAGE = "my results/report.html"
CELLS = [["name_1", "P@1"], ["<b>a|b</b> & 5% \\x", "1.5"], ["[c]", ""]]

FILL_TABLES = runpy.run_path(DOCS / "fill_tables.py")
filled = FILL_TABLES["filled"]


def long_form(header, *rows):
    return pd.DataFrame([row.split(",") for row in rows], columns=header.split(","))


def test_cells_come_back_as_they_were_written(tmp_path):
    rows = [{"code": "no", "word": "NA", "count": 3}, {"code": "nan", "word": "null", "p": 2 / 3}]
    write_table(tmp_path / "table.csv", rows, ["code", "word", "count", "p"])
    assert read_table(tmp_path / "table.csv").to_numpy().tolist() == [
        ["no", "NA", "3", ""],
        ["nan", "null", "", "0.6667"],
    ]


def test_a_pivot_averages_keeps_the_order_and_leaves_gaps():
    long = long_form("pair,method,p", "z,b,1", "z,b,2", "z,a,10", "y,b,7", "y,c,")
    means = pivot(long, "pair", "method", "p", decimals=1)
    assert (list(means.index), list(means)) == (["z", "y"], ["b", "a", "c"])
    assert means.to_numpy().tolist() == [["1.5", "10.0", ""], ["7.0", "", ""]]
    assert list(means.stack()[best_cells(means).stack()]) == ["7.0"]
    assert list(means.stack()[best_cells(means, lowest=True).stack()]) == ["1.5"]


def test_table1_averages_the_seeds_and_records_what_ranked_each_column(tmp_path, write):
    training = write("training.json", '{"cpu_seconds": 1}')
    row = Row("es-en (bi)", "es_en", "es-en", ["en", "es"])
    methods = {"sentence_id": (50, 53), "eflomal": (60, 61)}
    for method, by_seed in methods.items():
        record = {"pair": "es-en", "scored_on": "test", "signature": f"ranking:{method}"}
        scores = [write(f"{p}.json", json.dumps([record | {"p_at_1": p}])) for p in by_seed]
        runs = [Run(method, "es_en", seed, "es_en") for seed in (1, 2)]
        column(runs, [row], "columns", {}, scores, [training] * 2, [], tmp_path / f"{method}.csv")
    files = ([tmp_path / f"{m}{end}" for m in methods] for end in (".csv", ".provenance.json"))
    out, long = tmp_path / "table1.csv", tmp_path / "table1_long.csv"
    joined("pair", "method", [row.label, "ja-en"], list(methods), *files, out, long)
    assert out.read_text() == "pair,sentence_id,eflomal\nes-en (bi),51.5,60.5\nja-en,,\n"
    assert list(read_table(long)["published_p_at_1"]) == ["53.7", "53.7", "", ""]
    sidecar = json.loads((tmp_path / "table1.provenance.json").read_bytes())
    assert sidecar["metrics"] == {method: f"ranking:{method}" for method in methods}
    assert len(sidecar["training"]) == 4


def test_an_interval_is_shown_by_its_ends_and_narrows_over_pairs_but_not_seeds():
    long = long_form(
        "set,method,pair,score,low,high,published",
        *["one,a,es-en,100,96.3,100,65.3"] * 2,
        *(f"four,a,{pair},50,46,56," for pair in "wxyz"),
        "one,b,es-en,90,,,",
    )
    block = score_table(long, "method", "set", 1, "P@1.")
    assert [row[1:] for row in block.content["rows"]] == [
        [Cell("100.0", "96.3–100.0", "65.3", best=True), Cell("50.0", "48.0–53.0")],
        [Cell("90.0"), Cell("")],
    ]


def test_the_manual_agrees_with_the_committed_results():
    pages = {page: page.read_text("utf-8") for page in FILL_TABLES["PAGES"]}
    assert sum(text.count("<!-- table: ") for text in pages.values()) >= 10
    stale = [page.name for page, text in pages.items() if filled(page) != text]
    assert not stale, "Run `python docs/fill_tables.py`."


def test_a_marked_table_is_made_afresh(tmp_path, write):
    (tmp_path / "tables").mkdir()
    write("tables/a.csv", "code,method,p,paper\nno,x,1.26,3\nno,y,2,\nsv,x,9,\n")
    marker = "<!-- table: {csv: a.csv, down: code, across: method, value: p, brackets: paper, "
    marker += "bold: row, where: {code: no}, names: {code: Code}} -->\n"
    fresh = "| Code | `x` | `y` |\n| --- | --- | --- |\n| no | 1.3 (3.0) | **2.0** |\n"
    page = write("page.md", f"{marker}| old |\n\nText\n")
    assert filled(page, tmp_path / "tables") == f"{marker}{fresh}\nText\n"


def test_a_marked_table_can_turn_seconds_into_minutes(tmp_path, write):
    (tmp_path / "tables").mkdir()
    write("tables/a.csv", "set,seed,seconds\nes,1,90\nes,2,\n")
    marker = "<!-- table: {csv: a.csv, down: set, across: seed, value: seconds, per: 60} -->\n"
    assert filled(write("page.md", marker), tmp_path / "tables").endswith("| es | 1.5 |  |\n")


def test_the_config_of_the_page_on_a_new_pair_gives_its_row(tmp_path, monkeypatch):
    monkeypatch.setenv("LEXBRIDGE_DATA", str(tmp_path))
    page = (DOCS / "workflow.md").read_text("utf-8")
    pair, variant, _ = map(yaml.safe_load, re.findall(r"```yaml\n(.*?)```", page, re.DOTALL))
    plan = Plan(load_config(pair | variant))
    assert [row.label for row in plan.rows("columns")] == ["en-tr"]
    assert plan.columns == ["sentence_id", "lexbridge", "smaller"]
    assert set(plan.sources("columns")) <= set(plan.files.missing)


def test_the_page_credits_each_input_by_its_name_below_the_data_folder(tmp_path):
    names = ["bible/English.xml", "documents/textberg/test0.de", "software/git.de.po", "mine.txt"]
    inputs = {f"/home/me/data/{name}": {"sha256": "0" * 64} for name in names}
    sidecar = {"data": "real", "inputs": inputs, "settings": {}, "versions": {}}
    (tmp_path / "curve.provenance.json").write_text(json.dumps(sidecar))
    sources, out = load_config().sources, tmp_path / "report.html"
    results_page("real", [], [], [], [], [], 1, 10, sources, out)
    assert re.findall(r"CC0|GPL-2\.0", out.read_text("utf-8")) == ["CC0", "GPL-2.0", "GPL-2.0"]


def overlay(name):
    return Plan(load_config(yaml.safe_load((DOCS.parent / "configs" / name).read_bytes())))


def test_the_defaults_are_fair_to_the_papers_claims():
    plan = Plan(config := load_config())
    assert {config.method(name).start for name in plan.ablations} == {"auto"}
    assert config.split.train >= VERSES_FOR_UNIFORM_START
    assert config.inner_model("lexbridge", "").start == "copying"
    runs = {cell.system for table in ("table3", "figure3") for cell in plan.cells(table)}
    assert {plan.training(system).max_updates for system in runs} == {None}
    mixing = plan.training("domain_mixing")
    assert mixing.level_off and mixing.epochs > plan.training("fine_tuning").epochs


def test_the_overlay_for_the_papers_size_cuts_no_run_short():
    plan = overlay("100k_pairs.yaml")
    cells = plan.cells("table3")
    assert [cell.system for cell in cells] == ["in_domain", "fine_tuning", "linear", "llm"]
    assert {(cell.level, cell.pairs) for cell in cells} == {("word", "100000")}
    assert set(cells) < set(plan.cells("figure3"))
    assert {dict(plan.training(cell.system))["max_updates"] for cell in cells} == {None}


def test_the_udpipe_overlay_needs_no_kytea_and_is_named_when_that_download_fails():
    plan = overlay("udpipe_japanese.yaml")
    folders = {Path(path).parent.name for path in plan.sources("table3")}
    assert folders == {"tatoeba", "kftt", "udpipe"}
    assert "configs/udpipe_japanese.yaml" in plan.config.downloads["kytea/ja.mod.gz"].note


@pytest.mark.slow
def test_the_page_shows_what_is_there_and_trains_nothing(copy, browse):
    stale = "methods: {encoder_decoder: {dropout: 0.45}}"
    assert copy.planned(PAGE, overlay=stale) == {"report_page": 1}
    copy.run(PAGE, overlay=stale)
    page = browse(copy.folder / PAGE)
    assert "Translation scores" not in page.locator("h2").all_inner_texts()
    row = next(r for r in copy.rows("table1_long.csv") if r["method"] == "encoder_decoder")
    score, low, high = (f"{float(row['p_at_1' + end]):.1f}" for end in ("", "_low", "_high"))
    shown = page.locator("table").first.locator("tr").nth(2).locator("td").nth(1).inner_text()
    assert shown.split() == [score, f"{low}–{high}", "paper", "65.3"]
    assert "CC BY-NC 4.0" in page.content()

    assert not copy.planned(PAGE)
    (copy.results / "columns/sentence_id.csv").write_text(
        (copy.results / "columns/encoder_decoder.csv").read_text()
    )
    assert copy.planned(PAGE) == {"report_page": 1}


@pytest.mark.slow
def test_the_page_comes_after_the_other_targets(copy):
    (copy.results / "table1.csv").unlink()
    overlay = "targets: [report.html, table1.csv]"
    output = copy.run(overlay=overlay)
    assert output.index("localrule table1:") < output.index("localrule report_page:")
    assert not copy.planned(overlay=overlay)


def test_markdown():
    assert markdown(CELLS).splitlines() == [
        r"| name\_1 | P@1 |",
        "| --- | ---: |",
        r"| \<b\>a\|b\</b\> \& 5% \\x | 1.5 |",
        r"| \[c\] |  |",
    ]


def test_latex():
    assert latex(CELLS).splitlines() == [
        r"\begin{tabular}{lr}",
        r"\toprule",
        r"name\_1 & P@1 \\",
        r"\midrule",
        r"\textless{}b\textgreater{}a\textbar{}b\textless{}/b\textgreater{} \& 5\% "
        r"\textbackslash{}x & 1.5 \\",
        r"{[}c] &  \\",
        r"\bottomrule",
        r"\end{tabular}",
    ]


@pytest.mark.parametrize("text", ["=1+1", "- Who?", "+49", "@all", " =1", "'=1"])
def test_a_sentence_is_never_a_formula(text):
    assert guard_formula(text) == f"'{text}"


@given(st.text("'=- a"))
def test_a_cell_gives_its_text_back(text):
    assert unguard_formula(guard_formula(text)) == text
