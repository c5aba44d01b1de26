# The HTML page, and the tables as Markdown and LaTeX.

TABLES = ["table1", "table2", "table3", "table4", "figure3", "projections", "alignment", "curve"]
TABLES += ["corpus_stats", "hyperparameters", "genres", "terms", "pretrained"]


def other_targets(w):
    """What this run was asked for besides the page, which therefore comes last."""
    asked = set(workflow.dag_settings.targets or ["all"])
    files = {f"{RESULTS}/{name}" for name in CONFIG.targets} if "all" in asked else set()
    files |= {path for path in asked if path.startswith(f"{RESULTS}/")}
    return sorted(files - {RESULTS + "/report.html"})


def already_built(w):
    """Under paths that no rule makes, so that a stale table is shown and not rebuilt."""
    coming = {Path(path).stem for path in other_targets(w)}
    paths = [plan.results / f"{name}.csv" for name in TABLES if name not in coming]
    paths += [] if "table1" in coming else plan.results.glob("columns/*.csv")
    aliases = (Path(LOGS, "..", path.relative_to(plan.results)) for path in paths)
    return sorted(str(path) for path in aliases if path.exists() and path.stem not in coming)


rule report_page:
    input:
        other_targets,
        already_built,
    output:
        RESULTS + "/report.html",
    log:
        LOGS + "/report.log",
    localrule: True
    resources:
        **needs(mb=(600, 0), minutes=(2, 0)),
    params:
        settings=lambda w: stage(
            "report",
            data=DATA,
            rows=plan.rows(plan.sets),
            columns=plan.columns,
            methods=plan.methods,
            systems=list(CONFIG.systems),
            shown_methods=plan.based_on("lexbridge")
            + plan.based_on("encoder_decoder")
            + plan.based_on("sentence_id", "mnlm", "shared_lm", "xlm"),
            seed=CONFIG.seeds[0],
            csls_k=CONFIG.evaluation.csls_k,
        ),
    shell:
        "{STEP} experiments.results_page.results_page {log:q} --settings {params.settings:q} --out {output:q}"


rule typeset:
    input:
        RESULTS + "/{table}.csv",
    output:
        RESULTS + "/{table}.{form}",
    log:
        LOGS + "/{table}.{form}.log",
    wildcard_constraints:
        table=one_of(TABLES),
        form="md|tex",
    localrule: True
    resources:
        **needs(),
    params:
        settings=lambda w: stage("report", data=DATA),
    shell:
        "{STEP} experiments.tables.typeset {log:q} --settings {params.settings:q}"
        " --table {input:q} --out {output:q}"
