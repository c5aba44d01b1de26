import csv
import os
import pty
import shutil
import subprocess
import sys
import termios

import openpyxl
import pytest
from filelock import FileLock
from gensim.models import KeyedVectors

from lexbridge.api import LexbridgeError, Lexicon, embed
from lexbridge.cli import main
from lexbridge.experiments.demo import dictionary
from toy import toy_rows, write_side

ROWS = [row | {"ja": row["ja"].replace(" ", "")} for row in toy_rows("village", 300)]
SCRIPT = "</script><script>alert(1)</script>"
ODD = [
    {"en": "=SUM(A1) ran.", "es": "=SUM(A1) corrió.", "ja": ""},
    *[{"en": f"{SCRIPT} fell.", "es": f"{SCRIPT} cayó.", "ja": ""}] * 3,
    {"en": "Alone.", "es": "", "ja": ""},
    {"en": "dog " * 50_000, "es": "perro", "ja": "犬"},
]


def lexbridge(*arguments):
    command = [sys.executable, "-m", "lexbridge", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8")


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("embed") / "a linguist's files"
    folder.mkdir()
    with (folder / "texts.csv").open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.DictWriter(file, ["es", "en", "ja"], delimiter=";")
        writer.writeheader()
        writer.writerows(ROWS + ODD)
    (folder / "words.txt").write_text(
        "".join(f"{en}\t{es}\n" for es, en in dictionary("es")), "utf-8"
    )
    arguments = ["embed", folder / "texts.csv", "--out", folder / "out", "--letters", "en==</>"]
    (folder / "short.yaml").write_text("methods: {lexbridge: {epochs: 2}}")
    arguments += ["--method", "lexbridge", "--config", folder / "short.yaml"]
    done = lexbridge(*arguments, "--cores", 1, "--dictionary", folder / "words.txt")
    assert done.returncode == 0, done.stderr
    return folder / "out", done


def test_the_summary(built):
    out, done = built
    assert (
        "en-es: 304 sentence pairs used. Left out: 1 without a translation; 1 too long"
        in done.stdout
    )
    assert "health: 100% of held-out" in done.stdout
    assert "P@1 on the dictionary, as en-es" in done.stdout
    assert Lexicon(out).summary["dictionary"]["p_at_1"] > 95
    assert "warning" not in done.stderr
    assert "Aligning the words" in done.stderr


def test_the_files(built):
    out, _ = built
    header, *rows = (
        line.split("\t") for line in (out / "lexicon.en-es.tsv").read_text("utf-8").splitlines()
    )
    assert header == ["source", "target", "rank", "score", "count"]
    entries = {(row[0], row[2]): row for row in rows}
    assert entries["dog", "1"][1] == "perro"
    assert int(entries["dog", "1"][4]) == sum("dog" in row["en"] for row in ROWS)
    assert ("ran", "1") in entries  # seen once
    assert (".", "1") not in entries

    sheet = openpyxl.load_workbook(out / "lexicon.en-es.xlsx").active
    assert not [cell for row in sheet.rows for cell in row if cell.data_type == "f"]
    risky = next(row for row in sheet.values if row[0] == "=sum")
    assert risky[5:7] == (ODD[0]["en"], ODD[0]["es"])
    spanish, english = (KeyedVectors.load_word2vec_format(out / f"{c}.vec") for c in ("es", "en"))
    assert english.similar_by_vector(spanish["perro"])[0][0] == "dog"


@pytest.mark.slow
def test_the_page_offers_every_direction_and_has_its_pictures(built, browse):
    page = browse(built[0] / "report.html")
    assert page.locator("option").count() == 6
    page.select_option("select", "ja → en")
    page.fill("input", "犬")
    assert page.locator(".word").first.inner_text() == "dog"
    assert page.locator("mark").first.inner_text() == "犬"
    assert page.locator(".curves polyline").count() == 1
    assert page.locator(".space line").count() > 30
    assert page.locator(".grid .link").count() > 30


@pytest.mark.slow
def test_a_finished_folder_survives_a_failed_rerun(tmp_path, write):
    files = {code: write_side(tmp_path / code, ROWS, code) for code in ("es", "en")}
    out = embed(files, tmp_path / "out", method="quick", cores=1).folder
    before = {path.name: path.read_bytes() for path in out.iterdir()}
    config = write("wild.yaml", "methods: {encoder_decoder: {learning_rate: 1.0e+30}}")
    with pytest.raises(LexbridgeError, match="Training diverged"):
        embed(files, out, method="lexbridge", config=config, cores=1)
    assert {path.name: path.read_bytes() for path in out.iterdir()} == before


def test_lookup_works_in_a_moved_folder_and_offers_near_spellings(built, tmp_path):
    out = shutil.copytree(built[0], tmp_path / "moved #1?")
    printed = lexbridge("lookup", out, "Perro", "pero", "--from", "ES", "--to", "ja").stdout
    assert printed.splitlines()[1].startswith("  犬  (score 0.")
    assert "pero: not among the `es` words. The nearest spellings: perro" in printed
    best = Lexicon(out).lookup("パン", "ja", "en")[0]
    assert (best.word, "bread" in best.example[1]) == ("bread", True)


def test_lookup_and_help_import_nothing_heavy(built):
    code = (
        f"import sys; from lexbridge.cli import main; main(['lookup', {str(built[0])!r}, 'perro',"
        " '--from', 'es', '--to', 'en']); print(*sys.modules)"
    )
    loaded = set(subprocess.check_output([sys.executable, "-c", code], text=True).split())
    assert "sqlite3" in loaded
    assert not loaded & {"numpy", "scipy", "torch", "snakemake"}


def test_align_gives_a_line_for_each_line(built, write):
    english = write("new.en", f"The red fox stole the zebra.\n\n{'dog ' * 50_000}\nThe dog.\n")
    spanish = write("new.es", "El zorro rojo robó la cebra.\nEl\nperro\nEl perro.\n")
    done = lexbridge("align", built[0], f"es={spanish}", f"en={english}")
    assert done.stdout.splitlines() == ["0-0 1-2 2-1 3-3 4-4 5-5 6-6", "", "", "0-0 1-1 2-2"]
    assert "over 250 tokens: 3" in done.stderr
    (found,) = Lexicon(built[0]).align([("犬はパンを見た。", "The dog saw the bread.")], "ja", "en")
    assert {("犬", "dog"), ("パン", "bread")} <= {
        (found.source[i], found.target[j]) for i, j in found.links
    }


def test_shifted_files_are_put_back_in_step_under_a_method_of_vectors(tmp_path):
    files = {
        "es": write_side(tmp_path / "es", ROWS[1:], "es"),
        "en": write_side(tmp_path / "en", ROWS[:-1], "en"),
    }
    lexicon = embed(files, tmp_path / "out", method="sentence_id", cores=1)
    assert "1 line above" in lexicon.summary["pairs"]["en-es"]["warning"]
    assert lexicon.lookup("perro")[0].word == "dog"


def test_a_pair_that_was_not_built_says_so(built, tmp_path):
    texts = built[0].parent / "texts.csv"
    lexicon = embed(texts, tmp_path / "out", method="quick", pairs_with="ja", cores=1)
    assert lexicon.lookup("犬", "ja", "es")[0].word == "perro"
    assert "perro" in lexicon.words("es")
    with pytest.raises(LexbridgeError, match="no lexicon of `es` and `en`, only of en-ja, es-ja"):
        lexicon.lookup("perro", "es", "en")


@pytest.mark.slow
def test_the_smallest_text_runs_with_a_bar_on_a_terminal(tmp_path):
    files = [f"{code}={write_side(tmp_path / code, ROWS[:5], code)}" for code in ("es", "en")]
    command = [sys.executable, "-m", "lexbridge", "embed", *files, "--out", str(tmp_path / "out")]
    command += ["--cores", "1", "--method", "encoder_decoder"]
    screen, terminal = pty.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    subprocess.run(command, stderr=terminal, check=True)
    shown = os.read(screen, 1 << 16).decode()
    assert "% |" in shown
    assert "tokens/s" not in shown
    assert Lexicon(tmp_path / "out").summary["pairs"]["en-es"]["health"] is None


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["es=es", "en=short"], "es has 300 but short has 9"),
        (["es=es", "en=absent"], "Can't read absent"),
        (["es=es"], "a file for each of two languages"),
        (["es=es", "en=es"], "the same text"),
        (["es=es", "en=en", "--known", "absent.xlsx"], "Can't read absent.xlsx"),
        (["es"], "no header of language codes"),
        (["es=es", "en=en", "--method", "best"], "There is no method `best`"),
        (["es=es", "en=en", "--tokenizer", "lv=none"], "`lv` is not among the languages"),
        (["es=es", "en=en", "--tokenizer", "en=spacy"], "'spacy' is not one of"),
        (["es=es", "en=en", "--dictionary", "absent"], "Can't read absent"),
        (["es=es", "en=en", "--out", "."], "which lexbridge didn't write"),
        (["es=es", "en=en", "--out", "busy"], "Another lexbridge is writing"),
        (["ja=ja", "en=en", "--tokenizer", "ja=none"], "written without spaces"),
    ],
)
def test_refusals_are_one_line(tmp_path, monkeypatch, capsys, arguments, message):
    monkeypatch.chdir(tmp_path)
    for code in ("es", "en", "ja"):
        write_side(tmp_path / code, ROWS, code)
    write_side(tmp_path / "short", ROWS[:9], "en")
    (tmp_path / "busy.work").mkdir()
    (tmp_path / "busy.work/lexbridge-cache.txt").touch()
    with FileLock(tmp_path / "busy.work/lock"):
        assert main(["embed", "--out", "out", *arguments]) == 1
    assert message in capsys.readouterr().err.splitlines()[-1]
    assert not (tmp_path / "out").exists()
