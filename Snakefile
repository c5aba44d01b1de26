# From download to the paper's table. config.yaml lists every setting.

import sys
from pathlib import Path

from lexbridge.errors import LexbridgeError
from lexbridge.experiments.plan import Plan
from lexbridge.experiments.systems import Systems
from lexbridge.pipelines.configuration import check_config

ROOT = Path(workflow.basedir)


configfile: ROOT / "config.yaml"


try:
    plan = Plan(check_config(config))
    systems = Systems(plan)
except LexbridgeError as error:
    sys.exit(str(error))


include: "rules/common.smk"
include: "rules/running.smk"
include: "rules/corpus.smk"
include: "rules/embeddings.smk"
include: "rules/evaluation.smk"
include: "rules/mapping.smk"
include: "rules/lexicon.smk"
include: "rules/genres.smk"
include: "rules/terms.smk"
include: "rules/publish.smk"
include: "rules/tables.smk"
include: "rules/domains.smk"
include: "rules/translation.smk"
include: "rules/translation_tables.smk"
include: "rules/pretrained.smk"
include: "rules/alignment.smk"
include: "rules/download.smk"
include: "rules/report.smk"


rule all:
    default_target: True
    input:
        [plan.results / name for name in CONFIG.targets],
