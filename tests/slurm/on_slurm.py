"""Run by `make test-slurm`, beside the cluster that cluster.sh starts."""

import subprocess
import sys
import time

RUN = "embeddings/encoder_decoder/synthetic/seed1"
DEMO = [sys.executable, "-m", "lexbridge", "run", "--quiet", "rules"]
DEMO += ["--configfile", "configs/demo.yaml", "--config", "compute={checkpoint_seconds: 1}"]
# A part of the demo that still has a job of nearly every rule.
DEMO += ["targets=[table1.csv, table3.csv]", "table3={systems: [out_domain, llm]}"]
DEMO += ["table1={methods: [procrustes, encoder_decoder, lexbridge]}"]
SLURM = ["--profile", "profiles/slurm", "--slurm-status-command", "squeue"]
SLURM += ["--slurm-init-seconds-before-status-checks", "3", "--seconds-between-status-checks", "3"]


def jobs(*options):
    """Each job's id, memory and comment, which holds its rule and wildcards."""
    listed = subprocess.check_output(["squeue", "-h", "-o", "%i %m %k", *options], text=True)
    return [line.split() for line in listed.splitlines()]


def test_the_demo_survives_a_cancelled_job_and_equals_a_local_run(tmp_path):
    local, cluster = tmp_path / "local", tmp_path / "cluster"
    local.mkdir()
    cluster.mkdir()
    results = cluster / "results/demo"

    driver = subprocess.Popen([*DEMO, *SLURM], cwd=cluster)
    while not (results / RUN / "training.checkpoint").exists():
        assert driver.poll() is None
        time.sleep(0.1)
    (victim,) = (job for job in jobs() if "train_wildcards_encoder_decoder" in job[2])
    subprocess.run(["scancel", victim[0]], check=True)
    assert driver.wait() == 0

    log = results / "logs/train.encoder_decoder.synthetic.seed1.log"
    assert "resuming after batch" in log.read_text()
    everything = jobs("--states", "all")
    first, retry = sorted(int(job[1].rstrip("M")) for job in everything if job[2] == victim[2])
    assert abs(retry - 2 * first) <= 1
    assert len(everything) > 30

    subprocess.run(DEMO, cwd=local, check=True)
    for name in [f"{RUN}/model.safetensors", "table1.csv", "table3.csv"]:
        assert (results / name).read_bytes() == (local / "results/demo" / name).read_bytes(), name
