# results/pretrained.csv in under an hour of CPU time: short runs, and samples of the test sets.
#     snakemake --cores 2 results/pretrained.csv --configfile configs/pretrained-brief.yaml

pretrained:
  tasks:
    swahili:
      short: {cpu_minutes: 1}
      long: {cpu_minutes: 6}
    french:
      short: {systems: []}
      long: {cpu_minutes: 1}
      tests:
        manual: {sentences: 100}
        news: {sentences: 60}
    japanese: null
