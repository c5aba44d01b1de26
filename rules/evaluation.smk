# Test words, and each run's scores.


def set_dictionaries(w):
    return [plan.dictionary(pair) for pair in plan.pairs(w.set)]


def dictionary_format(pair):
    return {"pair": pair.split("-"), **plan.dictionary_format(pair)}


def test_words_of_all_pairs(w):
    return [f"{WORK}/sets/{name}/test_words/{pair}.txt" for name, pair in plan.sibling_pairs(w.set)]


def score_settings(w):
    return stage(
        "score",
        method=CONFIG.base_of(w.method),
        csls_k=CONFIG.evaluation.csls_k,
        formats=list(map(dictionary_format, plan.pairs(w.set))),
    )


rule test_words:
    input:
        corpus=WORK + "/sets/{set}/corpus.safetensors",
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
            count=CONFIG.evaluation.test_words,
            seed=CONFIG.data_seed,
            form=dictionary_format(w.pair),
        ),
    shell:
        "{STEP} experiments.bli_scores.test_words {log:q} --settings {params.settings:q}"
        " --corpus {input.corpus:q} --dictionary {input.dictionary:q} --out {output:q}"


rule score:
    input:
        model=RESULTS + "/embeddings/{method}/{set}/seed{seed}/model.safetensors",
        # These are not read, but a scored model should have its vector files.
        vectors=lambda w: [
            f"{RESULTS}/embeddings/{w.method}/{w.set}/seed{w.seed}/{language}.vec"
            for language in plan.languages(w.set)
            if entry(w).has_vectors
        ],
        corpus=WORK + "/sets/{set}/corpus.safetensors",
        dictionaries=set_dictionaries,
        # A part of a set is scored on the whole set's test words.
        words=lambda w: [
            f"{WORK}/sets/{w.set.partition('.')[0]}/test_words/{pair}.txt"
            for pair in plan.pairs(w.set)
        ],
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
        model=RESULTS + "/embeddings/{method}/{set}/seed{seed}/model.safetensors",
        dictionaries=set_dictionaries,
        words=test_words_of_all_pairs,
        corpus=WORK + "/sets/{set}/corpus.safetensors",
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
