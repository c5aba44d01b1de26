import re
import shutil
from itertools import pairwise

import numpy as np
import pytest

from lexbridge.embeddings.mappings import Spaces, fit_vecmap, loss_and_gradient, rcsls
from lexbridge.evaluation.neighbours import csls_blocks, unit
from lexbridge.experiments.demo import dictionary
from lexbridge.formats.vectors import Vectors, read_vectors, write_vectors
from toy import enciphered, map_two_spaces, method_settings, two_spaces


def matches(source, target):
    return next(csls_blocks(source, target, np.arange(len(source)), 10)).argmax(axis=1)


def vecmap_of(source, target, **changes):
    return fit_vecmap(Spaces(source, target, None, None), method_settings("vecmap", **changes), 1)


def test_vecmap_recovers_a_rotated_shuffled_noisy_space():
    source, target = two_spaces(500, 24, 0.03)
    order = np.random.default_rng(1).permutation(500)
    mapping = vecmap_of(source, target[order], seed_words=500, words=500, patience=5)
    assert (order[matches(source @ mapping, target[order])] == np.arange(500)).mean() > 0.95


def vecmap_accuracy(source, target, **changes):
    mapping = vecmap_of(source, target, patience=2, **changes)
    return (matches(source @ mapping, target) == np.arange(300)).mean()


def test_vecmap_may_guess_from_more_words_than_it_goes_on_with():
    assert vecmap_accuracy(*two_spaces(300, 24, 0.03), seed_words=300, words=100) > 0.95


def test_vecmap_keeps_the_search_that_found_the_map():
    spaces = two_spaces(300, 24, 0.03)
    assert vecmap_accuracy(*spaces, seed_words=[2], words=300) < 0.5
    assert vecmap_accuracy(*spaces, seed_words=[2, 9000], words=300) > 0.95


def test_rcsls_lowers_its_loss_from_the_procrustes_start_and_does_better():
    source, target = two_spaces(900, 24, 0.06)
    target = unit(target * np.geomspace(0.03, 3, 24, dtype=np.float32))  # no rotation undoes this
    pairs = np.stack([np.arange(500)] * 2, axis=1)
    steps = list(rcsls(source, target, pairs, 10, 1000, 25))  # the first steps must be undone
    assert 5 < len(steps) < 26
    assert all(later[1] < earlier[1] for earlier, later in pairwise(steps))
    first, last = (
        (matches(source @ steps[n][0], target) == np.arange(900))[500:].mean() for n in (0, -1)
    )
    assert last > first > 0.5


def test_rcsls_follows_its_formula():
    source, target = (space.astype(np.float64) for space in two_spaces(40, 6, 0.1))
    mapping, nudge = np.random.default_rng(0).normal(size=(2, 6, 6))

    def formula(mapping):
        scores = source @ mapping @ target.T
        near = [np.sort(rows[:9], axis=1)[:, -3:].mean() for rows in (scores, scores.T)]
        return sum(near) - 2 * scores.diagonal()[:9].mean()

    loss, gradient = loss_and_gradient(mapping, source, target, np.stack([range(9)] * 2, axis=1), 3)
    assert loss == pytest.approx(formula(mapping))
    slope = (formula(mapping + 1e-7 * nudge) - loss) / 1e-7
    assert (gradient * nudge).sum() == pytest.approx(slope, rel=1e-4)


@pytest.mark.parametrize("name", ["procrustes", "rcsls"])
def test_a_supervised_mapping_learns_from_no_test_word_of_either_language(name, tmp_path, write):
    enciphered(parallel=True).save(tmp_path / "corpus")
    tests = [write("a-c.txt", "a3\n"), write("b-a.txt", "b5\n")]

    def mapped_with(extra):
        pairs = [(n, n) for n in range(10, 40)] + extra
        model = map_two_spaces(name, pairs, tmp_path, test_words=tests)
        return model.read_bytes()

    clean = mapped_with([])
    assert mapped_with([(3, 7), (8, 5)]) == clean
    assert mapped_with([(8, 7)]) != clean


@pytest.mark.slow
def test_the_workflow_gives_a_supervised_mapping_the_test_words(built):
    model = "my results/embeddings/rcsls/es_en/seed1/model.safetensors"
    commands = built.run(model, "--dry-run", "--printshellcmds")
    assert re.search(r'"test_words": \["[^"]*/es_en/test_words/es-en.txt"', commands)


@pytest.mark.slow
def test_mappings_take_a_users_vectors_and_leave_cells_without_training_words_empty(copy):
    spanish, english = zip(*dict(dictionary("es")).items(), strict=True)
    source, target = two_spaces(len(spanish) + 1, 12, 0.01)
    write_vectors(copy.data / "es.vec", Vectors([*map(str.upper, spanish), "quásar"], source))
    write_vectors(copy.data / "en.vec", Vectors([*english, "quasar"], target))
    shutil.copy(copy.data / "es.vec", copy.data / "ja.vec")
    overlay = """
        table1: {methods: [procrustes]}
        mapping: {vectors: {es: es.vec, en: en.vec, ja: ja.vec}}
    """
    copy.run("all", "vectors", overlay=overlay)
    spanish_row, japanese_row = copy.rows("table1.csv")
    assert float(spanish_row["procrustes"]) >= 90
    assert japanese_row == {"pair": "ja-en (bi)", "procrustes": ""}
    run = copy.results / "embeddings/procrustes/es_en/seed1"
    one, other = (read_vectors(run / f"{code}.vec") for code in ("es", "en"))
    assert other.words[(other.matrix @ one.matrix[one.rows["quásar"]]).argmax()] == "quasar"
