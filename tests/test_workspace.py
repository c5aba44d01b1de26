"""What `embed` promises about its folders and its process: nothing is lost or left running."""

import json
import logging
import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import openpyxl
import pytest

from lexbridge.api import LexbridgeError, Lexicon, embed
from lexbridge.pipelines import cache
from toy import toy_rows, write_side

ROWS = toy_rows("village", 60)


@pytest.fixture
def files(tmp_path):
    return {code: write_side(tmp_path / f"text.{code}", ROWS, code) for code in ("es", "en")}


def command(files, *arguments):
    texts = [f"{code}={path}" for code, path in files.items()]
    return ["embed", *texts, *map(str, arguments)]


def titles(caplog):
    shown = [record.message for record in caplog.records if record.name == "lexbridge.progress"]
    caplog.clear()
    return shown


def test_a_stage_runs_again_only_when_what_it_depends_on_changes(tmp_path, monkeypatch):
    calls = []

    def run(times):
        def repeat(folder):
            calls.append(times)
            (folder / "out.txt").write_text(text.read_text() * times)

        stages = cache.Cache(tmp_path / "cache")
        return stages.kept("split", "Repeating", [text, times], repeat) / "out.txt"

    text = tmp_path / "text"
    text.write_text("a")
    assert run(2).read_text() == "aa"
    text.write_text("a")
    assert (run(2).read_text(), calls) == ("aa", [2])
    text.write_text("b")
    assert run(2).read_text() == "bb"
    run(3).write_text("damaged")
    assert (run(3).read_text(), calls) == ("bbb", [2, 2, 3, 3])
    monkeypatch.setitem(cache._REVISIONS, "split", cache._REVISIONS["split"] + 1)
    assert (run(3).read_text(), calls) == ("bbb", [2, 2, 3, 3, 3])
    assert len(list((tmp_path / "cache").rglob("out.txt"))) == 1


def test_a_rerun_does_nothing_unless_something_has_changed(files, tmp_path, write, caplog):
    embed(files, tmp_path / "out", method="quick")
    assert "Aligning the words" in titles(caplog)
    embed(files, tmp_path / "out", method="quick")
    assert titles(caplog) == ["Reading the text"]
    config = write("mine.yaml", "variants: {small: {base: lexbridge, epochs: 0, size: 4}}")
    lexicon = embed(files, tmp_path / "out", method="small", config=config)
    assert "Ranking the translations (small)" in titles(caplog)
    assert lexicon.vectors("en").matrix.shape[1] == 4


def test_edited_files_are_kept_under_a_new_name_through_every_rerun(files, tmp_path, caplog):
    out = embed(files, tmp_path / "out", method="quick").folder
    original = (out / "lexicon.en-es.tsv").read_bytes()
    book = openpyxl.load_workbook(out / "lexicon.en-es.xlsx")
    book.active["B2"] = "my correction"
    book.save(out / "lexicon.en-es.xlsx")
    for edit in ("first edit", "second edit"):
        (out / "lexicon.en-es.tsv").write_text(edit)
        embed(files, out, method="quick")
    embed(files, out, method="quick")

    assert (out / "lexicon.en-es.tsv").read_bytes() == original
    assert (out / "lexicon.en-es.edited-1.tsv").read_text() == "first edit"
    assert (out / "lexicon.en-es.edited-2.tsv").read_text() == "second edit"
    kept = openpyxl.load_workbook(out / "lexicon.en-es.edited-1.xlsx")
    assert kept.active["B2"].value == "my correction"
    assert len(list(out.glob("*edited*"))) == 3
    warnings = [record.message for record in caplog.records if record.levelno == logging.WARNING]
    assert any(str(out / "lexicon.en-es.edited-1.xlsx") in warning for warning in warnings)


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("out.work/thesis.txt", "isn't its own"),
        ("out.work/lock", "isn't its own"),
        ("out.work", "isn't its own"),
        ("out/notes.txt", "holds notes.txt, which lexbridge didn't write"),
        ("out", "is a file"),
    ],
)
def test_what_is_not_ours_is_refused_and_left_alone(files, tmp_path, name, message):
    theirs = tmp_path / name
    theirs.parent.mkdir(exist_ok=True)
    theirs.write_text("mine")
    before = sorted(tmp_path.rglob("*"))
    with pytest.raises(LexbridgeError, match=message):
        embed(files, tmp_path / "out", method="quick")
    assert (theirs.read_text(), sorted(tmp_path.rglob("*"))) == ("mine", before)


def test_the_current_folder_can_take_the_results(files, tmp_path, monkeypatch):
    (tmp_path / "here").mkdir()
    monkeypatch.chdir(tmp_path / "here")
    for _ in range(2):
        assert embed(files, ".", method="quick").lookup("perro", "es", "en")[0].word == "dog"
        Path("lexicon.en-es.tsv").write_text("edited")
    assert Path("lexicon.en-es.edited-1.tsv").read_text() == "edited"


@pytest.mark.parametrize(
    "arguments",
    [
        {"out": None},
        {"out": 3},
        {"out": ""},
        {"out": b"out"},
        {"corpus": None},
        {"corpus": {"es": None, "en": float("nan")}},
        {"cores": -1},
        {"cores": "2"},
        {"keep_case": "en"},
        {"tokenizers": ["words"]},
        {"device": "tpu"},
        {"config": "absent.yaml"},
    ],
    ids=str,
)
def test_a_wrong_argument_is_our_error(files, tmp_path, monkeypatch, arguments):
    monkeypatch.chdir(tmp_path)
    with pytest.raises(LexbridgeError):
        embed(**{"corpus": files, "out": "out", "method": "quick"} | arguments)
    assert not (tmp_path / "out").exists()


@pytest.mark.slow
def test_quick_needs_no_posix_module_home_or_heavy_library_and_takes_braces(files, tmp_path):
    out = tmp_path / "{project} {0}" / "out"
    commands = [
        command(files, "--method", "quick", "--out", out),
        ["lookup", str(out), "perro"],
        ["align", str(out), *command(files)[1:]],
    ]
    code = f"""
import sys
posix_only = ["fcntl", "resource", "pwd", "grp", "termios", "pty", "tty", "syslog"]
sys.modules.update(dict.fromkeys([*posix_only, "Mykytea"]))
from lexbridge.cli import main
assert [main(arguments) for arguments in {commands!r}] == [0, 0, 0]
assert not {{"torch", "snakemake", "pandas", "matplotlib", "gensim"}} & set(sys.modules)
import lexbridge.api
"""
    homeless = os.environ | {"HOME": "/dev/null", "XDG_CACHE_HOME": "/dev/null/cache"}
    done = subprocess.run([sys.executable, "-c", code], env=homeless, capture_output=True)
    assert done.returncode == 0, done.stderr.decode()
    assert b"dog  (score" in done.stdout


@pytest.mark.slow
def test_sigterm_stops_training_which_resumes_to_the_same_bytes(files, tmp_path, write, caplog):
    settings = {"size": 8, "hidden": 8, "epochs": 40}
    overlay = {"compute": {"checkpoint_seconds": 0}, "methods": {"encoder_decoder": settings}}
    config = write("config.yaml", json.dumps(overlay))
    options = ["--method", "encoder_decoder", "--config", config, "--cores", 1]
    arguments = command(files, *options, "--out", tmp_path / "out")
    with subprocess.Popen(
        [sys.executable, "-m", "lexbridge", *arguments], start_new_session=True
    ) as process:
        while not any(tmp_path.glob("out.work/**/*.checkpoint")):
            assert process.poll() is None
            time.sleep(0.005)
        process.terminate()
        assert process.wait() == -signal.SIGTERM
    with pytest.raises(ProcessLookupError):
        os.killpg(process.pid, 0)

    for name in ("out", "unbroken"):
        embed(
            files, tmp_path / name, method="encoder_decoder", config=config, cores=1, verbose=True
        )
    assert caplog.text.count("resuming after batch") == 1
    assert (tmp_path / "out/en.vec").read_bytes() == (tmp_path / "unbroken/en.vec").read_bytes()
    assert Lexicon(tmp_path / "out").summary["method"] == "encoder_decoder"


@pytest.mark.slow
@pytest.mark.parametrize("method", ["encoder_decoder", "lexbridge"])
def test_cores_reach_training(files, tmp_path, write, monkeypatch, method):
    monkeypatch.setattr("lexbridge.pipelines.configuration.usable_cores", lambda: 4)
    config = write("short.yaml", f"methods: {{{method}: {{size: 8, epochs: 1}}}}")
    embed(files, tmp_path / "out", method=method, config=config, cores=2)
    records = [
        json.loads(path.read_bytes()) for path in tmp_path.glob("out.work/stages/*/*/*.json")
    ]
    assert [record["threads"] for record in records if "updates" in record] == [2]
