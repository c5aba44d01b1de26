# A published model, adapted to a domain or a language by each system for the same CPU time.

from lexbridge.experiments import pretrained_plan
from lexbridge.pipelines.recipe import training_revisions
from lexbridge.pipelines.cache import revision

TASKS = CONFIG.pretrained.tasks
PRETRAINED_LINES = list(pretrained_plan.lines(CONFIG))


def task_files(task):
    names = CONFIG.domains[TASKS[task].domain].files(TASKS[task].languages)
    return {name: plan.resources.path(name) for name in names}


def tokenizer_models(codes):
    names = [CONFIG.translation.text_of(code).tokenizer_model for code in codes]
    return [plan.resources.path(name) for name in names if name]


PRETRAINED_FILES = [path for task in TASKS for path in task_files(task).values()]
PRETRAINED_FILES += tokenizer_models(task.languages[1] for task in TASKS.values())


rule pretrained_text:
    input:
        lambda w: list(task_files(w.task).values()),
    output:
        directory(WORK + "/pretrained/{task}/text"),
    log:
        LOGS + "/pretrained_text.{task}.log",
    resources:
        **needs(mb=(300, 3), minutes=(1, 0.02)),
    params:
        settings=lambda w: stage(
            "read_domain",
            domain=CONFIG.domains[TASKS[w.task].domain],
            languages=TASKS[w.task].languages,
            held_out=CONFIG.pretrained.held_out,
            seed=CONFIG.data_seed,
        ),
        paths=lambda w: json.dumps(task_files(w.task), sort_keys=True),
    shell:
        "{STEP} pipelines.domains.read {log:q} --settings {params.settings:q}"
        " --paths {params.paths:q} --out {output:q}"


rule pretrained_sample:
    input:
        WORK + "/pretrained/{task}/text",
    output:
        directory(WORK + "/pretrained/{task}/samples/{part}"),
    log:
        LOGS + "/pretrained_sample.{task}.{part}.log",
    localrule: True
    resources:
        **needs(),
    params:
        settings=lambda w: stage(
            "pretrained_table",
            sample=TASKS[w.task].tests[w.part].changed(long_only=False),
            languages=TASKS[w.task].languages,
            seed=CONFIG.data_seed,
        ),
    shell:
        "{STEP} experiments.pretrained_table.draw_sample {log:q} --settings {params.settings:q}"
        " --text {input:q} --out {output:q}"


rule pretrained_import:
    output:
        directory(WORK + "/pretrained/{task}/unadapted.0/model"),
    log:
        LOGS + "/pretrained_import.{task}.log",
    localrule: True  # it may have to download the model
    resources:
        **needs(mb=(2000, 0)),
    params:
        settings=lambda w: stage(
            "import_pretrained",
            origin=CONFIG.pretrained.model,
            languages=TASKS[w.task].languages,
            prefix=TASKS[w.task].prefix,
            decoding=CONFIG.translation.pretrained.decoding,
            max_tokens=CONFIG.translation.pretrained.max_tokens,
        ),
    shell:
        "{STEP} pipelines.translation.import_model {log:q} --settings {params.settings:q} --out {output:q}"


rule pretrained_train:
    input:
        base=WORK + "/pretrained/{task}/unadapted.0/model",
        text=WORK + "/pretrained/{task}/text",
        tokenizer_models=lambda w: (
            [] if systems.is_adapted(w.system) else tokenizer_models(TASKS[w.task].languages)
        ),
    output:
        model=directory(WORK + "/pretrained/{task}/{system}.{minutes}/model"),
        record=WORK + "/pretrained/{task}/{system}.{minutes}/training.json",
    log:
        LOGS + "/pretrained_train.{task}.{system}.{minutes}.log",
    threads: CONFIG.compute.threads
    resources:
        **needs(mb=(4000, 0), minutes=lambda w, input: 10 + float(w.minutes), gpus=lambda w: GPU),
    params:
        settings=lambda w: stage(
            "fit",
            revision=[training_revisions(), revision("package")],
            recipe=pretrained_plan.recipe(CONFIG, w.task, w.system, float(w.minutes)),
            from_scratch=pretrained_plan.from_scratch(CONFIG, w.task, w.system),
            languages=TASKS[w.task].languages,
        ),
    shell:
        "{STEP} experiments.pretrained_table.train {log:q} --settings {params.settings:q}"
        " --compute {COMPUTE:q} --threads {threads} --base {input.base:q} --text {input.text:q}"
        " --tokenizer_models {input.tokenizer_models:q} --model {output.model:q}"
        " --record {output.record:q}"


rule pretrained_decode:
    input:
        model=WORK + "/pretrained/{task}/{run}/model",
        sample=WORK + "/pretrained/{task}/samples/{part}",
    output:
        translations=WORK + "/pretrained/{task}/{run}/{part}.txt",
        record=WORK + "/pretrained/{task}/{run}/{part}.speed.json",
    log:
        LOGS + "/pretrained_decode.{task}.{run}.{part}.log",
    resources:
        **needs(mb=(2000, 0), minutes=(20, 0)),
    params:
        settings=lambda w: stage(
            "decode",
            decoding=CONFIG.translation.pretrained.decoding,
            language=TASKS[w.task].languages[0],
        ),
    shell:
        "{STEP} experiments.pretrained_table.decode {log:q} --settings {params.settings:q}"
        " --model {input.model:q} --sample {input.sample:q} --out {output.translations:q}"
        " --record {output.record:q}"


rule pretrained:
    input:
        translations=[
            WORK + f"/pretrained/{task}/{system}.{minutes}/{part}.txt"
            for task, part, minutes, system in PRETRAINED_LINES
        ],
        sources=PRETRAINED_FILES,
    output:
        table=RESULTS + "/pretrained.csv",
        sidecar=RESULTS + "/pretrained.provenance.json",
    log:
        LOGS + "/pretrained.log",
    resources:
        **needs(mb=(1500, 0), minutes=(5, 0)),
    params:
        settings=lambda w: stage(
            "pretrained_table",
            rows=PRETRAINED_LINES,
            targets={
                name: (task.languages[1], CONFIG.translation.text_of(task.languages[1]))
                for name, task in TASKS.items()
            },
            recorded=pretrained_plan.provenance(CONFIG),
        ),
        models=lambda w: json.dumps(
            {name: p for name, task in TASKS.items() for p in tokenizer_models(task.languages[1:])}
        ),
    shell:
        "{STEP} experiments.pretrained_table.table {log:q} --settings {params.settings:q}"
        " --tokenizer_models {params.models:q} --work {WORK:q}/pretrained"
        " --sources {input.sources:q} --out {output.table:q}"
