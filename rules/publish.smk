# A lexicon folder, as `lexbridge embed` hands it over.


def of_languages(pattern):
    return lambda w: expand(pattern, language=plan.languages(w.set))


def first_seed(pattern):
    return lambda w: expand(pattern, seed=CONFIG.seeds[0], language=plan.languages(w.set), **w)


rule lexicon_folder:
    input:
        model=lambda w: first_seed(RUN + "/model.safetensors")(w)[0],
        record=lambda w: first_seed(RUN + "/training.json")(w)[0],
        aligners=rules.aligners.output.model,
        corpus=rules.all_words.output[0],
        split=rules.split.output.split,
        sentences=of_languages(rules.read.output[0]),
        tokenizers=of_languages(rules.tokenize.output.model),
        faults=rules.split.output.faults,
    output:
        directory(RESULTS + "/lexicons/{method}/{set}"),
    log:
        LOGS + "/lexicon_folder.{method}.{set}.log",
    resources:
        **needs(mb=(300, 5), minutes=(1, 0.02)),
    params:
        settings=lambda w: stage(
            "publish",
            method=w.method,
            languages=[
                (code, CONFIG.languages[code].tokenizing) for code in plan.languages(w.set)
            ],
            csls_k=CONFIG.evaluation.csls_k,
        ),
    shell:
        "{STEP} experiments.lexicons.folder {log:q} --settings {params.settings:q} --model {input.model:q}"
        " --aligners {input.aligners:q} --corpus {input.corpus:q}"
        " --split {input.split:q} --sentences {input.sentences:q} --tokenizers {input.tokenizers:q}"
        " --record {input.record:q} --faults {input.faults:q} --out {output:q}"
