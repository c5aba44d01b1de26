import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexbridge.experiments.tables import cell_text, text_cell
from lexbridge.experiments.typeset import latex, markdown
from lexbridge.reports.lexicon_views import flatten
from lexbridge.reports.page import Block, Section, marked, table, write_page

PAGE = "my results/report.html"
CELLS = [["name_1", "P@1"], ["<b>a|b</b> & 5% \\x", "1.5"], ["[c]", ""]]


def test_the_page_shows_what_is_there_and_trains_nothing(copy, browse):
    stale = "methods: {encoder_decoder: {dropout: 0.45}}"
    assert copy.planned(PAGE, overlay=stale) == {"report_page": 1}
    copy.run(PAGE, overlay=stale)
    page = browse(copy.folder / PAGE)
    assert "Translation scores" not in page.locator("h2").all_inner_texts()
    row = next(r for r in copy.rows("table1_long.csv") if r["method"] == "encoder_decoder")
    half = (float(row["p_at_1_high"]) - float(row["p_at_1_low"])) / 2
    shown = page.locator("table").first.locator("td").nth(2).inner_text()
    assert shown.split() == [f"{float(row['p_at_1']):.1f}", f"±{half:.1f}", "paper", "65.3"]
    assert "CC BY-NC 4.0" in page.content()

    assert not copy.planned(PAGE)
    (copy.results / "columns/sentence_id.csv").write_text(
        (copy.results / "columns/encoder_decoder.csv").read_text()
    )
    assert copy.planned(PAGE) == {"report_page": 1}


def test_the_page_comes_after_the_other_targets(copy):
    (copy.results / "table1.csv").unlink()
    overlay = "targets: [report.html, table1.csv]"
    output = copy.run(overlay=overlay)
    assert output.index("localrule table1:") < output.index("localrule report_page:")
    assert not copy.planned(overlay=overlay)


def test_markup_stays_text_in_every_kind_of_block(tmp_path, browse):
    evil = "</script><script>alert(1)</script><img src=x onerror=alert(2)><!--"
    point = {"text": evil, "x": 1, "y": 1}
    blocks = [
        table([evil], [[evil]], evil),
        Block("example", {"versions": [(evil, marked(f"a {evil}", [evil]))]}),
        Block("grid", {"source": [evil], "target": [evil], "links": {(0, 0)}}),
        Block("lexicon", {"languages": ["a", "b"], "entries": [(evil, [(evil, 0.5)])]}),
        Block("space", {"pairs": [(point, point)], "languages": [], "width": 9, "height": 9}),
    ]
    write_page(tmp_path / "page.html", evil, [evil], [Section(evil, blocks)])
    page = browse(tmp_path / "page.html")
    assert page.locator("body").inner_text().count(evil) == 15
    assert page.locator("mark").inner_text() == evil
    assert not page.locator("img").count()


@pytest.mark.parametrize(
    ("text", "terms", "runs"),
    [
        ("Ion, lion", ["ion"], [("Ion", True), (", lion", False)]),
        ("この酵素です", ["酵素"], [("この", False), ("酵素", True), ("です", False)]),
    ],
)
def test_terms_are_marked(text, terms, runs):
    assert marked(text, terms) == runs


@given(st.text(), st.lists(st.text(min_size=1), max_size=3))
def test_marking_keeps_the_text(text, terms):
    assert "".join(run for run, _ in marked(text, terms)) == text


def test_vectors_in_a_plane_keep_their_distances():
    angles = np.array([0, 0.3, 1, 2.5, 4])
    plane = np.stack([np.cos(angles), np.sin(angles)], axis=1)
    places = flatten(plane @ np.linalg.qr(np.random.default_rng(0).normal(size=(9, 2)))[0].T)
    found, wanted = (np.linalg.norm(own[:, None] - own, axis=2) for own in (places, plane))
    assert found == pytest.approx(wanted, abs=1e-5)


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
    assert text_cell(text) == f"'{text}"


@given(st.text("'=- a"))
def test_a_cell_gives_its_text_back(text):
    assert cell_text(text_cell(text)) == text
