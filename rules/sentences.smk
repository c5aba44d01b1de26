# Sentence alignment, scored against gold beads.


rule score_sentences:
    """Align a set's documents as `bitext` would, and by Gale and Church's method."""
    input:
        files=data_files("sentence_alignment.{name}.files"),
    output:
        out="<work>/scores/sentences/{name}.json",
    log:
        "<logs>/score_sentences.{name}.log",
    conda:
        ENVIRONMENT
    params:
        **stage(
            "sentence_alignment",
            settings=setting("sentence_alignment.{name}"),
            seed=CONFIG.data_seed,
        ),
    shell:
        step("experiments.sentence_table.score")


rule sentence_alignment:
    """Strict F1 of the sentence aligner, beside a baseline and published figures."""
    input:
        scores=expand("<work>/scores/sentences/{name}.json", name=CONFIG.sentence_alignment),
        sources=plan.sources("sentence_alignment"),
    output:
        out=report(
            "<results>/sentence_alignment.csv", "captions/sentence_alignment.rst", "Alignments"
        ),
        sidecar="<results>/sentence_alignment.provenance.json",
    log:
        "<logs>/sentence_alignment.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **stage("table", recorded=plan.provenance("sentence_alignment")),
    shell:
        step("experiments.sentence_table.table")
