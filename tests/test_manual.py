"""What the manual shows works: its commands, its Python, and its light install.

test_extending.py runs the Python of extending.md, and test_pretrained.py that of adapting.md.
"""

import inspect
import re
import shlex
import subprocess
import sys
import tomllib
import zipfile
from importlib.metadata import packages_distributions
from itertools import takewhile
from pathlib import Path
from random import Random

import openpyxl
import pandas as pd
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from snakemake.cli import get_argument_parser

from lexbridge import api
from lexbridge.cli import main, make_parser
from lexbridge.embeddings.registry import METHODS
from lexbridge.experiments.demo import manual
from lexbridge.translation.projection import PROJECTIONS
from toy import ROOT, toy_rows, write_side

PAGES = {
    path.name: path.read_text("utf-8") for path in [ROOT / "README.md", *ROOT.glob("docs/*.md")]
}
FENCED = re.compile(r"^```(\w*)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
ROWS = toy_rows("village", 80)


def blocks(page, *languages):
    return [text for language, text in FENCED.findall(PAGES[page]) if language in languages]


def anchors(page):
    """As GitHub makes them of the headings."""
    headings = re.findall(r"^#+ (.*)", FENCED.sub("", page.read_text("utf-8")), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_to_a_file_and_its_heading():
    patterns = ("*.md", "docs/*.md", "benchmarks/*.md", "configs/**/*.md")
    broken = []
    for page in (page for pattern in patterns for page in ROOT.glob(pattern)):
        text = FENCED.sub("", page.read_text("utf-8"))
        for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", text):
            name, _, anchor = link.partition("#")
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.relative_to(ROOT)}: {link}")
    assert not broken


def test_every_page_that_the_code_or_the_config_names_exists():
    patterns = (
        "config.yaml",
        "configs/**/*.yaml",
        "profiles/**/*.yaml",
        "workflow_scripts/**/*.py",
    )
    texts = (path.read_text("utf-8") for pattern in patterns for path in ROOT.glob(pattern))
    named = {name for text in texts for name in re.findall(r"docs/([\w-]+\.md)", text)}
    assert named
    assert named <= set(PAGES)


TEXTBERG = "set == 'textberg' and method =="
XL_WA = "gold.str.startswith('xlwa') and method =="
GENRES = "corpus == 'mean' and score == 'translated'"
HEALTH = "test_set == 'tico19' and system =="
ES_EN = "pair == 'es-en (bi)' and scored_on == 'test' and method == 'encoder_decoder'"
WORD_LEVEL = "level == 'word' and system =="
# The README's words, and the table, rows and column whose mean stands in them.
FIGURES = [
    ("strict F1 is {:.1f}", "sentence_alignment", f"{TEXTBERG} 'lexbridge'", "f1"),
    ("{:.1f} for Bertalign", "sentence_alignment", f"{TEXTBERG} 'bertalign'", "f1"),
    ("error rate is {:.1f}", "alignment", f"{XL_WA} 'lexbridge'", "aer"),
    ("{:.1f} for a tuned eflomal", "alignment", f"{XL_WA} 'eflomal'", "aer"),
    ("first translation for {:.1f}%", "genres", GENRES, "quick"),
    ("{:.1f}% with eflomal", "genres", GENRES, "eflomal"),
    ("{:.1f}% when it gets our ranker", "genres", GENRES, "eflomal_ranked"),
    ("French from {:.1f}", "pretrained", f"{HEALTH} 'unadapted'", "bleu"),
    ("{:.1f} BLEU on other documents", "pretrained", f"{HEALTH} 'lexbridge'", "bleu"),
    ("finds {:.0f} of 100", "planted_faults", "language == 'French'", "found"),
    ("{:.0f} in Hindi", "planted_faults", "language == 'Hindi'", "found"),
    ("P@1 of {:.1f}", "table1_long", ES_EN, "p_at_1"),
    ("the paper has {:.1f}", "table1_long", ES_EN, "published_p_at_1"),
    ("{:.1f} BLEU", "table3_long", f"{WORD_LEVEL} 'linear'", "bleu"),
    ("{:.1f} for plain fine-tuning", "table3_long", f"{WORD_LEVEL} 'fine_tuning'", "bleu"),
]


@pytest.mark.parametrize(("words", "table", "rows", "column"), FIGURES)
def test_a_figure_of_the_readme_is_that_of_its_table(words, table, rows, column):
    figure = pd.read_csv(ROOT / f"docs/tables/{table}.csv").query(rows)[column].mean()
    assert f" {words.format(figure)}" in " ".join(PAGES["README.md"].replace("[", "").split())


def arguments_of(line):
    """Without the program's name, and what is the shell's."""
    words = shlex.split(line, comments=True)
    return list(takewhile(lambda word: word not in ("<", ">", "|", "&&"), words[1:]))


def commands():
    """Those in blocks and in running text."""
    for page, text in sorted(PAGES.items()):
        shell = "".join(blocks(page, "sh", "console")).replace("\\\n", "")
        for line in re.findall(r"(?:^|\$ |\| |&& )(lexbridge .*)", shell, re.MULTILINE):
            yield page, line, True
        for span in re.findall(r"`(lexbridge [^`]*)`", FENCED.sub("", text)):
            if span != "lexbridge says":  # a workbook's column
                yield page, span, False


def help_of(command, capsys):
    with pytest.raises(SystemExit) as stop:
        make_parser().parse_args([command, "--help"])
    assert stop.value.code == 0
    return capsys.readouterr().out


@pytest.mark.parametrize(("page", "line", "is_whole"), list(commands()))
def test_a_command_of_the_manual_parses(page, line, is_whole, capsys):
    command, *arguments = arguments_of(line)
    if command == "run":
        assert get_argument_parser().parse_args(arguments)
    elif not is_whole:
        flags = re.compile(r"--[\w-]+")
        assert set(flags.findall(line)) <= set(flags.findall(help_of(command, capsys)))
    elif method := getattr(make_parser().parse_args([command, *arguments]), "method", None):
        defined_on_the_page = re.findall(r"(\w+):", "".join(blocks(page, "yaml")))
        methods = {
            "embed": [*METHODS, "quick", *defined_on_the_page],
            "adapt": [*PROJECTIONS, "lexbridge", "none"],
            "project": PROJECTIONS,
        }
        assert method in methods[command]


def tmx(pairs, target):
    unit = '<tu><tuv xml:lang="en"><seg>{}</seg></tuv><tuv xml:lang="{}"><seg>{}</seg></tuv></tu>'
    units = "".join(unit.format(english, target, other) for english, other in pairs)
    return f'<tmx version="1.4"><header srclang="en"/><body>{units}</body></tmx>'


def review_as_the_tutorial_does():
    """Type its table into the workbook, in new rows where the sheet has none."""
    table = re.search(r"^\| source \|.*?\n\n", PAGES["tutorial.md"], re.MULTILINE | re.DOTALL)[0]
    names, _, *rows = (re.split(r" *\| *", line)[1:-1] for line in table.strip().splitlines())
    book = openpyxl.load_workbook("covid/lexicon.en-fr.xlsx")
    sheet = book["terms"]
    header = [cell.value for cell in sheet[1]]
    numbers = {values[:2]: number for number, values in enumerate(sheet.values, 1)}
    for row in rows:
        number = numbers.get(tuple(row[:2]), sheet.max_row + 1)
        for name, value in zip(names, row, strict=True):
            sheet.cell(number, header.index(name) + 1, value or None)
    book.save("covid/lexicon.en-fr.xlsx")


def titles(lines):
    """The lines of progress, which come before any summary or warning."""
    return list(takewhile(lambda line: ":" not in line, lines))


def test_the_tutorial_runs_and_prints_the_steps_and_headers_that_it_shows(
    tmp_path, monkeypatch, capsys, caplog
):
    monkeypatch.chdir(tmp_path)
    pairs = [(row["en"], row["es"]) for row in ROWS]  # the toy text has no French
    pairs += [(f"{en} A face mask.", f"{fr} Un masque de protection.") for en, fr in pairs[:4]]
    pairs += [(f"{en} A chest pain.", f"{fr} Une douleur thoracique.") for en, fr in pairs[4:8]]
    pairs.append(("word " * 300, "mot " * 300))
    with zipfile.ZipFile("all.en-fr.tmx.zip", "w") as archive:
        archive.writestr("all.en-fr.tmx", tmx(pairs, "fr"))
    Path("new.csv").write_text("".join(blocks("tutorial.md", "csv")), "utf-8")

    for step in re.split(r"^\$ ", "".join(blocks("tutorial.md", "console")), flags=re.M)[1:]:
        line, *shown = step.splitlines()
        arguments = arguments_of(line)
        if not line.startswith("lexbridge"):  # head or cat
            assert Path(arguments[-1]).read_text("utf-8-sig").splitlines()[0] == shown[0]
            continue
        is_rerun = arguments[0] == "embed" and Path("covid").exists()
        if is_rerun:
            review_as_the_tutorial_does()
        assert main(arguments) == (arguments[0] == "check")
        printed = capsys.readouterr()
        if arguments[0] == "check":
            breaches = [row.split("\t")[:2] for row in printed.out.splitlines()[1:4]]
            assert breaches == [row.split("\t")[:2] for row in shown[1:4]]
            assert "No links" not in caplog.text  # of the memory's long pair, which isn't checked
        if is_rerun:
            assert shown[-1].rpartition(":")[0] in printed.out
        elif arguments[0] == "embed":
            assert titles(printed.err.splitlines()) == titles(shown)
        if arguments[0] == "lookup":
            assert printed.out.splitlines()[0] == shown[0]
    assert "face mask,masque de protection" in Path("reviewed.csv").read_text("utf-8")


@pytest.mark.parametrize("page", ["python.md", "alignment.md"])
def test_the_python_of_a_page_runs(page, tmp_path, monkeypatch, write, capsys):
    monkeypatch.chdir(tmp_path)
    write("memory.tmx", tmx(manual(300, Random(0)), "de"))
    write_side(tmp_path / "story.en", ROWS, "en")
    write_side(tmp_path / "story.lv", ROWS, "es")
    write("text.en-es", "".join(f"{row['en']} ||| {row['es']}\n" for row in ROWS))
    write("words.tsv", "dog\tperro\n")
    exec("".join(blocks(page, "python")), {})
    assert re.search(r"dog\W+perro", capsys.readouterr().out)


def signature(function):
    """As python.md writes it: the names, and the star."""
    parameters = inspect.signature(function).parameters.values()
    bare = [inspect.Parameter(p.name, p.kind) for p in parameters if p.name != "self"]
    return str(inspect.Signature(bare))


def test_the_signatures_are_those_that_the_manual_shows():
    functions, methods = PAGES["python.md"].split("## A lexicon")
    for text, owner, names in (
        (functions, api, set(api.__all__) - {"Lexicon", "LexbridgeError"}),
        (methods, api.Lexicon, set()),
    ):
        first_cells = "".join(re.findall(r"^\| (.*?) \|", text, re.MULTILINE))
        shown = dict(re.findall(r"`(\w+)(\(.*?\))`", first_cells))
        assert shown
        assert shown == {name: signature(getattr(owner, name)) for name in {*shown, *names}}


LIGHT = re.findall(r"^[^#\n].*", (ROOT / "envs/dictionary.txt").read_text(), re.MULTILINE)
FULL = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]


def test_the_light_install_asks_for_the_versions_of_the_full_one():
    assert set(LIGHT) < set(FULL)


@pytest.fixture(scope="module")
def heavy_modules():
    heavy = {canonicalize_name(Requirement(line).name) for line in set(FULL) - set(LIGHT)}
    heavy.add("transformers")
    owners = packages_distributions().items()
    return [module for module, names in owners if heavy & set(map(canonicalize_name, names))]


@pytest.mark.parametrize(
    ("line", "missing"),
    [
        ("run --dry-run", "snakemake"),
        ("demo", "snakemake"),
        ("adapt model --parallel text.tsv --out out", "torch"),
        ("translate model", "ctranslate2"),
        ("embed text.tsv --out out --method lexbridge", "torch"),
        ("embed text.tsv --out out --method encoder_decoder", "torch"),
        ("embed text.tsv --out out --method sentence_id", "gensim"),
        ("embed text.tsv --out out --method vecmap", "gensim"),
    ],
)
def test_the_light_install_names_what_it_lacks_before_any_work(
    line, missing, heavy_modules, tmp_path, monkeypatch, write, capsys
):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("os.execv", lambda *_: pytest.fail("Snakemake was started"))
    text = write("text.tsv", "en\tes\n" + "".join(f"{row['en']}\t{row['es']}\n" for row in ROWS))
    for module in heavy_modules:
        monkeypatch.setitem(sys.modules, module, None)
    assert main(line.split()) == 1
    [message] = capsys.readouterr().err.splitlines()
    assert missing in message and "pip install ." in message
    assert list(tmp_path.iterdir()) == [text]


def test_the_api_imports_in_the_light_install(heavy_modules):
    code = f"import sys; sys.modules.update(dict.fromkeys({heavy_modules})); import lexbridge.api"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
