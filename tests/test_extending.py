"""Building on the workflow: Snakemake's own tools, a user's rules, and a user's methods."""

import json
import os
import re
import subprocess
import sys
import zipfile

import pytest
import yaml

from lexbridge.api import embed
from lexbridge.errors import LexbridgeError
from lexbridge.experiments.plan import TABLES
from lexbridge.settings import workflow_root
from toy import toy_rows, write_side

PAGE = (workflow_root() / "docs/extending.md").read_text("utf-8")


def save_the_pages_files(folder):
    for name, block in re.findall(r"```\w+\n# (\S+)\n(.*?)```", PAGE, re.DOTALL):
        (folder / name).write_text(block, "utf-8")


def test_every_table_is_a_described_target(built):
    described = re.findall(r"^(\w+) \(.+\)$", built.run("--list-target-rules"), re.MULTILINE)
    assert set(TABLES) <= set(described)


def test_the_report_holds_the_table_with_its_caption_and_training_is_benchmarked(copy):
    copy.run("--report", "report.zip")
    with zipfile.ZipFile(copy.folder / "report.zip") as report:
        [table] = (name for name in report.namelist() if name.endswith("table1.csv"))
        assert report.read(table) == (copy.results / "table1.csv").read_bytes()
        assert b"P&#64;1 in % on the test words" in report.read("report/report.html")
    assert len(list(copy.results.glob("benchmarks/train.*.tsv"))) == 4


def test_another_snakefile_adds_a_rule_to_ours_as_a_module(copy):
    save_the_pages_files(copy.folder)
    ours = yaml.safe_load((copy.folder / "lexbridge.yaml").read_bytes())
    ours |= {"results_dir": "results", "table1": {"sets": ["es_en"], "methods": ["sentence_id"]}}
    (copy.folder / "tiny.yaml").write_text(yaml.safe_dump(ours))

    def snakemake(*arguments):
        environment = {key: value for key, value in os.environ.items() if key != "LEXBRIDGE_DATA"}
        command = [sys.executable, "-m", "snakemake", "--cores=2", *arguments]
        done = subprocess.run(command, cwd=copy.folder, env=environment, capture_output=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return (done.stdout + done.stderr).decode()

    planned = snakemake("--dry-run")  # with no config at all
    assert "lb_table1" in planned
    assert "localrules directive" not in planned  # which would miss the rules under their prefix
    snakemake("--configfile", "tiny.yaml", "--config", "extra={least_p_at_1: 0}")
    assert (copy.folder / "results/good_pairs.txt").read_text() == "es-en (bi)\n"
    snakemake("--configfile", "tiny.yaml", "--config", "extra={least_p_at_1: 101}")
    assert (copy.folder / "results/good_pairs.txt").read_text() == ""


def test_methods_in_a_users_files_are_named_in_config_and_rerun_when_edited(copy):
    save_the_pages_files(copy.folder)
    overlay = (copy.folder / "my_methods.yaml").read_text("utf-8")
    names = ("random_indexing", "bag_of_words")
    scores = [f"my results/work/scores/columns/{name}.es_en.seed1.json" for name in names]
    copy.run(*scores, overlay=overlay)
    for path in scores:
        assert json.loads((copy.folder / path).read_bytes())[1]["p_at_1"] > 60
    with (copy.folder / "random_indexing.py").open("a") as file:
        file.write("# edited\n")
    assert copy.planned(*scores, overlay=overlay) == {"train": 1, "score": 1}


def test_embed_takes_a_method_from_a_users_package(tmp_path, monkeypatch):
    save_the_pages_files(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    rows = toy_rows("science", 200)
    text = {code: write_side(tmp_path / code, rows, code) for code in ("es", "en")}

    def learnt(code):
        method = {"kind": "counting", "code": code, "size": "24"}
        (tmp_path / "mine.yaml").write_text(yaml.safe_dump({"methods": {"mine": method}}))
        return embed(text, tmp_path / "out", method="mine", config=tmp_path / "mine.yaml")

    learnt("random_indexing:train")
    assert (tmp_path / "out/es.vec").read_text("utf-8").split()[1] == "24"
    for code, message in [("random_indexing:trian", "no `trian`"), ("absent:train", "no file")]:
        with pytest.raises(LexbridgeError, match=message):
            learnt(code)
