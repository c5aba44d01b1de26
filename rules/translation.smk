# From vocabularies to trained translation models, their translations and their scores.

from lexbridge.experiments.systems import BASE

TRANSLATION = CONFIG.translation


def units_of(system, level):
    return [systems.units(system, level, code) for code in systems.languages]


def tokens_of(*roles):
    return [systems.tokens(role, code) for role in roles for code in systems.languages]


def trials(w):
    # The rate is chosen once, at Table 3's size and the first seed.
    return expand(
        WORK + "/trials/{system}.{level}.{pairs}.seed{seed}/{rate}/training.json",
        rate=systems.rates(w.system),
        **systems.cell(w.system, w.level, CONFIG.seeds[0])._asdict(),
    )


def or_given(path):
    """A model's folder, unless `translation.model` stands in for that model."""
    return lambda w: str(systems.given) if systems.given and w.system == BASE else path.format(**w)


def fitting_needs(share):
    def sizes(w, input):
        return megabytes([input.start]), megabytes([input.bitext]), systems.training(w.system)

    return needs(
        lambda w, input: costs.translation_mb(*sizes(w, input)),
        lambda w, input: share(w) * costs.translation_minutes(*sizes(w, input)),
        gpus=lambda w: GPU,
    )


rule bitext:
    input:
        units=lambda w: units_of(w.system, w.level),
        tokens=lambda w: tokens_of(*systems.roles(w.system)),
    output:
        WORK + "/bitexts/{system}.{level}.{pairs}.safetensors",
    log:
        LOGS + "/bitext.{system}.{level}.{pairs}.log",
    resources:
        **needs(mb=(400, 3), minutes=(1, 0.02)),
    params:
        settings=lambda w: stage("bitext", **systems.encoding(w.system, w.pairs)),
    shell:
        "{STEP} pipelines.translation.bitext {log:q} --settings {params.settings:q}"
        " --units {input.units:q} --tokens {input.tokens:q} --out {output:q}"


rule fresh_start:
    input:
        lambda w: units_of(w.system, w.level),
    output:
        WORK + "/starts/{system}.{level}.{pairs}.seed{seed}.safetensors",
    log:
        LOGS + "/fresh_start.{system}.{level}.{pairs}.seed{seed}.log",
    wildcard_constraints:
        system=one_of(name for name in CONFIG.systems if not systems.is_adapted(name)),
    resources:
        **needs(mb=(500, 8), minutes=(1, 0.02)),
    params:
        settings=lambda w: stage(
            "start_model", transformer=TRANSLATION.transformer, seed=int(w.seed)
        ),
    shell:
        "{STEP} pipelines.translation.fresh_start {log:q} --settings {params.settings:q}"
        " --units {input:q} --out {output:q}"


rule adapted_start:
    input:
        units=lambda w: units_of(w.system, w.level),
        bitext=branch(
            lambda w: systems.needs_links(w.system),
            WORK + "/bitexts/{system}.{level}.{pairs}.safetensors",
        ),
        base=lambda w: systems.base_weights(w.level, w.seed),
        base_units=lambda w: units_of(BASE, w.level),
    output:
        WORK + "/starts/{system}.{level}.{pairs}.seed{seed}.safetensors",
    log:
        LOGS + "/adapted_start.{system}.{level}.{pairs}.seed{seed}.log",
    wildcard_constraints:
        system=one_of(filter(systems.is_adapted, CONFIG.systems)),
    resources:
        **needs(mb=(500, 8), minutes=(1, 0.02)),
    params:
        settings=lambda w: stage(
            "start_model",
            swap=CONFIG.systems[w.system].swap,
            aligner=CONFIG.aligner if systems.needs_links(w.system) else None,
            seed=int(w.seed),
        ),
    shell:
        "{STEP} pipelines.translation.adapted_start {log:q} --settings {params.settings:q}"
        " --units {input.units:q} --bitext {input.bitext:q} --base {input.base:q}"
        " --base_units {input.base_units:q} --out {output:q}"


rule trial:
    input:
        start=WORK + "/starts/{system}.{level}.{pairs}.seed{seed}.safetensors",
        bitext=WORK + "/bitexts/{system}.{level}.{pairs}.safetensors",
    output:
        WORK + "/trials/{system}.{level}.{pairs}.seed{seed}/{rate}/training.json",
    log:
        LOGS + "/trial.{system}.{level}.{pairs}.seed{seed}.{rate}.log",
    threads: CONFIG.compute.threads
    resources:
        **fitting_needs(lambda w: systems.training(w.system).trial),
    params:
        settings=lambda w: stage(
            "fit",
            training=systems.training(w.system).changed(learning_rates=[float(w.rate)]),
            phrases=CONFIG.systems[w.system].phrases,
            seed=int(w.seed),
        ),
    shell:
        "{STEP} pipelines.fitting.fit_files {log:q} --settings {params.settings:q}"
        " --compute {COMPUTE:q} --threads {threads} --start {input.start:q}"
        " --bitext {input.bitext:q} --record {output:q} --trials --weights"


rule fit:
    input:
        start=WORK + "/starts/{system}.{level}.{pairs}.seed{seed}.safetensors",
        bitext=WORK + "/bitexts/{system}.{level}.{pairs}.safetensors",
        trials=trials,
    output:
        weights=RESULTS + "/translation/{system}/{level}/{pairs}/seed{seed}/weights.safetensors",
        record=RESULTS + "/translation/{system}/{level}/{pairs}/seed{seed}/training.json",
    log:
        LOGS + "/fit.{system}.{level}.{pairs}.seed{seed}.log",
    threads: CONFIG.compute.threads
    resources:
        **fitting_needs(lambda w: 1),
    params:
        settings=lambda w: stage(
            "fit",
            training=systems.training(w.system),
            phrases=CONFIG.systems[w.system].phrases,
            seed=int(w.seed),
        ),
    shell:
        "{STEP} pipelines.fitting.fit_files {log:q} --settings {params.settings:q}"
        " --compute {COMPUTE:q} --threads {threads} --start {input.start:q}"
        " --bitext {input.bitext:q} --record {output.record:q} --trials {input.trials:q}"
        " --weights {output.weights:q}"


rule package:
    input:
        weights=RESULTS + "/translation/{system}/{level}/{pairs}/seed{seed}/weights.safetensors",
        units=lambda w: units_of(w.system, w.level),
        tokenizers=[systems.tokenizer(code) for code in systems.languages],
        tokens=lambda w: tokens_of(systems.roles(w.system)[-1]),
    output:
        directory(RESULTS + "/translation/{system}/{level}/{pairs}/seed{seed}/model"),
    log:
        LOGS + "/package.{system}.{level}.{pairs}.seed{seed}.log",
    resources:
        **needs(mb=lambda w, input: 400 + 5 * megabytes([input.weights])),
    params:
        settings=lambda w: stage(
            "package",
            decoding=TRANSLATION.decoding,
            max_tokens=TRANSLATION.max_tokens,
            languages=systems.languages,
            notes={"tags": systems.tags(w.system), "data": DATA},
        ),
    shell:
        "{STEP} pipelines.translation.package {log:q} --settings {params.settings:q}"
        " --weights {input.weights:q} --units {input.units:q}"
        " --tokenizers {input.tokenizers:q} --tokens {input.tokens:q} --out {output:q}"


rule decode:
    input:
        model=or_given(RESULTS + "/translation/{system}/{level}/{pairs}/seed{seed}/model"),
        text=systems.text("target"),
    output:
        RESULTS + "/translation/{system}/{level}/{pairs}/seed{seed}/{part}.txt",
    log:
        LOGS + "/decode.{system}.{level}.{pairs}.seed{seed}.{part}.log",
    resources:
        **needs(
            mb=lambda w, input: 1000 + 2 * megabytes([input.model]),
            minutes=lambda w, input: 1 + 0.05 * megabytes([input.model]),
        ),
    params:
        settings=lambda w: stage(
            "decode",
            decoding=TRANSLATION.decoding,
            max_tokens=TRANSLATION.max_tokens,
            part=w.part,
            language=systems.languages[0],
        ),
    shell:
        "{STEP} pipelines.translation.decode {log:q} --settings {params.settings:q}"
        " --threads {threads} --model {input.model:q} --text {input.text:q} --out {output:q}"


rule score_translation:
    input:
        model=or_given(RESULTS + "/translation/{system}/{level}/{pairs}/seed{seed}/model"),
        text=systems.text("target"),
        output=RESULTS + "/translation/{system}/{level}/{pairs}/seed{seed}/{part}.txt",
        known=[] if systems.given else systems.tokens("source", systems.languages[1]),
    output:
        RESULTS + "/translation/{system}/{level}/{pairs}/seed{seed}/{part}.scores.json",
    log:
        LOGS + "/score_translation.{system}.{level}.{pairs}.seed{seed}.{part}.log",
    resources:
        **needs(mb=(1000, 2)),
    params:
        settings=lambda w: stage("score_translation", part=w.part, languages=systems.languages),
    shell:
        "{STEP} pipelines.translation.score {log:q} --settings {params.settings:q}"
        " --model {input.model:q} --text {input.text:q} --output {input.output:q}"
        " --known {input.known:q} --out {output:q}"
