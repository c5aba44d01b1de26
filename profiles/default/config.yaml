# Snakemake loads this by itself. A job that was killed is run again, and resumes if it was training.
rerun-incomplete: true
