import pytest
import yaml
from snakemake.utils import update_config

from lexbridge.cli import main
from lexbridge.errors import LexbridgeError
from lexbridge.experiments.config import check_config
from lexbridge.experiments.launch import snakemake_command, workflow_root
from lexbridge.experiments.plan import Plan

ROOT = workflow_root()
SCHEMA = ROOT / "rules" / "config.schema.yaml"


@pytest.fixture(autouse=True)
def _empty_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("LEXBRIDGE_DATA", raising=False)


def checked(overlay="{}"):
    config = yaml.safe_load((ROOT / "config.yaml").read_bytes())
    update_config(config, yaml.safe_load(overlay))
    return check_config(config, SCHEMA)


def test_the_default_rows_are_the_papers():
    plan = Plan(checked())
    labels = [row["label"] for row in plan.rows(plan.sets)]
    assert labels[:2] == ["ja-en (bi)", "es-en (bi)"]
    assert labels[2:] == ["es-en", "fr-en", "it-en", "es-fr", "es-it", "fr-it"]


def test_the_papers_sets_share_one_split_which_german_leaves_alone():
    plan = Plan(checked((ROOT / "configs/german.yaml").read_text()))
    splits = [plan.split_languages(name) for name in plan.sets]
    assert splits == [["en", "es", "fr", "it", "ja"]] * 3 + [["de", "en"]]


@pytest.mark.parametrize("path", sorted((ROOT / "configs").glob("*.yaml")), ids=lambda p: p.name)
def test_shipped_overlays_are_valid(path):
    plan = Plan(checked(path.read_text()))
    assert plan.rows(plan.sets)


def test_the_paper_config_trains_every_set_for_twenty_epochs():
    plan = Plan(checked((ROOT / "configs/paper.yaml").read_text()))
    assert {plan.training("encoder_decoder", name)["method"]["epochs"] for name in plan.sets} == {
        20
    }


def test_every_method_setting_in_the_schema_has_a_default():
    methods = yaml.safe_load(SCHEMA.read_bytes())["properties"]["methods"]["properties"]
    defaults = checked()["methods"]
    assert {name: set(own["properties"]) for name, own in methods.items()} == {
        name: set(own) for name, own in defaults.items()
    }


def test_values_as_users_type_them():
    config = checked("""
        seeds: 3
        languages: {no: {corpus: no.xml, lowercase: "False", tokenizer: none}}
        language_sets: {no_en: {languages: [no, en]}, ja_en: null}
        table1: {sets: es_en}
        methods: {encoder_decoder: {learning_rate: 1e-3, epochs: "3", subsample: "None"}}
        variants: {slow: {base: encoder_decoder, learning_rate: 1e-4}}
    """)
    assert (config["seeds"], config["table1"]["sets"]) == ([3], ["es_en"])
    assert config["languages"]["no"] == {
        "corpus": "no.xml",
        "lowercase": False,
        "tokenizer": "none",
    }
    assert config["language_sets"]["no_en"]["languages"] == ["no", "en"]
    assert "ja_en" not in config["language_sets"]
    plan = Plan(config)
    for name, rate in [("encoder_decoder", 0.001), ("slow", 0.0001)]:
        settings = plan.method(name)[1]
        assert [settings[k] for k in ("learning_rate", "epochs", "subsample")] == [rate, 3, None]


@pytest.mark.parametrize(
    ("overlay", "message"),
    [
        ("seed: 1", "`seed`: unknown setting. Did you mean `seeds`"),
        ("methods: {encoder_decoder: {epoch: 1}}", "`methods.encoder_decoder.epoch`.*`epochs`"),
        ("methods: {encoder_decoder: {epochs: many}}", "expected a whole number, but found 'many'"),
        ("methods: {encoder_decoder: {clip: .nan}}", "expected a number"),
        ("methods: {encoder_decoder: {hidden: 5}}", "not a multiple of 2"),
        ("methods: {encoder_decoder: {dropout: 1}}", "greater than the maximum"),
        ("methods: {encoder_decoder: {epoch_factors: {es-en: 2}}}", "Did you mean `es_en`"),
        ("methods:", "`methods`: expected a group"),
        ("seeds: []", "`seeds`"),
        ("languages: {de: {corpos: a.xml}}", "Did you mean `corpus`"),
        ("languages: {de: {}}", "`languages.de`: `corpus` is missing"),
        ("languages: {pt-BR: {corpus: a.xml}}", "such as en or pt_BR"),
        ("languages: {de: {corpus: a.xml, tokenizer: udpipe}}", "needs a `tokenizer_model`"),
        ("languages: {en: {corpus: typo.xml}}", "data/typo.xml is missing"),
        ("language_sets: {x: {languages: [en, de]}}", "`de` is not defined in `languages`"),
        ("language_sets: {es_en: {pairs: [fr-en]}}", "not two of the set's languages"),
        ("language_sets: {es_en: {pairs: [en-es]}}", "not defined in `dictionaries`"),
        ("language_sets: {es_en: {label: ''}}", "two rows would be called `es-en`"),
        ("table1: {methods: [sentence-id]}", "Did you mean `sentence_id`"),
        ("variants: {v: {base: sentence_id, hidden: 2}}", "`variants.v.hidden`: unknown"),
        ("variants: {v: {base: lstm}}", "`lstm` is not defined"),
        ("variants: {sentence_id: {base: sentence_id}}", "a method has this name"),
    ],
)
def test_a_mistake_is_named_in_one_line(overlay, message):
    with pytest.raises(LexbridgeError, match=message) as caught:
        Plan(checked(overlay))
    assert "\n" not in str(caught.value)
    assert len(str(caught.value)) < 200


@pytest.mark.parametrize(
    ("arguments", "added"),
    [("download", True), ("--config a=1", True), ("-c2", False), ("--executor slurm", False)],
)
def test_run_uses_all_cores_unless_told_otherwise(arguments, added):
    assert ("--cores" in snakemake_command(arguments.split())) == added


def test_init_writes_a_config_that_run_uses_and_never_overwrites_it(tmp_path):
    assert "lexbridge.yaml" not in snakemake_command([])
    assert main(["init"]) == 0
    starter = tmp_path / "lexbridge.yaml"
    assert checked(starter.read_text()) == checked()
    assert "lexbridge.yaml" in snakemake_command([])
    command = snakemake_command(["--configfile", "configs/paper.yaml"])
    assert "lexbridge.yaml" not in command
    assert command[-1] == str(ROOT / "configs/paper.yaml")
    starter.write_text("mine")
    assert main(["init"]) == 1
    assert starter.read_text() == "mine"
