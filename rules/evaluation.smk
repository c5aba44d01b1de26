# Test words, and each run's scores.


rule test_words:
    """Draw a pair's test words from those that the corpus covers."""
    input:
        corpus="<work>/sets/{language_set}/corpus.safetensors",
        dictionary=ask(plan.dictionary),
    output:
        out="<work>/sets/{language_set}/test_words/{pair}.txt",
    log:
        "<logs>/test_words.{language_set}.{pair}.log",
    priority: 1  # so that a faulty dictionary shows before any training
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **stage(
            "test_words",
            count=CONFIG.evaluation.test_words,
            seed=CONFIG.data_seed,
            form=plan.dictionary_format,
        ),
    shell:
        step("experiments.bli_scores.test_words")


rule score:
    """Score a run on the test words. A part of a set takes the whole set's."""
    input:
        model="<results>/embeddings/{method}/{language_set}/seed{seed}/model.safetensors",
        corpus="<work>/sets/{language_set}/corpus.safetensors",
        dictionaries=ask(plan.dictionaries),
        test_words=each(
            "<work>/sets/{whole}/test_words/{pair}.txt", whole=plan.whole, pair=plan.pairs
        ),
    output:
        out="<work>/scores/columns/{method}.{language_set}.seed{seed}.json",
    log:
        "<logs>/score.{method}.{language_set}.seed{seed}.log",
    conda:
        ENVIRONMENT
    params:
        **stage(
            "score", "evaluation.csls_k", method=plan.configured, formats=plan.dictionary_formats
        ),
    shell:
        step("experiments.bli_scores.score")


rule score_tuning:
    """Score a run on the covered words that are nobody's test words."""
    input:
        model="<results>/embeddings/{method}/{language_set}/seed{seed}/model.safetensors",
        corpus="<work>/sets/{language_set}/corpus.safetensors",
        dictionaries=ask(plan.dictionaries),
        test_words=ask(barred_words),
    output:
        out="<work>/scores/tuning/{method}.{language_set}.seed{seed}.json",
    log:
        "<logs>/score_tuning.{method}.{language_set}.seed{seed}.log",
    conda:
        ENVIRONMENT
    params:
        **stage(
            "score", "evaluation.csls_k", method=plan.configured, formats=plan.dictionary_formats
        ),
    shell:
        step("experiments.bli_scores.score_tuning")
