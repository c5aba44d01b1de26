# Word aligners, the methods that rank a lexicon directly, and their comparisons.

from lexbridge.lexicon.induction import weights_file


def neural(pattern):
    return lambda w: pattern.format(**w) if CONFIG.inner_model(w.method, w.set) else []


rule aligners:
    input:
        rules.all_words.output[0],
    output:
        model=WORK + "/sets/{set}/aligner/aligner.safetensors",
        record=WORK + "/sets/{set}/aligner/aligner.json",
    log:
        LOGS + "/aligners.{set}.log",
    threads: CONFIG.compute.threads
    resources:
        **needs(mb=(300, 20), minutes=(1, 0.1)),
    params:
        settings=lambda w: stage("aligners", settings=CONFIG.aligner),
    shell:
        "{STEP} experiments.lexicons.aligners {log:q} --settings {params.settings:q}"
        " --threads {threads} --corpus {input:q} --out {output.model:q} --record {output.record:q}"


rule induce:
    input:
        weights=weights_file(CONFIG.ranker.weights),
        corpus=rules.all_words.output[0],
        aligners=rules.aligners.output.model,
        aligners_record=rules.aligners.output.record,
        neural=neural(RUN + "/neural/model.safetensors"),
        neural_record=neural(RUN + "/neural/neural.json"),
    output:
        model=RUN + "/model.safetensors",
        record=RUN + "/training.json",
    log:
        LOGS + "/induce.{method}.{set}.seed{seed}.log",
    wildcard_constraints:
        method=one_of(plan.based_on("lexbridge")),
    resources:
        **needs(mb=(400, 8), minutes=(1, 0.03)),
    params:
        settings=lambda w: stage(
            "lexbridge",
            seed=int(w.seed),
            size=CONFIG.method(w.method).size,
            min_count=CONFIG.vocabulary.min_count,
        ),
    shell:
        "{STEP} experiments.lexicons.induce {log:q} --settings {params.settings:q} --corpus {input.corpus:q}"
        " --weights {input.weights:q} --aligners {input.aligners:q} --neural {input.neural:q}"
        " --records {input.aligners_record:q} {input.neural_record:q}"
        " --model {output.model:q} --record {output.record:q}"


rule eflomal:
    input:
        rules.all_words.output[0],
    output:
        model=RUN + "/model.safetensors",
        record=RUN + "/training.json",
    log:
        LOGS + "/{method}.{set}.seed{seed}.log",
    wildcard_constraints:
        method=one_of(plan.based_on("eflomal")),
    resources:
        **needs(mb=(200, 20), minutes=(1, 0.5)),
    params:
        settings=lambda w: stage(
            "eflomal", prefix=CONFIG.method(w.method).prefix, min_count=CONFIG.vocabulary.min_count
        ),
    shell:
        "{STEP} experiments.lexicons.eflomal {log:q} --settings {params.settings:q}"
        " --corpus {input:q} --model {output.model:q} --record {output.record:q}"
