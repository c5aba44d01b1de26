# Training, and the vector files.

from lexbridge.embeddings.registry import METHODS, ConfiguredMethod


def entry(w):
    return METHODS[CONFIG.base_of(w.method)]


def trained(w):
    """What a training job trains: the method or, for `lexbridge`, its neural model."""
    inner = ConfiguredMethod.inside(CONFIG, w.method, w.set)
    return inner or ConfiguredMethod.of(CONFIG, w.method, w.set)


def subword_init(w):
    method = trained(w)
    return f"{WORK}/sets/{w.set}/subword_init.{method.subwords}.{method.settings.size}.safetensors"


def uses_torch(w):
    return METHODS[trained(w).name].kind == "neural"


def training_cost(cost):
    return lambda w, input: cost(trained(w).settings, megabytes([input.corpus]))


rule subword_init:
    input:
        WORK + "/sets/{set}/corpus.safetensors",
    output:
        WORK + "/sets/{set}/subword_init.{subwords}.{size}.safetensors",
    log:
        LOGS + "/subword_init.{set}.{subwords}.{size}.log",
    resources:
        **needs(mb=(300, 15)),
    params:
        settings=lambda w: stage(
            "subword_init", size=int(w.size), seed=CONFIG.data_seed, subwords=w.subwords
        ),
    shell:
        "{STEP} experiments.vectors.prepare_subword_init {log:q} --settings {params.settings:q}"
        " --corpus {input:q} --out {output:q}"


rule train:
    input:
        corpus=WORK + "/sets/{set}/corpus.safetensors",
        subword_init=lambda w: subword_init(w) if entry(w).takes_subword_init else [],
    output:
        model=RESULTS + "/embeddings/{method}/{set}/seed{seed}/model.safetensors",
        record=RESULTS + "/embeddings/{method}/{set}/seed{seed}/training.json",
    log:
        LOGS + "/train.{method}.{set}.seed{seed}.log",
    wildcard_constraints:
        method=one_of(plan.of_kind("neural", "counting")),
    threads: lambda w: CONFIG.compute.threads if uses_torch(w) else 1
    resources:
        **needs(
            training_cost(costs.embedding_mb),
            training_cost(costs.embedding_minutes),
            gpus=lambda w: GPU if uses_torch(w) else 0,
        ),
    params:
        settings=lambda w: stage(trained(w).name, method=trained(w), seed=int(w.seed)),
    shell:
        "{STEP} experiments.vectors.train {log:q} --settings {params.settings:q}"
        " --compute {COMPUTE:q} --threads {threads} --corpus {input.corpus:q}"
        " --subword_init {input.subword_init:q}"
        " --model {output.model:q} --record {output.record:q}"


use rule train as neural_vectors with:
    input:
        corpus=WORK + "/sets/{set}/corpus.safetensors",
        subword_init=subword_init,
    output:
        model=RESULTS + "/embeddings/{method}/{set}/seed{seed}/neural/model.safetensors",
        record=RESULTS + "/embeddings/{method}/{set}/seed{seed}/neural/neural.json",
    log:
        LOGS + "/neural_vectors.{method}.{set}.seed{seed}.log",
    wildcard_constraints:
        method=one_of(plan.based_on("lexbridge")),


rule export:
    input:
        RESULTS + "/embeddings/{method}/{set}/seed{seed}/model.safetensors",
    output:
        RESULTS + "/embeddings/{method}/{set}/seed{seed}/{language}.vec",
    log:
        LOGS + "/export.{method}.{set}.seed{seed}.{language}.log",
    localrule: True
    resources:
        **needs(mb=(100, 2)),
    params:
        settings=lambda w: stage("export"),
    shell:
        "{STEP} experiments.vectors.export {log:q} --settings {params.settings:q}"
        " --model {input:q} --out {output:q}"


rule vectors:
    input:
        [
            f"{RESULTS}/embeddings/{method}/{name}/seed{seed}/{language}.vec"
            for method in plan.columns
            if METHODS[CONFIG.base_of(method)].has_vectors
            for name in plan.sets
            for seed in CONFIG.seeds
            for language in plan.languages(name)
        ],
