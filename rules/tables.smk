# Wada et al.'s tables: each method in long form, and the tables that are joined from those.


def column_sets(w):
    return plan.table2_sets if w.kind == "ablations" else plan.sets


def column_runs(w):
    return [
        {"method": w.method, "language_set": name, "seed": seed}
        for name in column_sets(w)
        for seed in CONFIG.seeds
    ]


def of_runs(path):
    """The path for each run of a column. An ablation is scored as a column of Table 1 is."""
    return lambda w: [
        path.format(kind="tuning" if w.kind == "tuning" else "columns", **run)
        for run in column_runs(w)
    ]


rule column:
    input:
        scores=of_runs(WORK + "/scores/{kind}/{method}.{language_set}.seed{seed}.json"),
        training=of_runs(RESULTS + "/embeddings/{method}/{language_set}/seed{seed}/training.json"),
        sources=lambda w: plan.inputs(column_sets(w)),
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
            runs=column_runs(w),
            rows=plan.rows(column_sets(w)),
            tuning=w.kind == "tuning",
            recorded=plan.provenance(w.method, column_sets(w)),
        ),
    shell:
        "{STEP} experiments.bli_tables.column {log:q} --settings {params.settings:q}"
        " --scores {input.scores:q} --training {input.training:q} --sources {input.sources:q}"
        " --out {output.table:q}"


rule table1:
    input:
        columns=expand(RESULTS + "/columns/{method}.csv", method=plan.columns),
        sidecars=expand(RESULTS + "/columns/{method}.provenance.json", method=plan.columns),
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
            down="pair",
            across="method",
            row_names=[row["label"] for row in plan.rows(plan.sets)],
            column_names=plan.columns,
        ),
    shell:
        "{STEP} experiments.bli_tables.joined {log:q} --settings {params.settings:q}"
        " --columns {input.columns:q} --sidecars {input.sidecars:q}"
        " --out {output.table:q} --long {output.long:q}"


use rule table1 as table2 with:
    input:
        columns=expand(RESULTS + "/ablations/{method}.csv", method=plan.table2_rows),
        sidecars=expand(RESULTS + "/ablations/{method}.provenance.json", method=plan.table2_rows),
    output:
        table=RESULTS + "/table2.csv",
        long=RESULTS + "/table2_long.csv",
        sidecar=RESULTS + "/table2.provenance.json",
    log:
        LOGS + "/table2.log",
    params:
        settings=lambda w: stage(
            "table",
            down="method",
            across="language_set",
            row_names=plan.table2_rows,
            column_names=plan.table2_sets,
        ),


def of_curve(path):
    return [path.format(**run) for run in plan.curve()]


rule curve:
    input:
        scores=of_curve(WORK + "/scores/columns/{method}.{set}.seed{seed}.json"),
        training=of_curve(RESULTS + "/embeddings/{method}/{set}/seed{seed}/training.json"),
        sources=plan.inputs([run["language_set"] for run in plan.curve()]),
    output:
        table=RESULTS + "/curve.csv",
        sidecar=RESULTS + "/curve.provenance.json",
    log:
        LOGS + "/curve.log",
    localrule: True
    resources:
        **needs(),
    params:
        settings=lambda w: stage(
            "table",
            runs=plan.curve(),
            recorded={
                "curve": CONFIG.curve,
                "methods": {name: CONFIG.method(name) for name in CONFIG.curve.methods},
                "seeds": CONFIG.seeds,
                "synthetic_verses": CONFIG.synthetic_verses,
            },
        ),
    shell:
        "{STEP} experiments.bli_tables.curve {log:q} --settings {params.settings:q}"
        " --scores {input.scores:q} --training {input.training:q} --sources {input.sources:q}"
        " --out {output.table:q}"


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
            used={key: getattr(CONFIG, key) for key in ("methods", "fasttext", "translation")},
        ),
    shell:
        "{STEP} experiments.papers.hyperparameters {log:q} --settings {params.settings:q}"
        " --paper {input:q} --out {output:q}"
