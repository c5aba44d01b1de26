# Sato et al.'s tables and figure.


rule translation_long:
    """Gather the scores of a table's models, and test their margins over fine-tuning."""
    input:
        scores=each(
            "<results>/translation/{cell.folder}/{part}.scores.json",
            cell=plan.cells,
            part=plan.scored_part,
        ),
        translations=each(
            "<results>/translation/{cell.folder}/{part}.txt",
            cell=plan.cells,
            part=plan.scored_part,
        ),
        training=each("<results>/translation/{cell.folder}/training.json", cell=plan.trained_cells),
        text=TARGET_TEXT,
        tokenizer=word_tokenizer(plan.sides[1]),
        sources=ask(plan.sources),
    output:
        out="<results>/{table}_long.csv",
        sidecar="<results>/{table}.provenance.json",
    log:
        "<logs>/{table}_long.log",
    wildcard_constraints:
        table="table3|figure3|projections|spaces",
    conda:
        ENVIRONMENT
    params:
        **stage("translation_table", cells=plan.cells, recorded=plan.provenance),
    shell:
        step("experiments.translation_tables.long_form")


rule table3:
    """Sato et al.'s Table 3: BLEU of each way to adapt a translation model."""
    input:
        long="<results>/table3_long.csv",
    output:
        out=report("<results>/table3.csv", "captions/table3.rst", "Translation"),
    log:
        "<logs>/table3.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **stage("translation_table", levels=plan.levels("table3")),
    shell:
        step("experiments.translation_tables.wide_form")


use rule table3 as projections with:
    """BLEU on the dev set of each way to give a new vocabulary its rows."""
    input:
        long="<results>/projections_long.csv",
    output:
        out=report("<results>/projections.csv", "captions/projections.rst", "Translation"),
    log:
        "<logs>/projections.log",
    localrule: True
    params:
        **stage("translation_table", levels=plan.levels("projections")),


rule figure3:
    """Sato et al.'s Figure 3: BLEU against the number of in-domain pairs."""
    input:
        long="<results>/figure3_long.csv",
    output:
        table="<results>/figure3.csv",
        picture=report("<results>/figure3.png", "captions/figure3.rst", "Translation"),
    log:
        "<logs>/figure3.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **stage(
            "translation_table",
            "figure3.level",
            domains=list(plan.domains.values()),
            data=plan.data_kind,
            systems=list(CONFIG.systems),
        ),
    shell:
        step("experiments.translation_tables.figure3")


if not plan.given_model:  # these need the source domain's text

    rule compare_spaces:
        """Measure how far a source model's tables are from a rotation of a system's CBoW vectors."""
        input:
            units=ask(vocabularies),
            base=ask(base_weights),
            base_units=ask(base_vocabularies),
        output:
            out="<work>/spaces/{system}.{level}.seed{seed}.json",
        log:
            "<logs>/compare_spaces.{system}.{level}.seed{seed}.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            **stage("translation_table"),
        shell:
            step("experiments.translation_steps.compare_spaces")

    rule spaces:
        """BLEU of the linear map and of LLM, by how the source model's tables started."""
        input:
            long="<results>/spaces_long.csv",
            distances=expand(
                "<work>/spaces/{cell.system}.{cell.level}.seed{cell.seed}.json",
                cell=plan.cells("spaces"),
            ),
        output:
            out=report("<results>/spaces.csv", "captions/spaces.rst", "Translation"),
        log:
            "<logs>/spaces.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            **stage(
                "translation_table",
                bases={name: CONFIG.systems[name].base for name in CONFIG.spaces.systems},
            ),
        shell:
            step("experiments.translation_tables.spaces")

    rule table4:
        """Sato et al.'s Table 4: translations of sentences with terms that are new."""
        input:
            text=TARGET_TEXT,
            tokenizers=list(map(word_tokenizer, plan.sides)),
            known=domain_tokens("source"),
            translations=expand(
                "<results>/translation/{cell.folder}/test.txt", cell=plan.cells("table4")
            ),
        output:
            out=report("<results>/table4.csv", "captions/table4.rst", "Translation"),
        log:
            "<logs>/table4.log",
        conda:
            ENVIRONMENT
        params:
            **stage(
                "translation_table",
                "table4.examples",
                systems=[cell.system for cell in plan.cells("table4")],
                seed=CONFIG.data_seed,
                data=plan.data_kind,
            ),
        shell:
            step("experiments.translation_tables.table4")

    rule corpus_stats:
        """Each domain's pairs, word types and shared types."""
        input:
            texts=expand("<work>/domains/{domain}/text", domain=plan.domains.values()),
            tokens=domain_tokens("both"),
        output:
            out=report("<results>/corpus_stats.csv", "captions/corpus_stats.rst", "Translation"),
        log:
            "<logs>/corpus_stats.log",
        conda:
            ENVIRONMENT
        params:
            **stage(
                "translation_table",
                "translation.pairs",
                domains=list(plan.domains.values()),
                languages=plan.sides,
                data=plan.data_kind,
            ),
        shell:
            step("experiments.translation_tables.corpus_stats")
