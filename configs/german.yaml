# A new language pair is config alone. This adds German-English as a ninth row of Table 1, and
# leaves the other rows' splits and models as they are:
#     snakemake --cores 8 results/table1.csv --configfile configs/german.yaml

languages: {de: {corpus: bible/German.xml}}
language_sets: {de_en: {languages: [de, en], pairs: [de-en], label: (bi)}}
table1: {sets: [ja_en, es_en, es_fr_it_en, de_en]}
