# Test words, and each run's scores.


def set_dictionaries(w):
    return [plan.dictionary(pair) for pair in plan.pairs(w.set)]


def barred_words(w):
    pattern = rules.test_words.output[0]
    return [pattern.format(set=name, pair=pair) for name, pair in plan.sibling_pairs(w.set)]


def score_settings(w):
    pairs = [(pair, plan.dictionary_format(pair)) for pair in plan.pairs(w.set)]
    return stage(
        "score",
        pairs=pairs,
        csls_k=CONFIG["evaluation"]["csls_k"],
        has_vectors=base(w) != "eflomal",
        also_vectors=base(w) == "lexbridge",
    )


rule test_words:
    input:
        corpus=rules.vocabulary.output[0],
        dictionary=lambda w: plan.dictionary(w.pair),
    output:
        WORK + "/sets/{set}/test_words/{pair}.txt",
    log:
        LOGS + "/test_words.{set}.{pair}.log",
    priority: 1  # so that a faulty dictionary shows before any training
    localrule: True
    resources:
        **needs(mb=(200, 4)),
    params:
        settings=lambda w: stage(
            "test_words",
            seed=CONFIG["data_seed"],
            count=CONFIG["evaluation"]["test_words"],
            dictionary=plan.dictionary_format(w.pair),
        ),
    shell:
        "{STEP} experiments.bli_scores.test_words {log:q} --settings {params.settings:q}"
        " --corpus {input.corpus:q} --dictionary {input.dictionary:q} --out {output:q}"


rule score:
    input:
        model=RUN + "/model.safetensors",
        vectors=set_vectors,  # not read: a scored model should have its vector files
        corpus=rules.vocabulary.output[0],
        dictionaries=set_dictionaries,
        # A part of a set is scored on the whole set's test words.
        words=lambda w: expand(
            rules.test_words.output, set=w.set.partition(".")[0], pair=plan.pairs(w.set)
        ),
    output:
        WORK + "/scores/columns/{method}.{set}.seed{seed}.json",
    log:
        LOGS + "/score.{method}.{set}.seed{seed}.log",
    resources:
        **needs(mb=(500, 4)),
    params:
        settings=score_settings,
    shell:
        "{STEP} experiments.bli_scores.score {log:q} --settings {params.settings:q}"
        " --model {input.model:q} --corpus {input.corpus:q} --dictionaries {input.dictionaries:q}"
        " --test_words {input.words:q} --out {output:q}"


rule score_tuning:
    input:
        model=RUN + "/model.safetensors",
        dictionaries=set_dictionaries,
        words=barred_words,
        corpus=rules.vocabulary.output[0],
    output:
        WORK + "/scores/tuning/{method}.{set}.seed{seed}.json",
    log:
        LOGS + "/score_tuning.{method}.{set}.seed{seed}.log",
    resources:
        **needs(mb=(500, 4)),
    params:
        settings=score_settings,
    shell:
        "{STEP} experiments.bli_scores.score_tuning {log:q} --settings {params.settings:q}"
        " --model {input.model:q} --corpus {input.corpus:q} --dictionaries {input.dictionaries:q}"
        " --test_words {input.words:q} --out {output:q}"
