"""Fitting function words, termhood and stems on their labels."""

from random import Random

import numpy as np
import pytest

from lexbridge.errors import LexbridgeError
from lexbridge.experiments import labelled
from lexbridge.experiments.demo import NOUNS, VERBS, manual
from lexbridge.experiments.plan import Plan
from lexbridge.lexicon.linked import function_features
from lexbridge.lexicon.terms import find_terms
from lexbridge.pipelines.configuration import load_config
from lexbridge.settings import workflow_root
from lexbridge.settings.config import source_of
from lexbridge.weights import shipped
from linked_text import linked_text

HEADER = "# Model-labelled.\ncorpus\tlanguage\titem\tlabel\tweight\n"


@pytest.fixture(scope="module")
def text():
    return linked_text(manual(300, Random(0)))


def test_labels_get_their_items_features_and_keep_their_relative_weights(text, write):
    rows = ["manual\ten\tthe\t1\t1", "manual\ten\tabsent\t0\t9", "manual\ten\tfile\t0\t3"]
    rows += ["other\ten\tthe\t0\t1", "manual\tde\tdatei\t0\t7"]
    labels = labelled.read_labels(write("function_words.tsv", HEADER + "\n".join(rows)))
    examples = labelled.collect("function_words", labels, [("manual", text)], {})
    assert examples.labels.tolist() == [True, False, False]
    assert examples.importance.tolist() == [0.5, 1.5, 1]
    words = [text.source.words.index(word) for word in ("the", "file")]
    assert (examples.features["length"][:2] == function_features(text)["length"][words]).all()
    with pytest.raises(LexbridgeError, match="both right and wrong"):
        labelled.collect("function_words", labels, [("other", text)], {})


def test_the_terms_follow_the_labels_that_the_weights_were_fitted_on(text):
    verbs = {verb.lower() for verb in VERBS}
    items = [labelled.Label(item, item in verbs, 1) for item in [*verbs, *NOUNS]]
    fitted = {"function_words": shipped("function_words")}
    examples = labelled.collect("termhood", {("manual", "en"): items}, [("manual", text)], fitted)
    weights = labelled.fit_model("termhood", examples, load_config().labels.fitting, [])
    terms = {entry.source for entry in find_terms(text, fitted={"termhood": weights})[0].entries}
    assert len(terms & verbs) >= len(verbs) - 1
    assert not terms & {noun for noun in NOUNS if noun.isalpha()}


@pytest.mark.parametrize(("beta", "threshold"), [(0.5, 0.9), (2, 0.3)])
def test_the_threshold_has_the_highest_f_beta(beta, threshold):
    probabilities, labels = np.array([0.3, 0.9, 0.1, 0.6]), np.array([True, True, False, False])
    assert labelled.best_threshold(probabilities, labels, np.ones(4), beta) == threshold


@pytest.mark.parametrize("row", ["a\ten\tthe\tyes\t1", "a\ten\tthe\t1", "a\ten\tthe\t1\tx"])
def test_a_faulty_label_is_refused(write, row):
    with pytest.raises(LexbridgeError, match=r"stems\.tsv needs the columns"):
        labelled.read_labels(write("stems.tsv", HEADER + row))


@pytest.mark.parametrize("model", ["function_words", "termhood", "stems"])
def test_the_shipped_weights_credit_the_texts_of_their_labels(model):
    plan = Plan(load_config())
    sides = {(name, code) for name, corpus in plan.labelled().items() for code in corpus.languages}
    assert set(labelled.read_labels(workflow_root() / f"configs/labels/{model}.tsv")) <= sides
    assert shipped(model).sources == plan.labelled_credits()


def test_no_corpus_of_the_table_is_scored_with_weights_that_saw_its_text():
    plan = Plan(load_config())
    for corpus in plan.config.terms.corpora.values():
        seen = [name for c in plan.labelled(corpus.genre or "").values() for name in c.files]
        sources = plan.config.sources
        assert source_of(corpus.text[0], sources) not in [source_of(n, sources) for n in seen]
