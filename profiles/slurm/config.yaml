# snakemake --profile profiles/slurm results/table1.csv
# Give your site's account and partition as docs/clusters.md shows.
executor: slurm
jobs: 100
local-cores: 2  # for downloads and for the jobs that take seconds
retries: 2  # each with twice the memory and time; training resumes from its checkpoint
latency-wait: 60
keep-going: true
slurm-requeue: true

# Training jobs estimate their own needs. These are the others', in MB and minutes.
default-resources:
  mem_mb: (1000 + 40 * input.size_mb) * 2 ** (attempt - 1)
  runtime: (15 + input.size_mb / 2) * 2 ** (attempt - 1)
set-resources:
  # These hold a tokenizer's or a translation model, or read whole folders of text.
  tokenize_domain: &large
    mem_mb: 4000 * 2 ** (attempt - 1)
    runtime: 120 * 2 ** (attempt - 1)
  bitext: *large
  adapted_start: *large
  decode: *large
  translation_long: *large
  table4: *large
  corpus_stats: *large
  score_alignment: *large
  pretrained_decode: *large
  pretrained: *large
