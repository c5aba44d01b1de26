"""Kills, locks, a full disk and shared hardware. Downloads' faults are in test_download.py."""

import os
import re
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path
from types import SimpleNamespace

import pytest

from lexbridge.experiments import costs
from lexbridge.experiments.job import is_running
from lexbridge.experiments.plan import Plan
from lexbridge.pipelines.configuration import load_config, usable_cores

RUN = "embeddings/encoder_decoder/es_en/seed1"
TARGET = f"my results/{RUN}/model.safetensors"
LONGER = "{compute: {checkpoint_seconds: 0}, methods: {encoder_decoder: {epochs: 8}}}"


def start_until(project, name):
    shutil.rmtree(project.results / RUN)
    process = project.start(TARGET, overlay=LONGER)
    while not (project.results / RUN / name).exists():
        assert process.poll() is None, process.communicate()[0]
        time.sleep(0.005)
    return process


def test_a_killed_run_resumes_by_itself_and_gives_the_same_bytes(built, copy):
    other = "embeddings/sentence_id/es_en/seed1/model.safetensors"
    (copy.results / other).unlink()
    copy.run(TARGET, f"my results/{other}", overlay=LONGER)
    assert (copy.results / other).read_bytes() == (built.results / other).read_bytes()
    unbroken = (copy.folder / TARGET).read_bytes()

    for kill, moment in [
        (signal.SIGKILL, "training.checkpoint"),
        (signal.SIGTERM, "training.checkpoint"),
        (signal.SIGKILL, "training.json"),  # trained and written, but not yet known to Snakemake
    ]:
        process = start_until(copy, moment)
        os.killpg(process.pid, kill)
        process.communicate()
        assert "resuming after batch" in copy.run(TARGET, overlay=LONGER)
        assert (copy.folder / TARGET).read_bytes() == unbroken
        assert not list(copy.results.rglob("*.checkpoint"))


def test_a_live_run_is_refused_and_so_is_one_whose_job_outlives_it(copy):
    process = start_until(copy, "training.checkpoint")
    try:
        os.killpg(process.pid, signal.SIGSTOP)
        assert "cannot be locked" in copy.run(TARGET, overlay=LONGER, fails=True)
        process.kill()
        process.wait()
        assert is_running(copy.folder)
        assert any((copy.folder / ".snakemake/locks").iterdir())
    finally:
        os.killpg(process.pid, signal.SIGKILL)
        process.communicate()


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("name", ["training.checkpoint", "model.safetensors"])
def test_a_full_disk_is_named_and_leaves_no_output(copy, name):
    run = copy.results / RUN
    (run / f".{name}.part").symlink_to("/dev/full")
    output = copy.run(TARGET, overlay=LONGER, fails=True)
    assert re.search(rf"error: .*No space left on device: .*/{name}", output)
    assert "Traceback" not in output
    assert not (run / "model.safetensors").exists()
    assert not (run / "training.json").exists()


def test_no_job_gets_more_threads_than_the_machine_has(built):
    arguments = ["--dry-run", "--cores=999", "--forcerun", "train"]
    output = built.run(*arguments, overlay="compute: {threads: 999}")
    assert max(map(int, re.findall(r"threads: (\d+)", output)), default=1) == usable_cores()


def test_every_job_states_its_needs_and_only_neural_training_asks_for_a_gpu(built):
    arguments = ["--dry-run", "--profile", "profiles/slurm", "--executor", "local"]
    arguments += ["--configfile", "configs/demo.yaml", "--config", "compute={device: cuda}"]
    jobs = re.findall(r"^(?:local)?rule (\w+):\n((?: .*\n)+)", built.run(*arguments), re.MULTILINE)
    assert len(jobs) > 120
    assert all("mem_mb=" in job and "runtime=" in job for _, job in jobs)
    assert not any(re.search("gpu=1", job) for rule, job in jobs if "sentence_id" in job)
    assert {rule for rule, job in jobs if "gpu=1" in job} == {"train", "neural_vectors", "fit"}


def test_needs_grow_with_the_input_and_with_each_retry(tmp_path):
    (tmp_path / "file").write_bytes(bytes(100_000_000))
    asked = costs.needs(Plan(load_config()), costs.units)
    job = SimpleNamespace(level="word"), [str(tmp_path / "file")]
    assert [asked["mem_mb"](*job, attempt) for attempt in (1, 2)] == [1400, 2800]
    assert [asked["runtime"](*job, attempt) for attempt in (1, 2, 9)] == [23, 46, 1440]


def test_a_job_reports_its_own_peak_memory_and_not_that_of_its_parent():
    job = "from lexbridge.pipelines.cache import peak_mb; b'x' * (60 << 20); print(peak_mb())"
    parents_memory = b"x" * (250 << 20)
    reported_mb = int(subprocess.check_output([sys.executable, "-c", job]))
    assert 60 < reported_mb < len(parents_memory) >> 20
