# Sato et al.'s main comparison at the paper's size of 100,000 in-domain pairs, with the default's
# small model. Figure 3 gets that size as a further point:
#     snakemake --cores 8 --configfile configs/100k_pairs.yaml
# It has a results folder of its own, so the default tables stay as they are.

results_dir: results/100k_pairs
targets: [table3.csv, figure3.png, report.html]

table3:
  systems: [in_domain, fine_tuning, linear, llm]
  levels: [word]
figure3:
  pairs: [1000, 3000, 10000, 30000, 100000]

translation:
  pairs: 100000  # each system's learning rate is chosen at this size
  fine_tuning: {trial: 0.05}  # a trial then has about 1,000 updates
