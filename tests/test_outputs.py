"""What `export`, `project` and the terminal get: nothing is replaced, and nothing leaks."""

import json
import os
import shutil
import stat
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

from lexbridge.api import LexbridgeError, Lexicon, embed, export, project
from lexbridge.cli import main
from lexbridge.formats.vectors import Vectors, read_vectors, write_vectors
from lexbridge.pipelines.export import SUFFIXES
from lexbridge.pipelines.workspace import output_file
from lexbridge.progress import exact_stdout, guard_streams
from toy import toy_rows, write_side

FOLDER = Path(__file__).parent / "stored/format2/lexicon"
CODES = "\x1b]0;title\x07 \x9b2J \x7f \x08 \r"


@pytest.fixture(params=["x.tbx", "x.lift", "x.csv", "x.vec", "x.bin.gz"])
def output(request, tmp_path):
    """A path, and a call that writes it."""
    (tmp_path / "to").mkdir()
    path = tmp_path / "to" / request.param
    if path.suffix in SUFFIXES:
        return path, lambda **options: export(FOLDER, path, **options)
    write_vectors(given := tmp_path / "given.vec", Vectors(list("abc"), np.eye(3)))
    return path, lambda **options: project(given, given, path, method="linear", **options)


def test_only_our_own_unedited_output_is_replaced_without_force(output):
    path, write = output
    path.write_text("theirs")
    with pytest.raises(LexbridgeError, match="--force"):
        write()
    assert path.read_text() == "theirs"
    write(force=True)
    path.chmod(0o600)
    write()
    assert stat.S_IMODE(path.stat().st_mode) == 0o600

    before, edited = path.stat(), path.read_bytes() + b"\n"
    path.write_bytes(edited)
    os.utime(path, ns=(before.st_atime_ns, before.st_mtime_ns))
    with pytest.raises(LexbridgeError, match="--force"):
        write()
    path.chmod(0o444)
    with pytest.raises(LexbridgeError, match="read-only"):
        write(force=True)
    assert (path.read_bytes(), list(path.parent.iterdir())) == (edited, [path])


def test_not_even_force_replaces_a_part_of_a_result(tmp_path):
    folder = shutil.copytree(FOLDER, tmp_path / "lexicon")
    write_vectors(given := tmp_path / "given.vec", Vectors(list("abc"), np.eye(3)))
    (tmp_path / "link.csv").symlink_to(folder / "lookup.sqlite")
    with pytest.raises(LexbridgeError, match="part of a lexbridge folder"):
        export(folder, tmp_path / "link.csv", force=True)
    for name in ("en.vec", "lexbridge.json"):
        with pytest.raises(LexbridgeError, match="part of a lexbridge folder"):
            project(given, given, folder / name, force=True)


def test_a_link_is_written_through_in_the_format_of_its_own_name(tmp_path):
    write_vectors(given := tmp_path / "given.vec", Vectors(list("abc"), np.eye(3)))
    (link := tmp_path / "link.bin").symlink_to(tmp_path / "stored")
    project(given, given, link, method="linear")
    assert link.is_symlink()
    assert read_vectors(link).words == list("abc")


def test_two_writers_at_once_leave_one_whole_file(tmp_path):
    with output_file(tmp_path / "x", force=False) as first, first.open("w", buffering=1) as file:
        assert not first.parent.stat().st_mode & 0o077
        file.write("first\n")
        with output_file(tmp_path / "x", force=False) as second:
            second.write_text("the second, and longer\n")
        file.write("whole\n")
    assert (tmp_path / "x").read_text() == "first\nwhole\n"


def test_a_file_that_appears_during_the_work_is_not_replaced(tmp_path):
    with pytest.raises(LexbridgeError), output_file(tmp_path / "x", force=False) as scratch:
        scratch.write_text("ours")
        (tmp_path / "x").write_text("theirs")
    assert (tmp_path / "x").read_text() == "theirs"


@pytest.mark.parametrize("name", ["x.tbx", "x.lift"])
def test_an_export_holds_sentences_only_with_examples(tmp_path, name):
    found = (found for word in Lexicon(FOLDER).entries() for found in word.translations)
    sentences = {sentence for one in found for sentence in one.example or ()}
    for options in ([], ["--examples"]):
        assert main(["export", str(FOLDER), "--out", str(tmp_path / name), *options]) == 0
        texts = set(ElementTree.parse(tmp_path / name).getroot().itertext())
        assert bool(sentences & texts) == bool(options)


def test_embed_goes_on_around_an_export_and_its_page_says_what_it_holds(tmp_path):
    rows = toy_rows("village", 60)
    files = {code: write_side(tmp_path / f"text.{code}", rows, code) for code in ("es", "en")}
    out = embed(files, tmp_path / "out", method="quick").folder
    export(out, out / "g.csv")
    inode = (out / "g.csv").stat().st_ino
    embed(files, out, method="quick")
    assert (out / "g.csv").stat().st_ino == inode
    assert "holds the whole text" in (out / "report.html").read_text("utf-8").split("<nav>")[0]


@pytest.mark.parametrize(
    "arguments",
    [["lookup", FOLDER, CODES], ["lookup", CODES, "dog"], ["init", f"--{CODES}"]],
    ids=["output", "error", "usage"],
)
def test_no_control_code_leaves_a_command(arguments):
    done = subprocess.run([sys.executable, "-m", "lexbridge", *arguments], capture_output=True)
    printed = (done.stdout + done.stderr).decode()
    assert r"\u001b]0;title\u0007 \u009b2J" in printed
    assert printed.replace("\n", "").isprintable()


def test_json_and_piped_translations_stay_exact_and_a_bar_can_redraw(capsys, monkeypatch):
    guard_streams()
    print(json.dumps(CODES, ensure_ascii=False))
    printed = capsys.readouterr().out
    assert (json.loads(printed), printed.strip().isprintable()) == (CODES, True)
    exact_stdout().write("a\x1bb")
    sys.stdout.write("\x1b[0m")  # as colorama does at exit
    sys.stderr.write("\r50% \x1b")
    assert capsys.readouterr() == ("a\x1bb", "\r50% \\u001b")
    monkeypatch.setattr(sys.stdout, "isatty", lambda: True)
    exact_stdout().write("a\x1bb")
    assert capsys.readouterr().out == r"a\u001bb"


def test_demo_and_init_replace_nothing(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("lexbridge.cli.workflow.run_workflow", (started := []).append)
    Path("table1.csv").write_text("mine")
    Path("lexbridge.yaml").symlink_to("elsewhere.yaml")
    assert (main(["demo", "--out", "."]), main(["init"]), started) == (1, 1, [])
    assert "isn't an earlier demo's" in capsys.readouterr().err
    assert Path("lexbridge.yaml").is_symlink()
    Path("trial/synthetic_data").mkdir(parents=True)
    assert (main(["demo", "--out", "trial"]), main(["demo"]), len(started)) == (0, 0, 2)
