"""Publishing a result folder loses nothing and mixes nothing, wherever it is interrupted."""

import errno
import itertools
import json
import os
import shutil
import stat
from contextlib import suppress
from pathlib import Path

import pytest

from lexbridge.errors import LexbridgeError
from lexbridge.formats.manifest import (
    LEXICON,
    MANIFEST,
    TRANSLATION,
    check_files,
    read_manifest,
    write_manifest,
)
from lexbridge.pipelines.workspace import workspace

STORED = Path(__file__).parent / "stored/format1"
COMMON = ["lookup.sqlite", "book.xlsx", "review.tsv", "source/words.json"]
OLD = {name: f"old {name}" for name in [*COMMON, "dropped.tsv", "gone/part.bin"]}
NEW = {name: f"new {name}" for name in [*COMMON, "added.tsv", "target/words.json"]}
EDITS = {"book.xlsx": "my review", "dropped.tsv": "my table"}
KEPT = {"book.edited-1.xlsx": "my review", "dropped.edited-1.tsv": "my table"}
STRANGERS = {"notes.txt": "my notes", "source/NOTES.txt": "more notes"}


def put(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def contents(folder):
    files = (path for path in folder.rglob("*") if path.is_file() and path.name != MANIFEST)
    return {path.relative_to(folder).as_posix(): path.read_text("latin-1") for path in files}


def publish(out, files, kind=LEXICON, **options):
    with workspace(out, kind, **options) as space, space.publishing() as folder:
        put(folder, files)
        write_manifest(folder, kind, {})


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


@pytest.fixture
def out(tmp_path):
    publish(tmp_path / "out", OLD)
    return tmp_path / "out"


class Killed(BaseException):
    """After this, no file operation succeeds, so nothing is tidied up."""


def publish_interrupted(out, step, fault):
    """Fail at the file operation of that number. Returns whether there were so many."""
    counter = itertools.count()

    def failing(operation):
        def call(*arguments, **options):
            number = next(counter)
            if number == step or (number > step and fault is Killed):
                raise fault(errno.ENOSPC, os.strerror(errno.ENOSPC))
            return operation(*arguments, **options)

        return call

    with (
        suppress(LexbridgeError, KeyboardInterrupt, Killed),
        workspace(out, LEXICON) as space,
        pytest.MonkeyPatch.context() as patch,
    ):
        for name in ("mkdir", "rename", "replace", "unlink", "rmdir", "chmod", "utime", "fsync"):
            patch.setattr(os, name, failing(getattr(os, name)))
        with space.publishing() as folder:
            put(folder, NEW)
            write_manifest(folder, LEXICON, {})
    return next(counter) > step


@pytest.mark.parametrize("fault", [OSError, KeyboardInterrupt, Killed])
@pytest.mark.parametrize("is_first", [False, True])
def test_an_interruption_at_any_file_operation_is_harmless(tmp_path, monkeypatch, fault, is_first):
    monkeypatch.setattr(os, "fsync", lambda descriptor: None)
    for step in itertools.count():
        (out := tmp_path / str(step)).mkdir()
        monkeypatch.chdir(out)
        if not is_first:
            publish(".", OLD)
            put(out, EDITS | STRANGERS)
        was_interrupted = publish_interrupted(".", step, fault)

        visible = {name: text for name, text in contents(out).items() if name[0] != "."}
        if not is_first:
            assert STRANGERS.items() <= visible.items()
            assert set(EDITS.values()) <= set(visible.values())
            has_begun = visible["book.xlsx"] != "my review" or KEPT.keys() & visible.keys()
            assert visible["review.tsv"] == NEW["review.tsv"] or not has_begun
        whole = NEW if is_first else NEW | KEPT | STRANGERS
        with suppress(LexbridgeError):
            read_manifest(out, LEXICON)
            assert visible in (whole, OLD | EDITS | STRANGERS)

        publish(".", NEW)
        assert contents(out) == whole
        assert not list(out.glob(".*"))
        check_files(out, read_manifest(out, LEXICON), NEW)
        if not was_interrupted:
            break
    assert step > 20
    assert not (out / "gone").exists()


def test_edits_made_after_an_interruption_are_kept(out, monkeypatch):
    replace = os.replace

    def stop(source, target):
        if Path(target) == out / "lookup.sqlite":
            raise KeyboardInterrupt
        replace(source, target)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(os, "replace", stop)
        publish(out, NEW)
    with pytest.raises(LexbridgeError, match="only partly written"):
        read_manifest(out, LEXICON)
    put(out, {"book.xlsx": "of the new", "source/words.json": "of the old"})
    publish(out, NEW)
    kept = {"book.edited-1.xlsx": "of the new", "source/words.edited-1.json": "of the old"}
    assert contents(out) == NEW | kept


@pytest.mark.parametrize("name", ["added.tsv", "target/words.json", "target", "added.tsv/mine"])
def test_a_users_file_in_the_place_of_a_new_one_stops_publishing(out, name):
    put(out, {name: "mine"})
    with pytest.raises(LexbridgeError, match=r"didn't write .* Rename it"):
        publish(out, NEW)
    assert contents(out) == OLD | {name: "mine"}
    assert read_manifest(out, LEXICON)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda out: (out / "book.xlsx").chmod(0o444), "book.xlsx is read-only"),
        (lambda out: (out / "source").chmod(0o555), "source is read-only"),
        (lambda out: out.chmod(0o555), "out is read-only"),
        (lambda out: (out / "~$book.xlsx").touch(), "book.xlsx seems to be open"),
        (lambda out: (out / ".~lock.book.xlsx#").touch(), "book.xlsx seems to be open"),
        (lambda out: write_manifest(out, TRANSLATION, {}), "holds a translation model"),
        (lambda out: put(out, {MANIFEST: '{"kind": "lexicon", "format": 99}'}), "newer"),
        (lambda out: (out / MANIFEST).unlink(), "didn't write"),
    ],
)
def test_what_would_stop_publishing_is_refused_before_the_work(out, change, message):
    change(out)
    with pytest.raises(LexbridgeError, match=message), workspace(out, LEXICON):
        pytest.fail("the work began")


def test_a_file_that_another_program_holds_is_named_before_the_work(out, monkeypatch):
    opened = Path.open

    def held(path, mode="r", *arguments, **options):
        if path.name == "book.xlsx" and "+" in mode:
            raise PermissionError(errno.EACCES, "Permission denied")
        return opened(path, mode, *arguments, **options)

    monkeypatch.setattr(Path, "open", held)
    with pytest.raises(LexbridgeError, match=r"book\.xlsx is held.*Close"), workspace(out, LEXICON):
        pytest.fail("the work began")


def test_a_full_disk_is_named_with_its_remedy(out, monkeypatch):
    def full(*_, **__):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(shutil, "copyfile", full)
    with (
        pytest.raises(LexbridgeError, match=r"out can't be written: [\w ]*\. Free some space"),
        workspace(out, LEXICON) as space,
        space.publishing() as folder,
    ):
        shutil.copytree(STORED / "lexicon", folder, dirs_exist_ok=True)
    assert contents(out) == OLD


def test_the_folder_stays_itself_and_modes_are_kept(out, tmp_path):
    out.chmod(0o700)
    (out / "book.xlsx").chmod(0o600)
    put(out, EDITS)
    (tmp_path / "link").symlink_to(out)
    inode = out.stat().st_ino
    publish(tmp_path / "link", NEW)
    assert (out.stat().st_ino, mode(out), mode(tmp_path / "out.work")) == (inode, 0o700, 0o700)
    assert mode(out / "book.xlsx") == mode(out / "book.edited-1.xlsx") == 0o600


@pytest.mark.parametrize("damage", ["", '{"kind": "lex', '{"kind": "lexicon", "format": 2}'])
def test_a_rerun_mends_a_damaged_manifest_and_keeps_what_it_cannot_judge(out, damage):
    put(out, EDITS | {MANIFEST: damage})
    with pytest.raises(LexbridgeError, match="translation model"):
        publish(out, NEW, TRANSLATION)
    publish(out, NEW)
    check_files(out, read_manifest(out, LEXICON), NEW)
    assert set(EDITS.values()) <= set(contents(out).values())


def test_a_manifest_has_no_say_outside_its_folder(out, tmp_path):
    put(tmp_path, {"thesis.txt": "mine"})
    manifest = read_manifest(out, LEXICON)
    manifest["checksums"] |= {"../thesis.txt": None, str(tmp_path / "thesis.txt"): None}
    put(out, {MANIFEST: json.dumps(manifest)})
    publish(out, NEW)
    assert [path.name for path in tmp_path.glob("thesis*")] == ["thesis.txt"]


def test_a_model_of_the_first_format_is_replaced_around_the_users_files(tmp_path):
    out = shutil.copytree(STORED / "translation", tmp_path / "out")
    put(out, STRANGERS)
    new = {"ctranslate2/model.bin": "new", "ctranslate2/shared_vocabulary.json": "new"}
    publish(out, new, TRANSLATION)
    assert (new | STRANGERS).items() <= contents(out).items()
    assert not [*out.rglob("*edited*"), *out.rglob("source_vocabulary.json"), *out.glob("weights*")]


def test_only_a_file_of_the_result_is_refused_as_an_input(out):
    put(out, STRANGERS)
    with workspace(out, LEXICON) as space:
        assert space.check_input(out / "notes.txt") == out / "notes.txt"
        with pytest.raises(LexbridgeError, match="would be replaced"):
            space.check_input(out / "dropped.tsv")


def test_a_spared_file_may_lie_in_a_folder_before_its_first_result(tmp_path):
    put(tmp_path / "out", {"known.tsv": "mine"})
    publish(tmp_path / "out", NEW, spared=[tmp_path / "out/known.tsv"])
    assert contents(tmp_path / "out") == NEW | {"known.tsv": "mine"}
