# From a domain's files to its tokens, vocabularies and CBoW vectors.


rule read_domain:
    """Read a domain's pairs, and hold out the dev and test sets that it lacks."""
    input:
        ask(plan.domain_files),
    output:
        out=directory("<work>/domains/{domain}/text"),
    log:
        "<logs>/read_domain.{domain}.log",
    priority: 1  # so that a faulty file shows before any training
    conda:
        ENVIRONMENT
    params:
        **stage("read_domain", plan.reading, "translation.held_out", seed=CONFIG.data_seed),
    shell:
        step("pipelines.domains.read")


rule tokenizer:
    """Save a language's word tokenizer, as a model folder holds it."""
    input:
        model=ask(plan.word_tokenizer_model),
    output:
        out=directory("<work>/tokenizers/{language}"),
    log:
        "<logs>/tokenizer.{language}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **stage("tokenizer", text=TRANSLATION.text_of),
    shell:
        step("pipelines.domains.tokenizer")


rule tokenize_domain:
    """Split one side of a domain into words, and learn its truecasing."""
    input:
        text="<work>/domains/{domain}/text",
        tokenizer=ask(word_tokenizer),
    output:
        out=directory("<work>/domains/{domain}/tokens/{language}"),
    log:
        "<logs>/tokenize_domain.{domain}.{language}.log",
    conda:
        ENVIRONMENT
    params:
        **stage("tokenize_domain", needs_words=not plan.given_model),
    shell:
        step("pipelines.domains.tokenize")


rule units:
    """Learn a vocabulary of words or subwords, and its CBoW vectors."""
    input:
        tokens=each("<work>/domains/{domain}/tokens/{language}", domain=plan.domains_of),
    output:
        out=directory("<work>/units/{text}.{level}.{size}/{language}"),
    log:
        "<logs>/units.{text}.{level}.{size}.{language}.log",
    benchmark:
        "<benchmarks>/units.{text}.{level}.{size}.{language}.tsv"
    wildcard_constraints:
        text="source|target|both",
    conda:
        ENVIRONMENT
    resources:
        **needs(costs.units),
    params:
        **stage("units", plan.learning_units, seed=CONFIG.data_seed),
    shell:
        step("pipelines.domains.units")
