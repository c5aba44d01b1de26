# Word aligners, the methods that rank a lexicon directly, and lexicon folders.


rule aligners:
    """Train a word aligner for each pair of a set's languages."""
    input:
        corpus="<work>/sets/{language_set}/all_words.safetensors",
    output:
        out="<work>/sets/{language_set}/aligner/aligner.safetensors",
        record="<work>/sets/{language_set}/aligner/aligner.json",
    log:
        "<logs>/aligners.{language_set}.log",
    conda:
        ENVIRONMENT
    threads: calls.threads
    params:
        **stage("aligners", settings=CONFIG.aligner),
    shell:
        step("experiments.lexicons.aligners")


rule induce:
    """Rank each word's translations: the method `lexbridge`."""
    input:
        weights=ask(plan.ranker_weights),
        corpus="<work>/sets/{language_set}/all_words.safetensors",
        aligners="<work>/sets/{language_set}/aligner/aligner.safetensors",
        aligners_record="<work>/sets/{language_set}/aligner/aligner.json",
        neural=branch(
            ask(CONFIG.inner_model),
            "<results>/embeddings/{method}/{language_set}/seed{seed}/neural/model.safetensors",
        ),
        neural_record=branch(
            ask(CONFIG.inner_model),
            "<results>/embeddings/{method}/{language_set}/seed{seed}/neural/neural.json",
        ),
    output:
        model="<results>/embeddings/{method}/{language_set}/seed{seed}/model.safetensors",
        record="<results>/embeddings/{method}/{language_set}/seed{seed}/training.json",
    log:
        "<logs>/induce.{method}.{language_set}.seed{seed}.log",
    benchmark:
        "<benchmarks>/induce.{method}.{language_set}.seed{seed}.tsv"
    wildcard_constraints:
        method=one_of(plan.based_on("lexbridge")),
    conda:
        ENVIRONMENT
    params:
        **stage("lexbridge", "vocabulary.min_count", size=lambda method: CONFIG.method(method).size),
    shell:
        step("experiments.lexicons.induce")


rule eflomal:
    """Rank translations by the links of the peer aligner eflomal."""
    input:
        corpus="<work>/sets/{language_set}/all_words.safetensors",
    output:
        model="<results>/embeddings/{method}/{language_set}/seed{seed}/model.safetensors",
        record="<results>/embeddings/{method}/{language_set}/seed{seed}/training.json",
    log:
        "<logs>/{method}.{language_set}.seed{seed}.log",
    wildcard_constraints:
        method=one_of(plan.based_on("eflomal")),
    conda:
        ENVIRONMENT
    params:
        **stage(
            "eflomal", "vocabulary.min_count", prefix=lambda method: CONFIG.method(method).prefix
        ),
    shell:
        step("experiments.lexicons.eflomal")


rule lexicon_folder:
    """Write the first seed's lexicon as `lexbridge embed` hands it over."""
    input:
        model=each(
            "<results>/embeddings/{method}/{language_set}/seed{first}/model.safetensors",
            first=CONFIG.seeds[0],
        ),
        record=each(
            "<results>/embeddings/{method}/{language_set}/seed{first}/training.json",
            first=CONFIG.seeds[0],
        ),
        aligners="<work>/sets/{language_set}/aligner/aligner.safetensors",
        corpus="<work>/sets/{language_set}/all_words.safetensors",
        split="<work>/sets/{language_set}/split.json",
        faults="<work>/sets/{language_set}/faults.json",
        sentences=each("<work>/verses/{code}.tsv", code=plan.languages),
        tokenizers=each("<work>/tokens/{code}.model", code=plan.languages),
    output:
        out=directory("<results>/lexicons/{method}/{language_set}"),
    log:
        "<logs>/lexicon_folder.{method}.{language_set}.log",
    conda:
        ENVIRONMENT
    params:
        **stage("publish", "evaluation.csls_k", languages=plan.tokenizing),
    shell:
        step("experiments.lexicons.folder")
