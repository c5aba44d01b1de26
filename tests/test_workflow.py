import hashlib
import json
import subprocess
import sys

import pytest

from lexbridge.api import bli
from project import Project

AFTER_TRAINING = {"score": 2, "column": 1, "table1": 1}


def test_the_tables_and_their_sidecar(copy):
    assert not list(copy.results.rglob("*.vec"))
    copy.run("vectors")
    table, long = copy.rows("table1.csv"), copy.rows("table1_long.csv")
    assert list(table[0]) == ["pair", "sentence_id", "encoder_decoder"]
    assert [row["pair"] for row in table] == ["es-en (bi)", "ja-en (bi)"]
    own = [r for r in long if (r["pair"], r["method"]) == ("es-en (bi)", "encoder_decoder")]
    test, whole, *kinds = own
    for start in ("count", ("same", "other")):
        words = [int(row["words"]) for row in kinds if row["scored_on"].startswith(start)]
        assert sum(words) == int(whole["words"])
    assert (test["scored_on"], test["words"], test["published_p_at_1"]) == ("test", "20", "65.3")
    assert float(table[0]["encoder_decoder"]) == float(test["p_at_1"])

    run, dictionary = copy.results / "embeddings/encoder_decoder/es_en/seed1", "muse/es-en.txt"
    for name, value in bli(run / "es.vec", run / "en.vec", copy.data / dictionary).items():
        assert float(whole[name]) == pytest.approx(value, abs=1e-4)

    sidecar = json.loads((copy.results / "table1.provenance.json").read_bytes())
    digest = hashlib.sha256((copy.data / dictionary).read_bytes()).hexdigest()
    assert len(sidecar["inputs"]) == 5
    assert sidecar["inputs"][f"{copy.data.name}/{dictionary}"] == {"sha256": digest}
    assert set(sidecar["settings"]["methods"]) == {"sentence_id", "encoder_decoder"}


@pytest.mark.parametrize(
    ("overlay", "jobs"),
    [
        ("compute: {threads: 2, device: cpu, checkpoint_seconds: 5}", {}),
        ("methods: {encoder_decoder: {clip: 5, epochs: '1'}}", {}),
        ("methods: {encoder_decoder: {dropout: 0.45}}", {"train": 2, **AFTER_TRAINING}),
        (
            "methods: {encoder_decoder: {epoch_factors: {es_en: 3}}}",
            {"train": 1, "score": 1, "column": 1, "table1": 1},
        ),
        ("methods: {sentence_id: {epochs: [2, 3]}}", {"train": 2, **AFTER_TRAINING}),
        ("variants: {wide: {base: sentence_id, size: 16}}", {"train": 2, **AFTER_TRAINING}),
        ("seeds: [1, 2]", {"train": 4, "score": 4, "column": 2, "table1": 1}),
        ("evaluation: {csls_k: 5}", {"score": 4, "column": 2, "table1": 1}),
        ("evaluation: {test_words: 9}", {"test_words": 2, "score": 4, "column": 2, "table1": 1}),
        ("table1: {sets: [ja_en, es_en]}", {"column": 2, "table1": 1}),
        (
            "languages: {ja: {lowercase: false}}",
            {"tokenize": 1, "vocabulary": 1, "test_words": 1, "train": 2}
            | AFTER_TRAINING
            | {"column": 2},
        ),
        (
            "data_seed: 1",
            {"split": 2, "vocabulary": 2, "test_words": 2, "train": 4}
            | {"score": 4, "column": 2, "table1": 1},
        ),
    ],
)
def test_a_setting_reruns_what_depends_on_it_and_nothing_else(built, overlay, jobs):
    assert built.planned(overlay=overlay) == jobs


def test_a_new_language_is_config_alone_and_moves_nothing_else(built):
    overlay = """
        languages: {no: {corpus: bible/Spanish.xml}}
        dictionaries: {no-en: muse/es-en.txt}
        language_sets: {no_en: {languages: [no, en], pairs: [no-en]}}
        table1: {sets: [es_en, ja_en, no_en]}
    """
    once = dict.fromkeys(["read", "tokenize", "split", "vocabulary", "test_words"], 1)
    assert built.planned(overlay=overlay) == once | AFTER_TRAINING | {"train": 2, "column": 2}


def test_a_column_alone_trains_only_its_method(built):
    assert built.planned("my results/columns/sentence_id.csv", "--forceall")["train"] == 2


def test_a_config_mistake_stops_the_run_in_one_line(built):
    output = built.run("--config", "methods={encoder_decoder: {epoch: 2}}", fails=True)
    assert output.splitlines()[-1].endswith("Did you mean `epochs`?")
    assert len(output.splitlines()) <= 3  # Snakemake first names its profile and its config file


def test_variants_seeds_and_tuning(copy):
    overlay = """
        seeds: [1, 2]
        table1: {sets: [es_en], methods: [sentence_id]}
        variants: {long: {base: sentence_id, epochs: 30}}
    """
    copy.run("all", "my results/tuning/long.csv", overlay=overlay)
    (row,), long = copy.rows("table1.csv"), copy.rows("columns/long.csv")
    assert list(row) == ["pair", "sentence_id", "long"]
    seeds = [float(each["p_at_1"]) for each in long if each["scored_on"] == "test"]
    assert float(row["long"]) == pytest.approx(sum(seeds) / 2, abs=0.05)
    assert len({each["mrr"] for each in long if each["scored_on"] in ("test", "all")}) == 4
    assert int(copy.rows("tuning/long.csv")[0]["words"]) == int(long[1]["words"]) - 20


def test_tuning_leaves_out_the_test_words_of_every_pair(copy):
    lines = (copy.data / "muse/es-en.txt").read_text("utf-8").splitlines(keepends=True)
    (copy.data / "es-xx.txt").write_text("".join(lines[:30]), "utf-8")
    overlay = """
        languages: {xx: {corpus: bible/English.xml, tokenizer: none}}
        dictionaries: {es-xx: es-xx.txt}
        language_sets: {unselected: {languages: [es, xx], pairs: [es-xx]}}
    """
    copy.run("my results/tuning/sentence_id.csv", overlay=overlay)
    lists = copy.results.glob("work/sets/*/test_words/es-*.txt")
    barred = {word for path in lists for word in path.read_text("utf-8").split()}
    covered = int(copy.rows("columns/sentence_id.csv")[1]["words"])
    assert len(barred) > 20
    assert int(copy.rows("tuning/sentence_id.csv")[0]["words"]) == covered - len(barred)


@pytest.mark.slow
def test_neural_training_imports_no_tokenizer_or_gensim():
    modules = "lexbridge.experiments.vectors, lexbridge.embeddings.encoder_decoder"
    modules += ", lexbridge.embeddings.language_model"
    modules += ", lexbridge.pipelines.fitting, lexbridge.experiments.job"
    code = f"import sys, {modules}; print(*sys.modules)"
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "torch" in loaded
    assert not loaded & {"sentencepiece", "ctranslate2", "Mykytea", "rapidfuzz", "regex"}
    assert not loaded & {"gensim", "scipy", "ufal", "sacremoses", "snakemake", "smart_open"}


def test_no_vectors_are_trained_for_a_mapping_that_has_nothing_to_learn_from(copy):
    lines = (copy.data / "muse/ja-en.txt").read_text("utf-8").splitlines(keepends=True)
    (copy.data / "few.txt").write_text("".join(lines[:15]), "utf-8")
    overlay = """
        dictionaries: {ja-en: few.txt}
        table1: {methods: [procrustes]}
        fasttext: {size: 8, epochs: 1, buckets: 100}
    """
    assert "no ja-en words are left" in copy.run(overlay=overlay)
    assert [bool(row["procrustes"]) for row in copy.rows("table1.csv")] == [True, False]
    assert {path.name for path in copy.results.glob("work/monolingual/*/*")} == {"es", "en"}
    assert not copy.planned(overlay=overlay)
    assert copy.planned(overlay=overlay.replace("size: 8", "size: 6"))["monolingual"] == 2


def test_the_curve_scores_parts_of_a_set_on_its_test_words_beside_eflomal(copy):
    pytest.importorskip("eflomal")
    overlay = """
        curve: {sets: [es_en], verses: [60]}
        methods: {lexbridge: {epochs: 0}}
    """
    copy.run("my results/curve.csv", overlay=overlay)
    rows = {(row["method"], row["scored_on"]): row for row in copy.rows("curve.csv")}
    assert 0 < int(rows["lexbridge", "test"]["words"]) == int(rows["eflomal", "test"]["words"]) < 20
    assert min(float(rows[method, "all"]["p_at_1"]) for method in ("lexbridge", "eflomal")) > 60


@pytest.mark.slow
def test_corpora_in_config_may_be_tables_or_lines_of_equal_number(tmp_path):
    project, target = Project(tmp_path), "my results/work/sets/es_en/split.json"
    project.data.mkdir()
    (project.data / "t.csv").write_text("Spanish;en\n" + "uno;one\n" * 9 + ";two\n")
    (project.data / "es.txt").write_text("uno\n" * 9)
    (project.data / "en.txt").write_text("one\n" * 8)
    languages = "languages: {es: {corpus: %s}, en: {corpus: %s}}\ntargets: [vectors]"
    project.run(target, overlay=languages % ("t.csv, column: Spanish", "t.csv"))
    assert len(json.loads((tmp_path / target).read_bytes())["train"]) == 8
    output = project.run(target, overlay=languages % ("es.txt", "en.txt"), fails=True)
    assert "en.txt has 8 but the user's data/es.txt has 9" in output
