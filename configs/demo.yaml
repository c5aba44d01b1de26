# The whole workflow, offline, on a small generated corpus. Its scores say nothing about real text.
#     snakemake --cores 2 results/demo/table1.csv --configfile configs/demo.yaml

results_dir: results/demo
synthetic_verses: 3000

targets:
  [table1.csv, table1.md, table1.tex, table2.csv, alignment.csv, table3.csv, table4.csv, figure3.png,
   corpus_stats.csv, hyperparameters.csv, report.html]

table1:
  sets: [synthetic]
  methods:
    [vecmap, mnlm, shared_lm, procrustes, rcsls, xlm, sentence_id, encoder_decoder,
     encoder_decoder_2021, lexbridge]
table2:
  sets: [synthetic]

gold_alignments:
  synthetic: {text: alignments/enes.src-tgt, links: alignments/enes.gold, languages: [en, es]}
  xlwa_es: null
  xlwa_hu: null
  xlwa_ru: null
  xlwa_da: null
  hansards: null
  kftt: null

dictionaries:
  en-es: muse/en-es.txt

genres:  # results/demo/genres.csv is made on request
  corpora:
    news: {genre: news, pair: en-es, text: {en: news/en.txt, es: news/es.txt}}
    bible_fr: null
    news_de: null
    news_fr: null
    news_tr: null
    news_zh: null
    health_fr: null
    health_hi: null
    git_de: null
    sap_de: null
    sap_fr: null
    tatoeba_ja: null
  for_fitting:
    bible_es:
      genre: bible
      pair: es-en
      text: {es: bible/Spanish.xml, en: bible/English.xml}
      sentences: 1000
      dictionary: muse/es-en.txt
      samples: [100]
    bible_de_fr: null
    bible_de_es: null
    bible_fr_ja: null
    bible_sw: null
    bible_ch: null
    bible_gd: null
    bible_as: null
    news_bg: null
    news_fi: null
    news_ja: null
    news_fr_de: null
    news_fr_it: null
    news_fr_tr: null
    news_es_zh: null
    health_es: null
    health_id: null
    health_en_hi: null
    python_fr: null
    everyday_ja: null
    kyoto_ja: null
  eflomal_prefixes: [4]

terms:  # results/demo/terms.csv is made on request
  first: 10
  corpora:
    manual: {pair: en-de, text: [manual/en.txt, manual/de.txt], glossaries: [manual/terms.csv]}
    tico_fr: null
    tico_es: null
    tico_hi: null
    sap_fr: null
    sap_de: null

language_sets:
  synthetic:
    languages: [es, ja, en]
    pairs: [es-en, ja-en]
    label: (synthetic)
  ja_en: null
  es_en: null
  es_fr_it_en: null

languages:
  en: {tokenizer: moses}
  es: {tokenizer: moses}
  ja: {tokenizer: none}

split:
  dev: 200

evaluation:
  test_words: 100

methods:
  sentence_id: {size: 64, learning_rate: 0.1, epochs: [10, 30]}
  encoder_decoder: {size: 32, hidden: 32, epochs: 5, subsample: 0.003}
  encoder_decoder_2021: {size: 32, hidden: 32, epochs: 2, subsample: 0.003}
  lexbridge: {size: 32}
  mnlm: {size: 16, hidden: 16, epochs: 2}
  shared_lm: {size: 16, hidden: 16, epochs: 2}
  xlm: {size: 16, feed_forward: 32, heads: 2, epochs: 2}
fasttext: {size: 16, subsample: 0.01, buckets: 5000, epochs: 10}

table3: {levels: [word]}
figure3: {systems: [fine_tuning, llm], pairs: [50, 200]}

systems:
  domain_mixing: {training: {epochs: 6}}

translation:
  pairs: 200
  held_out: 100
  text:
    ja: {tokenizer: none}
  vocabulary: {subword: 400}
  transformer: {size: 32, feed_forward: 64, heads: 2, encoder_layers: 1, decoder_layers: 1}
  training: {batch_size: 400, epochs: 6, learning_rates: [0.015]}
  fine_tuning: {min_updates: 200, max_updates: 200}
