"""The command `align`, and the same in Python."""

import json
import os
import pickle
import subprocess
import sys
from pathlib import Path

import numba
import pytest

from lexbridge import compiled
from lexbridge.alignment.aligner import Aligner
from lexbridge.api import LexbridgeError, Lexicon, align
from lexbridge.cli import main
from recipes import recipe_pairs

FOLDER = Path(__file__).parent / "stored/format1/lexicon"
PAIRS = recipe_pairs(80)
BARS = "".join(f"{english} ||| {spanish}\n" for english, spanish in PAIRS)


@pytest.fixture
def run(capsys):
    def lines(*arguments):
        assert main(["align", "--cores", "1", *map(str, arguments)]) == 0
        return capsys.readouterr().out.split("\n")[:-1]

    return lines


@pytest.mark.parametrize("folder", [[], [FOLDER]])
def test_every_line_gets_a_line(run, write, folder):
    text = write("text", "el gato ||| the cat\n ||| \nel pan |||\n\nel perro ||| the dog\n")
    assert run(*folder, text) == ["0-0 1-1", "", "", "", "0-0 1-1"]


def test_bars_are_split_at_spaces_only_as_fast_align_splits_them(run, write):
    text = write("text", "Buy the onion, now. ||| Compra la cebolla, ahora.\n" + BARS)
    assert run(text)[0] == "0-0 1-1 2-2 3-3"
    assert run(text, "--raw", "--tokens")[0] == (
        "buy the onion , now . ||| compra la cebolla , ahora . ||| 0-0 1-1 2-2 3-3 4-4 5-5"
    )


@pytest.mark.parametrize("folder", [[], [FOLDER]])
def test_only_ascii_spaces_and_tabs_split_tokenized_text(run, write, folder):
    english = write("en", "the bread\nthe\t10000 bread\n")
    spanish = write("es", "el \u3000 pan\nel 10\u00a0000 pan\n")
    lines = run(*folder, f"en={english}", f"es={spanish}", "--tokenized", "--format", "json")
    for record in map(json.loads, lines):
        assert record["target"][2] == "pan"
        assert record["links"][-1][:2] == [len(record["source"]) - 1, 2]


def test_tables_are_joined_by_row(run, write):
    english = write("en.csv", 'en\nThe dog.\n""\nA house.\nThe sea.\n')
    spanish = write("es.csv", 'es\nEl perro.\nDios dijo.\n""\nEl mar.\n')
    lines = run(FOLDER, f"en={english}", f"es={spanish}", "--tokens")
    assert [line.split(" ||| ")[:2] for line in lines] == [
        ["the dog .", "el perro ."],
        ["", "dios dijo ."],
        ["a house .", ""],
        ["the sea .", "el mar ."],
    ]


def test_two_files_and_a_table_with_no_header_need_no_codes(run, write):
    files = [write(str(n), "".join(f"{pair[n]}\n" for pair in PAIRS)) for n in (0, 1)]
    table = write("table.tsv", "".join(f"{english}\t{spanish}\n" for english, spanish in PAIRS))
    assert run(*files) == run(table) == run(write("bars", BARS))


def test_json_has_references_offsets_probabilities_and_scores(run, write):
    wrong = "Don\u2019t  burn the MILK, Zoe\u0308! ||| Pesa tomates.\n"
    lines = run(write("text", f"{wrong}\n{BARS}"), "--raw", "--format", "json")
    first, empty, *others = map(json.loads, lines)
    assert [first["ref"], empty["ref"], others[-1]["ref"]] == ["1", "2", "82"]
    assert first["source"] == ["don't", "burn", "the", "milk", ",", "zo\u00eb", "!"]
    written = [first["source_text"][start:end] for start, end in first["source_offsets"]]
    assert written == ["Don\u2019t", "burn", "the", "MILK", ",", "Zoe\u0308", "!"]
    assert first["target_offsets"] == [[0, 4], [5, 12], [12, 13]]
    assert (empty["links"], empty["score"]) == ([], None)
    assert first["score"] < 0.5 < min(record["score"] for record in others)
    assert all(0.4 <= link[2] <= 1 for record in others for link in record["links"])


def test_a_dictionary_wins_against_word_order_in_either_direction(write):
    pairs = [("Buy the kale and the figs.", "Compra los higos y las berzas."), *PAIRS]

    def kale(**options):
        first = next(align(pairs, tokenized=False, cores=1, **options))
        return [first.target[j] for i, j in first.links if first.source[i] == "kale"]

    assert kale() == ["higos"]
    assert kale(known=write("words", "Kale\tberzas\n")) == ["berzas"]
    assert kale(known=[write("back", "berzas kale\n")]) == ["berzas"]


def test_an_alignment_has_its_tokens_and_links_and_can_be_pickled():
    pair = next(Lexicon(FOLDER).align([("El  perro.", "The dog.")], cores=1))
    assert (pair.source, pair.target) == (["el", "perro", "."], ["the", "dog", "."])
    assert pair.links == [(0, 0), (1, 1), (2, 2)]
    assert min(pair.probabilities) > 0.9
    copy = pickle.loads(pickle.dumps(pair))
    assert (copy, copy.ref, copy.source_offsets) == (pair, "1", [(0, 2), (4, 9), (9, 10)])


def test_a_pair_that_is_too_long_keeps_its_line_and_the_config_sets_the_limit(write, caplog):
    config = write("config.yaml", "language_defaults: {max_tokens: 2}")
    pairs = list(align([("a b c", "a b"), ("a b", "a b")], config=config, cores=1))
    assert [pair.links for pair in pairs] == [[], [(0, 0), (1, 1)]]
    assert (pairs[0].source, pairs[0].score) == (["a", "b", "c"], None)
    assert "over 2 tokens: 1." in caplog.text


@pytest.mark.parametrize(
    ("setting", "cores", "threads"),
    [("{}", None, 12), ("compute: {threads: 1}", None, 1), ("compute: {threads: 1}", 2, 2)],
)
def test_the_config_sets_the_threads_unless_cores_does(write, monkeypatch, setting, cores, threads):
    used, train = [], Aligner.train

    def on_one_thread(*arguments):
        used.append(arguments[-1])
        return train(*arguments[:-1], 1)

    monkeypatch.setattr("lexbridge.pipelines.configuration.usable_cores", lambda: 12)
    monkeypatch.setattr(Aligner, "train", on_one_thread)
    align(PAIRS[:3], config=write("config.yaml", setting), cores=cores)
    assert used == [threads]


def test_unspaced_text_is_segmented_or_warned_of(caplog):
    pairs = [("The dog saw the bread.", "犬はパンを見ました。")] * 3
    assert len(next(align(pairs, tokenized=False, cores=1)).target) > 3
    assert not caplog.text
    assert len(next(align(pairs, cores=1)).target) == 1
    assert "--raw" in caplog.text


@pytest.mark.parametrize(
    ("text", "options", "message"),
    [
        (None, {}, "`text` of align"),
        ([("a", "b"), "ab"], {}, "Pair 2 is not two sentences"),
        ([("a", "b"), ("a", float("nan"))], {}, "Pair 2 is not two sentences"),
        ([("a", "b", "c")], {}, "Pair 1 is not two sentences"),
        ([], {"symmetrize": "unoin"}, "union"),
        ([], {"cores": -1}, "`cores` of align"),
    ],
)
def test_wrong_arguments_are_refused_at_the_call(text, options, message):
    with pytest.raises(LexbridgeError, match=message):
        align(text, **options)


def test_a_folder_takes_two_line_files_and_several_texts(run, write):
    pairs = [line.split(" ||| ") for line in BARS.splitlines()[:20]]
    sides = [write(f"side{n}", "".join(f"{pair[n]}\n" for pair in pairs)) for n in (0, 1)]
    bars = "".join(f"{source} ||| {target}\n" for source, target in pairs)
    links = run(FOLDER, write("jan", bars))
    assert any(links)
    assert run(FOLDER, *sides) == links
    assert run(FOLDER, write("jan", bars), write("feb", bars)) == links * 2


def test_a_missing_second_file_is_named(write, tmp_path, capsys):
    assert main(["align", str(write("text.en", "a b\n")), str(tmp_path / "typo.es")]) == 1
    assert f"no file or folder {tmp_path / 'typo.es'}" in capsys.readouterr().err


def test_what_a_folder_cannot_use_is_refused(write, capsys):
    assert main(["align", str(FOLDER), str(write("text", BARS)), "--known", "words"]) == 1
    assert "leave the folder out" in capsys.readouterr().err
    assert main(["align", str(FOLDER)]) == 1
    assert "Add the text" in capsys.readouterr().err


def test_code_is_compiled_where_no_cache_can_be_written(monkeypatch):
    def refuse(_locator):
        raise PermissionError

    monkeypatch.setattr(numba.core.caching._CacheLocator, "ensure_cache_path", refuse)
    assert compiled.compiled(lambda number: number + 1)(1) == 2


@pytest.mark.slow
def test_standard_input_gives_the_links_of_the_file_with_nothing_heavy_loaded(run, write):
    done = subprocess.run(
        [sys.executable, "-m", "lexbridge", "align", "-"],
        input=BARS,
        capture_output=True,
        encoding="utf-8",
        env=os.environ | {"PYTHONPROFILEIMPORTTIME": "1"},
        check=True,
    )
    assert done.stdout.split("\n")[:-1] == run(write("text", BARS))
    loaded = {line.split("|")[-1].strip() for line in done.stderr.splitlines()}
    assert "numba" in loaded
    assert not loaded & {"torch", "pandas", "snakemake", "matplotlib"}
