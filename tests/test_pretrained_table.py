"""The jobs behind results/pretrained.csv, called in their order on a tiny model."""

import json

import pytest
from pydantic_core import to_jsonable_python

from lexbridge.experiments import pretrained_table
from lexbridge.experiments.plan import Plan
from lexbridge.experiments.tables import read_table
from lexbridge.pipelines import domains
from lexbridge.pipelines.configuration import load_config
from toy import toy_rows, write_side

pytest.importorskip("transformers")
import tiny_models
from lexbridge.pipelines.translation import import_model

MEASURES = {"holding": "terms", "plain": ["unadapted"], "names": True}
OTHERS = dict.fromkeys(["swahili", "french", "health", "messages", "terms", "japanese"])
TASK = {
    "domain": "toy",
    "languages": ["en", "es"],
    "glossary": "toy.terms",
    "long": {"cpu_minutes": 0.01, "systems": ["from_scratch", "fine_tuning"]},
    "tests": {"brief": {"part": "test", "sentences": 5, "most_words": 7} | MEASURES},
}
OVERLAY = {
    "domains": {"toy": {"train": {"en": "en", "es": "es"}, "test_refs": "^1.$|^2.$"}},
    "pretrained": {"tasks": OTHERS | {"toy": TASK}},
    "translation": {"pretrained": {"max_tokens": 40}, "transformer": {"size": 16}},
}


@pytest.mark.slow
def test_each_system_gets_its_time_and_is_compared_with_fine_tuning(tmp_path):
    config, work = load_config(OVERLAY), tmp_path / "toy"
    task, settings = config.pretrained.tasks["toy"], config.translation.pretrained
    text, sample, base = work / "text", work / "samples/brief", work / "unadapted.0/model"
    rows = toy_rows("science", 200)
    paths = {code: write_side(tmp_path / code, rows, code) for code in task.languages}
    domains.read(config.domains["toy"], paths, task.languages, 5, 0, text)
    assert [row.ref for row in domains.read_part(text, "test", task.languages)] == [
        str(n) for n in range(10, 30)
    ]
    terms = tmp_path / "toy.terms"
    terms.write_text("".join(f"[('the', 'x', '{word}')]\n" for word in ("uno", "el", "el")))
    pretrained_table.draw_sample(task.tests["brief"], task.languages, 0, text, terms, sample)
    assert (sample / "glossary.tsv").read_text() == "en\tes\nthe\tel\n"
    import_model(tiny_models.t5(tmp_path / "t5"), task.languages, None, settings.decoding, 40, base)

    plan = Plan(config)
    lines, translations = plan.pretrained_lines(), []
    for line in lines:
        run = work / f"{line.system}.{line.cpu_minutes}"
        if not run.exists():
            recipe = plan.recipe("toy", line.system, 0.01)
            fresh = plan.from_scratch("toy", line.system)
            outputs = run / "model", run / "training.json"
            pretrained_table.train(
                recipe, fresh, task.languages, config.compute, base, text, [], *outputs
            )
            assert sorted(run.iterdir()) == list(outputs)
        outputs = run / f"brief.{line.way}.txt", run / f"brief.{line.way}.json"
        pretrained_table.decode(
            settings.decoding, task.languages, line.way, run / "model", sample, *outputs
        )
        translations.append(outputs[0])
    recorded, out = to_jsonable_python(plan.provenance("pretrained")), tmp_path / "table.csv"
    texts = {"toy": config.translation.text_of("es")}
    pretrained_table.table(lines, {"toy": task}, texts, {}, recorded, translations, [], out)

    whole = read_table(out)
    assert list(whole.way) == ["plain", *["checked", "glossary"] * 3]
    assert list(whole.time_over_plain != "") == [False, True, True, False, False, False, False]
    assert set(whole.sentences) == set(whole.terms) == {"5"}
    assert set(whole.names) == {"0"}
    table = whole[whole.way == "checked"].set_index("system")
    assert list(table.index) == ["unadapted", "from_scratch", "fine_tuning"]
    assert list(table.p_value != "") == [False, True, False]
    assert list(table.over_unadapted != "") == [False, True, True]
    assert list(table.adapted_share) == ["", "1.0", "1.0"]
    assert min(map(float, table.cpu_seconds[1:])) >= 0.5
    assert (
        "toy/from_scratch.0.01"
        in json.loads(out.with_suffix(".provenance.json").read_bytes())["training"]
    )


def test_a_systems_training_beats_the_published_models_preset():
    training = {"dropout": 0.3, "learning_rates": [1e-4]}
    config = load_config(OVERLAY, {"systems": {"llm": {"training": training}}})
    recipe = Plan(config).recipe("toy", "llm", 2)
    for used in (recipe.training, recipe.new_source_training, recipe.new_target_training):
        assert (used.dropout, used.learning_rates, used.relative_rates) == (0.3, [1e-4], False)
        assert (used.cpu_minutes, used.table_optimizer) == (2, "adam")
