# Word vectors: trained on the parallel text, or for each language apart and then mapped.


rule subword_init:
    """Split the words into subwords, and give them their first vectors."""
    input:
        corpus="<work>/sets/{language_set}/corpus.safetensors",
    output:
        out="<work>/sets/{language_set}/subword_init.{subwords}.{size}.safetensors",
    log:
        "<logs>/subword_init.{language_set}.{subwords}.{size}.log",
    conda:
        ENVIRONMENT
    params:
        **stage("subword_init", seed=CONFIG.data_seed),
    shell:
        step("experiments.vectors.prepare_subword_init")


rule train:
    """Train a method's vectors for all the languages of a set."""
    input:
        corpus="<work>/sets/{language_set}/corpus.safetensors",
        subword_init=ask(subword_init),
    output:
        model="<results>/embeddings/{method}/{language_set}/seed{seed}/model.safetensors",
        record="<results>/embeddings/{method}/{language_set}/seed{seed}/training.json",
    log:
        "<logs>/train.{method}.{language_set}.seed{seed}.log",
    benchmark:
        "<benchmarks>/train.{method}.{language_set}.seed{seed}.tsv"
    wildcard_constraints:
        method=one_of(plan.of_kind("neural", "counting")),
    conda:
        ENVIRONMENT
    threads: branch(ask(plan.is_neural), calls.threads, 1)
    resources:
        **needs(costs.embedding, gpu=ask(plan.is_neural)),
    params:
        **stage("train", method=plan.trained),
    shell:
        step("experiments.vectors.train")


use rule train as neural_vectors with:
    """Train the encoder-decoder whose vectors the method `lexbridge` weighs."""
    output:
        model="<results>/embeddings/{method}/{language_set}/seed{seed}/neural/model.safetensors",
        record="<results>/embeddings/{method}/{language_set}/seed{seed}/neural/neural.json",
    log:
        "<logs>/neural_vectors.{method}.{language_set}.seed{seed}.log",
    benchmark:
        "<benchmarks>/neural_vectors.{method}.{language_set}.seed{seed}.tsv"
    wildcard_constraints:
        method=one_of(plan.based_on("lexbridge")),


rule monolingual:
    """Train one language's fastText vectors, or read the user's."""
    input:
        corpus="<work>/sets/{language_set}/corpus.safetensors",
        given=ask(plan.given_vectors),
    output:
        model="<work>/monolingual/{language_set}/{language}/seed{seed}/model.safetensors",
        record="<work>/monolingual/{language_set}/{language}/seed{seed}/training.json",
    log:
        "<logs>/monolingual.{language_set}.{language}.seed{seed}.log",
    benchmark:
        "<benchmarks>/monolingual.{language_set}.{language}.seed{seed}.tsv"
    conda:
        ENVIRONMENT
    resources:
        **needs(costs.monolingual),
    params:
        **stage("monolingual", source=partial(vector_source, CONFIG)),
    shell:
        step("experiments.vectors.monolingual")


checkpoint mappable:
    """List the languages that have known translations beside the test words."""
    input:
        corpus="<work>/sets/{language_set}/corpus.safetensors",
        dictionaries=ask(plan.dictionaries),
        test_words=ask(barred_words),
    output:
        out="<work>/sets/{language_set}/mappable.txt",
    log:
        "<logs>/mappable.{language_set}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **stage(
            "map",
            pivot=plan.pivot,
            formats=plan.dictionary_formats,
            given=list(CONFIG.mapping.vectors),
        ),
    shell:
        step("experiments.vectors.mappable")


rule map:
    """Map each language's vectors into the pivot's space."""
    input:
        corpus="<work>/sets/{language_set}/corpus.safetensors",
        spaces=each("<work>/monolingual/{folder}/model.safetensors", folder=monolingual_folders),
        records=each("<work>/monolingual/{folder}/training.json", folder=monolingual_folders),
        dictionaries=branch(ask(plan.is_supervised), ask(plan.dictionaries)),
        test_words=branch(ask(plan.is_supervised), ask(barred_words)),
    output:
        model="<results>/embeddings/{method}/{language_set}/seed{seed}/model.safetensors",
        record="<results>/embeddings/{method}/{language_set}/seed{seed}/training.json",
    log:
        "<logs>/map.{method}.{language_set}.seed{seed}.log",
    benchmark:
        "<benchmarks>/map.{method}.{language_set}.seed{seed}.tsv"
    wildcard_constraints:
        method=one_of(plan.of_kind("mapping")),
    conda:
        ENVIRONMENT
    resources:
        **needs(costs.mapping),
    params:
        **stage("map", method=plan.configured, pivot=plan.pivot, formats=plan.supervision),
    shell:
        step("experiments.vectors.into_pivot")


rule export:
    """Write one language's vectors as word2vec text."""
    input:
        model="<results>/embeddings/{method}/{language_set}/seed{seed}/model.safetensors",
    output:
        out="<results>/embeddings/{method}/{language_set}/seed{seed}/{language}.vec",
    log:
        "<logs>/export.{method}.{language_set}.seed{seed}.{language}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **stage("export"),
    shell:
        step("experiments.vectors.export")


rule vectors:
    """The word vectors of every method in Table 1, without scoring."""
    input:
        [
            f"<results>/embeddings/{method}/{run.language_set}/seed{run.seed}/{language}.vec"
            for method in plan.columns
            if plan.entry(method).has_vectors
            for run in plan.runs("columns", method)
            for language in plan.languages(run.language_set)
        ],
