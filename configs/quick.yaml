# Adds the method `lexbridge` without its neural model, as the column `quick`:
#     snakemake --cores 8 results/table1.csv --configfile configs/quick.yaml

variants:
  quick: {base: lexbridge, epochs: 0}
