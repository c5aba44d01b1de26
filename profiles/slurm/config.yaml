# snakemake --profile profiles/slurm results/table1.csv
# Give your site's account and partition as docs/clusters.md shows.
executor: slurm
jobs: 100
local-cores: 2  # for downloads and for the jobs that take seconds
retries: 2  # each with twice the memory and time; training resumes from its checkpoint
latency-wait: 60
keep-going: true
slurm-requeue: true
