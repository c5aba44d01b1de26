# A published model, adapted to a domain or a language by each system for the same CPU time.


use rule read_domain as pretrained_text with:
    """Read a task's domain."""
    input:
        ask(plan.task_files),
    output:
        out=directory("<work>/pretrained/{task}/text"),
    log:
        "<logs>/pretrained_text.{task}.log",
    params:
        **stage("read_domain", plan.task_reading, "pretrained.held_out", seed=CONFIG.data_seed),


rule pretrained_sample:
    """Draw one of a task's test sets."""
    input:
        text="<work>/pretrained/{task}/text",
        terms=ask(plan.task_glossary),
    output:
        out=directory("<work>/pretrained/{task}/samples/{part}"),
    log:
        "<logs>/pretrained_sample.{task}.{part}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **stage(
            "pretrained_table",
            "pretrained.tasks.{task}.languages",
            sample=plan.sample,
            seed=CONFIG.data_seed,
        ),
    shell:
        step("experiments.pretrained_table.draw_sample")


rule pretrained_import:
    """Save the published model as a model folder. It may have to be downloaded."""
    output:
        out=directory("<work>/pretrained/{task}/unadapted.0/model"),
    log:
        "<logs>/pretrained_import.{task}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **stage(
            "import_pretrained",
            "pretrained.tasks.{task}.languages",
            "pretrained.tasks.{task}.prefix",
            "translation.pretrained.decoding",
            "translation.pretrained.max_tokens",
            origin=CONFIG.pretrained.model,
        ),
    shell:
        step("pipelines.translation.import_model")


rule pretrained_train:
    """Adapt the model as `lexbridge adapt` would, for so many CPU minutes."""
    input:
        base="<work>/pretrained/{task}/unadapted.0/model",
        text="<work>/pretrained/{task}/text",
        tokenizer_models=ask(plan.scratch_tokenizer_models),
    output:
        model=directory("<work>/pretrained/{task}/{system}.{minutes}/model"),
        record="<work>/pretrained/{task}/{system}.{minutes}/training.json",
    log:
        "<logs>/pretrained_train.{task}.{system}.{minutes}.log",
    benchmark:
        "<benchmarks>/pretrained_train.{task}.{system}.{minutes}.tsv"
    conda:
        ENVIRONMENT
    threads: calls.threads
    resources:
        **needs(costs.pretrained, gpu=True),
    params:
        **stage(
            "pretrained_train",
            "pretrained.tasks.{task}.languages",
            recipe=plan.recipe,
            from_scratch=plan.from_scratch,
        ),
    shell:
        step("experiments.pretrained_table.train")


rule pretrained_decode:
    """Translate a test set in one way on one core, and record the speed."""
    input:
        model="<work>/pretrained/{task}/{run}/model",
        sample="<work>/pretrained/{task}/samples/{part}",
    output:
        out="<work>/pretrained/{task}/{run}/{part}.{way}.txt",
        record="<work>/pretrained/{task}/{run}/{part}.{way}.json",
    log:
        "<logs>/pretrained_decode.{task}.{run}.{part}.{way}.log",
    conda:
        ENVIRONMENT
    params:
        **stage(
            "pretrained_decode",
            "translation.pretrained.decoding",
            "pretrained.tasks.{task}.languages",
        ),
    shell:
        step("experiments.pretrained_table.decode")


rule pretrained:
    """A published model, adapted by each system for the same CPU time."""
    input:
        translations=expand(
            "<work>/pretrained/{line.task}/{line.system}.{line.cpu_minutes}/"
            "{line.test_set}.{line.way}.txt",
            line=plan.pretrained_lines(),
        ),
        sources=plan.sources("pretrained"),
    output:
        out=report("<results>/pretrained.csv", "captions/pretrained.rst", "Translation"),
        sidecar="<results>/pretrained.provenance.json",
    log:
        "<logs>/pretrained.log",
    conda:
        ENVIRONMENT
    params:
        **stage(
            "pretrained_table",
            plan.task_scoring,
            rows=plan.pretrained_lines(),
            recorded=plan.provenance("pretrained"),
        ),
    shell:
        step("experiments.pretrained_table.table")
