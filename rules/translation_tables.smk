# Sato et al.'s tables and figure.


def of_cells(path, trained=False):
    """The path for each model of a table, or with `trained` for each but a model that was given."""
    return lambda w: [
        path.format(part="dev" if w.table == "projections" else "test", **cell._asdict())
        for cell in systems.cells(w.table)
        if not (trained and systems.given and cell.system == BASE)
    ]


def example_cells():
    level, seed = CONFIG.table4.level, CONFIG.seeds[0]
    names = dict.fromkeys(cell.system for cell in systems.cells("table3", [level]))
    return [systems.cell(name, level, seed) for name in names]


rule translation_long:
    input:
        scores=of_cells(
            RESULTS + "/translation/{system}/{level}/{pairs}/seed{seed}/{part}.scores.json"
        ),
        translations=of_cells(
            RESULTS + "/translation/{system}/{level}/{pairs}/seed{seed}/{part}.txt"
        ),
        training=of_cells(
            RESULTS + "/translation/{system}/{level}/{pairs}/seed{seed}/training.json",
            trained=True,
        ),
        text=systems.text("target"),
        tokenizer=systems.tokenizer(systems.languages[1]),
        sources=systems.inputs(),
    output:
        table=RESULTS + "/{table}_long.csv",
        sidecar=RESULTS + "/{table}.provenance.json",
    log:
        LOGS + "/{table}_long.log",
    wildcard_constraints:
        table="table3|figure3|projections",
    resources:
        **needs(mb=(1500, 0)),
    params:
        settings=lambda w: stage(
            "translation_table",
            cells=systems.cells(w.table),
            recorded=systems.provenance(w.table),
        ),
    shell:
        "{STEP} experiments.translation_tables.long_form {log:q} --settings {params.settings:q}"
        " --scores {input.scores:q} --translations {input.translations:q} --training {input.training:q}"
        " --text {input.text:q} --tokenizer {input.tokenizer:q} --sources {input.sources:q}"
        " --out {output.table:q}"


rule translation_table:
    input:
        RESULTS + "/{table}_long.csv",
    output:
        RESULTS + "/{table}.csv",
    log:
        LOGS + "/{table}.log",
    wildcard_constraints:
        table="table3|projections",
    localrule: True
    resources:
        **needs(),
    params:
        settings=lambda w: stage("translation_table", levels=systems.levels(w.table)),
    shell:
        "{STEP} experiments.translation_tables.wide_form {log:q} --settings {params.settings:q}"
        " --long {input:q} --out {output:q}"


rule figure3:
    input:
        RESULTS + "/figure3_long.csv",
    output:
        table=RESULTS + "/figure3.csv",
        picture=RESULTS + "/figure3.png",
    log:
        LOGS + "/figure3.log",
    localrule: True
    resources:
        **needs(),
    params:
        settings=lambda w: stage(
            "translation_table",
            title=f"{' to '.join(systems.domains.values())}, {CONFIG.figure3.level} level"
            + (" (synthetic data)" if plan.synthetic else ""),
            systems=list(CONFIG.systems),
        ),
    shell:
        "{STEP} experiments.translation_tables.figure3 {log:q} --settings {params.settings:q}"
        " --long {input:q} --table {output.table:q} --picture {output.picture:q}"


if not systems.given:  # both compare the target domain with the source domain's text

    rule table4:
        input:
            text=systems.text("target"),
            tokenizers=[systems.tokenizer(code) for code in systems.languages],
            known=tokens_of("source"),
            translations=[
                RESULTS + f"/translation/{system}/{level}/{pairs}/seed{seed}/test.txt"
                for system, level, pairs, seed in example_cells()
            ],
        output:
            RESULTS + "/table4.csv",
        log:
            LOGS + "/table4.log",
        resources:
            **needs(mb=(1000, 0.5)),
        params:
            settings=lambda w: stage(
                "translation_table",
                systems=[cell.system for cell in example_cells()],
                examples=CONFIG.table4.examples,
                seed=CONFIG.data_seed,
                data=DATA,
            ),
        shell:
            "{STEP} experiments.translation_tables.table4 {log:q} --settings {params.settings:q}"
            " --text {input.text:q} --tokenizers {input.tokenizers:q} --known {input.known:q}"
            " --translations {input.translations:q} --out {output:q}"

    rule corpus_stats:
        input:
            texts=[systems.text("source"), systems.text("target")],
            tokens=tokens_of("source", "target"),
        output:
            RESULTS + "/corpus_stats.csv",
        log:
            LOGS + "/corpus_stats.log",
        resources:
            **needs(mb=(300, 0.5)),
        params:
            settings=lambda w: stage(
                "translation_table",
                domains=list(systems.domains.values()),
                languages=systems.languages,
                pairs=CONFIG.translation.pairs,
                data=DATA,
            ),
        shell:
            "{STEP} experiments.translation_tables.corpus_stats {log:q} --settings {params.settings:q}"
            " --texts {input.texts:q} --tokens {input.tokens:q} --out {output:q}"
