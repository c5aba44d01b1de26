import numpy as np
import pytest
import scipy.spatial
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array

from lexbridge import api
from lexbridge.cli import main
from lexbridge.corpus.sentences import RESERVED, Vocabulary
from lexbridge.embeddings.mappings import procrustes
from lexbridge.errors import LexbridgeError
from lexbridge.evaluation.neighbours import unit
from lexbridge.formats.vectors import Vectors, read_vectors, write_vectors
from lexbridge.settings.translation import Swap
from lexbridge.translation import projection
from lexbridge.translation.folder import TABLES, Architecture, Weights
from lexbridge.translation.projection import LinkCounts, Request, sparsemax
from lexbridge.translation.units import Units

RNG = np.random.default_rng(0)
X = RNG.standard_normal((300, 4)).astype(np.float32)
WORDS = [f"w{n}" for n in range(300)]
NEW = Vectors(WORDS, X)
TURN = np.linalg.qr(RNG.standard_normal((4, 4)))[0].astype(np.float32)


def project(new, table, method, shared=None, **clues):
    return projection.project(Request(new, table, **clues), method, shared)


def old(matrix, anchors=200):
    """The anchors come in another order, as they would."""
    return Vectors(WORDS[:anchors][::-1], matrix[:anchors][::-1])


def test_procrustes_recovers_a_rotation():
    assert procrustes(X, X @ TURN) == pytest.approx(TURN, abs=1e-5)


UNITS = [Units(Vocabulary(dict.fromkeys(WORDS, 1)), None, X)] * 2
SHAPE = Architecture(4, 4, 1, 1, 1, pre_norm=True)


def test_the_distance_from_a_rotation_is_the_procrustes_disparity():
    bent = np.tanh(3 * X) @ TURN
    tables = (np.vstack([X[:RESERVED], rows]) for rows in (5 * X @ TURN + 2, bent))
    model = Weights(SHAPE, dict(zip(TABLES, tables, strict=True)))
    turned, (distance, _) = projection.distances_from_rotation(model, UNITS, UNITS)
    assert turned == pytest.approx((0, 5), abs=1e-4)
    assert distance == pytest.approx(scipy.spatial.procrustes(X, bent)[2], abs=1e-4)


@pytest.mark.parametrize(("name", "distance"), [("none", 0), ("random", 1)])
def test_a_fresh_table_starts_from_cbow_unless_it_is_random(name, distance):
    swap = Swap(projection=name, shared=None, neighbours=10, fit_scale=False)
    model = projection.fresh_weights(SHAPE, UNITS, swap, seed=1)
    found = projection.distances_from_rotation(model, UNITS, UNITS)
    assert [side[0] for side in found] == pytest.approx([distance] * 2, abs=0.05)


def test_the_linear_map_keeps_the_new_scale_unless_it_is_fitted():
    assert project(NEW, old(5 * X @ TURN), "linear") == pytest.approx(X @ TURN, abs=1e-4)
    shifted = 5 * X @ TURN + 2
    assert project(NEW, old(shifted), "linear", fit_scale=True) == pytest.approx(shifted, abs=1e-4)


def test_llm_is_exact_for_an_affine_map_into_another_size():
    mapped = X @ RNG.standard_normal((4, 7)).astype(np.float32) + 3
    assert project(NEW, old(mapped), "llm") == pytest.approx(mapped, abs=2e-3)


def test_llm_rebuilds_a_shared_word_from_the_others():
    table = X.copy()
    table[0] = 100
    assert project(NEW, old(table), "llm")[0] == pytest.approx(X[0], abs=1e-3)
    assert project(NEW, old(table), "llm", shared="copy")[0].tolist() == [100] * 4


@pytest.mark.parametrize("method", ["llm", "focus", "linear"])
def test_few_anchors_do_and_none_is_refused(method):
    for anchors in (1, 3):
        assert np.isfinite(project(NEW, old(X, anchors), method)).all()
    assert np.isfinite(project(Vectors(WORDS, 0 * X), old(X), method)).all()
    with pytest.raises(LexbridgeError, match="share no word"):
        project(NEW, Vectors(["other"], X[:1]), method)


def test_focus_weighs_all_anchors_by_sparsemax():
    near = Vectors(WORDS, 1 + X / 50)  # so alike that far more than the first few get weight
    weights = sparsemax(unit(near.matrix)[200:] @ unit(near.matrix)[:200].T)
    assert (weights > 0).sum(axis=1).max() > 64
    rows = project(near, old(X), "focus")
    assert rows[200:] == pytest.approx(weights @ X[:200], abs=1e-4)
    assert np.array_equal(rows[:200], X[:200])


def test_sparsemax_known_answer():
    assert sparsemax(np.array([[1.0, 0.8, 0.1]]))[0] == pytest.approx([0.6, 0.4, 0])


@given(st.lists(st.floats(-3, 3), min_size=1, max_size=20))
def test_sparsemax_gives_a_distribution(scores):
    weights = sparsemax(np.array([scores]))
    assert weights.min() >= 0
    assert weights.sum() == pytest.approx(1)


def test_fvt_takes_the_mean_of_the_old_pieces():
    pieces = Vectors(["a", "b", "c"], np.array([[1, 0], [3, 2], [8, 7]], np.float32))
    rows = project(Vectors(["ab", "c", "z"], X[:3]), pieces, "fvt", respell=list)
    assert rows.tolist() == [[2, 1], [8, 7], [4, 3]]


def test_aligned_rows_weigh_links_by_their_squares_and_keep_their_length():
    table = Vectors(["dog", "cat", "m"], np.array([[2, 0], [0, 7], [1, 1]], np.float32))
    counts = csr_array(np.array([[2, 0.1], [1, 0], [9, 9]]))
    links = LinkCounts([["dog", "cat", "new"], ["mbwa", "mm"]], counts)
    new = Vectors(["mbwa", "mm", "cat"], np.empty((3, 0)))
    rows = project(new, table, "aligned", respell=list, linked=links.mean_rows(1, table))
    assert rows[0] == pytest.approx(3 * unit(np.array([[8.0, 7.0]]))[0])
    assert rows[1:].tolist() == [[1, 1], [0, 7]]  # by its pieces, for want of links; and copied


@pytest.mark.parametrize(
    "wrong", [{"shared": "kopy"}, {"method": "fvt"}, {"method": None}, {"neighbours": float("nan")}]
)
def test_wrong_arguments_are_refused(tmp_path, wrong):
    write_vectors(tmp_path / "new.vec", NEW)
    with pytest.raises(LexbridgeError, match=r"shared|fvt|method|neighbours"):
        api.project(tmp_path / "new.vec", tmp_path / "new.vec", tmp_path / "out.vec", **wrong)


def test_the_random_control_has_the_old_tables_moments():
    rows = project(NEW, old(X * [1, 2, 3, 4] + 10, 150), "random")[150:]
    assert rows.mean(axis=0) == pytest.approx([10] * 4, abs=1)
    assert rows.std(axis=0) == pytest.approx([1, 2, 3, 4], rel=0.25)


def test_the_command(tmp_path, capsys):
    new, before, out = (str(tmp_path / name) for name in ("new.vec", "old.vec", "out.vec"))
    write_vectors(tmp_path / "new.vec", NEW)
    write_vectors(tmp_path / "old.vec", old(X @ TURN))
    assert main(["project", new, before, "--method", "linear", "--out", out]) == 0
    assert read_vectors(tmp_path / "out.vec").matrix == pytest.approx(X @ TURN, abs=1e-4)
    assert main(["project", new, before, "--out", new]) == 1
    assert "one of the inputs" in capsys.readouterr().err
