# From vocabularies to trained translation models, their translations and their scores.

from lexbridge.experiments.systems import BASE

MODEL = RESULTS + "/translation/{system}/{level}/{pairs}/seed{seed}"
MODEL_LOG = "{system}.{level}.{pairs}.seed{seed}"
FIT = (
    "{STEP} stages.fitting.fit {log:q} --settings {params.settings:q} --compute {COMPUTE:q}"
    " --threads {threads} --start {input.start:q} --bitext {input.bitext:q}"
    " --record {output.record:q}"
)


def units_of(system, level):
    return [systems.units(system, level, code) for code in systems.languages]


def tokens_of(*roles):
    return [systems.tokens(role, code) for role in roles for code in systems.languages]


def base_weights(w):
    if not systems.is_adapted(w.system):
        return []
    return systems.base_weights(rules.fit.output.weights, w.level, w.seed)


def trials(w):
    # The rate is chosen once, at Table 3's size and the first seed.
    cell = systems.cell(w.system, w.level, CONFIG["seeds"][0])
    return expand(rules.trial.output.record, rate=systems.rates(w.system), **cell._asdict())


def model_folder(w):
    given = systems.given and w.system == BASE
    return str(systems.given) if given else rules.package.output[0].format(**w)


def fitting_needs(share):
    def sizes(w, input):
        training = CONFIG.translation.training.model_copy(update=systems.training(w.system))
        return megabytes([input.start]), megabytes([input.bitext]), training

    return {"gpu": GPU} | needs(
        lambda w, input: costs.translation_mb(*sizes(w, input)),
        lambda w, input: share(w) * costs.translation_minutes(*sizes(w, input)),
    )


rule start_model:
    input:
        units=lambda w: units_of(w.system, w.level),
        base=base_weights,
        base_units=lambda w: units_of(BASE, w.level) if systems.is_adapted(w.system) else [],
    output:
        WORK + "/starts/{system}.{level}.seed{seed}.safetensors",
    log:
        LOGS + "/start_model.{system}.{level}.seed{seed}.log",
    resources:
        **needs(mb=(500, 8), minutes=(1, 0.02)),
    params:
        settings=lambda w: stage("start_model", seed=int(w.seed), **systems.starting(w.system)),
    shell:
        "{STEP} stages.translation.start {log:q} --settings {params.settings:q} --units {input.units:q}"
        " --base {input.base:q} --base_units {input.base_units:q} --out {output:q}"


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
        "{STEP} stages.translation.bitext {log:q} --settings {params.settings:q}"
        " --units {input.units:q} --tokens {input.tokens:q} --out {output:q}"


rule trial:
    input:
        start=rules.start_model.output[0],
        bitext=rules.bitext.output[0],
    output:
        record=WORK + "/trials/" + MODEL_LOG + "/{rate}/training.json",
    log:
        LOGS + "/trial." + MODEL_LOG + ".{rate}.log",
    threads: CONFIG["compute"]["threads"]
    resources:
        **fitting_needs(lambda w: systems.training(w.system)["trial"]),
    params:
        settings=lambda w: stage(
            "fit",
            seed=int(w.seed),
            training=systems.training(w.system) | {"learning_rates": [float(w.rate)]},
        ),
    shell:
        FIT + " --trials --weights"


rule fit:
    input:
        start=rules.start_model.output[0],
        bitext=rules.bitext.output[0],
        trials=trials,
    output:
        weights=MODEL + "/weights.safetensors",
        record=MODEL + "/training.json",
    log:
        LOGS + "/fit." + MODEL_LOG + ".log",
    threads: CONFIG["compute"]["threads"]
    resources:
        **fitting_needs(lambda w: 1),
    params:
        settings=lambda w: stage("fit", seed=int(w.seed), training=systems.training(w.system)),
    shell:
        FIT + " --trials {input.trials:q} --weights {output.weights:q}"


rule package:
    input:
        weights=rules.fit.output.weights,
        units=lambda w: units_of(w.system, w.level),
        tokenizers=[systems.tokenizer(code) for code in systems.languages],
        tokens=lambda w: tokens_of(systems.roles(w.system)[-1]),
    output:
        directory(MODEL + "/model"),
    log:
        LOGS + "/package." + MODEL_LOG + ".log",
    resources:
        **needs(mb=lambda w, input: 400 + 5 * megabytes([input.weights])),
    params:
        settings=lambda w: stage(
            "package",
            notes={
                "tags": systems.tags(w.system),
                "decoding": systems.decoding(),
                "data": DATA,
            },
        ),
    shell:
        "{STEP} stages.translation.package {log:q} --settings {params.settings:q}"
        " --weights {input.weights:q} --units {input.units:q}"
        " --tokenizers {input.tokenizers:q} --tokens {input.tokens:q} --out {output:q}"


rule decode:
    input:
        model=model_folder,
        text=systems.text("target"),
    output:
        MODEL + "/{part}.txt",
    log:
        LOGS + "/decode." + MODEL_LOG + ".{part}.log",
    resources:
        **needs(
            mb=lambda w, input: 1000 + 2 * megabytes([input.model]),
            minutes=lambda w, input: 1 + 0.05 * megabytes([input.model]),
        ),
    params:
        settings=lambda w: stage(
            "decode", file=f"{w.part}.{systems.languages[0]}", decoding=systems.decoding()
        ),
    shell:
        "{STEP} stages.translation.decode {log:q} --settings {params.settings:q} --threads {threads}"
        " --model {input.model:q} --text {input.text:q} --out {output:q}"


rule score_translation:
    input:
        model=model_folder,
        text=systems.text("target"),
        output=rules.decode.output[0],
        known=[] if systems.given else tokens_of("source")[1],
    output:
        MODEL + "/{part}.scores.json",
    log:
        LOGS + "/score_translation." + MODEL_LOG + ".{part}.log",
    resources:
        **needs(mb=(1000, 0.5)),
    params:
        settings=lambda w: stage("score_translation"),
    shell:
        "{STEP} stages.translation_scores.score {log:q} --settings {params.settings:q} --model {input.model:q}"
        " --text {input.text:q} --output {input.output:q} --known {input.known:q} --out {output:q}"
