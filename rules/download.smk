# Input files: downloaded when missing, or generated for the demo.


rule download:
    """Fetch every missing input of `targets`, and do nothing else."""
    input:
        [plan.sources(table) for table in plan.wanted()],


rule fetch:
    """Download one file, and check it."""
    output:
        out="{path}",
    log:
        "<logs>/fetch.{path}.log",
    wildcard_constraints:
        path=one_of(plan.files.missing),
    priority: 2
    localrule: True
    conda:
        ENVIRONMENT
    params:
        **stage("fetch", plan.files.source),
    shell:
        step("experiments.download.download")


if plan.synthetic:

    from lexbridge.experiments.demo import FILES

    rule synthetic_data:
        """Generate the demo's corpora and dictionaries."""
        output:
            [plan.data / name for name in FILES],
        log:
            "<logs>/synthetic_data.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            **stage("synthetic_data", folder=plan.data, verses=CONFIG.synthetic_verses),
        shell:
            step("experiments.demo.write_corpus")
