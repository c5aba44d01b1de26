# Input files: downloaded when missing, or generated for the demo.


rule download:
    input:
        plan.inputs(plan.sets) if plan.wants("table1", "curve") else [],
        plan.inputs(plan.table2_sets) if plan.wants("table2") else [],
        lambda w: genres.sources() if plan.wants("genres", "ranker") else [],
        TERM_FILES if plan.wants("terms") else [],
        GOLD_FILES if plan.wants("alignment") else [],
        systems.inputs() if plan.wants("table3", "table4", "figure3", "projections") else [],
        PRETRAINED_FILES if plan.wants("pretrained") else [],


rule fetch:
    output:
        "{path}",
    wildcard_constraints:
        path=one_of(plan.resources.missing),
    priority: 2
    localrule: True
    resources:
        **needs(mb=(100, 0), minutes=(60, 0)),
    params:
        settings=lambda w: json.dumps(plan.resources.source(w.path), sort_keys=True),
        # Not a `log:`, which would have to repeat the whole path.
        log=lambda w: f"{LOGS}/fetch.{Path(w.path).name}.log",
    shell:
        "{STEP} experiments.download.download {params.log:q} --settings {params.settings:q} --out {output:q}"


if plan.synthetic:

    from lexbridge.experiments.demo import FILES

    rule synthetic_data:
        output:
            [plan.data / name for name in FILES],
        log:
            LOGS + "/synthetic_data.log",
        localrule: True
        resources:
            **needs(),
        params:
            settings=lambda w: stage("synthetic_data", verses=CONFIG.synthetic_verses),
        shell:
            "{STEP} experiments.demo.write_corpus {log:q} --settings {params.settings:q} --folder {plan.data:q}"
