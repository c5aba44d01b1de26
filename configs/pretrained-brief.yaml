# A small part of results/pretrained.csv: short runs on Swahili, scored on 150 verses.
#     snakemake --cores 2 results/pretrained.csv --configfile configs/pretrained-brief.yaml

pretrained:
  tasks:
    swahili:
      short: {cpu_minutes: 1, systems: [from_scratch, aligned]}
      long: {cpu_minutes: 6, systems: [lexbridge]}
      tests: {acts: null}
    french: null
    japanese: null
