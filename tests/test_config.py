import re
import tomllib
from typing import get_args

import pytest
import yaml
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from lexbridge.cli import main
from lexbridge.embeddings.registry import METHODS
from lexbridge.errors import LexbridgeError
from lexbridge.experiments.launch import snakemake_command
from lexbridge.experiments.plan import Plan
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
    labels = [row.label for row in plan.rows("columns")]
    assert labels[:2] == ["ja-en (bi)", "es-en (bi)"]
    assert labels[2:] == ["es-en", "fr-en", "it-en", "es-fr", "es-it", "fr-it"]


def test_the_papers_sets_share_one_split_which_german_leaves_alone():
    plan = Plan(checked((ROOT / "configs/german.yaml").read_text()))
    splits = [plan.split_languages(name) for name in plan.sets("columns")]
    assert splits == [["en", "es", "fr", "it", "ja"]] * 3 + [["de", "en"]]


def test_sets_share_fasttext_vectors_but_never_take_them_from_a_set_that_is_not_built():
    assert Plan(checked()).first_with_text("es_fr_it_en", "en") == "ja_en"
    assert Plan(checked("table1: {sets: [es_en]}")).first_with_text("es_en", "en") == "es_en"


@pytest.mark.parametrize("path", sorted((ROOT / "configs").glob("*.yaml")), ids=lambda p: p.name)
def test_shipped_overlays_are_valid(path):
    plan = Plan(checked(path.read_text()))
    assert plan.rows("columns")


@pytest.mark.parametrize(
    "name", ["format1/config.yaml", "format2/config.yaml", "format2/german.yaml"]
)
def test_a_released_config_opens_and_keeps_its_values(name):
    stored = yaml.safe_load((ROOT / "tests/stored" / name).read_bytes())
    plan = Plan(load_config(stored))
    assert plan.sets("columns") == stored["table1"]["sets"]
    for file, download in stored["downloads"].items():
        assert plan.files.source(plan.files.path(file))["urls"] == download["urls"]


def test_a_bible_and_a_muse_dictionary_need_no_entries():
    plan = Plan(
        checked("""
            languages: {fi: {corpus: bible/Finnish.xml}}
            language_sets: {fi_en: {languages: [fi, en], pairs: [fi-en], split: {train: 900}}}
            table1: {sets: [es_en, fi_en]}
        """)
    )
    urls = [plan.files.source(path)["urls"][0] for path in plan.sources("columns")]
    assert {"bibles/Finnish.xml", "dictionaries/fi-en.txt"} < {
        u.split("/", u.count("/") - 1)[-1] for u in urls
    }
    assert [plan.splitting(name).train for name in ("es_en", "fi_en")] == [22456, 900]
    assert plan.splitting("fi_en").dev == plan.config.split.dev


def test_a_methods_missing_file_is_found_before_the_rules_are_read():
    with pytest.raises(LexbridgeError, match=r"absent\.py is no file"):
        Plan(checked("methods: {mine: {kind: counting, code: 'absent.py:train'}}"))


def test_a_given_model_says_that_it_has_no_text_to_mix_in():
    translation = {"model": str(ROOT / "tests/stored/format2/translation")}
    table3 = {"systems": ["fine_tuning"], "levels": ["subword"]}
    plan = Plan(load_config({"translation": translation, "table3": table3}))
    assert plan.domains_of(plan.trains_on("fine_tuning")) == ["kftt"]
    with pytest.raises(LexbridgeError, match="stands in for the source domain's text"):
        plan.domains_of(plan.trains_on("domain_mixing"))
    with pytest.raises(LexbridgeError, match="`cold_llm` needs the source domain's text"):
        Plan(load_config({"translation": translation, "table3": table3 | {"systems": "cold_llm"}}))


@pytest.mark.parametrize(
    ("target", "file"),
    [("tuning/xlm.csv", "muse/es-en.txt"), ("corpus_stats.csv", "tatoeba/en-ja.txt.zip")],
)
def test_the_rule_download_fetches_the_inputs_of_a_lone_target(target, file):
    plan = Plan(checked(f"targets: [{target}]"))
    assert f"data/{file}" in [path for table in plan.wanted() for path in plan.sources(table)]


@pytest.mark.parametrize(("target", "waits"), [("all", 1), ("lb_all", 1), ("install", 0)])
def test_the_page_waits_for_the_default_targets_under_a_modules_prefix_too(target, waits):
    plan = Plan(checked("targets: [report.html, table1.csv]"))
    assert plan.shown([target]) == waits * ["results/table1.csv"]


def test_the_jobs_environment_has_every_dependency_at_its_pinned_version():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]
    needed = {canonicalize_name(Requirement(line).name) for line in project["dependencies"]}
    pins = yaml.safe_load((ROOT / "envs/jobs.yaml").read_bytes())["dependencies"][-1]["pip"]
    assert needed - {canonicalize_name(Requirement(pin).name) for pin in pins} == {"snakemake"}
    constraints = (ROOT / "envs/constraints.txt").read_text("utf-8").splitlines()
    assert {pin.partition(";")[0] for pin in pins} <= set(constraints)


def test_the_paper_config_trains_every_set_for_twenty_epochs():
    plan = Plan(checked((ROOT / "configs/paper.yaml").read_text()))
    settings = plan.config.method("encoder_decoder")
    assert {settings.for_set(name).epochs for name in plan.sets("columns")} == {20}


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
        checked(f"methods: {{xlm: {{clip: {clip}, epochs: {epochs}}}}}").model_dump_json()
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
        ("language_sets: {es_en: {split: {dve: 9}}}", "`language_sets.es_en.split.dve`.*`dev`"),
        ("downloads: {bible/English.xml: null}", "no URL for `bible/English.xml`"),
        ("methods: {mine: {size: 3}}", "`methods.mine`: unknown setting"),
        ("methods: {mine: {kind: counting}}", "`methods.mine`: `code` is missing"),
        ("methods: {mine: {kind: count, code: 'a.py:b'}}", "'count' is not one of"),
        ("methods: {mine: {kind: counting, code: a.py}}", "such as my_file.py:train"),
        ("methods: {mine: {kind: neural, code: 'a.py:b'}}", "`methods.mine`: `.*` is missing"),
        (
            "{methods: {mine: {kind: counting, code: 'a.py:b', size: 3}},"
            " variants: {v: {base: mine, sise: 2}}}",
            "`variants.v.sise`: unknown setting. Did you mean `size`",
        ),
        ("language_sets: {es_en: {label: ''}}", "two rows would be called `es-en`"),
        ("table1: {methods: [sentence-id]}", "Did you mean `sentence_id`"),
        ("variants: {v: {base: sentence_id, hidden: 2}}", "`variants.v.hidden`: unknown"),
        ("systems: {llm: {base: in_domain}}", "`systems.llm.base`: no such system trains on the"),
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
    examples = re.sub(r"(?m)^# (?=\w+: )", "", starter.read_text())
    assert [row.label for row in Plan(checked(examples)).rows("columns")] == ["de-en"]
    assert "lexbridge.yaml" in snakemake_command([])
    command = snakemake_command(["--configfile", "configs/paper.yaml"])
    assert "lexbridge.yaml" not in command
    assert command[-1] == str(ROOT / "configs/paper.yaml")
    starter.write_text("mine")
    assert main(["init"]) == 1
    assert starter.read_text() == "mine"
