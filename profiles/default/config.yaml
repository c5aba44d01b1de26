# Snakemake loads this by itself. A job that was killed is run again, and resumes if it was training.
rerun-incomplete: true
# The scheduler wakes once in each timespan for every job that has ended, and each time plans again.
# The default of 100/1s, with a solver, would take a growing share of a core.
max-jobs-per-timespan: 3000/30s
scheduler: greedy
