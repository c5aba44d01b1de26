# From vocabularies to trained translation models, their translations and their scores.

TARGET_TEXT = f"<work>/domains/{TRANSLATION.target_domain}/text"


rule bitext:
    """Encode a system's training and dev pairs as ids."""
    input:
        units=ask(vocabularies),
        tokens=ask(training_tokens),
    output:
        out="<work>/bitexts/{system}.{level}.{pairs}.safetensors",
    log:
        "<logs>/bitext.{system}.{level}.{pairs}.log",
    conda:
        ENVIRONMENT
    params:
        **stage("bitext", plan.encoding, seed=CONFIG.data_seed),
    shell:
        step("experiments.translation_steps.bitext")


rule fresh_start:
    """Draw the weights of a model that trains from scratch."""
    input:
        units=ask(vocabularies),
    output:
        out="<work>/starts/{system}.{level}.{pairs}.seed{seed}.safetensors",
    log:
        "<logs>/fresh_start.{system}.{level}.{pairs}.seed{seed}.log",
    wildcard_constraints:
        system=one_of(name for name in CONFIG.systems if not plan.is_adapted(name)),
    conda:
        ENVIRONMENT
    params:
        **stage("start_model", "translation.transformer", "systems.{system}.swap"),
    shell:
        step("experiments.translation_steps.fresh_start")


rule adapted_start:
    """Give the source domain's model a system's vocabulary."""
    input:
        units=ask(vocabularies),
        bitext=branch(ask(plan.needs_links), "<work>/bitexts/{system}.{level}.{pairs}.safetensors"),
        base=ask(base_weights),
        base_units=ask(base_vocabularies),
    output:
        out="<work>/starts/{system}.{level}.{pairs}.seed{seed}.safetensors",
    log:
        "<logs>/adapted_start.{system}.{level}.{pairs}.seed{seed}.log",
    wildcard_constraints:
        system=one_of(filter(plan.is_adapted, CONFIG.systems)),
    conda:
        ENVIRONMENT
    params:
        **stage("start_model", "systems.{system}.swap", aligner=plan.linking_aligner),
    shell:
        step("experiments.translation_steps.adapted_start")


rule fit:
    """Train a model, at the rate whose trial did best at Table 3's size and the first seed."""
    input:
        start="<work>/starts/{system}.{level}.{pairs}.seed{seed}.safetensors",
        bitext="<work>/bitexts/{system}.{level}.{pairs}.safetensors",
        trials=each(
            "<work>/trials/{system}.{level}.{cell.pairs}.seed{cell.seed}/{rate}/training.json",
            cell=plan.cell,
            rate=plan.trial_rates,
        ),
    output:
        weights="<results>/translation/{system}/{level}/{pairs}/seed{seed}/weights.safetensors",
        record="<results>/translation/{system}/{level}/{pairs}/seed{seed}/training.json",
    log:
        "<logs>/fit.{system}.{level}.{pairs}.seed{seed}.log",
    benchmark:
        "<benchmarks>/fit.{system}.{level}.{pairs}.seed{seed}.tsv"
    conda:
        ENVIRONMENT
    threads: calls.threads
    resources:
        **needs(costs.translation, gpu=True),
    params:
        **stage("fit", "systems.{system}.phrases", training=plan.training),
    shell:
        step("pipelines.fitting.fit_files")


use rule fit as trial with:
    """Train for a part of the run at one learning rate."""
    input:
        start="<work>/starts/{system}.{level}.{pairs}.seed{seed}.safetensors",
        bitext="<work>/bitexts/{system}.{level}.{pairs}.safetensors",
    output:
        record="<work>/trials/{system}.{level}.{pairs}.seed{seed}/{rate}/training.json",
    log:
        "<logs>/trial.{system}.{level}.{pairs}.seed{seed}.{rate}.log",
    benchmark:
        "<benchmarks>/trial.{system}.{level}.{pairs}.seed{seed}.{rate}.tsv"


rule package:
    """Write a model folder, which `lexbridge translate` runs."""
    input:
        weights="<results>/translation/{system}/{level}/{pairs}/seed{seed}/weights.safetensors",
        units=ask(vocabularies),
        tokenizers=list(map(word_tokenizer, plan.sides)),
        tokens=ask(lambda system: training_tokens(system)[-2:]),
    output:
        out=directory("<results>/translation/{system}/{level}/{pairs}/seed{seed}/model"),
    log:
        "<logs>/package.{system}.{level}.{pairs}.seed{seed}.log",
    conda:
        ENVIRONMENT
    params:
        **stage(
            "package",
            "translation.decoding",
            "translation.max_tokens",
            languages=plan.sides,
            notes=plan.notes,
        ),
    shell:
        step("experiments.translation_steps.package")


rule decode:
    """Translate a part of the target domain, and score the translation."""
    input:
        model=ask(translation_model),
        text=TARGET_TEXT,
        known=[] if plan.given_model else domain_tokens("source")[1],
    output:
        out="<results>/translation/{system}/{level}/{pairs}/seed{seed}/{part}.txt",
        scores="<results>/translation/{system}/{level}/{pairs}/seed{seed}/{part}.scores.json",
    log:
        "<logs>/decode.{system}.{level}.{pairs}.seed{seed}.{part}.log",
    conda:
        ENVIRONMENT
    params:
        **stage("decode", "translation.decoding", "translation.max_tokens", languages=plan.sides),
    shell:
        step("experiments.translation_steps.decode")
