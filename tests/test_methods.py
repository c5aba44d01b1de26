"""Every method of the registry, through the stages that the rules and `embed` call."""

import json
import subprocess
import sys

import numpy as np
import pytest

from lexbridge.api import embed
from lexbridge.embeddings.model_file import load_vectors
from lexbridge.embeddings.registry import METHODS
from lexbridge.evaluation.neighbours import DictionaryFormat, csls_blocks
from lexbridge.experiments import bli_scores, lexicons
from lexbridge.experiments import vectors as embeddings
from lexbridge.experiments.demo import dictionary
from lexbridge.pipelines.configuration import load_config
from toy import (
    configured,
    enciphered,
    map_two_spaces,
    toy_corpus,
    toy_rows,
    write_side,
)

COMPUTE = load_config().compute.changed(device="cpu")
LANGUAGE_MODEL = {"size": 16, "hidden": 16, "epochs": 5, "learning_rate": 0.02}
# Small settings, and the share of a cipher's 40 words that they must get right. A guess gets 2.5%.
TRAINED = {
    "sentence_id": ({"size": 32, "epochs": [10]}, 0.9),
    "encoder_decoder": ({"size": 16, "hidden": 16, "epochs": 2, "subsample": None}, 0.9),
    "encoder_decoder_2021": ({"size": 16, "hidden": 16, "epochs": 1, "subsample": None}, 0.9),
    "mnlm": (LANGUAGE_MODEL, 0.4),
    "shared_lm": (LANGUAGE_MODEL, 0.4),
    "xlm": (
        {"size": 32, "feed_forward": 32, "heads": 2, "layers": 1}
        | {"epochs": 12, "batch_size": 32, "learning_rate": 0.005},
        0.4,
    ),
}


def of_kind(*kinds):
    return [name for name, method in METHODS.items() if method.kind in kinds]


def deciphered(model):
    one, other = (load_vectors(model, code) for code in "ab")
    best = next(csls_blocks(one.matrix, other.matrix, np.arange(len(one.words)), 10)).argmax(axis=1)
    return [word[1:] == other.words[n][1:] for word, n in zip(one.words, best, strict=True)]


@pytest.fixture
def files(tmp_path):
    return {name: tmp_path / name for name in ("corpus", "model", "record")}


@pytest.mark.slow
@pytest.mark.parametrize("name", of_kind("neural", "counting"))
def test_a_trained_method_learns_a_cipher(name, files):
    """The language models get two different halves of the text, as they use no translations."""
    changes, least = TRAINED[name]
    enciphered(parallel=changes is not LANGUAGE_MODEL).save(files["corpus"])
    subword_init = (
        [files["corpus"].with_name("subword_init")] if METHODS[name].takes_subword_init else []
    )
    for path in subword_init:
        embeddings.prepare_subword_init(changes["size"], 0, files["corpus"], path, "ngrams")
    embeddings.train(
        configured(name, **changes),
        1,
        COMPUTE,
        subword_init=subword_init[0] if subword_init else None,
        **files,
    )
    assert np.mean(deciphered(files["model"])) > least


@pytest.mark.parametrize("name", of_kind("mapping"))
def test_a_mapping_learns_a_rotation_and_gets_unseen_words_right(name, files, tmp_path):
    enciphered(parallel=True).save(files["corpus"])
    changes = {"patience": 2} if name == "vecmap" else {}
    model = map_two_spaces(name, [(n, n) for n in range(100)], tmp_path, **changes)
    assert np.mean(deciphered(model)[100:]) > 0.9


def scores_of(name, files, write):
    """By what was scored, on the toy Spanish dictionary."""
    gold = write("gold.txt", "".join(f"{word} {english}\n" for word, english in dictionary("es")))
    form, out = DictionaryFormat(("es", "en"), (True, True), None), gold.with_name("scores.json")
    bli_scores.score(configured(name), 10, [form], files["model"], files["corpus"], [gold], [], out)
    return {record["scored_on"]: record for record in json.loads(out.read_bytes())}


def test_eflomal_learns_and_its_score_claims_no_csls(files, write):
    pytest.importorskip("eflomal")
    toy_corpus(300, ("en", "es"), min_count=1).save(files["corpus"])
    lexicons.eflomal(prefix=5, min_count=1, **files)
    scores = scores_of("eflomal", files, write)
    assert scores["all"]["p_at_1"] > 80
    assert scores["all"]["signature"] == "ranking:eflomal_links|gold:any|interval:wilson_95"


def test_only_a_score_by_vectors_claims_csls(files, write):
    toy_corpus(100, ("en", "es")).save(files["corpus"])
    embeddings.train(
        configured("sentence_id", size=8, epochs=1), 1, COMPUTE, subword_init=None, **files
    )
    by_vectors = scores_of("sentence_id", files, write)["all"]["signature"]
    assert by_vectors.startswith("ranking:csls|csls_k:10|")
    ranked = scores_of("lexbridge", files, write)
    assert "csls" not in ranked["all"]["signature"]
    assert ranked["all, by vectors alone"]["signature"] == by_vectors


@pytest.mark.slow
def test_lexbridge_learns(tmp_path, write):
    rows = toy_rows("village", 300)
    corpus = {code: write_side(tmp_path / code, rows, code) for code in ("es", "en")}
    learnt = embed(corpus, tmp_path / "out", cores=1, device="cpu")
    known = [(word, gold) for word, gold in dictionary("es") if word in set(learnt.words("es"))]
    firsts = [learnt.lookup(word, "es", "en")[0].word == gold for word, gold in known]
    assert len(firsts) > 50
    assert np.mean(firsts) > 0.8


def test_the_registry_imports_no_method():
    modules = "lexbridge.experiments.vectors"
    code = f"import sys, {modules}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"torch", "gensim"} & set(loaded)
