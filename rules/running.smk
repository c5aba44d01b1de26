# How a run shares its machine and its folder, and what it leaves behind.

from lexbridge.experiments.checkpoints import remove_spent_checkpoints
from lexbridge.experiments.liveness import join_runs
from lexbridge.stages.configuration import usable_cores

if workflow.is_main_process:
    join_runs(local=workflow.resource_settings.nodes is None)
    if workflow.resource_settings.nodes is None and workflow.resource_settings.cores:
        workflow.register_resource("_cores", min(workflow.cores, usable_cores()))


onsuccess:
    remove_spent_checkpoints(plan.results)


onerror:
    remove_spent_checkpoints(plan.results)
