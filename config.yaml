# The settings that experiments change, with their defaults. Put your changes in a file of your own:
#     snakemake --cores 8 results/table1.csv --configfile mine.yaml
# Groups of settings are merged with these, and lists are replaced. A language, set or variant
# that is set to null is removed. The settings in configs/defaults/ are changed in the same way.

results_dir: results
data_dir: data  # the environment variable LEXBRIDGE_DATA overrides this
synthetic_verses: null  # a number replaces the data folder by a generated corpus of that size

# What is built when no target is named, and what the rule `download` fetches the inputs of.
targets:
  [table1.csv, table2.csv, genres.csv, terms.csv, alignment.csv, curve.csv, table3.csv, table4.csv,
   figure3.png, sentence_alignment.csv, corpus_stats.csv, hyperparameters.csv, report.html]

data_seed: 0  # fixes the splits and the test words
seeds: [1]  # one training run for each; tables give the mean

# Where and how jobs run. Changing these reruns nothing.
compute:
  device: auto  # auto (CUDA if there is one), cpu, or cuda, which also asks a cluster for a GPU
  jobs_per_gpu: 1  # further training jobs wait
  threads: 1  # for each neural training job; with 1, a CPU gives the same bytes every time
  checkpoint_seconds: 60  # a killed job loses at most this much training

extra: {}  # anything, unchecked, for rules of your own

table1:
  sets: [ja_en, es_en, es_fr_it_en]  # from `language_sets`: each gives a row for each of its pairs
  # The columns; your variants follow them. eflomal is left out unless its extra is installed.
  methods:
    [vecmap, mnlm, shared_lm, procrustes, rcsls, xlm, sentence_id, encoder_decoder,
     encoder_decoder_2021, lexbridge, eflomal]

table2:  # its rows are the variants marked `ablation`, below the methods that they vary
  sets: [es_fr_it_en, ja_en]

curve:  # P@1 against the size of the corpus
  sets: [es_en]
  verses: [500, 2000, 8000, 22456]
  methods: [lexbridge, eflomal]

# The languages of a set are trained together, into one space.
#   pairs       to score on, as source-target: MUSE's dictionaries, or those in `dictionaries`
#   label       added to the names of the set's rows
#   split_with  draw only verses that these languages have too, so that sets can share one split
#   partial     true also trains on verses that only two or more of the languages have
#   split       what differs from `split`
language_sets:
  ja_en:
    languages: [ja, en]
    pairs: [ja-en]
    label: (bi)
    split_with: [es, fr, it]
  es_en:
    languages: [es, en]
    pairs: [es-en]
    label: (bi)
    split_with: [fr, it, ja]
  es_fr_it_en:
    languages: [es, fr, it, en]
    pairs: [es-en, fr-en, it-en, es-fr, es-it, fr-it]
    split_with: [ja]

# `corpus` is a file, folder or archive in any format of docs/formats.md. Paths are below the data
# folder, or absolute. A language may also set any of `language_defaults`.
languages:
  en: {corpus: bible/English.xml, tokenizer: udpipe, tokenizer_model: udpipe/en.udpipe}
  es: {corpus: bible/Spanish.xml, tokenizer: udpipe, tokenizer_model: udpipe/es.udpipe}
  fr: {corpus: bible/French.xml, tokenizer: udpipe, tokenizer_model: udpipe/fr.udpipe}
  it: {corpus: bible/Italian.xml, tokenizer: udpipe, tokenizer_model: udpipe/it.udpipe}
  ja: {corpus: bible/Japanese.xml, tokenizer: udpipe, tokenizer_model: udpipe/ja.udpipe}

language_defaults:
  member: null  # the file to read (or a folder, ending in /), if `corpus` is an archive
  # Of a table: a header, or a position from 1. Of TMX, XLIFF or PO: a language tag, source or
  # target. With null, the language's code.
  column: null
  sheet: null  # of a workbook that has several
  encoding: null  # null is UTF-8; otherwise a name such as shift_jis or utf-16
  tokenizer: moses  # words, learned, moses, udpipe, kytea, or none for tokenized text
  tokenizer_model: null  # the model file of udpipe or kytea
  letters: ""  # further characters that `words` and `learned` keep inside words, such as -=:
  lowercase: true  # dictionaries follow this too
  max_tokens: 250  # longer verses are skipped and counted

split:
  train: 22456  # verses, or null for all; a smaller corpus trains on all but its dev verses
  dev: 1000  # at most a fifth of the corpus
  train_on_dev: false  # true loses no word to the dev set, and makes dev scores meaningless

vocabulary:
  min_count: 2  # in the training verses

evaluation:
  test_words: 1000  # for each pair, or all that are covered if those are fewer
  csls_k: 10
  dictionary_encoding: null  # null is UTF-8; otherwise a name such as shift_jis or utf-16

# The baselines are in configs/defaults/baselines.yaml. docs/extending.md adds your own.
methods:
  sentence_id:
    size: 500
    negatives: 1
    learning_rate: 0.025  # falls linearly. For 50 epochs or fewer, 0.1 is better
    epochs: [100]  # one run for each; the best by dev sentence retrieval is kept

  # Sized and tuned for a CPU. configs/paper.yaml has the paper's values, and docs/methods.md
  # explains each difference.
  encoder_decoder: &encoder_decoder
    # The model
    size: 192  # of a word vector
    hidden: 192  # of a decoder state; the encoder has half of it in each direction
    decoder_layers: 1
    tied: true  # the softmax uses the input table, not one of its own
    # uniform: all weights from U(-0.1, 0.1); copying: the encoder and W pass words on;
    # auto: uniform, unless there are under 20,000 training verses
    start: auto
    dropout: 0.35  # on the elements of the embedding tables
    dropout_ramp: 0.5  # the share of the run over which dropout rises from 0

    # What one update sees
    batch_size: 32  # verses, each in all its languages
    update: batch  # batch: once a batch; pass: once for each source language and direction
    directions: random  # both, forward, or random: one of the two for each batch
    translation_sources: 1  # other languages drawn for each decoder and batch; null: all
    reconstruction: 0.4  # the share of predictions kept when a verse is generated from itself
    softmax_samples: 300  # words drawn to compete with the batch's own; null: the full softmax
    softmax_correction: false  # weight the drawn words up, to stand for all the others
    subsample: 2.0e-4  # predict a word of frequency f with chance sqrt(subsample / f); null: always

    # The optimiser
    epochs: 7
    epoch_factors: {ja_en: 1.6}  # multiplies `epochs` for a set; distant languages need more
    keep: last  # last, or best: the epoch with the lowest dev loss
    learning_rate: 0.002  # Adam, for all but the tables
    weight_decay: 0.3  # decoupled from the gradient, as in AdamW
    table_optimizer: rows  # adam, or rows: one adaptive rate a word, and only the rows in use move
    table_learning_rate: 0.025
    table_weight_decay: 0.1
    schedule: linear  # constant, or linear: a short warm-up, then down to 0
    clip: 5.0  # the gradient's largest norm
    precision: auto  # of matrix products: fp32, bf16, or auto (bf16 where it is likely to pay)

  # The same with its authors' later additions: subword vectors, and attention over the source's
  # word vectors as well as its states. `hidden` must equal `size`.
  encoder_decoder_2021:
    <<: *encoder_decoder
    start: copying  # which makes use of its tables' start from an SVD
    subwords: ngrams  # character 4-grams, or pieces: SentencePiece's, as the authors have it
    epochs: 6
    epoch_factors: {es_en: 0.5, ja_en: 1.4}

  # A lexicon ranked on links, stems, affixes, co-occurrence, spelling and vectors. Its neural
  # model starts by copying, and takes its other settings from `encoder_decoder`.
  lexbridge:
    size: 128  # of a word vector
    epochs: 2  # of the encoder-decoder whose vectors it weighs; 0 is the quick setting, without
    epoch_factors: {}

# A variant is a method with some settings changed. It gets its own folder and its own column:
#   variants:
#     wide: {base: encoder_decoder, size: 512}
# With `ablation: true` it is a row of Table 2 instead.
variants:
  no_backward: {base: encoder_decoder, ablation: true, directions: forward}
  no_dropout: {base: encoder_decoder, ablation: true, dropout: 0}
  no_tying: {base: encoder_decoder, ablation: true, tied: false}
  no_reconstruction: {base: encoder_decoder, ablation: true, reconstruction: 0}

# Vocabulary adaptation for translation.

table3:
  systems: [out_domain, in_domain, fine_tuning, domain_mixing, linear, llm, lexbridge]
  levels: [word, subword]
table4:
  level: word
  examples: 5
figure3:
  systems: [in_domain, fine_tuning, linear, llm]  # domain_mixing trains from scratch at each size
  level: word
  pairs: [1000, 3000, 10000, 30000]
projections:  # compared on the dev set
  systems: [linear, linear_scaled, llm, llm_copy, focus, fvt, random, lexbridge]
  level: subword
spaces:  # the two maps, by how far a source model's tables are from a rotation of CBoW's vectors
  systems:
    [fine_tuning, linear, linear_scaled, llm,
     cold_fine_tuning, cold_linear, cold_linear_scaled, cold_llm]
  level: word

# A part of a corpus (train, dev, test) is one file with both languages, a file for each language,
# or a list of those. Without `dev` or `test`, they are held out of `train`.
#   archive      a zip or tar file; the parts are then files inside it
#   columns      by language: a header, or a position from 1 (from -1 at the end) if there is none
#   raw          by language: more text, without translations
#   other_tests  by name: more test sets
#   test_refs    a regular expression: pairs of `train` whose reference has it are the test set
#   limit        use only this many training pairs, from the start
#   sheet, encoding
#   note         shown if a file is missing
domains:
  tatoeba:
    archive: tatoeba/en-ja.txt.zip
    train: {en: Tatoeba.en-ja.en, ja: Tatoeba.en-ja.ja}
  kftt:
    archive: kftt/kftt-data-1.0.tar.gz
    train: {en: kftt-data-1.0/data/orig/kyoto-train.en, ja: kftt-data-1.0/data/orig/kyoto-train.ja}
    dev: {en: kftt-data-1.0/data/orig/kyoto-dev.en, ja: kftt-data-1.0/data/orig/kyoto-dev.ja}
    test: {en: kftt-data-1.0/data/orig/kyoto-test.en, ja: kftt-data-1.0/data/orig/kyoto-test.ja}

translation:
  languages: [en, ja]  # from, to
  source_domain: tatoeba
  target_domain: kftt
  # A model folder, to stand in for the one trained on the source domain. table4.csv and
  # corpus_stats.csv need that domain's text, so then leave them out of `targets`.
  model: null
  pairs: 10000  # of the target domain, to fine-tune on; null: all
  raw_text: whole  # whole: all its training text; halves: each language from different pairs
  held_out: 1000  # pairs in a dev or test set that a domain lacks; at most a tenth of it
  max_tokens: 100  # longer pairs are not trained on, and longer input is translated in parts

  text_defaults:
    tokenizer: moses  # moses, kytea, udpipe, or none for tokenized text
    tokenizer_model: null  # the model file of udpipe or kytea
    truecase: true
    nfkc: false  # true applies Unicode's compatibility normalisation first
  text:  # by language, what differs from `text_defaults`
    ja: {tokenizer: kytea, tokenizer_model: kytea/ja.mod.gz, truecase: false, nfkc: true}

  vocabulary: {word: 16000, subword: 8000}  # for each language
  cbow:
    window: 5
    negatives: 5
    subsample: 1.0e-3
    epochs: 5
    learning_rate: 0.05
    normalize: true  # centre the vectors and give them length 1, the scale that a table needs

  transformer:
    size: 128
    feed_forward: 256
    heads: 4
    encoder_layers: 2
    decoder_layers: 2
    pre_norm: true

  # Of models that see the source domain's pairs.
  training:
    batch_size: 1000  # tokens on the longer side, padding included
    epochs: 2
    min_updates: 0  # these two bound the run's length, whatever the number of pairs
    max_updates: null
    cpu_minutes: null  # train for this long instead, trials included
    # Once an epoch lowers the dev loss by less than this share, the next is the last. The loss is
    # then taken after each epoch, whatever `checks` says.
    level_off: null
    learning_rates: [0.0015, 0.003, 0.006, 0.012]  # each gets a trial; the lowest dev loss wins
    relative_rates: false  # true multiplies a tensor's rate by its root mean square
    trial: 0.15  # a trial's length, as a share of the run's
    trial_margin: 0  # the runner-up wins if its rate is lower and its loss is within this share
    table_rate_factor: 1  # multiplies the rate of the embedding tables
    frozen_encoder: 0  # the share of the run, from its start, in which the encoder stays as it is
    table_optimizer: rows  # adam or rows, as for the encoder-decoder
    weight_decay: 0.01
    schedule: linear  # or inverse_sqrt, which peaks after `warm_up` updates
    warm_up: 4000
    clip: 5.0
    dropout: 0
    dropout_after: 0  # epochs; until then there is none
    label_smoothing: 0.1
    softmax_samples: 500  # words drawn to compete with the batch's own; null: the full softmax
    checks: 2  # how often the dev loss is taken
    keep: last  # or best: the check with the lowest dev loss
    precision: auto

  # What differs for models that train on the target domain's pairs alone.
  fine_tuning:
    epochs: 7
    min_updates: 600
    trial: 0.1
    trial_margin: 0.02  # a trial ends before the model overfits, and so flatters high rates
    dropout: 0.1

  decoding:
    beam: 5
    length_penalty: 1.2
    # No n-gram of so many tokens is written twice; 0 allows all. null allows all too, unless
    # `adapt` teaches the model its target language: it then takes the size from the training text.
    no_repeat_ngram_size: null

system_defaults:
  trains_on: source_then_target  # or source, target, or both (mixed, with domain tags)
  base: out_domain  # the system whose model the workflow adapts
  # How the new vocabulary gets its rows: aligned, linear, llm, focus, fvt or random. With none,
  # the old vocabulary is kept. A model that isn't adapted starts from CBoW vectors, unless random.
  projection: none
  # Whether to copy or rebuild the rows of tokens that both vocabularies have. With null, linear
  # and llm rebuild them, and the others copy them.
  shared: null
  neighbours: 10  # for llm
  fit_scale: false  # for linear: true also fits a scale and a shift
  phrases: 0  # the share of the run in which each batch is joined by one of phrase pairs
  vocabulary: {}  # what differs from `translation.vocabulary`
  training: {}  # what differs from `translation.training` and `translation.fine_tuning`

# A system is a row of Table 3, and may set any of `system_defaults`. Define more to compare
# settings.
systems:
  out_domain: {trains_on: source}
  in_domain: {trains_on: target}
  domain_mixing: {trains_on: both, training: {epochs: 15, level_off: 0.005, trial: 0.02}}
  fine_tuning: {projection: none}
  linear: {projection: linear}
  llm: {projection: llm}
  aligned: {projection: aligned}
  linear_scaled: {projection: linear, fit_scale: true}
  llm_copy: {projection: llm, shared: copy}
  focus: {projection: focus}
  fvt: {projection: fvt}
  random: {projection: random}
  lexbridge: {projection: focus, phrases: 0.65}
  cold_out_domain: {trains_on: source, projection: random}
  cold_fine_tuning: {base: cold_out_domain}
  cold_linear: {base: cold_out_domain, projection: linear}
  cold_linear_scaled: {base: cold_out_domain, projection: linear, fit_scale: true}
  cold_llm: {base: cold_out_domain, projection: llm}
