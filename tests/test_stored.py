"""What earlier releases wrote, from synthetic, model-written text. Never regenerate these files."""

import json
import shutil
from pathlib import Path

import pytest
import torch

from lexbridge.api import LexbridgeError, Lexicon, check, export, translate
from lexbridge.cli import main
from lexbridge.corpus.sentences import BOS, EOS
from lexbridge.embeddings.model_file import Model, load_vectors
from lexbridge.lexicon.induction import lexicon_of
from lexbridge.lexicon.intake import read_known
from lexbridge.pipelines.stored_lexicon import FaultyRun
from lexbridge.translation.folder import Weights
from lexbridge.translation.transformer import Transformer
from lexbridge.translation.units import Units
from toy import CPU, logits_of

FORMAT1, FORMAT2, FORMAT3 = (Path(__file__).parent / f"stored/format{n}" for n in (1, 2, 3))
ENGLISH = "The student used the light machine in the laboratory."
JAPANESE = "学生 は 研究室 で 軽い 機械 を 使った 。"


def test_a_lexicon_folder_looks_up_and_aligns():
    lexicon = Lexicon(FORMAT1 / "lexicon")
    best = lexicon.lookup("gato")[0]
    assert (best.word, best.score, best.together) == ("cat", 0.8886, 4)
    assert best.example == ("El gato encontró la pluma.", "The cat found the feather.")
    (pair,) = lexicon.align([("La niña vieja vio la manzana.", "The old girl saw the apple.")])
    assert pair.links == [(0, 0), (1, 2), (2, 1), (3, 3), (4, 4), (5, 5), (6, 6)]
    vectors = lexicon.vectors("es")
    assert vectors.words[:2] == ["el", "la"]
    assert vectors.matrix[0, :3] == pytest.approx([0.370699, -0.272102, -0.017230], abs=1e-5)


def test_a_translation_model_translates():
    assert list(translate(FORMAT1 / "translation", [ENGLISH])) == [JAPANESE]


@torch.no_grad()
def test_a_translation_models_weights_and_vocabularies_open_for_adapting():
    folder = FORMAT1 / "translation"
    model = Transformer(Weights.load(folder / "weights.safetensors"), CPU)
    english = "the student used the light machine in the laboratory ."
    source, target = (
        (own := Units.load(folder / side)).vocabulary.encode(own.split(text.split()))
        for side, text in (("source", english), ("target", JAPANESE))
    )
    logits = logits_of(model, [*source, EOS], [BOS, *target])
    assert logits.argmax(-1).tolist() == [*target, EOS]


@pytest.mark.parametrize(
    ("method", "start"),
    [("encoder_decoder", [0.117859, -0.237389]), ("lexbridge", [-0.158891, 0.284576])],
)
def test_a_workflow_model_has_its_vectors_and_its_ranking(method, start):
    path, pair = FORMAT1 / f"{method}.safetensors", ("es", "en")
    spanish, english = (load_vectors(path, code) for code in pair)
    assert spanish.matrix[spanish.rows["gato"], :2] == pytest.approx(start, abs=1e-5)
    model = Model.load(path)
    assert bool(model.lexicons) == (method == "lexbridge")
    table = lexicon_of(model, pair, 10)
    best = table[[spanish.rows[word] for word in ("gato", "casa", "pan")]].toarray().argmax(1)
    assert [english.words[n] for n in best] == ["cat", "house", "bread"]


def test_a_newer_lexicon_folder_is_refused(tmp_path):
    manifest = shutil.copytree(FORMAT1 / "lexicon", tmp_path / "newer") / "lexbridge.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_bytes()) | {"format": 1000}))
    with pytest.raises(LexbridgeError, match="newer lexbridge"):
        Lexicon(manifest.parent)


def test_a_first_release_folder_says_what_needs_a_new_run(tmp_path, capsys, caplog):
    lexicon = Lexicon(FORMAT1 / "lexicon")
    for call in (lexicon.terms, lexicon.headwords, lexicon.suspects, lexicon.faulty_runs):
        with pytest.raises(LexbridgeError, match="Run embed again"):
            call()
    assert main(["lookup", str(lexicon.folder), "Gato", "gato negro"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert lines[1] == "  cat  (score 0.89, count 4)"
    assert lines[-1].endswith("run embed again to get terms.")
    assert len(lexicon.words("es")) == len(lexicon.entries()) == 117
    export(lexicon.folder, tmp_path / "words.csv")
    assert "gato,cat" in (tmp_path / "words.csv").read_text("utf-8").splitlines()
    assert "has only words" in caplog.text


def test_a_second_format_lexicon_folder_has_terms_decisions_and_suspects():
    lexicon = Lexicon(FORMAT2 / "lexicon")
    assert lexicon.lookup("Olive oil")[0].word == "aceite de oliva"
    honey = lexicon.lookup("honey")[0]
    assert (honey.word, honey.score, honey.accepted) == ("miel", 1, True)
    assert "cebollas" in lexicon.headwords("es", word="cebolla")[0].forms
    assert lexicon.faulty_runs() == [FaultyRun("101", "120", 20, -1)]
    assert len(lexicon.suspects()) == 240
    (pair,) = lexicon.align([("Weigh the rice today.", "Pesa el arroz hoy.")])
    assert pair.links == [(n, n) for n in range(5)]
    assert lexicon.vectors("en").words[0] == "the"
    decisions = read_known([lexicon.folder / "lexicon.es-en.xlsx"], {"en": [], "es": []})
    assert {(d.source, d.target, d.accepted) for d in decisions} == {
        ("miel", "honey", True),
        ("ajo", "garlic", False),
    }


def test_a_third_format_lexicon_folder_has_its_review_and_its_concepts(tmp_path):
    folder = shutil.copytree(FORMAT3 / "lexicon", tmp_path / "lexicon")
    lexicon = Lexicon(folder)
    preferred, forbidden = lexicon.lookup("sweet potato")
    assert (preferred.word, preferred.status) == ("batata", "preferred")
    assert (forbidden.word, forbidden.status) == ("boniato", "forbidden")
    assert preferred.definition == "A sweet root"
    assert lexicon.lookup("olive oil")[0].note == "Asked the cook"
    assert lexicon.faulty_runs() == [FaultyRun("101", "120", 20, -1)]
    (pair,) = lexicon.align([("Weigh the rice today.", "Pesa el arroz hoy.")])
    assert pair.links == [(n, n) for n in range(5)]
    assert {found.found for found in check(folder) if found.kind == "forbidden"} == {"boniato"}


def test_a_third_format_marian_folder_translates():
    pytest.importorskip("transformers")
    english = "The black physicist chose the machine."
    [spanish] = translate(FORMAT3 / "marian", [english])
    assert spanish == "Despacio el físico eligió la máquina."
