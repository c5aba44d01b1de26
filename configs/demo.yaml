# The whole workflow, offline, on a small generated corpus. Its scores say nothing about real text.
#     snakemake --cores 2 results/demo/table1.csv --configfile configs/demo.yaml

results_dir: results/demo
synthetic_verses: 3000

targets:
  [table1.csv, alignment.csv, table3.csv, table4.csv, figure3.png, corpus_stats.csv,
   hyperparameters.csv]

table1:
  sets: [synthetic]
  methods: [sentence_id, encoder_decoder, lexbridge]

gold_alignments:
  synthetic: {text: alignments/enes.src-tgt, links: alignments/enes.gold, languages: [en, es]}
  hansards: null
  kftt: null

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
  sentence_id: {size: 64, epochs: [10, 30]}
  encoder_decoder: {size: 64, hidden: 64, epochs: 6, subsample: 0.003}
  lexbridge: {size: 32}

table3: {levels: [word]}
figure3: {systems: [fine_tuning, llm], pairs: [50, 200]}

translation:
  pairs: 200
  held_out: 100
  text:
    ja: {tokenizer: none}
  vocabulary: {subword: 400}
  transformer: {size: 32, feed_forward: 64, heads: 2, encoder_layers: 1, decoder_layers: 1}
  training: {batch_size: 400, epochs: 6, learning_rates: [0.015]}
  fine_tuning: {min_updates: 200, max_updates: 200}
