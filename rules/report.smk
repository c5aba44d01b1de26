# The HTML page, and the tables as Markdown and LaTeX.


rule report_page:
    """One offline page with whatever has been built. It starts no training."""
    input:
        lambda wildcards: plan.shown(workflow.dag_settings.targets),
    output:
        out="<results>/report.html",
    log:
        "<logs>/report.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **stage(
            "report",
            "evaluation.csls_k",
            "sources",
            data=plan.data_kind,
            rows=plan.rows("columns"),
            columns=plan.columns,
            methods=plan.methods,
            systems=list(CONFIG.systems),
            shown_methods=plan.based_on(
                "lexbridge", "encoder_decoder", "sentence_id", "mnlm", "shared_lm", "xlm"
            ),
            seed=CONFIG.seeds[0],
        ),
    shell:
        step("experiments.results_page.results_page")


rule typeset:
    """Write a table as Markdown or LaTeX."""
    input:
        table="<results>/{table}.csv",
    output:
        out="<results>/{table}.{form}",
    log:
        "<logs>/{table}.{form}.log",
    wildcard_constraints:
        table=one_of(TABLES),
        form="md|tex",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **stage("report", data=plan.data_kind),
    shell:
        step("experiments.tables.typeset")
