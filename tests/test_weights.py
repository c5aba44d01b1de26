"""The format, the fitting and the licences that all shipped weights share."""

import numpy as np
import pytest
from scipy.special import expit

from lexbridge.errors import LexbridgeError
from lexbridge.experiments.fitting import fit_logistic
from lexbridge.experiments.plan import Plan
from lexbridge.pipelines.configuration import load_config
from lexbridge.settings.config import Fitting
from lexbridge.weights import Weights


def test_a_logistic_regression_finds_known_weights_and_keeps_them_in_its_file(tmp_path):
    rng = np.random.default_rng(0)
    features = {"a": rng.normal(5, 2, 500), "b": rng.normal(0, 1, 500), "fixed": np.ones(500)}
    labels = expit(features["a"] - 2 * features["b"] - 4)
    settings = Fitting(epochs=400, learning_rate=0.1, weight_decay=0)
    sources = [{"credit": "A text, by its authors", "licence": "CC0"}]
    fit_logistic(features, labels, np.ones(500), settings, sources).save(tmp_path / "w.json")
    weights = Weights.load(tmp_path / "w.json")
    assert weights.arrays["weights"] == pytest.approx([1, -2, 0], abs=0.01)
    assert expit(weights.logits(features)) == pytest.approx(labels, abs=0.01)
    assert weights.sources == sources


def test_weights_are_credited_to_their_sources_and_never_fitted_on_non_commercial_ones():
    plan = Plan(load_config())
    assert plan.credits(["kftt/a.tar.gz", "alignments/jaen.gold", "kftt/b", "mine.tmx"]) == [
        {"credit": "KFTT's gold links, by Neubig", "licence": "CC BY-SA 3.0"},
        {
            "credit": "The Kyoto Free Translation Task, translated by NICT",
            "licence": "CC BY-SA 3.0",
        },
        {"credit": "mine.tmx", "licence": "Unstated"},
    ]
    for name in ("muse/es-en.txt", "xl-wa/es/dev.tsv", "sap/a.src", "alignments/enfr.gold"):
        with pytest.raises(LexbridgeError, match=f"{name} may not be used commercially"):
            plan.credits(["bible/English.xml", name])


def test_a_non_commercial_file_is_refused_however_its_path_is_written():
    plan = Plan(load_config())
    whole = str(plan.data.absolute() / "muse/es-en.txt")
    for name in (whole, "./muse/es-en.txt", "bible/../muse/es-en.txt"):
        with pytest.raises(LexbridgeError, match="may not be used commercially"):
            plan.credits([name])
