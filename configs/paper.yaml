# The hyperparameters of both papers, with every approximation off. Meant for a GPU:
#     snakemake --cores 8 results/paper/table1.csv --configfile configs/paper.yaml

results_dir: results/paper
targets:
  [table1.csv, table2.csv, table3.csv, table4.csv, figure3.png, corpus_stats.csv,
   hyperparameters.csv, report.html]

table1:
  methods: [vecmap, mnlm, shared_lm, procrustes, rcsls, xlm, sentence_id, encoder_decoder]

methods:
  sentence_id:
    size: 500
    negatives: 1
    learning_rate: 0.025
    epochs: [10, 20, 30, 40, 50, 60, 70, 80, 90, 100, 110, 120, 130, 140, 150,
             160, 170, 180, 190, 200, 210, 220, 230, 240, 250, 260, 270, 280, 290, 300]

  encoder_decoder:
    size: 500
    hidden: 500
    decoder_layers: 2
    tied: true
    start: uniform
    dropout: 0.5
    dropout_ramp: 0

    batch_size: 64
    update: pass
    directions: both
    translation_sources: null
    reconstruction: 1
    softmax_samples: null
    subsample: null

    epochs: 20
    epoch_factors: {ja_en: 1}
    keep: best
    learning_rate: 0.001
    weight_decay: 0
    table_optimizer: adam
    table_learning_rate: 0.001
    table_weight_decay: 0
    schedule: constant
    clip: 5.0
    precision: fp32

  mnlm: &language_model
    size: 500
    hidden: 500
    layers: 2
    dropout: 0.3
    batch_size: 64
    directions: both
    softmax_samples: null
    epochs: 50
    min_gain: 0.005
    keep: last
    optimizer: sgd
    learning_rate: 1.0
    weight_decay: 0
    table_optimizer: sgd
    table_learning_rate: 1.0
    table_weight_decay: 0
    schedule: constant
    clip: 5.0
    precision: fp32

  shared_lm:
    <<: *language_model
    dropout: 0.5

  xlm:
    size: 500
    feed_forward: 2000
    heads: 4
    layers: 2
    dropout: 0.1
    masked: 0.15
    objectives: all
    batch_size: 32
    softmax_samples: null
    epochs: 50
    keep: best
    learning_rate: 0.0001
    weight_decay: 0
    table_optimizer: adam
    table_learning_rate: 0.0001
    table_weight_decay: 0
    schedule: constant
    clip: 5.0
    precision: fp32

  vecmap:
    {centre: false, seed_words: 4000, words: 20000, first_share: 0.1, patience: 50, neighbours: 10}
  procrustes: {centre: false}
  rcsls: {centre: false, neighbours: 10, steps: 20}

fasttext:
  {size: 500, window: 5, negatives: 5, subsample: 1.0e-4, shortest_ngram: 3, longest_ngram: 6,
   learning_rate: 0.05}

table3:
  systems: [out_domain, in_domain, fine_tuning, domain_mixing, linear, llm]
figure3:
  systems: [in_domain, fine_tuning, domain_mixing, linear, llm]
  pairs: [10000, 100000, 1000000, 2000000]

systems:
  domain_mixing: {training: {level_off: null}}

domains:
  jesc:
    archive: jesc/split.tar.gz
    train: split/train
    dev: split/dev
    test: split/test
    columns: {en: 1, ja: 2}
  aspec:
    train: [aspec/train/train-1.txt, aspec/train/train-2.txt, aspec/train/train-3.txt]
    dev: aspec/dev/dev.txt
    test: aspec/test/test.txt
    columns: {ja: -2, en: -1}
    limit: 2000000
    note: >-
      ASPEC is free for research but not public: apply at https://jipsti.jst.go.jp/aspec/ and put
      the folders train, dev and test of ASPEC-JE into aspec/ in the data folder.

translation:
  source_domain: jesc
  target_domain: aspec
  pairs: 100000
  raw_text: whole
  max_tokens: 250
  vocabulary: {word: 50000, subword: 16000}
  cbow: {window: 5, negatives: 5, subsample: 1.0e-3, epochs: 5, learning_rate: 0.05, normalize: false}
  transformer:
    {size: 512, feed_forward: 2048, heads: 8, encoder_layers: 6, decoder_layers: 6, pre_norm: false}
  training: &training
    batch_size: 4096
    min_updates: 325000
    max_updates: 325000
    learning_rates: [0.001]
    table_rate_factor: 1
    table_optimizer: adam
    weight_decay: 0
    schedule: inverse_sqrt
    warm_up: 4000
    dropout: 0.1
    label_smoothing: 0.1
    softmax_samples: null
    checks: 325
    keep: best
    precision: fp32
  fine_tuning: *training
  decoding: {beam: 5, length_penalty: 1.2}
