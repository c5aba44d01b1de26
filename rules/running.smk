# How a run shares its machine and its folder, and what it leaves behind.

from lexbridge.experiments.job import remove_spent_checkpoints
from lexbridge.experiments.job import join_runs
from lexbridge.pipelines.configuration import usable_cores

IS_LOCAL = workflow.resource_settings.nodes is None

if workflow.is_main_process:
    join_runs(local=IS_LOCAL)
    if IS_LOCAL and workflow.resource_settings.cores:
        workflow.register_resource("_cores", min(workflow.cores, usable_cores()))


onstart:
    # Under a rate limit, Snakemake wakes its scheduler once a second for every job that has ended,
    # which takes a growing share of a core. A local run can't reach the default limit anyway.
    limit = workflow.scheduling_settings.max_jobs_per_timespan
    is_default = limit and (limit.max_jobs, limit.timespan) == (100, 1)
    if is_default and IS_LOCAL:
        workflow.scheduler.job_rate_limiter = None


onsuccess:
    remove_spent_checkpoints(plan.results)


onerror:
    remove_spent_checkpoints(plan.results)
