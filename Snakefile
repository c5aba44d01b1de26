# From download to the papers' tables. `snakemake --list-target-rules` describes them.

import sys
from pathlib import Path

from lexbridge.errors import LexbridgeError
from lexbridge.experiments import job
from lexbridge.experiments.plan import Plan
from lexbridge.pipelines.configuration import load_config

ROOT = Path(str(workflow.current_basedir))


configfile: ROOT / "config.yaml"


report: "rules/captions/workflow.rst"


# This merges the defaults too, since a module's `configfile` is skipped once it is given a config.
try:
    CONFIG = load_config(config)
    plan = Plan(CONFIG)
except LexbridgeError as error:
    sys.exit(str(error))

IS_LOCAL = workflow.resource_settings.nodes is None
if workflow.is_main_process:
    job.join_runs(local=IS_LOCAL)


pathvars:
    results=str(plan.results),
    work="<results>/work",
    logs="<results>/logs",
    benchmarks="<results>/benchmarks",


include: "rules/common.smk"


rule all:
    """Everything that the setting `targets` lists."""
    input:
        expand("<results>/{target}", target=CONFIG.targets),


include: "rules/download.smk"
include: "rules/corpus.smk"
include: "rules/embeddings.smk"
include: "rules/lexicon.smk"
include: "rules/evaluation.smk"
include: "rules/tables.smk"
include: "rules/genres.smk"
include: "rules/terms.smk"
include: "rules/domains.smk"
include: "rules/translation.smk"
include: "rules/translation_tables.smk"
include: "rules/pretrained.smk"
include: "rules/alignment.smk"
include: "rules/sentences.smk"
include: "rules/report.smk"


onsuccess:
    job.end_run(plan.results)


onerror:
    job.end_run(plan.results)
