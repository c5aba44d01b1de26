# The models that are fitted on labels, and terms scored against glossaries.


rule everyday_english:
    """How common English words are in a general text, and how it uses them."""
    input:
        archive=plan.files.path(CONFIG.labels.everyday_english.archive),
    output:
        out="<results>/everyday_english.json",
    log:
        "<logs>/everyday_english.log",
    conda:
        ENVIRONMENT
    params:
        **stage(
            "everyday_english",
            "labels.everyday_english.member",
            sources=plan.credits([CONFIG.labels.everyday_english.archive]),
        ),
    shell:
        step("experiments.labelled.everyday_english")


rule fit_labelled:
    """The weights of function words, termhood and stems, fitted again on their labels."""
    input:
        files=ask(plan.labelled_files),
        labels=sorted((ROOT / "configs" / "labels").glob("*.tsv")),
    output:
        function_words="<results>/function_words.json",
        termhood="<results>/termhood.json",
        stems="<results>/stems.json",
    log:
        "<logs>/fit_labelled.log",
    conda:
        ENVIRONMENT
    params:
        **stage(
            "fit_labelled",
            "language_defaults.tokenizing",
            "aligner",
            "labels.fitting",
            corpora=plan.labelled,
            sources=plan.labelled_credits,
            seed=CONFIG.data_seed,
        ),
    shell:
        step("experiments.labelled.fit")


use rule fit_labelled as fit_labelled_without with:
    """Fit them on the labels of all genres but one."""
    output:
        function_words="<work>/labelled/without_{genre}/function_words.json",
        termhood="<work>/labelled/without_{genre}/termhood.json",
        stems="<work>/labelled/without_{genre}/stems.json",
    log:
        "<logs>/fit_labelled.without_{genre}.log",


rule score_terms:
    """Find a corpus's terms as `embed` would, and score them and a baseline's."""
    input:
        files=data_files("terms.corpora.{name}.text"),
        glossaries=data_files("terms.corpora.{name}.glossaries"),
        weights=ask(weights_without_genre),
    output:
        out="<work>/scores/terms/{name}.json",
    log:
        "<logs>/score_terms.{name}.log",
    conda:
        ENVIRONMENT
    params:
        **stage(
            "terms",
            "terms.corpora.{name}.languages",
            "language_defaults.tokenizing",
            "aligner",
            "terms.first",
            seed=CONFIG.data_seed,
        ),
    shell:
        step("experiments.term_table.score")


rule terms:
    """How many of a glossary's terms are found and translated right."""
    input:
        scores=expand("<work>/scores/terms/{name}.json", name=CONFIG.terms.corpora),
        sources=plan.sources("terms"),
    output:
        out=report("<results>/terms.csv", "captions/terms.rst", "Lexicons"),
        sidecar="<results>/terms.provenance.json",
    log:
        "<logs>/terms.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **stage("table", recorded=plan.provenance("terms")),
    shell:
        step("experiments.term_table.table")
