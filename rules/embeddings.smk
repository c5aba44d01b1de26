# Training, and the vector files.

NEURAL = ("encoder_decoder", "mnlm", "shared_lm", "xlm")


def base(wildcards):
    return plan.method(wildcards.method)[0]


def set_vectors(w):
    languages = [] if base(w) == "eflomal" else plan.languages(w.set)
    return expand(rules.export.output, language=languages, **w)


def of_training(cost):
    def estimate(w, input):
        settings = plan.neural if base(w) == "lexbridge" else plan.training
        return cost(settings(w.method, w.set)["method"], megabytes([input.corpus]))

    return estimate


rule train:
    input:
        corpus=rules.vocabulary.output[0],
        aids=[],
    output:
        model=RUN + "/model.safetensors",
        record=RUN + "/training.json",
    log:
        LOGS + "/train.{method}.{set}.seed{seed}.log",
    wildcard_constraints:
        method=one_of(plan.based_on("sentence_id", *NEURAL)),
    threads: lambda w: 1 if base(w) == "sentence_id" else CONFIG["compute"]["threads"]
    resources:
        **needs(of_training(costs.embedding_mb), of_training(costs.embedding_minutes)),
        gpu=lambda w: 0 if base(w) == "sentence_id" else GPU,
    params:
        settings=lambda w: stage(base(w), seed=int(w.seed), **plan.training(w.method, w.set)),
    shell:
        "{STEP} stages.embeddings.train {log:q} --settings {params.settings:q}"
        " --compute {COMPUTE:q} --threads {threads} --corpus {input.corpus:q} --aids {input.aids:q}"
        " --model {output.model:q} --record {output.record:q}"


rule export:
    input:
        RUN + "/model.safetensors",
    output:
        RUN + "/{language}.vec",
    log:
        LOGS + "/export.{method}.{set}.seed{seed}.{language}.log",
    localrule: True
    resources:
        **needs(mb=(100, 2)),
    params:
        settings=lambda w: stage("export"),
    shell:
        "{STEP} stages.embeddings.export {log:q} --settings {params.settings:q}"
        " --model {input:q} --out {output:q}"


rule vectors:
    input:
        [
            expand(
                rules.export.output,
                method=[name for name in plan.columns if name != "eflomal"],
                set=name,
                seed=CONFIG["seeds"],
                language=plan.languages(name),
            )
            for name in plan.sets
        ],
