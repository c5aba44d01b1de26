# Training, and the vector files.

NEURAL = ("encoder_decoder", "mnlm", "shared_lm", "xlm")
COMPUTE = json.dumps(CONFIG["compute"])


def base(wildcards):
    return plan.method(wildcards.method)[0]


def set_vectors(w):
    languages = [] if base(w) == "eflomal" else plan.languages(w.set)
    return expand(rules.export.output, language=languages, **w)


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
    params:
        settings=lambda w: stage(base(w), seed=int(w.seed), **plan.training(w.method, w.set)),
    shell:
        "{STEP} embeddings.train {log:q} --settings {params.settings:q}"
        " --compute {COMPUTE:q} --threads {threads} --corpus {input.corpus:q} --aids {input.aids:q}"
        " --model {output.model:q} --record {output.record:q}"


rule export:
    input:
        RUN + "/model.safetensors",
    output:
        RUN + "/{language}.vec",
    log:
        LOGS + "/export.{method}.{set}.seed{seed}.{language}.log",
    params:
        settings=lambda w: stage("export"),
    shell:
        "{STEP} embeddings.export {log:q} --settings {params.settings:q}"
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
