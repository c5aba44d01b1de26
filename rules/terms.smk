# Terms, scored against glossaries.


rule score_terms:
    """Find a corpus's terms as `embed` would, and score them and a baseline's."""
    input:
        files=data_files("terms.corpora.{name}.text"),
        glossaries=data_files("terms.corpora.{name}.glossaries"),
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
