"""Each rule fits the function that it names. Dry runs show that, also for rules that take hours."""

import inspect
import json
import os
import pkgutil
import re
import shlex
import subprocess
import sys

import pytest

from lexbridge.experiments.job import arguments_for
from lexbridge.settings import workflow_root

pytestmark = pytest.mark.slow

TARGETS = """
table1.md table2.csv tuning/rcsls.csv embeddings/xlm/es_en/seed1/es.vec lexicons/lexbridge/es_en
genres.csv terms.csv alignment.csv curve.csv ranker.json link_classifier.json pretrained.csv
table3.tex table4.csv figure3.png projections.csv corpus_stats.csv hyperparameters.csv report.html
function_words.json termhood.json stems.json everyday_english.json sentence_alignment.csv
spaces.csv
""".split()  # noqa: SIM905


def planned_calls(folder, *arguments):
    """The function, the settings and the files of each job that a dry run would start."""
    command = [sys.executable, "-m", "lexbridge", "run", "--dry-run", "--printshellcmds"]
    environment = {key: value for key, value in os.environ.items() if key != "LEXBRIDGE_DATA"}
    done = subprocess.run(
        [*command, *arguments], cwd=folder, env=environment, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    for line in re.findall(r"-m lexbridge\.experiments\.job (.*)", done.stdout):
        name, _, settings, files = shlex.split(line)
        yield name, json.loads(settings), json.loads(files)


def test_every_job_fills_the_parameters_of_its_function(tmp_path):
    calls = [
        *planned_calls(tmp_path, *(f"results/{target}" for target in TARGETS)),
        *planned_calls(tmp_path, "--configfile", "configs/paper.yaml"),
        *planned_calls(tmp_path, "--configfile", "configs/demo.yaml"),
    ]
    for name, settings, files in calls:
        function = pkgutil.resolve_name(f"lexbridge.{name}")
        inspect.signature(function).bind(**arguments_for(function, settings, files))
    rules = "".join(path.read_text("utf-8") for path in workflow_root().glob("rules/*.smk"))
    assert {name for name, _, _ in calls} == set(re.findall(r'step\("(.+)"\)', rules))


def test_a_system_starts_from_its_base_and_is_compared_with_it(tmp_path):
    calls = list(planned_calls(tmp_path, "results/spaces.csv"))
    for step in ("adapted_start", "compare_spaces"):
        jobs = [files for name, _, files in calls if name.endswith(f".{step}")]
        bases = {job["offered"]["system"]: job["input"]["base"].split("/")[2] for job in jobs}
        assert (bases["llm"], bases["cold_llm"]) == ("out_domain", "cold_out_domain")
    fresh = {
        files["offered"]["system"]: settings["swap"]["projection"]
        for name, settings, files in calls
        if name.endswith(".fresh_start")
    }
    assert fresh == {"out_domain": "none", "cold_out_domain": "random"}


def test_a_further_pair_leaves_an_unsupervised_mapping_as_it_is(tmp_path):
    target = "results/embeddings/vecmap/es_en/seed1/model.safetensors"
    before, after = (
        {name: settings for name, settings, _ in planned_calls(tmp_path, target, *overlay)}
        for overlay in ([], ["--config", "language_sets={es_en: {pairs: [es-en, en-es]}}"])
    )
    assert before["experiments.vectors.into_pivot"] == after["experiments.vectors.into_pivot"]
