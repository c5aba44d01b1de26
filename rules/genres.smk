# The ranker across kinds of text: its fitting, and genres.csv.


rule genre_corpus:
    """Prepare a corpus, or a sample of it, as `embed` would."""
    input:
        ask(plan.files_in_genre),
        files=ask(plan.genre_files),
    output:
        out="<work>/genres/{corpus}/corpus.safetensors",
    log:
        "<logs>/genre_corpus.{corpus}.log",
    conda:
        ENVIRONMENT
    params:
        **stage(
            "genre_corpus",
            plan.sampling,
            tokenizing_defaults=CONFIG.language_defaults.tokenizing,
            seed=CONFIG.data_seed,
        ),
    shell:
        step("experiments.genre_corpora.save_corpus")


use rule aligners as genre_aligner with:
    """Train a corpus's word aligner."""
    input:
        corpus="<work>/genres/{corpus}/corpus.safetensors",
    output:
        out="<work>/genres/{corpus}/aligner.safetensors",
        record="<work>/genres/{corpus}/aligner.json",
    log:
        "<logs>/genre_aligner.{corpus}.log",


rule genre_vectors:
    """Train the encoder-decoder that `embed` would train on a corpus."""
    input:
        corpus="<work>/genres/{corpus}/corpus.safetensors",
    output:
        model="<work>/genres/{corpus}/neural.safetensors",
        record="<work>/genres/{corpus}/neural.json",
    log:
        "<logs>/genre_vectors.{corpus}.log",
    benchmark:
        "<benchmarks>/genre_vectors.{corpus}.tsv"
    conda:
        ENVIRONMENT
    threads: calls.threads
    resources:
        **needs(costs.genre_vectors, gpu=True),
    params:
        **stage(
            "encoder_decoder",
            "data_seed",
            settings=CONFIG.inner_model("lexbridge", ""),
            sample=plan.vector_sample,
            seed=CONFIG.seeds[0],
        ),
    shell:
        step("experiments.genre_corpora.train_vectors")


rule genre_eflomal:
    """Count eflomal's links, when it sees so many letters of each word."""
    input:
        corpus="<work>/genres/{corpus}/corpus.safetensors",
    output:
        out="<work>/genres/{corpus}/eflomal.{prefix}.safetensors",
    log:
        "<logs>/genre_eflomal.{corpus}.{prefix}.log",
    conda:
        ENVIRONMENT
    params:
        **stage("eflomal", pair=plan.corpus_languages),
    shell:
        step("experiments.genre_corpora.run_eflomal")


rule ranker_examples:
    """Label a corpus's candidates by a dictionary, and its samples' by the links of the rest."""
    input:
        corpus="<work>/genres/{corpus}/corpus.safetensors",
        neural=ask(genre_vectors),
        dictionary=ask(plan.fitting_dictionary),
    output:
        out="<work>/genres/{corpus}/examples.safetensors",
    log:
        "<logs>/ranker_examples.{corpus}.log",
    conda:
        ENVIRONMENT
    params:
        **stage(
            "ranker_examples",
            "genres.for_fitting.{corpus}.samples",
            pair=plan.corpus_languages,
            settings=CONFIG.aligner,
            seed=CONFIG.data_seed,
        ),
    shell:
        step("experiments.ranker_examples.collect")


rule fit_ranker:
    """The ranker's weights, fitted again."""
    input:
        examples=each("<work>/genres/{corpus}/examples.safetensors", corpus=plan.fitting_corpora),
    output:
        out="<results>/ranker.json",
    log:
        "<logs>/fit_ranker.log",
    conda:
        ENVIRONMENT
    params:
        **stage(
            "fit_ranker",
            settings=CONFIG.ranker.fitting,
            seed=CONFIG.seeds[0],
            credits=plan.ranker_credits,
        ),
    shell:
        step("experiments.ranker_fitting.fit")


use rule fit_ranker as fit_ranker_without with:
    """Fit the ranker on all genres but one."""
    output:
        out="<work>/rankers/without_{genre}.json",
    log:
        "<logs>/fit_ranker.without_{genre}.log",


rule genre_scores:
    """Score each method on a corpus, with weights that never saw its genre."""
    input:
        corpus="<work>/genres/{corpus}/corpus.safetensors",
        aligners="<work>/genres/{corpus}/aligner.safetensors",
        neural=ask(genre_vectors),
        dictionaries=ask(plan.genre_dictionaries),
        eflomal=each(
            "<work>/genres/{corpus}/eflomal.{prefix}.safetensors", prefix=plan.eflomal_prefixes
        ),
        weights=each(
            "<work>/rankers/without_{genre}.json", genre=lambda corpus: plan.genres[corpus]
        ),
    output:
        out="<work>/scores/genres/{corpus}.json",
    log:
        "<logs>/genre_scores.{corpus}.log",
    conda:
        ENVIRONMENT
    params:
        **stage("genre_scores", pair=plan.corpus_languages, pairs=plan.directions),
    shell:
        step("experiments.genre_table.score")


rule genres:
    """The lexicon's scores on each kind of text, beside eflomal's."""
    input:
        scores=expand("<work>/scores/genres/{corpus}.json", corpus=plan.genres),
        sources=plan.sources("genres"),
    output:
        out=report("<results>/genres.csv", "captions/genres.rst", "Lexicons"),
        sidecar="<results>/genres.provenance.json",
    log:
        "<logs>/genres.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **stage("table", genres=plan.genres, recorded=plan.provenance("genres")),
    shell:
        step("experiments.genre_table.table")
