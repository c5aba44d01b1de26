from typing import get_args

import pytest
import yaml

from lexbridge.cli import main
from lexbridge.embeddings.registry import METHODS
from lexbridge.errors import LexbridgeError
from lexbridge.experiments.launch import snakemake_command
from lexbridge.experiments.plan import Plan, stage
from lexbridge.pipelines.configuration import load_config
from lexbridge.settings import workflow_root
from lexbridge.settings.base import Settings
from lexbridge.settings.config import Config

ROOT = workflow_root()


@pytest.fixture(autouse=True)
def _empty_folder(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("LEXBRIDGE_DATA", raising=False)


def checked(overlay="{}"):
    return load_config(yaml.safe_load(overlay))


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
    settings = plan.config.method("encoder_decoder")
    assert {settings.for_set(name).epochs for name in plan.sets} == {20}


def test_table3s_systems_on_the_small_bitext_get_equal_training():
    config = checked()
    systems = [config.systems[name] for name in config.table3.systems]
    trainings = [
        config.translation.training_of(system)
        for system in systems
        if system.trains_on in ("target", "source_then_target")
    ]
    assert trainings == [trainings[0]] * 5


def groups_below(group):
    yield group
    for field in group.model_fields.values():
        kinds = [field.annotation, *get_args(field.annotation)]
        for kind in kinds:
            if isinstance(kind, type) and issubclass(kind, Settings):
                yield from groups_below(kind)


def test_no_default_hides_in_the_code():
    """A model may only say that a setting which is left out is empty."""
    groups = {*groups_below(Config), *(method.settings for method in METHODS.values())}
    assert len(groups) > 30
    for group in groups:
        for name, field in group.model_fields.items():
            assert field.is_required() or not field.default, (group, name)


def test_values_as_users_type_them():
    config = checked("""
        seeds: 3
        languages: {no: {corpus: no.xml, lowercase: "False", tokenizer: none}}
        language_sets: {no_en: {languages: [no, en]}, ja_en: null}
        table1: {sets: es_en}
        methods: {encoder_decoder: {learning_rate: 1e-3, epochs: "3", subsample: "None"}}
        variants: {slow: {base: encoder_decoder, learning_rate: 1e-4}}
    """)
    assert (config.seeds, config.table1.sets) == ([3], ["es_en"])
    norwegian = config.languages["no"]
    assert (norwegian.corpus, norwegian.lowercase, norwegian.tokenizer) == ("no.xml", False, "none")
    assert config.language_sets["no_en"].languages == ["no", "en"]
    assert "ja_en" not in config.language_sets
    for name, rate in [("encoder_decoder", 0.001), ("slow", 0.0001)]:
        settings = config.method(name)
        assert (settings.learning_rate, settings.epochs, settings.subsample) == (rate, 3, None)


def test_one_value_has_one_form_so_that_retyping_it_reruns_nothing():
    one, other = (
        stage("split", config=checked(f"methods: {{xlm: {{clip: {clip}, epochs: {epochs}}}}}"))
        for clip, epochs in (("1", "2.0"), ("1.0", "'2'"))
    )
    assert one == other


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
        ("seeds: [1, 1]", "1 is listed twice"),
        ("seeds: [true]", "expected a whole number, but found True"),
        ("split: {train_on_dev: 2}", "expected true or false"),
        (
            "language_defaults: {tokenizer: spacy}",
            "`language_defaults.tokenizer`: 'spacy' is not one",
        ),
        ("languages: {en: {column: 0}}", "counted from 1"),
        ("translation: {fine_tuning: {epoch: 1}}", "`translation.fine_tuning.epoch`.*`epochs`"),
        (
            "systems: {llm: {training: {dropout: x}}}",
            "`systems.llm.training.dropout`: expected a n",
        ),
        ("systems: {mine: {projection: lmm}}", "Did you mean `llm`"),
        ("domains: {law: {train: {en: 3, de: []}}}", "`domains.law.train.0.de`: expected text"),
        ("variants: {v: {base: xlm, heads: 3}}", "`variants.v`: `heads` must divide `size`"),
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
    assert len(str(caught.value)) < 250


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
