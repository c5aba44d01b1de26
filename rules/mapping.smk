# Each language's vectors apart, and the methods that map them into one space.

from lexbridge.pipelines.vectors import vector_source


def spaces(name):
    return lambda w: [
        f"{WORK}/monolingual/{plan.first_with_text(w.set, code)}/{code}/seed{w.seed}/{name}"
        for code in plan.languages(w.set)
    ]


def supervision(w):
    """The pairs whose dictionaries a mapping learns from."""
    pairs = plan.pairs(w.set) if entry(w).supervised else []
    return [pair for pair in pairs if plan.pivot(w.set) in pair.split("-")]


rule monolingual:
    input:
        corpus=WORK + "/sets/{set}/corpus.safetensors",
        given=lambda w: plan.given_vectors(w.language),
    output:
        model=WORK + "/monolingual/{set}/{language}/seed{seed}/model.safetensors",
        record=WORK + "/monolingual/{set}/{language}/seed{seed}/training.json",
    log:
        LOGS + "/monolingual.{set}.{language}.seed{seed}.log",
    resources:
        **needs(
            mb=(400, 4),
            minutes=lambda w, input: 0.02 * CONFIG.fasttext.epochs * megabytes([input.corpus])
            + 0.01 * megabytes(input.given),
        ),
    params:
        settings=lambda w: stage(
            "monolingual",
            language=w.language,
            source=vector_source(CONFIG, w.language),
            seed=int(w.seed),
        ),
    shell:
        "{STEP} experiments.vectors.monolingual {log:q} --settings {params.settings:q}"
        " --corpus {input.corpus:q} --given {input.given:q}"
        " --model {output.model:q} --record {output.record:q}"


rule map:
    input:
        corpus=WORK + "/sets/{set}/corpus.safetensors",
        spaces=spaces("model.safetensors"),
        records=spaces("training.json"),
        dictionaries=lambda w: list(map(plan.dictionary, supervision(w))),
        test_words=lambda w: test_words_of_all_pairs(w) if supervision(w) else [],
    output:
        model=RESULTS + "/embeddings/{method}/{set}/seed{seed}/model.safetensors",
        record=RESULTS + "/embeddings/{method}/{set}/seed{seed}/training.json",
    log:
        LOGS + "/map.{method}.{set}.seed{seed}.log",
    wildcard_constraints:
        method=one_of(plan.of_kind("mapping")),
    resources:
        **needs(
            mb=(500, 5),
            minutes=lambda w, input: costs.mapping_minutes(
                CONFIG.method(w.method), megabytes(input.spaces)
            ),
        ),
    params:
        settings=lambda w: stage(
            CONFIG.base_of(w.method),
            method=ConfiguredMethod.of(CONFIG, w.method, w.set),
            pivot=plan.pivot(w.set),
            seed=int(w.seed),
            formats=list(map(dictionary_format, supervision(w))),
        ),
    shell:
        "{STEP} experiments.vectors.into_pivot {log:q} --settings {params.settings:q} --corpus {input.corpus:q}"
        " --spaces {input.spaces:q} --records {input.records:q}"
        " --dictionaries {input.dictionaries:q} --test_words {input.test_words:q}"
        " --model {output.model:q} --record {output.record:q}"
