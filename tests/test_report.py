import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from lexbridge.lexicon.store import Entry
from lexbridge.reports.dictionary_block import searchable
from lexbridge.reports.lexicon_page import flatten
from lexbridge.reports.page import (
    Block,
    Section,
    example_blocks,
    learning_curves,
    marked,
    table,
    write_page,
)


@pytest.mark.slow
def test_markup_stays_text_in_every_kind_of_block(tmp_path, browse):
    evil = "</script><script>alert(1)</script><img src=x onerror=alert(2)><!--"
    point = {"text": evil, "x": 1, "y": 1}
    blocks = [
        table([evil], [[evil]], evil),
        *example_blocks({"": [(evil, f"a {evil}", [evil])]}),
        Block("grid", {"source": [evil], "target": [evil], "links": {(0, 0)}}),
        searchable(("a", "b"), [Entry(evil, evil, 1, 0.5)]),
        Block("definitions", {"terms": {evil: evil}}),
        *learning_curves({evil: [{"loss": 2}, {"loss": 1}]}, "loss", ""),
        Block("space", {"pairs": [(point, point)], "languages": [], "width": 9, "height": 9}),
    ]
    write_page(tmp_path / "page.html", evil, [evil], [Section(evil, blocks)])
    page = browse(tmp_path / "page.html")
    assert page.locator("body").inner_text().count(evil) == 18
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
