# From each language's file to a prepared corpus for each language set.


rule read:
    """Read one language's sentences, each with its reference."""
    input:
        ask(plan.corpus_files),
        corpus=ask(plan.corpus),
    output:
        out="<work>/verses/{language}.tsv",
    log:
        "<logs>/read.{language}.log",
    conda:
        ENVIRONMENT
    params:
        **stage("read", settings=setting("languages.{language}.reading")),
    shell:
        step("experiments.corpus.read")


rule tokenize:
    """Split a language's sentences into words."""
    input:
        sentences="<work>/verses/{language}.tsv",
        translations=each("<work>/verses/{code}.tsv", code=plan.translations),
        model=ask(plan.tokenizer_model),
    output:
        out="<work>/tokens/{language}.tsv",
        used="<work>/tokens/{language}.model",
    log:
        "<logs>/tokenize.{language}.log",
    conda:
        ENVIRONMENT
    params:
        **stage("tokenize", settings=setting("languages.{language}.tokenizing")),
    shell:
        step("experiments.corpus.tokenize")


rule split:
    """Leave out faulty stretches, and draw a set's training and dev sentences."""
    input:
        sentences=each("<work>/verses/{code}.tsv", code=plan.split_languages),
    output:
        out="<work>/sets/{language_set}/split.json",
        faults="<work>/sets/{language_set}/faults.json",
    log:
        "<logs>/split.{language_set}.log",
    conda:
        ENVIRONMENT
    params:
        **stage("split", plan.drawing, seed=CONFIG.data_seed),
    shell:
        step("experiments.corpus.split")


rule vocabulary:
    """Number the words of a set's sentences."""
    input:
        tokens=each("<work>/tokens/{code}.tsv", code=plan.languages),
        split="<work>/sets/{language_set}/split.json",
    output:
        out="<work>/sets/{language_set}/corpus.safetensors",
    log:
        "<logs>/vocabulary.{language_set}.log",
    conda:
        ENVIRONMENT
    params:
        **stage("vocabulary", "vocabulary.min_count"),
    shell:
        step("experiments.corpus.vocabulary")


use rule vocabulary as all_words with:
    """The same with the rare words, which aligners read too."""
    output:
        out="<work>/sets/{language_set}/all_words.safetensors",
    log:
        "<logs>/all_words.{language_set}.log",
    params:
        **stage("vocabulary", min_count=1),
