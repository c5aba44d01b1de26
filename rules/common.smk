# Names that all rules share.
#
# Each rule has one param, `settings`, made by a function of the wildcards alone: Snakemake notices
# a change to no other kind reliably. What must not cause a rerun stays out of it.
#
# A rule has one thread unless it says otherwise. A `localrule` takes seconds, and is not worth a
# place in a queue.

import json
import re
import shlex

from lexbridge.experiments import costs
from lexbridge.experiments.costs import megabytes, needs
from lexbridge.experiments.plan import stage

CONFIG = plan.config
RESULTS = str(plan.results)
WORK = RESULTS + "/work"
LOGS = RESULTS + "/logs"
RUN = RESULTS + "/embeddings/{method}/{set}/seed{seed}"
DATA = "synthetic" if plan.synthetic else "real"
COMPUTE = CONFIG.compute.model_dump_json()
GPU = int(CONFIG.compute.device == "cuda")
STEP = shlex.quote(sys.executable) + " -m lexbridge.experiments.job"


def one_of(names):
    return "|".join(map(re.escape, names)) or "(?!)"


wildcard_constraints:
    language=one_of(CONFIG.languages),
    set=one_of(plan.groups),
    pair=one_of(CONFIG.dictionaries),
    method=one_of(plan.methods),
    domain=one_of(CONFIG.domains),
    side=one_of(systems.languages),
    system=one_of(CONFIG.systems),
    level="word|subword",
    task=one_of(CONFIG.pretrained.tasks),
    minutes=r"[\d.]+",
    part=r"[A-Za-z0-9][A-Za-z0-9_-]*",
    pairs=r"\d+|all",
    seed=r"\d+",
