# Each language's own vectors, and the methods that map them into one space.

from lexbridge.experiments.plan import MAPPINGS

SPACE = WORK + "/monolingual/{set}/{language}/seed{seed}"


def spaces(name):
    return lambda w: [
        f"{SPACE}/{name}".format(set=plan.first_with_text(w.set, code), language=code, seed=w.seed)
        for code in plan.languages(w.set)
    ]


def map_minutes(w, input):
    own = plan.method(w.method)[1]
    starts = own.get("seed_words")
    searches = len(starts) if isinstance(starts, list) else 1
    return 2 + 0.1 * searches * megabytes(input.spaces) * max(1, own.get("words", 0) / 2000) ** 2


rule monolingual:
    input:
        corpus=rules.vocabulary.output[0],
        given=lambda w: plan.given_vectors(w.language),
    output:
        model=SPACE + "/model.safetensors",
        record=SPACE + "/training.json",
    log:
        LOGS + "/monolingual.{set}.{language}.seed{seed}.log",
    resources:
        **needs(
            mb=(400, 4),
            minutes=lambda w, input: 0.02
            * CONFIG["fasttext"]["epochs"]
            * megabytes([input.corpus])
            + 0.01 * megabytes(input.given),
        ),
    params:
        settings=lambda w: stage(
            "monolingual", language=w.language, seed=int(w.seed), **plan.monolingual(w.language)
        ),
    shell:
        "{STEP} stages.mapping.monolingual {log:q} --settings {params.settings:q}"
        " --corpus {input.corpus:q} --given {input.given:q}"
        " --model {output.model:q} --record {output.record:q}"


rule map:
    input:
        corpus=rules.vocabulary.output[0],
        spaces=spaces("model.safetensors"),
        records=spaces("training.json"),
        dictionaries=lambda w: list(map(plan.dictionary, plan.supervision(w.method, w.set))),
        barred=lambda w: barred_words(w) if plan.supervision(w.method, w.set) else [],
    output:
        model=RUN + "/model.safetensors",
        record=RUN + "/training.json",
    log:
        LOGS + "/map.{method}.{set}.seed{seed}.log",
    wildcard_constraints:
        method=one_of(plan.based_on(*MAPPINGS)),
    resources:
        **needs(mb=(500, 5), minutes=map_minutes),
    params:
        settings=lambda w: stage(
            base(w),
            seed=int(w.seed),
            pivot=plan.pivot(w.set),
            pairs=[(p, plan.dictionary_format(p)) for p in plan.supervision(w.method, w.set)],
            **plan.training(w.method, w.set),
        ),
    shell:
        "{STEP} stages.mapping.into_pivot {log:q} --settings {params.settings:q} --corpus {input.corpus:q}"
        " --spaces {input.spaces:q} --records {input.records:q}"
        " --dictionaries {input.dictionaries:q} --test_words {input.barred:q}"
        " --model {output.model:q} --record {output.record:q}"
