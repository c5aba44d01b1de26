# From a domain's files to its tokens, vocabularies and CBoW vectors.

from lexbridge.experiments.systems import roles
from lexbridge.formats.registry import files_in


rule read_domain:
    input:
        lambda w: list(systems.paths(w.domain).values()),
        lambda w: [file for path in systems.paths(w.domain).values() for file in files_in(path)],
    output:
        directory(WORK + "/domains/{domain}/text"),
    log:
        LOGS + "/read_domain.{domain}.log",
    priority: 1  # so that a faulty file shows before any training
    resources:
        **needs(mb=(300, 3), minutes=(1, 0.02)),
    params:
        settings=lambda w: stage("read_domain", **systems.reading(w.domain)),
        paths=lambda w: json.dumps(systems.paths(w.domain), sort_keys=True),
    shell:
        "{STEP} pipelines.domains.read {log:q} --settings {params.settings:q}"
        " --paths {params.paths:q} --out {output:q}"


rule tokenizer:
    input:
        lambda w: systems.tokenizer_model(w.side),
    output:
        directory(WORK + "/tokenizers/{side}"),
    log:
        LOGS + "/tokenizer.{side}.log",
    localrule: True
    resources:
        **needs(mb=(100, 1)),
    params:
        settings=lambda w: stage(
            "tokenizer", language=w.side, text=CONFIG.translation.text_of(w.side)
        ),
    shell:
        "{STEP} pipelines.domains.tokenizer {log:q} --settings {params.settings:q}"
        " --model {input:q} --out {output:q}"


rule tokenize_domain:
    input:
        text=WORK + "/domains/{domain}/text",
        tokenizer=lambda w: systems.tokenizer(w.side),
    output:
        directory(WORK + "/domains/{domain}/tokens/{side}"),
    log:
        LOGS + "/tokenize_domain.{domain}.{side}.log",
    resources:
        **needs(mb=(1000, 1), minutes=(1, 0.05)),
    params:
        settings=lambda w: stage("tokenize_domain", language=w.side, needs_words=not systems.given),
    shell:
        "{STEP} pipelines.domains.tokenize {log:q} --settings {params.settings:q}"
        " --text {input.text:q} --tokenizer {input.tokenizer:q} --out {output:q}"


rule units:
    input:
        lambda w: [systems.tokens(role, w.side) for role in roles(w.text)],
    output:
        directory(WORK + "/units/{text}.{level}.{size}/{side}"),
    log:
        LOGS + "/units.{text}.{level}.{size}.{side}.log",
    wildcard_constraints:
        text="source|target|both",
        size=r"\d+",
    resources:
        **needs(mb=lambda w, input: costs.units_mb(w.level, megabytes(input)), minutes=(1, 0.05)),
    params:
        settings=lambda w: stage(
            "units", level=w.level, size=int(w.size), **systems.learning_units(w.text, w.side)
        ),
    shell:
        "{STEP} pipelines.domains.units {log:q} --settings {params.settings:q}"
        " --tokens {input:q} --out {output:q}"
