import json
import subprocess
import sys

import pytest

from project import Project

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    project = Project(tmp_path_factory.mktemp("demo"))
    command = [sys.executable, "-m", "lexbridge", "demo", "--out", project.results.name]
    done = subprocess.run(command, cwd=project.folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return project


def test_table1_has_every_method_and_the_strong_ones_learn(demo):
    """The baselines get too little training here. test_methods.py shows that each one learns."""
    table = demo.rows("table1.csv")
    assert [row.pop("pair") for row in table] == ["es-en (synthetic)", "ja-en (synthetic)"]
    assert len(table[0]) == 10
    assert all(value for row in table for value in row.values())
    strong = ("sentence_id", "encoder_decoder", "encoder_decoder_2021", "lexbridge")
    assert min(float(row[method]) for row in table for method in strong) > 60
    assert float(demo.rows("alignment.csv")[0]["aer"]) < 5


@pytest.mark.parametrize(
    "name", ["table1_long", "table2_long", "alignment", "table3_long", "table4", "corpus_stats"]
)
def test_outputs_say_that_they_are_synthetic(demo, name):
    for row in demo.rows(f"{name}.csv"):
        assert row["data"] == "synthetic"
        assert not any(value for key, value in row.items() if key.startswith("published"))


def test_a_new_vocabulary_beats_plain_fine_tuning(demo):
    rows = {row["system"]: row for row in demo.rows("table3_long.csv")}
    assert [row["system"] for row in demo.rows("table3.csv")] == list(rows)
    assert len(rows) == 7
    assert float(rows["fine_tuning"]["new_term_recall"]) == 0
    assert float(rows["fine_tuning"]["unknown_reference"]) > 30
    for system in ("in_domain", "domain_mixing", "linear", "llm", "lexbridge"):
        assert float(rows[system]["over_fine_tuning"]) > 10
        assert float(rows[system]["p_value"]) < 0.01
        assert float(rows[system]["new_term_recall"]) > 20
    sidecar = json.loads((demo.results / "table3.provenance.json").read_bytes())
    assert "tok:char" in sidecar["metrics"]["bleu"]


def test_domain_tags_are_learnt_and_stripped(demo):
    run = demo.results / "translation/domain_mixing/word/200/seed1"
    assert "<target domain>" in (run / "model/target/vocabulary.tsv").read_text("utf-8")
    assert "domain" not in (run / "test.txt").read_text("utf-8")


def test_no_held_out_sentence_is_in_the_training_text(demo):
    training_texts = list(demo.results.glob("work/domains/*/text/train.??"))
    assert len(training_texts) == 4  # two domains in two languages
    for path in training_texts:
        held = [path.with_stem(part).read_text("utf-8").splitlines() for part in ("dev", "test")]
        assert not {*held[0], *held[1]} & set(path.read_text("utf-8").splitlines())
        assert len(held[0]) == len(held[1]) == 100


def test_the_other_tables_and_the_figure(demo):
    examples = demo.rows("table4.csv")
    assert len(examples) == 5 * 9
    assert all(row["new_terms"] for row in examples if row["system"] in ("source", "reference"))
    bleu = {(row["system"], row["pairs"]): float(row["bleu"]) for row in demo.rows("figure3.csv")}
    assert all(bleu["llm", pairs] > bleu["fine_tuning", pairs] + 10 for pairs in ("50", "200"))
    table3 = {row["system"]: float(row["word"]) for row in demo.rows("table3.csv")}
    assert bleu["llm", "200"] == table3["llm"] != bleu["llm", "50"]
    assert (demo.results / "figure3.png").read_bytes().startswith(b"\x89PNG")
    stats = {row["quantity"]: row["target_domain"] for row in demo.rows("corpus_stats.csv")}
    assert stats["fine-tuning pairs"] == "200"
    assert 0 < int(stats["shared types (ja)"]) < int(stats["word types (ja)"])
    settings = {row.pop("setting"): row for row in demo.rows("hyperparameters.csv")}
    assert settings["translation.transformer.size"] == {
        "used": "32",
        "paper": "512",
        "differs": "yes",
    }


def test_table2_has_the_full_model_and_each_ablation(demo):
    rows = {row["method"]: float(row["synthetic"]) for row in demo.rows("table2.csv")}
    assert list(rows) == [
        "encoder_decoder", "no_backward", "no_dropout", "no_tying", "no_reconstruction"
    ]  # fmt: skip
    cells = [float(row["encoder_decoder"]) for row in demo.rows("table1.csv")]
    assert rows["encoder_decoder"] == pytest.approx(sum(cells) / 2, abs=0.06)
    models = (
        demo.results / f"embeddings/{name}/synthetic/seed1/model.safetensors" for name in rows
    )
    assert len({path.read_bytes() for path in models}) == 5


def test_the_page_shows_every_result(demo, browse):
    page = browse(demo.results / "report.html")
    assert page.locator("h2").all_inner_texts() == [
        "Lexicon scores", "Translation scores", "Translations", "Shared space", "Lexicons",
        "Alignments", "Learning curves", "Data, licences and settings",
    ]  # fmt: skip
    assert "synthetic" in page.locator(".note").first.inner_text()
    shown = page.locator("table").first.locator("td:nth-child(2) span").all_inner_texts()
    assert shown == list(demo.rows("table1.csv")[0].values())[1:]
    assert page.locator("mark").count() >= 10
    assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
    for name in ("table1.md", "table1.tex"):
        assert "The data is synthetic" in (demo.results / name).read_text("utf-8")
