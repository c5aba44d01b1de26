# Word alignments, scored on gold links, and the fitting of the link classifier.


rule link_examples:
    """Label the candidate links of a gold set."""
    input:
        files=data_files("gold_alignments.{gold}.files"),
    output:
        out="<work>/link_examples/{gold}.safetensors",
    log:
        "<logs>/link_examples.{gold}.log",
    conda:
        ENVIRONMENT
    params:
        **stage("link_fitting", settings=CONFIG.aligner, gold=setting("gold_alignments.{gold}")),
    shell:
        step("experiments.link_fitting.link_examples")


rule helfi_examples:
    """Label the candidate links of a book of HELFI."""
    input:
        files=data_files("link_classifier.helfi.{book}"),
    output:
        out="<work>/link_examples/helfi/{book}.safetensors",
    log:
        "<logs>/helfi_examples.{book}.log",
    conda:
        ENVIRONMENT
    params:
        **stage("link_fitting", settings=CONFIG.aligner),
    shell:
        step("experiments.link_fitting.helfi_examples")


rule link_classifier:
    """The weights of the aligner's link classifier, fitted again."""
    input:
        examples=expand("<work>/link_examples/{gold}.safetensors", gold=plan.link_examples()),
    output:
        out="<results>/link_classifier.json",
    log:
        "<logs>/link_classifier.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **stage("link_fitting", "link_classifier.fitting", sources=plan.link_credits),
    shell:
        step("experiments.link_fitting.link_classifier")


rule encode_gold:
    """Link a gold set's sentences by a pretrained encoder. It may have to be downloaded."""
    input:
        files=data_files("gold_alignments.{gold}.files"),
    output:
        out="<work>/encoded/{gold}.safetensors",
    log:
        "<logs>/encode_gold.{gold}.log",
    localrule: True
    conda:
        ENVIRONMENT
    threads: calls.threads
    params:
        **stage("encoder_links", "alignment_encoder", gold=setting("gold_alignments.{gold}")),
    shell:
        step("experiments.alignment_table.encode")


rule score_alignment:
    """Train an aligner, choose its options on the dev links, and score it on the test links."""
    input:
        files=data_files("gold_alignments.{gold}.files"),
        more=ask(more_gold_text),
        examples=each("<work>/link_examples/{other}.safetensors", other=plan.other_gold),
        encoded=ask(encoded_gold),
    output:
        out="<work>/scores/alignment/{gold}/{method}.json",
    log:
        "<logs>/score_alignment.{gold}.{method}.log",
    benchmark:
        "<benchmarks>/score_alignment.{gold}.{method}.tsv"
    wildcard_constraints:
        method=one_of(plan.aligners),
    conda:
        ENVIRONMENT
    params:
        **stage(
            "alignment",
            "link_classifier.fitting",
            settings=CONFIG.aligner,
            gold=setting("gold_alignments.{gold}"),
        ),
    shell:
        step("experiments.alignment_table.score")


rule alignment:
    """The alignment error rate of our aligner, eflomal and an encoder, on each gold set."""
    input:
        scores=expand(
            "<work>/scores/alignment/{gold}/{method}.json", gold=GOLD, method=plan.aligners
        ),
        sources=plan.sources("alignment"),
    output:
        out=report("<results>/alignment.csv", "captions/alignment.rst", "Alignments"),
        sidecar="<results>/alignment.provenance.json",
    log:
        "<logs>/alignment.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **stage("table", recorded=plan.provenance("alignment")),
    shell:
        step("experiments.alignment_table.table")
