# Each method in long form, and the tables joined from those.


def every_run(pattern):
    return lambda w: expand(pattern, set=plan.sets, seed=CONFIG["seeds"], **w)


rule column:
    input:
        scores=every_run(WORK + "/scores/{kind}/{method}.{set}.seed{seed}.json"),
        training=every_run(RUN + "/training.json"),
        sources=plan.inputs(),
    output:
        table=RESULTS + "/{kind}/{method}.csv",
        sidecar=RESULTS + "/{kind}/{method}.provenance.json",
    log:
        LOGS + "/{kind}.{method}.log",
    wildcard_constraints:
        kind="columns|tuning",
    params:
        settings=lambda w: stage(
            "column",
            tuning=w.kind == "tuning",
            sets=plan.sets,
            rows=plan.rows(),
            provenance=plan.provenance(w.method),
        ),
    shell:
        "{STEP} tables.column {log:q} --settings {params.settings:q}"
        " --scores {input.scores:q} --training {input.training:q} --sources {input.sources:q}"
        " --out {output.table:q} --sidecar {output.sidecar:q}"


rule table1:
    input:
        columns=expand(rules.column.output.table, kind="columns", method=plan.columns),
        sidecars=expand(rules.column.output.sidecar, kind="columns", method=plan.columns),
    output:
        table=RESULTS + "/table1.csv",
        long=RESULTS + "/table1_long.csv",
        sidecar=RESULTS + "/table1.provenance.json",
    log:
        LOGS + "/table1.log",
    params:
        settings=lambda w: stage("table", columns=plan.columns),
    shell:
        "{STEP} tables.table1 {log:q} --settings {params.settings:q}"
        " --columns {input.columns:q} --sidecars {input.sidecars:q}"
        " --out {output.table:q} --long {output.long:q} --sidecar {output.sidecar:q}"


rule hyperparameters:
    input:
        ROOT / "configs" / "paper.yaml",
    output:
        RESULTS + "/hyperparameters.csv",
    log:
        LOGS + "/hyperparameters.log",
    params:
        settings=lambda w: stage(
            "hyperparameters", used={key: CONFIG[key] for key in ("methods", "translation")}
        ),
    shell:
        "{STEP} tables.hyperparameters {log:q} --settings {params.settings:q}"
        " --paper {input:q} --out {output:q}"
