# A new language pair is config alone. This adds German-English as a ninth row of Table 1, and
# leaves the other rows' splits and models as they are:
#     snakemake --cores 8 results/table1.csv --configfile configs/german.yaml

languages:
  de: {corpus: bible/German.xml, tokenizer: moses}

dictionaries:
  de-en: muse/de-en.txt

language_sets:
  de_en:
    languages: [de, en]
    pairs: [de-en]
    label: (bi)

table1:
  sets: [ja_en, es_en, es_fr_it_en, de_en]

# Not needed for files that you put into the data folder yourself.
downloads:
  bible/German.xml:
    urls: [https://raw.githubusercontent.com/christos-c/bible-corpus/44e5fca1bfb369a5da2ee23ebc6f421c88489c5c/bibles/German.xml]
    checksum: git:7ef1f076e91f4f17a0502c4b10fd2aaf64c62487
  muse/de-en.txt:
    urls: [https://dl.fbaipublicfiles.com/arrival/dictionaries/de-en.txt]
