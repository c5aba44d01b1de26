# Wada et al.'s tables: each method in long form, and the tables that are joined from those.


rule column:
    """Gather one method's scores. An ablation is scored as a column of Table 1 is."""
    input:
        scores=each(
            "<work>/scores/{kind}/{method}.{run.trained_on}.seed{run.seed}.json",
            kind=lambda table: table.replace("ablations", "columns"),
            run=plan.runs,
        ),
        training=each(
            "<results>/embeddings/{run.method}/{run.trained_on}/seed{run.seed}/training.json",
            run=plan.runs,
        ),
        sources=ask(plan.sources),
    output:
        out="<results>/{table}/{method}.csv",
        sidecar="<results>/{table}/{method}.provenance.json",
    log:
        "<logs>/{table}.{method}.log",
    wildcard_constraints:
        table="columns|ablations|tuning",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **stage("column", runs=plan.runs, rows=plan.rows, recorded=plan.provenance),
    shell:
        step("experiments.bli_tables.column")


rule table1:
    """Wada et al.'s Table 1: P@1 of each method on each language pair."""
    input:
        columns=expand("<results>/columns/{method}.csv", method=plan.columns),
        sidecars=expand("<results>/columns/{method}.provenance.json", method=plan.columns),
    output:
        out=report("<results>/table1.csv", "captions/table1.rst", "Lexicons"),
        long="<results>/table1_long.csv",
        sidecar="<results>/table1.provenance.json",
    log:
        "<logs>/table1.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **stage(
            "table",
            down="pair",
            across="method",
            row_names=[row.label for row in plan.rows("columns")],
            column_names=plan.columns,
        ),
    shell:
        step("experiments.bli_tables.joined")


use rule table1 as table2 with:
    """Wada et al.'s Table 2: mean P@1 of the encoder-decoder and of each ablation."""
    input:
        columns=expand("<results>/ablations/{method}.csv", method=plan.ablations),
        sidecars=expand("<results>/ablations/{method}.provenance.json", method=plan.ablations),
    output:
        out=report("<results>/table2.csv", "captions/table2.rst", "Lexicons"),
        long="<results>/table2_long.csv",
        sidecar="<results>/table2.provenance.json",
    log:
        "<logs>/table2.log",
    localrule: True
    params:
        **stage(
            "table",
            down="method",
            across="language_set",
            row_names=plan.ablations,
            column_names=plan.sets("ablations"),
        ),


rule curve:
    """P@1 against the number of training verses."""
    input:
        scores=expand(
            "<work>/scores/columns/{run.method}.{run.trained_on}.seed{run.seed}.json",
            run=plan.runs("curve"),
        ),
        training=expand(
            "<results>/embeddings/{run.method}/{run.trained_on}/seed{run.seed}/training.json",
            run=plan.runs("curve"),
        ),
        sources=plan.sources("curve"),
    output:
        out=report("<results>/curve.csv", "captions/curve.rst", "Lexicons"),
        sidecar="<results>/curve.provenance.json",
    log:
        "<logs>/curve.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **stage("table", runs=plan.runs("curve"), recorded=plan.provenance("curve")),
    shell:
        step("experiments.bli_tables.curve")


rule hyperparameters:
    """Each setting of this run beside the papers' value."""
    input:
        paper=ROOT / "configs" / "paper.yaml",
    output:
        out=report("<results>/hyperparameters.csv", "captions/hyperparameters.rst", "Settings"),
    log:
        "<logs>/hyperparameters.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **stage(
            "hyperparameters",
            used=CONFIG.model_dump(include={"methods", "fasttext", "translation"}),
        ),
    shell:
        step("experiments.papers.hyperparameters")
