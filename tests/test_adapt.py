"""`adapt` and `translate` on our own Transformer, starting from the first release's folder."""

import json
import logging
import shutil

import numpy as np
import pytest

from lexbridge.api import LexbridgeError, adapt, translate
from lexbridge.atomic import fingerprint
from lexbridge.cli import main
from lexbridge.corpus.sentences import RESERVED
from lexbridge.evaluation.translation import Estimate, Scorer
from lexbridge.pipelines import cache
from lexbridge.pipelines.cache import digest
from lexbridge.pipelines.configuration import load_config
from lexbridge.pipelines.fitting import TranslationTask, best_rate
from lexbridge.pipelines.guard import smallest_good_share
from lexbridge.pipelines.recipe import Choices, Recipe, resolve_recipe
from lexbridge.settings.translation import CbowSettings, Swap, System, Training
from lexbridge.translation import checked
from lexbridge.translation.checked import Translation
from lexbridge.translation.folder import TABLES, WEIGHTS, Weights
from lexbridge.translation.units import Units
from toy import ROOT, toy_rows, write_side

MODEL = ROOT / "tests/stored/format1/translation"
MANIFEST = json.loads((MODEL / "lexbridge.json").read_bytes())
VILLAGE = toy_rows("village", 400)
SMALL = {
    "held_out": 20,
    "share": 1,
    "vocabulary": {"subword": 400},
    "cbow": {"epochs": 2},
    "training": {"batch_size": 300, "learning_rates": [0.015], "checks": 1, "dropout": 0},
}


def table(path, rows):
    return str(write_side(path, [{"pair": f"{row['en']}\t{row['ja']}"} for row in rows], "pair"))


def config(folder, translation=None, **groups):
    path = folder / "small.yaml"
    path.write_text(json.dumps({"translation": SMALL | (translation or {}), **groups}))
    return path


def recipe_of(overlay, manifest):
    choices = Choices.model_validate(overlay)
    return resolve_recipe(load_config(overlay), "lexbridge", manifest, choices, {})


def records(out):
    paths = sorted(out.with_name(f"{out.name}.work").rglob("training.json"))
    return [json.loads(path.read_bytes()) for path in paths]


@pytest.mark.slow
@pytest.mark.parametrize("method", ["lexbridge", "aligned"])
def test_adapting_learns_the_new_domain_and_shows_what_is_forgotten(
    tmp_path, capsys, caplog, method
):
    out = tmp_path / "{the} lab's model"
    command = ["adapt", str(MODEL), "--parallel", table(tmp_path / "new.tsv", VILLAGE[:350])]
    command += ["--test", table(tmp_path / "test.tsv", VILLAGE[350:])]
    command += ["--test", table(tmp_path / "old.tsv", toy_rows("science", 30))]
    command += ["--mono", f"en={write_side(tmp_path / 'en', VILLAGE[:99], 'en')}"]
    command += [
        "--out",
        str(out),
        "--config",
        str(config(tmp_path, {"share": None})),
        "--method",
        method,
    ]
    command += ["--updates", "120", "--cores", "1"]
    assert main(command) == 0
    new, old = json.loads((out / "scores.json").read_bytes())
    assert new["after"]["bleu"] > new["before"]["bleu"] + 20
    assert old["after"]["bleu"] < old["before"]["bleu"] - 20
    printed = capsys.readouterr()
    assert f"(50 sentences):\n  BLEU {new['before']['bleu']:.1f} ± " in printed.out
    assert "old.tsv the adapted model is worse" in caplog.text

    assert main(command) == 0
    assert "Training" not in capsys.readouterr().err

    # A failed rerun leaves the model as it was, and the folder works wherever it is put.
    before = (out / "weights.safetensors").read_bytes()
    (tmp_path / "new.tsv").write_bytes("犬\t猫。".encode("shift_jis"))
    assert main(command) == 1
    assert f"{tmp_path / 'new.tsv'}, line 1: this is not UTF-8" in capsys.readouterr().err
    assert (out / "weights.safetensors").read_bytes() == before
    shutil.rmtree(f"{out}.work")
    assert "犬" in next(translate(out.rename(tmp_path / "moved"), "The dog saw the dog.", cores=1))


def test_a_glossary_bars_pairs_adds_characters_and_binds_the_scores(tmp_path, capsys):
    pairs, terms, out = VILLAGE[:100], tmp_path / "terms.tsv", tmp_path / "out"
    terms.write_text("en\tja\tstatus\ndog\t狗\tpreferred\ndog\t犬\tforbidden\n", "utf-8")
    tests = [row for row in VILLAGE[100:] if "dog" in row["en"].split()][:3]
    command = ["adapt", str(MODEL), "--parallel", table(tmp_path / "new.tsv", pairs)]
    command += ["--test", table(tmp_path / "test.tsv", tests), "--glossary", str(terms)]
    command += ["--out", str(out), "--config", str(config(tmp_path))]
    assert main([*command, "--method", "random", "--updates", "1", "--cores", "1"]) == 0
    assert "with a term that the glossary forbids" in capsys.readouterr().out
    spelt = "".join(Units.load(out / "target").vocabulary.words)
    assert ("狗" in spelt, "犬" in spelt) == (True, False)
    assert "狗" in (out / "report.html").read_text("utf-8")


def test_a_model_that_is_no_better_is_refused_and_an_earlier_one_survives(tmp_path, capsys):
    out = tmp_path / "out"
    command = ["adapt", str(MODEL), "--parallel", table(tmp_path / "new.tsv", VILLAGE[:100])]
    command += ["--out", str(out), "--config", str(tmp_path / "small.yaml")]
    command += ["--method", "none", "--updates", "1", "--cores", "1"]
    idle = {"training": SMALL["training"] | {"learning_rates": [1e-9]}}
    config(tmp_path, idle | {"share": None})
    assert main(command) == 1
    assert "did not beat the original model on 10 dev pairs" in capsys.readouterr().err
    assert not out.exists()

    config(tmp_path, idle)
    assert main(command) == 0
    assert "Training" not in capsys.readouterr().err
    earlier = fingerprint(out)
    config(tmp_path, idle | {"share": None})
    assert main(command) == 1
    assert fingerprint(out) == earlier

    config(tmp_path, {"share": None, "held_out": 4})
    assert main(command) == 1
    assert "A dev set of 4 can't show" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("gains", "noise", "chosen", "tried"),
    [
        ({1: -3, 0.5: 4, 0.2: 2}, 0.5, 0.5, 3),
        ({1: 5, 0.5: 4.2, 0.2: 3.4}, 1, 0.5, 3),  # each step is within the noise, but not both
        ({1: 30, 0.5: 28, 0.2: 9}, 0.1, 0.5, 3),
        ({1: 30, 0.5: 9, 0.2: 2}, 1, 1, 2),
        ({1: 2.5, 0.5: 1.6, 0.2: 1}, 1, 1, 2),  # 0.5 is as good, but may be no gain
        ({1: -9, 0.5: 1, 0.2: 1.4}, 1, 0, 3),
    ],
)
def test_the_smallest_share_that_is_as_good_wins(gains, noise, chosen, tried):
    """The difference of any two shares has about the standard error `noise`."""
    rng, asked = np.random.default_rng(0), []

    def score(share):
        asked.append(share)
        value = 40 + gains.get(share, 0)
        return Estimate(value, rng.normal(value, noise / 2**0.5, 1000).tolist(), 300)

    assert smallest_good_share(score, list(gains)) == chosen
    assert len(asked) == 1 + tried


def test_a_gain_is_certain_only_on_enough_sentences():
    def gain(size):
        references = [f"the dog saw a cat number {n}" for n in range(size)]
        worse = [line.replace("dog", "fox") if n % 2 else line for n, line in enumerate(references)]
        metric = Scorer(references, "en")
        assert metric.estimates(worse)["bleu"].value == metric.scores(worse)["bleu"]
        return metric.estimates(references)["chrf"] - metric.estimates(worse)["chrf"]

    assert 0 < gain(4).value < gain(4).interval
    assert gain(40).value > 2 * gain(40).interval


def test_the_references_apostrophes_win_nothing(tmp_path, monkeypatch):
    rows = [row | {"ja": f"{row['ja']} l\u2019eau"} for row in VILLAGE[:100]]
    references, styles = {row["en"]: row["ja"] for row in rows}, iter("''")

    def translated(translator, sources, glossary):
        """The original translates the test set and the dev set first."""
        style = next(styles, "\u2019")
        return [Translation(references[one].replace("\u2019", style), 1) for one in sources]

    monkeypatch.setattr(checked, "translate_checked", translated)
    pairs, overlay = table(tmp_path / "new.tsv", rows), config(tmp_path, {"share": None})
    with pytest.raises(LexbridgeError, match=r"chrF by \+0.0 ± 0.0"):
        adapt(MODEL, pairs, tmp_path / "out", method="none", updates=1, config=overlay, cores=1)


def test_mixing_matches_rows_by_token(tmp_path):
    pairs, out = table(tmp_path / "new.tsv", VILLAGE[:100]), tmp_path / "out"
    adapt(MODEL, pairs, out, updates=2, config=config(tmp_path, {"share": 0.25}), cores=1)
    [trained] = (tmp_path / "out.work").rglob("trained")
    old, new, mixed = (Weights.load(f / WEIGHTS).arrays for f in (MODEL, trained, out))
    name = "encoder.0.inner_in.weight"
    assert np.allclose(mixed[name], 0.75 * old[name] + 0.25 * new[name], atol=1e-6)
    old_words, words = (Units.load(f / "target").vocabulary.words for f in (MODEL, out))
    assert 0 < len(set(words) - set(old_words)) < len(words)
    old, new, mixed = (arrays[TABLES[1]][RESERVED:] for arrays in (old, new, mixed))
    for word, row, found in zip(words, new, mixed, strict=True):
        start = old[old_words.index(word)] if word in old_words else row
        assert np.allclose(found, 0.75 * start + 0.25 * row, atol=1e-6)


def test_the_configs_settings_take_effect(tmp_path, caplog):
    training = SMALL["training"] | {"learning_rates": [0.01, 1e-6], "batch_size": 10**4}
    changes = {"pairs": 40, "fine_tuning": {"epochs": 3, "min_updates": 0}, "training": training}
    overlay = config(tmp_path, changes | {"languages": ["ja", "en"]}, seeds=[5, 6])
    with caplog.at_level(logging.INFO, "lexbridge"):
        adapt(
            MODEL, table(tmp_path / "new.tsv", VILLAGE), tmp_path / "out", config=overlay, cores=1
        )
    runs = [record for record in records(tmp_path / "out") if record["trials"]]
    assert [(r["pairs"], r["updates"], r["threads"]) for r in runs] == [(40, 3, 1)] * 2
    assert runs[0]["history"] != runs[1]["history"]
    assert "`translation.languages` is not used" in caplog.text
    [kept] = (tmp_path / "out.work").rglob("*.safetensors")
    assert kept.read_bytes() == (tmp_path / "out/weights.safetensors").read_bytes()
    assert not list((tmp_path / "out.work").rglob("*.checkpoint"))


@pytest.mark.parametrize(
    ("dev_losses", "best", "advice"),
    [
        ({0.3: 5, 0.1: 6, 0.2: 4}, 0.2, []),
        ({0.3: 4, 0.1: 6, 0.2: 5}, 0.3, ["higher"]),
        ({0.3: 6, 0.1: 4, 0.2: 5}, 0.1, ["lower"]),
        ({0.1: 4, 0.2: 5}, 0.1, []),
    ],
)
def test_a_best_rate_at_the_end_of_its_grid_is_pointed_out(caplog, dev_losses, best, advice):
    with caplog.at_level(logging.WARNING, "lexbridge"):
        assert best_rate(dev_losses, 0.02) == best
    assert [way for way in ("higher", "lower") if f"A {way} one" in caplog.text] == advice


@pytest.mark.parametrize(
    ("dev_losses", "margin", "best"),
    [
        ({1: 4.14, 2: 3.98, 4: 3.94, 8: 4.08}, 0.02, 2),
        ({1: 4.14, 2: 3.98, 4: 3.94, 8: 4.08}, 0, 4),
        ({1: 3.22, 2: 3.16, 4: 3.17, 8: 3.27}, 0.02, 2),  # 1 is close too, but only third
        ({1: 4.81, 2: 4.67, 4: 4.88, 8: 5.55}, 0.02, 2),
    ],
)
def test_a_close_runner_up_wins_if_its_rate_is_lower(dev_losses, margin, best):
    assert best_rate(dev_losses, margin) == best


def test_an_interrupted_run_resumes_to_the_same_model(tmp_path, monkeypatch):
    overlay = config(tmp_path, compute={"checkpoint_seconds": 0})
    options = {"config": overlay, "cores": 1, "updates": 6, "method": "none"}
    pairs, losses, calls = table(tmp_path / "new.tsv", VILLAGE[:99]), TranslationTask.losses, []

    def interrupted(*arguments):
        calls.append(1)
        if len(calls) == 4:
            raise KeyboardInterrupt
        return losses(*arguments)

    monkeypatch.setattr(TranslationTask, "losses", interrupted)
    with pytest.raises(KeyboardInterrupt):
        adapt(MODEL, pairs, tmp_path / "broken", **options)
    adapt(MODEL, pairs, tmp_path / "broken", **options)
    assert len(calls) == 7
    adapt(MODEL, pairs, tmp_path / "whole", **options)
    assert (
        len({(tmp_path / n / "weights.safetensors").read_bytes() for n in ("broken", "whole")}) == 1
    )


@pytest.mark.parametrize(
    ("overlay", "manifest", "is_new", "expected"),
    [
        ({}, MANIFEST, (), {"epochs": 7, "max_updates": 30000, "relative_rates": False}),
        ({"fine_tuning": {"epochs": 2}}, MANIFEST, (), {"epochs": 2}),
        ({}, None, (False, False), {"relative_rates": True, "frozen_encoder": 0}),
        ({}, None, (True, True), {"frozen_encoder": 0}),
        ({"training": {"frozen_encoder": 1}}, None, (False, True), {"frozen_encoder": 1}),
        (
            {"training": {"learning_rates": [1e-4]}},
            None,
            (False, True),
            {"relative_rates": False, "learning_rates": [1e-4]},
        ),
    ],
)
def test_what_the_user_sets_has_the_last_word(overlay, manifest, is_new, expected):
    training = recipe_of({"translation": overlay}, manifest).training_for(is_new or (False, False))
    assert {key: getattr(training, key) for key in expected} == expected


OTHER_WORDS = {
    "raw_text": "halves",
    "max_tokens": 77,
    "vocabulary": "extend",
    "projection": "llm",
    "shared": "copy",
    "schedule": "inverse_sqrt",
    "keep": "best",
    "share": 0.5,
    "level_off": 0.01,
    "precision": "fp32",
    "tokenizer": "none",
    "learning_rates": [0.05],
    "languages": ["de", "fr"],
    "source_domain": "kftt",
    "target_domain": "tatoeba",
    "model": "folder",
    "tokenizer_model": "file",
}


def other_values(key, value):
    if key in OTHER_WORDS and not isinstance(value, dict):
        return [OTHER_WORDS[key]]
    if isinstance(value, dict):
        return [{name: other} for name in value for other in other_values(name, value[name])]
    if key == "table_optimizer":
        return ["adam" if value == "rows" else "rows"]
    if isinstance(value, bool):
        return [not value]
    return [value / 2 + 0.03 if isinstance(value, float) else 2 * (value or 3)]


@pytest.mark.parametrize("manifest", [MANIFEST, None], ids=["transformer", "pretrained"])
def test_every_setting_reaches_the_cache_or_is_said_to_be_unused(manifest):
    def keys(overlay):
        recipe = recipe_of(overlay, manifest)
        return digest([recipe.training_key(), recipe.held_out, recipe.share, recipe.decoding])

    config, recipe = load_config(), recipe_of({}, manifest)
    training = recipe.training.model_dump()
    translation = config.translation.model_dump()
    translation |= dict.fromkeys(("training", "fine_tuning", "own_data"), training)
    translation["pretrained"] |= {"training": training, "new_language": training}
    del translation["text"]["ja"]["tokenizer"]
    system = {name: getattr(config.systems["lexbridge"], name) for name in System.model_fields}
    system |= {"training": training, "vocabulary": {"subword": 500}}
    del system["trains_on"]  # any other value is no method of `adapt`
    del system["base"]  # `adapt` is given its model
    overlays = other_values("", {"translation": translation, "systems": {"lexbridge": system}})
    assert len(overlays) > 170

    default = keys({})
    for overlay in overlays:
        is_unused = bool(Choices.model_validate(overlay).unused(manifest))
        assert is_unused or keys(overlay) != default, overlay


@pytest.mark.parametrize("kind", ["translation", "pretrained"])
def test_a_run_reads_every_setting_of_its_recipe(tmp_path, monkeypatch, kind):
    if kind == "pretrained":
        pytest.importorskip("transformers")
    unread = {(g, name) for g in (Recipe, Training, Swap, CbowSettings) for name in g.model_fields}

    def noting(settings, name):
        unread.discard((type(settings), name))
        return object.__getattribute__(settings, name)

    for group in {group for group, _ in unread}:
        monkeypatch.setattr(group, "__getattribute__", noting)
    two_rates = {"training": SMALL["training"] | {"learning_rates": [0.01, 0.02]}}
    overlay = config(tmp_path, two_rates, systems={"llm": {"phrases": 0.5}})
    pairs = table(tmp_path / "new.tsv", toy_rows("science", 100))
    model = ROOT / "tests/stored/format2" / kind
    adapt(model, pairs, tmp_path / "out", method="llm", updates=2, config=overlay, cores=1)

    # A run takes one of the three trainings, and `unused` names `translation.pretrained` for ours.
    allowed = {"training", "new_source_training", "new_target_training"}
    if kind == "translation":
        allowed |= {"vocabulary_mode", "min_count"}
    assert {name for _, name in unread} <= allowed


@pytest.mark.parametrize("stage", ["fit", "aligners", "units", "start_pretrained"])
def test_trained_weights_depend_on_the_revisions_of_their_code(monkeypatch, stage):
    recipe = recipe_of({}, None)
    before = digest(recipe.training_key())
    monkeypatch.setitem(cache._REVISIONS, stage, 1000)
    assert digest(recipe.training_key()) != before


def test_a_rerun_trains_again_only_if_the_training_has_changed(tmp_path, capsys):
    pairs, out = table(tmp_path / "new.tsv", VILLAGE[:50]), tmp_path / "out"

    def trains(**changes):
        adapt(
            MODEL, pairs, out, method="none", updates=1, config=config(tmp_path, changes), cores=1
        )
        return "Training" in capsys.readouterr().err

    assert trains()
    assert not trains(decoding={"beam": 2})
    assert json.loads((out / "lexbridge.json").read_bytes())["decoding"]["beam"] == 2
    assert trains(fine_tuning={"clip": 1})


@pytest.mark.parametrize(
    ("name", "change", "message"),
    [
        ("target/vocabulary.tsv", lambda old: old + b"more\t0\n", "from different models"),
        ("lexbridge.json", lambda old: old.replace(b'"format": 1', b'"format": 99'), "newer"),
        ("source/words.json", lambda old: old[:9], "words.json can't be read"),
        ("source/pieces.model", None, "pieces.model is missing"),
        ("target/pieces.model", lambda old: b"", "pieces.model is empty"),
        ("target/pieces.model", lambda old: old[:99], "not a whole model folder"),
        ("source/truecase.json", None, "truecase.json is missing"),
        ("source/truecase.json", lambda old: b"", "truecase.json is empty"),
        ("ctranslate2/model.bin", lambda old: old[:999], "not a whole model folder"),
    ],
)
def test_a_damaged_folder_is_refused(tmp_path, name, change, message):
    path = shutil.copytree(MODEL, tmp_path / "copy") / name
    path.write_bytes(change(path.read_bytes())) if change else path.unlink()
    with pytest.raises(LexbridgeError, match=message):
        translate(tmp_path / "copy", ["dog"])


@pytest.mark.parametrize(
    "call",
    [
        lambda out: list(translate(MODEL, ["dog", None])),
        lambda out: list(translate(MODEL, [float("nan")])),
        lambda out: translate(MODEL, None),
        lambda out: translate(MODEL, ["dog"], beam=-1),
        lambda out: translate(MODEL, ["dog"], prefix="to German:"),
        lambda out: translate(MODEL, ["dog"], languages=("en", "de")),
        lambda out: adapt(MODEL, None, out),
        lambda out: adapt(MODEL, "pairs.tsv", 3),
        lambda out: adapt(MODEL, "pairs.tsv", out, updates=0),
        lambda out: adapt(MODEL, "pairs.tsv", out, method="lmm"),
        lambda out: adapt(MODEL, "pairs.tsv", out, vocabulary="extend"),
        lambda out: adapt(MODEL, {"en": "a", "de": "b"}, out),
        lambda out: adapt(MODEL, {"en": "a"}, out),
    ],
)
def test_wrong_arguments_are_refused_and_leave_nothing(tmp_path, call):
    with pytest.raises(LexbridgeError):
        call(tmp_path / "out")
    assert not list(tmp_path.iterdir())


def test_columns_of_two_files_are_joined_by_row(tmp_path):
    files = {}
    for code, gap in (("en", 3), ("ja", 7)):
        rows = [
            {"cell": f"id,{code}"},
            *({"cell": f'{n},"{row[code] * (n != gap)}"'} for n, row in enumerate(VILLAGE[:60])),
        ]
        files[code] = write_side(tmp_path / f"{code}.csv", rows, "cell")
    adapt(
        MODEL, files, tmp_path / "out", method="none", updates=1, config=config(tmp_path), cores=1
    )
    [text] = (tmp_path / "out.work").rglob("text")
    read = zip(
        *((text / f"train.{code}").read_text("utf-8").splitlines() for code in files), strict=True
    )
    assert set(read) < {(row["en"], row["ja"]) for row in VILLAGE}


def test_several_texts_are_joined_and_a_shifted_stretch_is_put_back(tmp_path, caplog):
    shifted = [
        row | {"ja": VILLAGE[n + (100 <= n < 200)]["ja"]} for n, row in enumerate(VILLAGE[:300])
    ]
    texts = [table(tmp_path / "jan.tsv", shifted), table(tmp_path / "feb.tsv", VILLAGE[300:])]
    out, overlay = tmp_path / "out", config(tmp_path)
    adapt(MODEL, texts, out, method="none", updates=1, config=overlay, cores=1)
    [text] = (tmp_path / "out.work").rglob("text")
    sides = ((text / f"train.{code}").read_text("utf-8").splitlines() for code in ("en", "ja"))
    assert set(zip(*sides, strict=True)) < {(row["en"], row["ja"]) for row in VILLAGE}
    tally = json.loads((out / "lexbridge.json").read_bytes())["training_pairs"]
    assert tally["used"] + sum(tally["left_out"].values()) == 400
    assert tally["left_out"]["out of step or unrelated"] < 5
    assert "put back in step" in caplog.text


@pytest.mark.parametrize(
    ("name", "expected"),
    [
        ("translation", "古い 少女 は 白い りんご を 見た 。"),
        ("pretrained", "少女 は りんご を 見た 。"),
    ],
)
def test_a_stored_folder_of_format_2_translates_and_adapts(tmp_path, name, expected):
    """Never regenerate these folders."""
    if name == "pretrained":
        pytest.importorskip("transformers")
    folder = shutil.copytree(ROOT / "tests/stored/format2" / name, tmp_path / "model")
    assert list(translate(folder, "The old girl saw the white apple.", cores=1)) == [expected]
    pairs, overlay = table(tmp_path / "new.tsv", VILLAGE[:50]), config(tmp_path)
    [scores] = adapt(
        folder, pairs, tmp_path / "out", method="none", updates=1, config=overlay, cores=1
    )
    assert scores["before"]["bleu"] > 30
    (folder / "ctranslate2/config.json").write_text("{}")
    with pytest.raises(LexbridgeError, match="not as it was written"):
        translate(folder, "dog")


def test_a_marian_model_that_the_first_release_converted_translates_and_adapts(tmp_path):
    """Never regenerate this folder. Its tiny model was trained on the toy text."""
    folder, line = ROOT / "tests/stored/format1/marian", "The neighbour found the bread."
    assert list(translate(folder, line, cores=1)) == ["El vecino encontró el pan."]
    # As for any published model, the user's codes name the languages, in either order.
    files = {
        code: write_side(tmp_path / code, VILLAGE[:60], column)
        for code, column in (("spa", "es"), ("eng", "en"))
    }
    out = tmp_path / "out"
    [scores] = adapt(folder, files, out, method="none", updates=1, config=config(tmp_path), cores=1)
    assert scores["before"]["bleu"] > 30
    manifest = json.loads((out / "lexbridge.json").read_bytes())
    assert (manifest["languages"], manifest["imported_from"]) == (["eng", "spa"], "marian")
    assert next(translate(out, line, cores=1)).startswith("El ")
