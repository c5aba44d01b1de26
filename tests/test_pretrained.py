"""Adapting published models, each family on a tiny model that is built here."""

import io
import json
import random
import shutil
import sys
from itertools import pairwise

import numpy as np
import pytest
import safetensors.torch
import torch

from lexbridge.api import LexbridgeError, adapt, translate
from lexbridge.cli import main
from lexbridge.corpus.sentences import Sentences
from lexbridge.pipelines.fitting import TranslationTask
from lexbridge.pipelines.translate import load_translator
from lexbridge.training.device import using_device
from lexbridge.translation import pretrained_vocabulary as vocabulary
from lexbridge.translation.bitext import Bitext, unrepeated_ngram_size
from lexbridge.translation.faults import without_loops
from lexbridge.translation.pretrained_tokenizer import PieceModel
from lexbridge.translation.translator import open_translator
from named_text import katakana, named_pairs
from toy import ROOT, toy_rows, write_side

transformers = pytest.importorskip("transformers")
import tiny_models  # noqa: E402
from lexbridge.translation.fine_tuner import FineTuner  # noqa: E402
from lexbridge.translation.pretrained import Pretrained  # noqa: E402

SCIENCE = toy_rows("science", 340)
VILLAGE = tiny_models.VILLAGE
LINES = [row["en"] for row in SCIENCE[300:306]]
QUICK = """
translation:
  held_out: 8
  share: 1
  max_tokens: 48
  pretrained:
    min_count: 5
    training:
      {batch_size: 300, checks: 1, learning_rates: [0.02], table_rate_factor: 2, frozen_encoder: 0}
"""
RECIPES = [
    block.split("```")[0]
    for block in (ROOT / "docs/adapting.md").read_text("utf-8").split("```python\n")[1:]
]


@pytest.fixture(scope="module")
def published(tmp_path_factory):
    folder = tmp_path_factory.mktemp("published")
    return lambda family: (
        folder / family
        if (folder / family).exists()
        else getattr(tiny_models, family)(folder / family)
    )


def run(
    model,
    folder,
    codes=("en", "es"),
    columns=("en", "es"),
    rows=SCIENCE[:300],
    config="",
    **options,
):
    folder.mkdir(exist_ok=True)
    (folder / "quick.yaml").write_text(QUICK + config)
    files = {
        c: write_side(folder / f"text.{c}", rows, name)
        for c, name in zip(codes, columns, strict=True)
    }
    options = {"updates": 1, "config": folder / "quick.yaml", "cores": 1} | options
    return adapt(model, files, folder / "out", **options)[0]


def opened(folder):
    return (
        transformers.AutoTokenizer.from_pretrained(folder),
        transformers.AutoModelForSeq2SeqLM.from_pretrained(folder),
    )


def searched(folder, lines, languages=None, beam=1):
    """Without the checks, which would cut a tiny model's loops short."""
    return list(load_translator(folder, beam, None, languages, 1, None).translate(lines))


def generated(folder, lines, **options):
    tokenizer, network = opened(folder)
    outputs = network.generate(**tokenizer(lines, padding=True, return_tensors="pt"), **options)
    return [text.strip() for text in tokenizer.batch_decode(outputs, skip_special_tokens=True)]


def manifest(out):
    return json.loads((out / "lexbridge.json").read_bytes())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("family", "target", "mode"),
    [
        ("t5", "ja", "replace"),
        ("untied_t5", "es", "extend"),
        ("marian", "es", "extend"),
        ("m2m100", "tok", "replace"),
        ("nllb", "tok", "replace"),
    ],
)
def test_a_family_learns_and_runs_without_us(published, tmp_path, family, target, mode):
    """`tok` is a code that the model lacks, for the Japanese text."""
    scores = run(
        published(family),
        tmp_path,
        ("en", target),
        ("en", "es" if target == "es" else "ja"),
        config="  fine_tuning: {dropout: 0}",  # which only slows a tiny model down
        updates=150,
        vocabulary=mode if target == "es" else None,
    )
    assert scores["after"]["chrf"] > scores["before"]["chrf"] + 15
    assert scores["after"]["unknown_reference"] == 0
    out = tmp_path / "out"
    assert manifest(out)["vocabulary"]["mode"] == mode

    prefixed = [manifest(out)["prefix"] + line for line in LINES]
    greedy = searched(out, LINES)
    assert generated(out / "huggingface", prefixed, num_beams=1) == greedy
    names = {"folder": str(out), "words": LINES[0], "sentence": LINES[0]}
    exec(RECIPES[1], names)
    assert [names["translation"].strip()] == searched(out, LINES[:1], beam=None)
    assert "{name}" in next(translate(out, f"{{name}} {LINES[0]}", cores=1))
    exec(RECIPES[2].replace("beam_size=", "beam_size=1 or "), names)
    assert names["translation"].strip() == greedy[0]


@pytest.mark.parametrize("family", ["t5", "marian", "m2m100", "nllb"])
@pytest.mark.parametrize("mode", ["extend", "replace"])
def test_what_a_new_vocabulary_keeps(published, tmp_path, family, mode):
    frozen = "systems: {lexbridge: {training: {table_rate_factor: 0}}}"
    run(
        published(family),
        tmp_path,
        columns=("en", "ja"),
        rows=VILLAGE,
        config=frozen,
        vocabulary=mode,
    )
    (old, before), (new, after) = opened(published(family)), opened(tmp_path / "out/huggingface")
    kept = old.get_vocab().keys() & new.get_vocab().keys()
    assert set(old.all_special_tokens) <= set(new.all_special_tokens)
    assert {token for token in old.get_vocab() if len(token) == 1} <= kept
    assert (kept == old.get_vocab().keys()) == (mode == "extend")
    assert new.tokenize(VILLAGE[0]["en"]) == old.tokenize(VILLAGE[0]["en"])
    assert "".join(new.tokenize("ﬁ ø ０")) == "".join(old.tokenize("ﬁ ø ０"))
    assert len(new(text_target=VILLAGE[0]["ja"]).input_ids) < len(VILLAGE[0]["ja"])

    same = kept if mode == "extend" else {*old.all_special_tokens, *old.tokenize(VILLAGE[0]["en"])}
    rows = [
        network.get_input_embeddings().weight[tokenizer.convert_tokens_to_ids(sorted(same & kept))]
        for tokenizer, network in ((old, before), (new, after))
    ]
    assert torch.equal(*rows)


@pytest.mark.parametrize("family", ["untied_t5", "marian"])
def test_mixing_matches_rows_by_token(published, tmp_path, family):
    run(published(family), tmp_path, vocabulary="replace", config="  share: 0.25", updates=2)
    [trained] = (tmp_path / "out.work").rglob("trained")
    folders = published(family), trained, tmp_path / "out/huggingface"
    (old_tokenizer, old), (tokenizer, new), (_, mixed) = map(opened, folders)
    old_ids, ids = old_tokenizer.get_vocab(), tokenizer.get_vocab()
    assert ids.keys() - old_ids.keys()
    for name, weight in new.named_parameters():
        start = old.get_parameter(name)
        if len(weight) == new.config.vocab_size:
            rows, start = start, weight.detach().clone()
            for token in ids.keys() & old_ids.keys():
                start[ids[token]] = rows[old_ids[token]]
        assert torch.allclose(mixed.get_parameter(name), 0.75 * start + 0.25 * weight, atol=1e-6)


@pytest.mark.parametrize(("loss", "method"), [(1, "lexbridge"), (1, "none"), (5, "lexbridge")])
def test_old_rows_move_only_for_a_pair_that_the_model_lacks(
    published, tmp_path, monkeypatch, loss, method
):
    monkeypatch.setattr(Pretrained, "mean_loss", lambda *_: loss)
    run(published("t5"), tmp_path, rows=VILLAGE, method=method, updates=2)
    rows = []
    for tokenizer, network in map(opened, (published("t5"), tmp_path / "out/huggingface")):
        rows.append(network.shared.weight[tokenizer.eos_token_id])
    assert torch.equal(*rows) == (loss == 1)


def test_a_rare_letter_does_not_start_from_the_row_of_a_like_token(published, tmp_path):
    rows = [
        row | {code: f"{row[code]} {last}" for code, last in (("en", "ā"), ("es", "."))}
        for row in VILLAGE
    ]
    frozen = "systems: {lexbridge: {training: {table_rate_factor: 0}}}"
    run(published("t5"), tmp_path, rows=rows, config=frozen)
    tokenizer, network = opened(tmp_path / "out/huggingface")
    table, number = network.shared.weight, tokenizer.convert_tokens_to_ids("ā")
    assert torch.cosine_similarity(table[number], table).topk(2).values[1] < 0.7


def test_the_dev_loss_is_that_of_the_full_softmax(published):
    model = Pretrained.load(str(published("marian")))
    rng = np.random.default_rng(0)
    batch = Bitext.build(rng.integers(3, 30, (20, 2, 5)), end=())
    with using_device("cpu", "fp32", 1, width=32) as device:
        tuner = FineTuner(model, batch, device, sparse=False, dropout=0)
        tuner.tables[0].trained.weight.data *= 3
        expected = tuner.loss(batch, rng, None, 0).item()
        with torch.no_grad():
            assert tuner.loss(batch, rng, None, 0).item() == pytest.approx(expected, rel=1e-4)


@pytest.mark.parametrize("method", ["none", "llm", "linear", "focus", "fvt", "random"])
def test_the_other_methods_and_adapting_again(published, tmp_path, method):
    run(published("t5"), tmp_path, method=method)
    sizes = [len(opened(folder)[0]) for folder in (published("t5"), tmp_path / "out/huggingface")]
    assert (sizes[0] == sizes[1]) == (method == "none")
    assert manifest(tmp_path / "out")["prefix"] == "to Spanish: "
    if method == "fvt":
        run(
            tmp_path / "out",
            tmp_path / "again",
            ("en", "ja"),
            ("en", "ja"),
            prefix="ja:",
            config="systems: {lexbridge: {phrases: 1}}",
        )
        again = manifest(tmp_path / "again/out")
        assert (again["languages"], again["prefix"]) == (["en", "ja"], "ja:")


@pytest.mark.parametrize("family", ["t5", "marian", "separate", "m2m100", "nllb"])
def test_an_unadapted_model_translates_as_in_transformers(published, tmp_path, family):
    folder = (
        tiny_models.marian(tmp_path / "m", separate=True)
        if family == "separate"
        else published(family)
    )
    tokenizer, line = opened(folder)[0], VILLAGE[0]["en"]
    options = {
        "num_beams": 1,
        "max_new_tokens": 6,
        "suppress_tokens": [tokenizer.pad_token_id],
        "forced_eos_token_id": None,
    }
    if family in ("m2m100", "nllb"):
        token = "__es__" if family == "m2m100" else "spa_Latn"
        options["forced_bos_token_id"] = tokenizer.convert_tokens_to_ids(token)
    [expected] = generated(folder, ["to Spanish: " * (family == "t5") + line], **options)
    [found] = searched(folder, [line], ("en", "es"))
    assert found.startswith(" ".join(expected.replace("__es__", "").split()))


def test_a_marian_model_is_loaded_twice_and_kept_once(published, tmp_path, monkeypatch):
    model, load, loads = published("marian"), Pretrained.load, []
    monkeypatch.setattr(Pretrained, "load", lambda name: loads.append(name) or load(name))
    run(model, tmp_path, rows=SCIENCE[:60])
    assert len(loads) == 2
    for folder in ("out", "out.work"):
        assert len(list((tmp_path / folder).rglob("*.safetensors"))) == 1
    assert not list((tmp_path / "out.work").rglob("model.bin"))


def test_translate_answers_line_for_line(published, monkeypatch, capsys):
    text = f"\ufeff{LINES[0]}\r\n\r\n{'dog ' * 210}\r\n{LINES[0]}"
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    assert main(["translate", str(published("marian")), "--beam", "1", "--cores", "1"]) == 0
    first, empty, long, last, end = capsys.readouterr().out.split("\n")
    assert (first, empty, end) == (last, "", "")
    assert long


def test_an_interrupted_run_resumes_to_the_same_model(published, tmp_path, monkeypatch):
    training = {"dropout": 0.1, "frozen_encoder": 0.4, "table_optimizer": "rows"}
    settings = (
        f"compute: {{checkpoint_seconds: 0}}\nsystems: {{lexbridge: {{training: {training}}}}}"
    )
    options, losses, calls = (
        {"config": settings, "updates": 5, "rows": SCIENCE[:60]},
        TranslationTask.losses,
        [],
    )

    def interrupted(*arguments):
        calls.append(1)
        if len(calls) == 2:
            raise KeyboardInterrupt
        return losses(*arguments)

    monkeypatch.setattr(TranslationTask, "losses", interrupted)
    with pytest.raises(KeyboardInterrupt):
        run(published("t5"), tmp_path / "broken", **options)
    for name in ("broken", "whole"):
        run(published("t5"), tmp_path / name, **options)
    assert len(calls) == 11
    assert len({p.read_bytes() for p in tmp_path.glob("*/out/huggingface/model.safetensors")}) == 1


@pytest.mark.parametrize("family", ["m2m100", "nllb"])
def test_a_source_language_that_the_model_lacks(published, tmp_path, family):
    run(published(family), tmp_path, ("tok", "en"), ("ja", "en"))
    tokenizer, network = opened(tmp_path / "out/huggingface")
    first, forced = tokenizer("犬").input_ids[0], network.generation_config.forced_bos_token_id
    expected = ["__zu__", "__en__"] if family == "m2m100" else ["tok_Zzzz", "eng_Latn"]
    assert tokenizer.convert_ids_to_tokens([first, forced]) == expected


@pytest.mark.slow
def test_real_opus_mt_labels_and_normalisation(data_file, tmp_path):
    model = tiny_models.opus_mt(tmp_path / "zh-en", data_file("opus-mt/zh-en"))
    rows = [
        {key: text.replace(" ", "") if key == "ja" else text for key, text in row.items()}
        for row in SCIENCE[:100]
    ]
    run(model, tmp_path, ("en", "zh"), ("en", "ja"), rows, vocabulary="replace")
    assert manifest(tmp_path / "out")["languages"] == ["zh", "en"]
    old, new = (
        transformers.AutoTokenizer.from_pretrained(f) for f in (model, tmp_path / "out/huggingface")
    )
    assert len(new) < len(old) / 3
    for side in ("text", "text_target"):
        ids = new(**{side: '… ﬁ Ａ 789 "x"'}).input_ids
        assert new.decode(ids, skip_special_tokens=True) == '... fi A 789 "x"'


@pytest.mark.slow
def test_real_opus_mt_tags_and_a_stale_output_layer(data_file, tmp_path):
    model = tiny_models.opus_mt(tmp_path / "en-pt", data_file("opus-mt/tc-big-en-pt"))
    weights = safetensors.torch.load_file(model / "model.safetensors")
    table = weights["model.shared.weight"]
    safetensors.torch.save_file(
        weights | {"lm_head.weight": torch.randn_like(table)},
        model / "model.safetensors",
        {"format": "pt"},
    )
    frozen = "systems: {lexbridge: {training: {table_rate_factor: 0}}}"
    run(model, tmp_path, ("en", "pt"), rows=SCIENCE[:100], config=frozen, vocabulary="replace")
    assert manifest(tmp_path / "out")["prefix"] == ">>por<<"
    tokenizer, network = opened(tmp_path / "out/huggingface")
    old_ids = json.loads((model / "vocab.json").read_bytes())
    for tag in (">>por<<", ">>pob<<"):
        assert tokenizer.tokenize(f"{tag} the")[0] == tag
        assert torch.equal(
            network.lm_head.weight[tokenizer.convert_tokens_to_ids(tag)], table[old_ids[tag]]
        )


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("config.json", '{"model_type": "bert"}', "is a bert model"),
        ("config.json", None, "no known kind"),
        ("model.safetensors", "version https://git-lfs.github.com/spec/v1\n", "git-lfs"),
        ("model.safetensors", "cut sh", "not a whole model folder"),
        ("tokenizer.json", None, "not a whole model folder"),
    ],
)
def test_an_unusable_model_is_refused_and_leaves_nothing(
    published, tmp_path, name, content, message
):
    model = shutil.copytree(published("t5"), tmp_path / "model")
    (model / name).write_text(content) if content else (model / name).unlink()
    with pytest.raises(LexbridgeError, match=message):
        run(model, tmp_path)
    assert not list(tmp_path.glob("out*"))


@pytest.mark.parametrize("size", [0, 2])
def test_both_libraries_keep_to_the_limit_on_repeats(published, tmp_path, size):
    """After one update the model loops, unless it is kept from that."""
    run(published("t5"), tmp_path, config=f"  decoding: {{no_repeat_ngram_size: {size}}}")
    out = tmp_path / "out"
    prefixed = [manifest(out)["prefix"] + line for line in LINES]
    tokenizer, network = opened(out / "huggingface")
    ids = network.generate(**tokenizer(prefixed[0], return_tensors="pt"), num_beams=1)[0].tolist()
    assert (len(set(pairwise(ids))) == len(ids) - 1) == bool(size)
    greedy = searched(out, LINES)
    assert generated(out / "huggingface", prefixed, num_beams=1) == greedy


@pytest.mark.parametrize(("target", "is_new"), [("es", False), ("ja", True)])
def test_only_a_new_language_gets_a_limit_on_repeats(published, tmp_path, target, is_new):
    run(published("t5"), tmp_path, ("en", target), ("en", target), rows=VILLAGE)
    assert bool(manifest(tmp_path / "out")["decoding"]["no_repeat_ngram_size"]) == is_new


@pytest.mark.parametrize(("refrains", "size"), [(0, 6), (1, 6), (2, 9)])
def test_the_limit_on_repeats_spares_all_but_a_hundredth_of_the_text(refrains, size):
    refrain = [*range(8), 99, *range(8)]
    sentences = Sentences.join([refrain] * refrains + [[*range(20)]] * (100 - refrains))
    assert unrepeated_ngram_size(sentences) == size


def test_the_characters_of_the_domain_are_added_and_stray_ones_are_not():
    old = PieceModel(dict.fromkeys("▁abcdefghijklmnopqrstuvwxyz", -5.0), False, str)
    lines = ["the dose is large"] * 100 + ["{ça} μg"] * 5 + ["Ça māori (武汉) ☺"]
    words = [old.count_words(lines)] * 2
    new = vocabulary.choose_vocabulary([old, old], old.scores, words, None, 0, [10, 10])
    assert set(new.tokens) - old.scores.keys() == set("{}μçÇ")


def test_a_run_of_one_symbol_is_a_loop():
    assert without_loops(f"un {'*' * 90} joueur... **fort**") == "un * joueur... **fort**"


def test_pieces_from_a_sample_of_a_large_text_cover_all_of_it(monkeypatch):
    monkeypatch.setattr(vocabulary, "_MOST_LETTERS", 1500)
    rng = random.Random(0)
    clauses = ["".join(rng.choices(["京都", "寺院", "時代", "天皇"], k=6)) for _ in range(1000)]
    old = PieceModel({"▁": -1.0, "a": -12.0}, False, str)
    words = [old.count_words(["a"]), old.count_words([*clauses, "稀"])]
    # Each word occurs about 1,500 times in the text, and far fewer in the sample.
    new = vocabulary.choose_vocabulary([old, old], old.scores, words, None, 100, [1, 200])
    assert {"稀", "京都", "時代", "天皇"} <= set(new.tokens)


def test_a_new_language_brings_its_names_and_a_later_adaptation_keeps_them(published, tmp_path):
    rows = [{"en": source, "ja": target} for source, target in named_pairs(katakana)]
    run(published("t5"), tmp_path / "first", ("en", "ja"), ("en", "ja"), rows)
    run(tmp_path / "first/out", tmp_path / "second", ("en", "ja"), ("en", "ja"), rows[-40:])
    for out in (tmp_path / "first/out", tmp_path / "second/out"):
        assert open_translator(out).names.spellings["Jajami"] == "ヤヤミ"
