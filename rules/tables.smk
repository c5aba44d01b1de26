# Each method in long form, and the tables joined from those.


def sets_of(w):
    return plan.table2_sets if w.kind == "ablations" else plan.sets


def every_run(pattern):
    return lambda w: expand(
        pattern,
        set=sets_of(w),
        seed=CONFIG["seeds"],
        method=w.method,
        kind="tuning" if w.kind == "tuning" else "columns",
    )


rule column:
    input:
        scores=every_run(WORK + "/scores/{kind}/{method}.{set}.seed{seed}.json"),
        training=every_run(RUN + "/training.json"),
        sources=lambda w: plan.inputs(sets_of(w)),
    output:
        table=RESULTS + "/{kind}/{method}.csv",
        sidecar=RESULTS + "/{kind}/{method}.provenance.json",
    log:
        LOGS + "/{kind}.{method}.log",
    wildcard_constraints:
        kind="columns|ablations|tuning",
    localrule: True
    resources:
        **needs(),
    params:
        settings=lambda w: stage(
            "column",
            tuning=w.kind == "tuning",
            sets=sets_of(w),
            rows=plan.rows(sets_of(w)),
            provenance=plan.provenance(w.method, sets_of(w)),
        ),
    shell:
        "{STEP} experiments.lexicon_tables.column {log:q} --settings {params.settings:q}"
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
    localrule: True
    resources:
        **needs(),
    params:
        settings=lambda w: stage(
            "table",
            rows="pair",
            columns=plan.columns,
            by="method",
            order=[row["label"] for row in plan.rows(plan.sets)],
        ),
    shell:
        "{STEP} experiments.lexicon_tables.wide {log:q} --settings {params.settings:q}"
        " --columns {input.columns:q} --sidecars {input.sidecars:q}"
        " --out {output.table:q} --long {output.long:q} --sidecar {output.sidecar:q}"


use rule table1 as table2 with:
    input:
        columns=expand(rules.column.output.table, kind="ablations", method=plan.table2_rows),
        sidecars=expand(rules.column.output.sidecar, kind="ablations", method=plan.table2_rows),
    output:
        table=RESULTS + "/table2.csv",
        long=RESULTS + "/table2_long.csv",
        sidecar=RESULTS + "/table2.provenance.json",
    log:
        LOGS + "/table2.log",
    params:
        settings=lambda w: stage(
            "table",
            rows="method",
            columns=plan.table2_sets,
            by="language_set",
            order=plan.table2_rows,
        ),


rule hyperparameters:
    input:
        ROOT / "configs" / "paper.yaml",
    output:
        RESULTS + "/hyperparameters.csv",
    log:
        LOGS + "/hyperparameters.log",
    localrule: True
    resources:
        **needs(),
    params:
        settings=lambda w: stage(
            "hyperparameters",
            used={key: CONFIG[key] for key in ("methods", "fasttext", "translation")},
        ),
    shell:
        "{STEP} experiments.lexicon_tables.hyperparameters {log:q} --settings {params.settings:q}"
        " --paper {input:q} --out {output:q}"
