# Every setting and its default. To change some, put just those in a file of your own:
#     snakemake --cores 8 results/table1.csv --configfile mine.yaml
# Groups of settings are merged with these, and lists are replaced. A language, set or variant
# that is set to null is removed.

results_dir: results
data_dir: data  # the environment variable LEXBRIDGE_DATA overrides this
synthetic_verses: null  # a number replaces the data folder by a generated corpus of that size

# What is built when no target is named, and what the rule `download` fetches the inputs of.
targets:
  [table1.csv, table2.csv, alignment.csv, curve.csv, table3.csv, table4.csv, figure3.png,
   corpus_stats.csv, hyperparameters.csv, report.html]

data_seed: 0  # fixes the splits and the test words
seeds: [1]  # one training run for each; tables give the mean

# Where and how jobs run. Changing these reruns nothing.
compute:
  device: auto  # auto (CUDA if there is one), cpu, or cuda, which also asks a cluster for a GPU
  jobs_per_gpu: 1  # further training jobs wait
  threads: 1  # for each neural training job; with 1, a CPU gives the same bytes every time
  checkpoint_seconds: 60  # a killed job loses at most this much training

table1:
  sets: [ja_en, es_en, es_fr_it_en]  # from `language_sets`: each gives a row for each of its pairs
  # The columns; your variants follow them. eflomal is left out unless its extra is installed.
  methods:
    [vecmap, mnlm, shared_lm, procrustes, rcsls, xlm, sentence_id, encoder_decoder, lexbridge,
     eflomal]

table2:  # its rows are the variants marked `ablation`, below the methods that they vary
  sets: [es_fr_it_en, ja_en]

curve:  # P@1 against the size of the corpus
  sets: [es_en]
  verses: [500, 2000, 8000, 22456]
  methods: [lexbridge, eflomal]

# The languages of a set are trained together, into one space.
#   pairs       the dictionaries to score on, as source-target
#   label       added to the names of the set's rows
#   split_with  draw only verses that these languages have too, so that sets can share one split
#   partial     true also trains on verses that only two or more of the languages have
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

# `corpus` is Bible XML, a sentence on each line, a table or TMX. Paths are below the data folder,
# or absolute. A language may also set any of `language_defaults`.
languages:
  en: {corpus: bible/English.xml, tokenizer: udpipe, tokenizer_model: udpipe/en.udpipe}
  es: {corpus: bible/Spanish.xml, tokenizer: udpipe, tokenizer_model: udpipe/es.udpipe}
  fr: {corpus: bible/French.xml, tokenizer: udpipe, tokenizer_model: udpipe/fr.udpipe}
  it: {corpus: bible/Italian.xml, tokenizer: udpipe, tokenizer_model: udpipe/it.udpipe}
  ja: {corpus: bible/Japanese.xml, tokenizer: udpipe, tokenizer_model: udpipe/ja.udpipe}

language_defaults:
  member: null  # the file to read, if `corpus` is a zip or tar archive
  column: null  # of a table: a header, or a position from 1; null: the language's code
  sheet: null  # of a workbook that has several
  encoding: null  # null is UTF-8; otherwise a name such as shift_jis or utf-16
  tokenizer: moses  # words, learned, moses, udpipe, kytea, or none for tokenized text
  tokenizer_model: null  # the model file of udpipe or kytea
  letters: ""  # further characters that `words` and `learned` keep inside words, such as -=:
  lowercase: true  # dictionaries follow this too
  max_tokens: 250  # longer verses are skipped and counted

# A source word and one translation on each line.
dictionaries:
  ja-en: muse/ja-en.txt
  es-en: muse/es-en.txt
  fr-en: muse/fr-en.txt
  it-en: muse/it-en.txt
  es-fr: muse/es-fr.txt
  es-it: muse/es-it.txt
  fr-it: muse/fr-it.txt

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

methods:
  sentence_id:
    size: 500
    negatives: 1
    learning_rate: 0.1  # falls linearly; suits short runs. For 100 epochs or more, use 0.025
    epochs: [25, 50]  # one run for each; the best by dev sentence retrieval is kept

  # Sized and tuned for a CPU. configs/paper.yaml has the paper's values, and docs/methods.md
  # explains each difference.
  encoder_decoder:
    # The model
    size: 192  # of a word vector
    hidden: 192  # of a decoder state; the encoder has half of it in each direction
    decoder_layers: 1
    tied: true  # the softmax uses the input table, not one of its own
    start: copying  # uniform: all weights from U(-0.1, 0.1); copying: encoder and W pass words on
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

  # A lexicon ranked on links, stems, endings, co-occurrence, spelling and vectors. Its neural
  # model takes its other settings from `encoder_decoder`.
  lexbridge:
    size: 128  # of a word vector
    epochs: 2  # of the encoder-decoder whose vectors it weighs; 0 is the quick setting, without
    epoch_factors: {}

  eflomal: {}  # at its defaults

  # The neural baselines. Settings that the encoder-decoder has too mean the same here.
  mnlm: &language_model
    size: 128
    hidden: 128
    layers: 1
    dropout: 0.1  # on each layer's states
    batch_size: 16  # sentences of each language
    directions: random
    softmax_samples: 100
    epochs: 12
    epoch_factors: {}
    min_gain: null  # stop when an epoch lowers the training loss by less than this share
    keep: last
    optimizer: adam  # or sgd, which `table_optimizer` may be too
    learning_rate: 0.005
    weight_decay: 0.1
    table_optimizer: rows
    table_learning_rate: 0.05
    table_weight_decay: 0.1
    schedule: linear
    clip: 5.0
    precision: auto

  shared_lm:
    <<: *language_model
    dropout: 0.1  # on the elements of the embedding tables
    weight_decay: 0.01
    table_weight_decay: 0.03

  xlm:
    size: 64
    feed_forward: 128
    heads: 4
    layers: 2
    dropout: 0
    masked: 0.15  # the share of words that are predicted
    objectives: sampled  # all: every language and pair for each batch; sampled: one of each
    batch_size: 16
    softmax_samples: 100
    epochs: 6
    epoch_factors: {}
    keep: best
    learning_rate: 0.002
    weight_decay: 0.01
    table_optimizer: rows
    table_learning_rate: 0.01
    table_weight_decay: 0.1
    schedule: linear
    clip: 5.0
    precision: auto

  # The mappings. Vectors get length 1; `centre` also takes their mean away.
  vecmap:
    centre: true
    # The most frequent words, from which the first dictionary is guessed. With a list, one search
    # for each; the one with the highest mean best cosine is kept.
    seed_words: [500, 2000, 4000]
    words: 2000  # among which later ones are induced
    first_share: 0.1  # of the scores that are kept; it doubles at each stall
    patience: 20  # rounds without gain that make a stall
    neighbours: 10
  procrustes:
    centre: true
    dictionary_words: 5000  # at most so many source words are trained on, the most frequent first
  rcsls:
    centre: true
    dictionary_words: 5000
    neighbours: 10
    learning_rate: 10
    steps: 20  # the best by dev sentence retrieval is kept

# What the mappings map. A language without a file of its own gets fastText vectors.
mapping:
  pivot: en  # the language to map into; in a set without it, the target of the first pair
  vectors: {}  # word2vec files by language, most frequent words first: {es: cc.es.300.vec.gz}
  max_words: 200000  # read from each file
fasttext:
  size: 100
  window: 15
  negatives: 5
  subsample: 1.0e-4
  shortest_ngram: 3
  longest_ngram: 6  # 0: no character n-grams
  buckets: 200000
  epochs: 20
  learning_rate: 0.05

aligner:
  unordered_rounds: 3  # of IBM Model 1
  ordered_rounds: 5  # of the hidden Markov models

# For alignment.csv. Aligners train on the gold sentences, without their links, and on more text.
#   text, links  `a ||| b`, tokenized; and i-j for sure links, ipj for possible ones
#   first_index  the number of a sentence's first word; 0 by default
#   dev          the first so many sentences choose the symmetrisation; 100 by default
#   languages    whose corpora to add, or with `domain`, whose side of it; at most `pairs` pairs
gold_alignments:
  hansards:
    {text: alignments/enfr.src-tgt, links: alignments/enfr.gold, first_index: 1, languages: [en, fr]}
  kftt:
    text: alignments/jaen.src-tgt
    links: alignments/jaen.gold
    first_index: 1
    languages: [ja, en]
    domain: kftt
    pairs: 20000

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

# A part of a corpus (train, dev, test) is one file with both languages, a file for each language,
# or a list of those. Without `dev` or `test`, they are held out of `train`.
#   archive      a zip or tar file; the parts are then files inside it
#   columns      by language: a header, or a position from 1 (from -1 at the end) if there is none
#   raw          by language: more text, without translations
#   other_tests  by name: more test sets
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
  model: null  # a model folder, to stand in for the one trained on the source domain
  pairs: 10000  # of the target domain, to fine-tune on; null: all
  raw_text: whole  # whole: all its training text; halves: each language from different pairs
  held_out: 1000  # pairs in a dev or test set that a domain lacks; at most a tenth of it
  max_tokens: 100  # longer pairs are not trained on, and longer input is translated in parts

  # By language. One that isn't listed gets `tokenizer: moses`, `truecase: true`, `nfkc: false`.
  text:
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
    learning_rates: [0.0015, 0.003]  # if several, each gets a trial, and the lowest dev loss wins
    trial: 0.15  # a trial's length, as a share of the run's
    table_rate_factor: 1  # multiplies the rate of the embedding tables
    table_optimizer: rows  # adam or rows, as for the encoder-decoder
    weight_decay: 0.01
    schedule: linear  # or inverse_sqrt, which peaks after `warm_up` updates
    warm_up: 4000
    clip: 5.0
    dropout: 0
    label_smoothing: 0.1
    softmax_samples: 500  # words drawn to compete with the batch's own; null: the full softmax
    checks: 2  # how often the dev loss is taken
    keep: last  # or best: the check with the lowest dev loss
    precision: auto

  # What differs for models that train on the target domain's pairs alone.
  fine_tuning:
    epochs: 7
    min_updates: 600
    max_updates: 3000
    trial: 0.1
    dropout: 0.1

  decoding: {beam: 5, length_penalty: 1.2}

# A system is a row of Table 3. Define more to compare settings.
#   trains_on   source, target, both (mixed, with domain tags), or source_then_target (the default)
#   projection  how the new vocabulary gets its rows: linear, llm, focus, fvt or random; none, the
#               default, keeps the old vocabulary
#   shared      copy or rebuild the rows of tokens that both vocabularies have. The default is
#               rebuild for linear and llm, and otherwise copy
#   neighbours  for llm; 10 by default
#   fit_scale   for linear: true also fits a scale and a shift
#   phrases     the share of the run in which each batch is joined by one of phrase pairs
#   vocabulary, training   what differs from `translation`
systems:
  out_domain: {trains_on: source}
  in_domain: {trains_on: target}
  domain_mixing: {trains_on: both}
  fine_tuning: {projection: none}
  linear: {projection: linear}
  llm: {projection: llm}
  linear_scaled: {projection: linear, fit_scale: true}
  llm_copy: {projection: llm, shared: copy}
  focus: {projection: focus}
  fvt: {projection: fvt}
  random: {projection: random}
  lexbridge: {projection: focus, phrases: 0.65, training: {epochs: 9, dropout: 0.05}}

# Where to get a file that the data folder lacks; URLs are tried in turn. A file that is there is
# used as it is. `checksum` is sha256:HEX, or git:HEX for a git blob id.
downloads:
  bible/English.xml:
    urls: [https://raw.githubusercontent.com/christos-c/bible-corpus/44e5fca1bfb369a5da2ee23ebc6f421c88489c5c/bibles/English.xml]
    checksum: git:54b5013652fe7f11190bfe8aa2526230b68b2169
  bible/Spanish.xml:
    urls: [https://raw.githubusercontent.com/christos-c/bible-corpus/44e5fca1bfb369a5da2ee23ebc6f421c88489c5c/bibles/Spanish.xml]
    checksum: git:aae9bbd5f21c46c013ea35dcde44863917abdd53
  bible/French.xml:
    urls: [https://raw.githubusercontent.com/christos-c/bible-corpus/44e5fca1bfb369a5da2ee23ebc6f421c88489c5c/bibles/French.xml]
    checksum: git:33c6166f23742af94d837bbe2092d9d790b91c80
  bible/Italian.xml:
    urls: [https://raw.githubusercontent.com/christos-c/bible-corpus/44e5fca1bfb369a5da2ee23ebc6f421c88489c5c/bibles/Italian.xml]
    checksum: git:29dc14e412c6cafb9d3244f41e189838e07ed0b9
  bible/Japanese.xml:
    urls: [https://raw.githubusercontent.com/christos-c/bible-corpus/44e5fca1bfb369a5da2ee23ebc6f421c88489c5c/bibles/Japanese.xml]
    checksum: git:26c7478601b7ee18934a799048a752a95ca44710
  udpipe/en.udpipe:
    urls: [https://raw.githubusercontent.com/jwijffels/udpipe.models.ud.2.4/9e5a0a46c77bcc0722c74fd174385ac980d9a839/inst/udpipe-ud-2.4-190531/english-ewt-ud-2.4-190531.udpipe]
  udpipe/es.udpipe:
    urls: [https://raw.githubusercontent.com/jwijffels/udpipe.models.ud.2.4/9e5a0a46c77bcc0722c74fd174385ac980d9a839/inst/udpipe-ud-2.4-190531/spanish-gsd-ud-2.4-190531.udpipe]
  udpipe/fr.udpipe:
    urls: [https://raw.githubusercontent.com/jwijffels/udpipe.models.ud.2.4/9e5a0a46c77bcc0722c74fd174385ac980d9a839/inst/udpipe-ud-2.4-190531/french-gsd-ud-2.4-190531.udpipe]
  udpipe/it.udpipe:
    urls: [https://raw.githubusercontent.com/jwijffels/udpipe.models.ud.2.4/9e5a0a46c77bcc0722c74fd174385ac980d9a839/inst/udpipe-ud-2.4-190531/italian-isdt-ud-2.4-190531.udpipe]
  udpipe/ja.udpipe:
    urls: [https://raw.githubusercontent.com/jwijffels/udpipe.models.ud.2.4/9e5a0a46c77bcc0722c74fd174385ac980d9a839/inst/udpipe-ud-2.4-190531/japanese-gsd-ud-2.4-190531.udpipe]
  muse/ja-en.txt:
    urls: [https://dl.fbaipublicfiles.com/arrival/dictionaries/ja-en.txt]
  muse/es-en.txt:
    urls: [https://dl.fbaipublicfiles.com/arrival/dictionaries/es-en.txt]
  muse/fr-en.txt:
    urls: [https://dl.fbaipublicfiles.com/arrival/dictionaries/fr-en.txt]
  muse/it-en.txt:
    urls: [https://dl.fbaipublicfiles.com/arrival/dictionaries/it-en.txt]
  muse/es-fr.txt:
    urls: [https://dl.fbaipublicfiles.com/arrival/dictionaries/es-fr.txt]
  muse/es-it.txt:
    urls: [https://dl.fbaipublicfiles.com/arrival/dictionaries/es-it.txt]
  muse/fr-it.txt:
    urls: [https://dl.fbaipublicfiles.com/arrival/dictionaries/fr-it.txt]
  tatoeba/en-ja.txt.zip:
    urls: [https://object.pouta.csc.fi/OPUS-Tatoeba/v2023-04-12/moses/en-ja.txt.zip]
  kftt/kftt-data-1.0.tar.gz:
    urls: [https://www.phontron.com/kftt/download/kftt-data-1.0.tar.gz]
  jesc/split.tar.gz:
    urls: [https://nlp.stanford.edu/projects/jesc/data/split.tar.gz]
  kytea/ja.mod.gz:
    urls:
      - http://www.phontron.com/kytea/download/model/jp-0.4.7-5.mod.gz
      - https://web.archive.org/web/20250824162500id_/http://www.phontron.com/kytea/download/model/jp-0.4.7-5.mod.gz
  alignments/enfr.src-tgt:
    urls: [https://raw.githubusercontent.com/neulab/awesome-align/5f150d45bbe51e167daf0a84abebaeb07c3323d1/examples/enfr.src-tgt]
  alignments/enfr.gold:
    urls: [https://raw.githubusercontent.com/neulab/awesome-align/5f150d45bbe51e167daf0a84abebaeb07c3323d1/examples/enfr.gold]
  alignments/jaen.src-tgt:
    urls: [https://raw.githubusercontent.com/neulab/awesome-align/5f150d45bbe51e167daf0a84abebaeb07c3323d1/examples/jaen.src-tgt]
  alignments/jaen.gold:
    urls: [https://raw.githubusercontent.com/neulab/awesome-align/5f150d45bbe51e167daf0a84abebaeb07c3323d1/examples/jaen.gold]
