# Every setting and its default. To change some, put just those in a file of your own:
#     snakemake --cores 8 results/table1.csv --configfile mine.yaml
# Groups of settings are merged with these, and lists are replaced. A language, set or variant
# that is set to null is removed.

results_dir: results
data_dir: data  # the environment variable LEXBRIDGE_DATA overrides this
synthetic_verses: null  # a number replaces the data folder by a generated corpus of that size

# What is built when no target is named, and what the rule `download` fetches the inputs of.
targets:
  [table1.csv, table2.csv, genres.csv, terms.csv, alignment.csv, curve.csv, table3.csv, table4.csv,
   figure3.png, corpus_stats.csv, hyperparameters.csv, report.html]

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
    [vecmap, mnlm, shared_lm, procrustes, rcsls, xlm, sentence_id, encoder_decoder,
     encoder_decoder_2021, lexbridge, eflomal]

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

# A source word and one translation on each line.
dictionaries:
  ja-en: muse/ja-en.txt
  es-en: muse/es-en.txt
  fr-en: muse/fr-en.txt
  it-en: muse/it-en.txt
  es-fr: muse/es-fr.txt
  es-it: muse/es-it.txt
  fr-it: muse/fr-it.txt
  en-de: muse/en-de.txt
  en-fr: muse/en-fr.txt
  en-hi: muse/en-hi.txt
  en-tr: muse/en-tr.txt
  en-zh: muse/en-zh.txt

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

  # The same with its authors' later additions: subword vectors, and attention over the source's
  # word vectors as well as its states. `hidden` must equal `size`.
  encoder_decoder_2021:
    <<: *encoder_decoder
    subwords: ngrams  # character 4-grams, or pieces: SentencePiece's, as the authors have it

  # A lexicon ranked on links, stems, affixes, co-occurrence, spelling and vectors. Its neural
  # model takes its other settings from `encoder_decoder`.
  lexbridge:
    size: 128  # of a word vector
    epochs: 2  # of the encoder-decoder whose vectors it weighs; 0 is the quick setting, without
    epoch_factors: {}

  eflomal:  # tuned: it also gets our prior for words that are spelt alike
    prefix: 4  # it sees so many letters of each word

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

# The network with which the method `lexbridge` ranks translations.
ranker:
  weights: null  # null: the shipped ones; or a file, such as results/ranker.json, which is then fitted
  fitting:
    hidden: 48  # units of the first layer; the second has half as many
    epochs: 6
    learning_rate: 0.01  # AdamW; a short warm-up, then down to 0
    weight_decay: 0.05

# The corpora of genres.csv and ranker.json. Each is read and tokenized as `embed` would, and
# scored with weights that were fitted without its genre.
#   pair       source-target; `dictionaries` must have it, or the opposite direction
#   text       one file with both languages, or a file for each
#   archive    a zip or tar file; `text` then names files inside it
#   sentences  use a random sample of so many pairs
#   samples    also fit on smaller samples, of these sizes
genres:
  corpora:
    bible_fr:
      genre: bible
      pair: en-fr
      text: {en: bible/English.xml, fr: bible/French.xml}
      sentences: 8000
      samples: [400]
    news_de:
      genre: news
      pair: en-de
      text: {en: &news ntrex/newstest2019-src.eng.txt, de: ntrex/newstest2019-ref.deu.txt}
      samples: [400]
    news_fr: {genre: news, pair: en-fr, text: {en: *news, fr: ntrex/newstest2019-ref.fra.txt}}
    news_tr:
      {genre: news, pair: en-tr, text: {en: *news, tr: ntrex/newstest2019-ref.tur.txt}, samples: [400]}
    news_zh: {genre: news, pair: en-zh, text: {en: *news, zh: ntrex/newstest2019-ref.zho-CN.txt}}
    health_fr: {genre: health, pair: en-fr, text: tico19/all.en-fr.tmx.zip}
    health_hi: {genre: health, pair: en-hi, text: tico19/all.en-hi.tmx.zip, samples: [400]}
    git_de: {genre: software, pair: en-de, text: software/git.de.po, samples: [400]}
    sap_de:
      genre: software
      pair: en-de
      text: {en: sap/term_postedits.test.ende.src, de: sap/term_postedits.test.ende.pe}
    sap_fr:
      genre: software
      pair: en-fr
      text: {en: sap/term_postedits.test.enfr.src, fr: sap/term_postedits.test.enfr.pe}
    tatoeba_ja:
      genre: everyday
      pair: en-ja
      archive: tatoeba/en-ja.txt.zip
      text: {en: Tatoeba.en-ja.en, ja: Tatoeba.en-ja.ja}
      sentences: 20000
      samples: [2000]
  for_fitting:  # these get no row
    bible_es:
      genre: bible
      pair: es-en
      text: {es: bible/Spanish.xml, en: bible/English.xml}
      samples: [2000]
    bible_it:
      {genre: bible, pair: fr-it, text: {fr: bible/French.xml, it: bible/Italian.xml}, sentences: 6000}
    health_es: {genre: health, pair: es-en, text: tico19/all.en-es-LA.tmx.zip}
    python_fr: {genre: software, pair: en-fr, text: software/python-docs-fr.tar.gz, sentences: 4000}
    kyoto_ja:
      genre: encyclopedia
      pair: ja-en
      archive: kftt/kftt-data-1.0.tar.gz
      text: {ja: kftt-data-1.0/data/orig/kyoto-train.ja, en: kftt-data-1.0/data/orig/kyoto-train.en}
      sentences: 12000
  eflomal_prefixes: [4, 5]  # the better one in the opposite direction is reported

# For terms.csv. Each corpus is read and tokenized as `embed` would.
#   text        one file with both languages, or a file for each, in the order of `pair`
#   glossaries  CSV files with the columns sourceString and targetString, or SAP's .terms files
terms:
  first: 1000  # how many terms of several words are scored
  corpora:
    tico_fr:
      pair: en-fr
      text: [tico19/all.en-fr.tmx.zip]
      glossaries: [tico19/f_en-fr_XX.csv, tico19/g_en_fr-FR.csv]
    tico_es:
      pair: en-es
      text: [tico19/all.en-es-LA.tmx.zip]
      glossaries: [tico19/f_en-es_XX.csv, tico19/g_en_es-419.csv]
    tico_hi:
      pair: en-hi
      text: [tico19/all.en-hi.tmx.zip]
      glossaries: [tico19/f_en-hi_IN.csv, tico19/g_en_hi.csv]
    sap_fr:
      pair: en-fr
      text: [sap/term_postedits.test.enfr.src, sap/term_postedits.test.enfr.pe]
      glossaries: [sap/term_postedits.test.enfr.terms]
    sap_de:
      pair: en-de
      text: [sap/term_postedits.test.ende.src, sap/term_postedits.test.ende.pe]
      glossaries: [sap/term_postedits.test.ende.terms]

aligner:
  unordered_rounds: 1  # of IBM Model 1
  ordered_rounds: 5  # of the hidden Markov models

# For alignment.csv. Aligners train on the gold sentences, without their links, and on more text.
#   text, links  `a ||| b`, tokenized; and i-j for sure links, ipj for possible ones
#   tables       or instead a folder like XL-WA's: dev.tsv and test.tsv, and train.tsv for more text
#   languages    whose corpora to add, or with `domain`, whose side of it
# An entry may also set any of `gold_alignment_defaults`.
gold_alignments:
  xlwa_es: {tables: xl-wa/es, fitted: true}
  xlwa_hu: {tables: xl-wa/hu, fitted: true}
  xlwa_ru: {tables: xl-wa/ru, fitted: true}
  xlwa_da: {tables: xl-wa/da, fitted: true}
  hansards:
    text: alignments/enfr.src-tgt
    links: alignments/enfr.gold
    first_index: 1
    languages: [en, fr]
    fitted: true
  kftt:
    text: alignments/jaen.src-tgt
    links: alignments/jaen.gold
    first_index: 1
    languages: [ja, en]
    domain: kftt
    pairs: 20000
    fitted: true

gold_alignment_defaults:
  first_index: 0  # the number of a sentence's first word
  dev: 100  # the first so many sentences choose the options; with `tables`, dev.tsv does
  pairs: null  # add at most so many sentence pairs; null: all
  fitted: false  # true: the link classifier is fitted on its dev links, but for its own row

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

# For pretrained.csv, which needs the extra `pretrained`. Each of a task's `systems` trains for its
# `cpu_minutes`. A task may give a `prefix`, and train on only some `pairs`.
#   tests   each is a `part` of the domain, or so many `sentences` of it, with `most_words` or fewer.
#           Short runs skip one that is `long_only`
pretrained:
  model: google-t5/t5-small
  held_out: 100  # pairs in a dev set
  tasks:
    swahili:
      domain: swahili_nt
      languages: [en, sw]
      short: {cpu_minutes: 2, systems: [fine_tuning, random, fvt, focus, llm, linear, aligned]}
      long: {cpu_minutes: 20, systems: [fine_tuning, lexbridge, from_scratch]}
      tests:
        short_verses: {part: test, sentences: 150, most_words: 22}
        acts: {part: test, long_only: true}
    french:
      domain: python_manual
      languages: [en, fr]
      short: {cpu_minutes: 2, systems: [fine_tuning, random, fvt, focus, llm, linear, aligned]}
      long: {cpu_minutes: 6, systems: [fine_tuning, characters, lexbridge]}
      tests:
        short_paragraphs: {part: test, sentences: 150, most_words: 30}
        manual: {part: test, sentences: 300, long_only: true}
        news: {part: news, sentences: 200, long_only: true}
    japanese:
      domain: kftt
      languages: [en, ja]
      pairs: 10000
      skip_unadapted: true  # the model as it is has no Japanese characters, and gets no row
      short: {cpu_minutes: 2, systems: []}
      long: {cpu_minutes: 55, systems: [lexbridge]}
      tests:
        kftt: {part: test}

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
  swahili_nt:
    train: {en: bible/English.xml, sw: bible/Swahili-NT.xml}
    test_refs: '\.ACT\.'
  python_manual:
    train: software/python-docs-fr.tar.gz
    test_refs: '/(library/[j-l][^/]*|tutorial/[c-e][^/]*)\.po'
    other_tests:
      news: {en: ntrex/newstest2019-src.eng.txt, fr: ntrex/newstest2019-ref.fra.txt}

translation:
  languages: [en, ja]  # from, to
  source_domain: tatoeba
  target_domain: kftt
  model: null  # a model folder, to stand in for the one trained on the source domain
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
    max_updates: 3000
    trial: 0.1
    trial_margin: 0.02  # a trial ends before the model overfits, and so flatters high rates
    dropout: 0.1

  # What differs again for `lexbridge adapt`, whose bitext may be far larger.
  own_data: {max_updates: 30000}

  decoding:
    beam: 5
    length_penalty: 1.2
    # No n-gram of so many tokens is written twice; 0 allows all. null allows all too, unless
    # `adapt` teaches the model its target language: it then takes the size from the training text.
    no_repeat_ngram_size: null

  # What differs for a published model: T5, Marian, M2M100 or NLLB.
  pretrained:
    vocabulary: null  # extend or replace; null chooses by how well the old one fits the text
    min_count: 10  # a new piece must occur this often in the bitext
    held_out: 300
    max_tokens: 200
    projection: aligned  # this and `phrases` are the method `lexbridge`
    phrases: 0
    training:
      batch_size: 500
      epochs: 5
      learning_rates: [0.006]
      relative_rates: true  # a published model's tensors differ in scale by orders of magnitude
      table_rate_factor: 5
      table_optimizer: adam
      weight_decay: 0
      dropout: 0.1
      dropout_after: 1  # a model can't memorise a text that it sees for the first time
      softmax_samples: 1000
      checks: 4
    # What differs again if the old vocabulary fits a language poorly. An encoder that has a new
    # language to learn is never frozen.
    new_language: {learning_rates: [0.012], frozen_encoder: 0.6}
    decoding: {beam: 4, length_penalty: 1.0}

system_defaults:
  trains_on: source_then_target  # or source, target, or both (mixed, with domain tags)
  # How the new vocabulary gets its rows: aligned, linear, llm, focus, fvt or random. With none,
  # the old vocabulary is kept.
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
  domain_mixing: {trains_on: both}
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
  # For pretrained.csv: only the missing characters are added; and our own Transformer.
  characters: {projection: aligned, vocabulary: {subword: 0}}
  from_scratch:
    trains_on: target
    phrases: 0.5
    vocabulary: {subword: 2000}
    training: {dropout: 0.25, learning_rates: [0.003]}

# Where to get a file that the data folder lacks; URLs are tried in turn. A file that is there is
# used as it is. `checksum` is sha256:HEX, or git:HEX for a git blob id. `note` is shown if the
# download fails.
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
    checksum: git:c7d6c65a3ad374de2a05b6692aa3fc2925227513
  udpipe/es.udpipe:
    urls: [https://raw.githubusercontent.com/jwijffels/udpipe.models.ud.2.4/9e5a0a46c77bcc0722c74fd174385ac980d9a839/inst/udpipe-ud-2.4-190531/spanish-gsd-ud-2.4-190531.udpipe]
    checksum: git:3bce4b0e5f85e894d91cbc92b5c4a584b80615d8
  udpipe/fr.udpipe:
    urls: [https://raw.githubusercontent.com/jwijffels/udpipe.models.ud.2.4/9e5a0a46c77bcc0722c74fd174385ac980d9a839/inst/udpipe-ud-2.4-190531/french-gsd-ud-2.4-190531.udpipe]
    checksum: git:403807eeddb28c328c1c5be390e0b9cacc88e1b4
  udpipe/it.udpipe:
    urls: [https://raw.githubusercontent.com/jwijffels/udpipe.models.ud.2.4/9e5a0a46c77bcc0722c74fd174385ac980d9a839/inst/udpipe-ud-2.4-190531/italian-isdt-ud-2.4-190531.udpipe]
    checksum: git:f356977f0906c73bbb0805e54ae61f832b7ee9e7
  udpipe/ja.udpipe:
    urls: [https://raw.githubusercontent.com/jwijffels/udpipe.models.ud.2.4/9e5a0a46c77bcc0722c74fd174385ac980d9a839/inst/udpipe-ud-2.4-190531/japanese-gsd-ud-2.4-190531.udpipe]
    checksum: git:8c58d69f32205f54712a5e23a2068649930a4be3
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
  muse/en-de.txt:
    urls: [https://dl.fbaipublicfiles.com/arrival/dictionaries/en-de.txt]
  muse/en-fr.txt:
    urls: [https://dl.fbaipublicfiles.com/arrival/dictionaries/en-fr.txt]
  muse/en-hi.txt:
    urls: [https://dl.fbaipublicfiles.com/arrival/dictionaries/en-hi.txt]
  muse/en-tr.txt:
    urls: [https://dl.fbaipublicfiles.com/arrival/dictionaries/en-tr.txt]
  muse/en-zh.txt:
    urls: [https://dl.fbaipublicfiles.com/arrival/dictionaries/en-zh.txt]
  ntrex/newstest2019-src.eng.txt:
    urls: [https://raw.githubusercontent.com/MicrosoftTranslator/NTREX/8561f6a622db9edad1217683e5c83daefd8bb2bf/NTREX-128/newstest2019-src.eng.txt]
    checksum: git:ebc28ab1a5b3561d7e6fee2173441a7d2bfa1edd
  ntrex/newstest2019-ref.deu.txt:
    urls: [https://raw.githubusercontent.com/MicrosoftTranslator/NTREX/8561f6a622db9edad1217683e5c83daefd8bb2bf/NTREX-128/newstest2019-ref.deu.txt]
    checksum: git:a6ed2993c7bbec223e748d4d5ca5de0fd5cc4ef7
  ntrex/newstest2019-ref.fra.txt:
    urls: [https://raw.githubusercontent.com/MicrosoftTranslator/NTREX/8561f6a622db9edad1217683e5c83daefd8bb2bf/NTREX-128/newstest2019-ref.fra.txt]
    checksum: git:74d0fa25e19f64580ef1d75d6188bdcd354c5b37
  ntrex/newstest2019-ref.tur.txt:
    urls: [https://raw.githubusercontent.com/MicrosoftTranslator/NTREX/8561f6a622db9edad1217683e5c83daefd8bb2bf/NTREX-128/newstest2019-ref.tur.txt]
    checksum: git:0d931a6bbd5d05d62474c84a0575d90c00045842
  ntrex/newstest2019-ref.zho-CN.txt:
    urls: [https://raw.githubusercontent.com/MicrosoftTranslator/NTREX/8561f6a622db9edad1217683e5c83daefd8bb2bf/NTREX-128/newstest2019-ref.zho-CN.txt]
    checksum: git:20b794983bd59c10adb16714f9a7d880e8a8fba1
  tico19/all.en-es-LA.tmx.zip:
    urls: [https://raw.githubusercontent.com/tico-19/tico-19.github.io/d97615f9cffa28ec7de571e00fbd513e5a1c7fc7/data/TM/all.en-es-LA.tmx.zip]
    checksum: git:56ad5dc3c333066b384e037fabbeaefbf5a5af23
  tico19/all.en-fr.tmx.zip:
    urls: [https://raw.githubusercontent.com/tico-19/tico-19.github.io/d97615f9cffa28ec7de571e00fbd513e5a1c7fc7/data/TM/all.en-fr.tmx.zip]
    checksum: git:d6df814808128571f37420b775b37c0402107a95
  tico19/all.en-hi.tmx.zip:
    urls: [https://raw.githubusercontent.com/tico-19/tico-19.github.io/d97615f9cffa28ec7de571e00fbd513e5a1c7fc7/data/TM/all.en-hi.tmx.zip]
    checksum: git:25f0ea71187df55671bc6736c8ad29eef32897af
  sap/term_postedits.test.ende.src:
    urls: [https://raw.githubusercontent.com/SAP/software-documentation-data-set-for-machine-translation/f416c25cc41b6c3221d35512fcbf9a781c6d7d60/term_postedits/test_data/ende/term_postedits.test.ende.src]
    checksum: git:da0cdaa603f1117c055c1307974bdd14e15ff240
  sap/term_postedits.test.ende.pe:
    urls: [https://raw.githubusercontent.com/SAP/software-documentation-data-set-for-machine-translation/f416c25cc41b6c3221d35512fcbf9a781c6d7d60/term_postedits/test_data/ende/term_postedits.test.ende.pe]
    checksum: git:91a288f64631417625da0f4a92eb679a976c32c3
  sap/term_postedits.test.enfr.src:
    urls: [https://raw.githubusercontent.com/SAP/software-documentation-data-set-for-machine-translation/f416c25cc41b6c3221d35512fcbf9a781c6d7d60/term_postedits/test_data/enfr/term_postedits.test.enfr.src]
    checksum: git:b2f4b75ab6cc50ce13e8be329960832b7243d792
  sap/term_postedits.test.enfr.pe:
    urls: [https://raw.githubusercontent.com/SAP/software-documentation-data-set-for-machine-translation/f416c25cc41b6c3221d35512fcbf9a781c6d7d60/term_postedits/test_data/enfr/term_postedits.test.enfr.pe]
    checksum: git:3df9a27c5be3b1cb35f6c50b5f88f43f37fed39f
  tico19/f_en-es_XX.csv:
    urls: [https://raw.githubusercontent.com/tico-19/tico-19.github.io/d97615f9cffa28ec7de571e00fbd513e5a1c7fc7/data/terminologies/f_en-es_XX.csv]
    checksum: git:72bbe0c9559ccc88a9c6c231274a5afe7a22f954
  tico19/f_en-fr_XX.csv:
    urls: [https://raw.githubusercontent.com/tico-19/tico-19.github.io/d97615f9cffa28ec7de571e00fbd513e5a1c7fc7/data/terminologies/f_en-fr_XX.csv]
    checksum: git:7a5e9409a139c2a85fa60c7bf1b121626e2af110
  tico19/f_en-hi_IN.csv:
    urls: [https://raw.githubusercontent.com/tico-19/tico-19.github.io/d97615f9cffa28ec7de571e00fbd513e5a1c7fc7/data/terminologies/f_en-hi_IN.csv]
    checksum: git:d2f7246e66c18cfc0040be8c08a256811be04d61
  tico19/g_en_es-419.csv:
    urls: [https://raw.githubusercontent.com/tico-19/tico-19.github.io/d97615f9cffa28ec7de571e00fbd513e5a1c7fc7/data/terminologies/g_en_es-419.csv]
    checksum: git:050c991c752a94389ea89ee4fe5beaf38a132dae
  tico19/g_en_fr-FR.csv:
    urls: [https://raw.githubusercontent.com/tico-19/tico-19.github.io/d97615f9cffa28ec7de571e00fbd513e5a1c7fc7/data/terminologies/g_en_fr-FR.csv]
    checksum: git:721a97c65b72b3fe7fe25dede14c9d6c909b7ba3
  tico19/g_en_hi.csv:
    urls: [https://raw.githubusercontent.com/tico-19/tico-19.github.io/d97615f9cffa28ec7de571e00fbd513e5a1c7fc7/data/terminologies/g_en_hi.csv]
    checksum: git:f783876b9f7357e49585b897fda30a3e4bdd51a8
  sap/term_postedits.test.ende.terms:
    urls: [https://raw.githubusercontent.com/SAP/software-documentation-data-set-for-machine-translation/f416c25cc41b6c3221d35512fcbf9a781c6d7d60/term_postedits/test_data/ende/term_postedits.test.ende.terms]
    checksum: git:11d12762ce34dfc060f31756be820cb95c13a0b4
  sap/term_postedits.test.enfr.terms:
    urls: [https://raw.githubusercontent.com/SAP/software-documentation-data-set-for-machine-translation/f416c25cc41b6c3221d35512fcbf9a781c6d7d60/term_postedits/test_data/enfr/term_postedits.test.enfr.terms]
    checksum: git:19ffa6fb8bdb3455c1aacba63777b68f82fc1af1
  software/git.de.po:
    urls: [https://raw.githubusercontent.com/git/git/v2.39.5/po/de.po]
  software/python-docs-fr.tar.gz:
    urls: [https://github.com/python/python-docs-fr/archive/b279d876e2a3381605d38ea62b863f60abadc92c.tar.gz]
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
    note: Or run with `--configfile configs/udpipe_japanese.yaml`, which needs no KyTea.
  xl-wa/es/dev.tsv:
    urls: [https://raw.githubusercontent.com/SapienzaNLP/XL-WA/f5c9ea26daa4e53e5f3fa133a45e1bede1db816d/data/es/dev.tsv]
    checksum: git:03182c385a2777958133a9d4658c6d091e9a25a3
  xl-wa/es/test.tsv:
    urls: [https://raw.githubusercontent.com/SapienzaNLP/XL-WA/f5c9ea26daa4e53e5f3fa133a45e1bede1db816d/data/es/test.tsv]
    checksum: git:badc50e64920cf9352082b4dede78678e075b2c1
  xl-wa/es/train.tsv:
    urls: [https://raw.githubusercontent.com/SapienzaNLP/XL-WA/f5c9ea26daa4e53e5f3fa133a45e1bede1db816d/data/es/train.tsv]
    checksum: git:f53d138993475171ea7d67c9c88194fdcdf5c7d6
  xl-wa/hu/dev.tsv:
    urls: [https://raw.githubusercontent.com/SapienzaNLP/XL-WA/f5c9ea26daa4e53e5f3fa133a45e1bede1db816d/data/hu/dev.tsv]
    checksum: git:18fc47ef167ad6467c795d669e6ffe1a41e0bd77
  xl-wa/hu/test.tsv:
    urls: [https://raw.githubusercontent.com/SapienzaNLP/XL-WA/f5c9ea26daa4e53e5f3fa133a45e1bede1db816d/data/hu/test.tsv]
    checksum: git:277782074ca367c234112681de20a59a00aa5e2e
  xl-wa/hu/train.tsv:
    urls: [https://raw.githubusercontent.com/SapienzaNLP/XL-WA/f5c9ea26daa4e53e5f3fa133a45e1bede1db816d/data/hu/train.tsv]
    checksum: git:c48fa57afbb74f532f8d46c22316963b7eae84a0
  xl-wa/ru/dev.tsv:
    urls: [https://raw.githubusercontent.com/SapienzaNLP/XL-WA/f5c9ea26daa4e53e5f3fa133a45e1bede1db816d/data/ru/dev.tsv]
    checksum: git:722117c49749c554dca40fdb2c10164b3202427d
  xl-wa/ru/test.tsv:
    urls: [https://raw.githubusercontent.com/SapienzaNLP/XL-WA/f5c9ea26daa4e53e5f3fa133a45e1bede1db816d/data/ru/test.tsv]
    checksum: git:9cd371eda45fd6aaa3641d1f545e08646fbd228b
  xl-wa/ru/train.tsv:
    urls: [https://raw.githubusercontent.com/SapienzaNLP/XL-WA/f5c9ea26daa4e53e5f3fa133a45e1bede1db816d/data/ru/train.tsv]
    checksum: git:27449997a3a74a1804821223299c1a5e831dafdb
  xl-wa/da/dev.tsv:
    urls: [https://raw.githubusercontent.com/SapienzaNLP/XL-WA/f5c9ea26daa4e53e5f3fa133a45e1bede1db816d/data/da/dev.tsv]
    checksum: git:7f89ec1a9e2427c00dfbe2329b71e4915fd326d4
  xl-wa/da/test.tsv:
    urls: [https://raw.githubusercontent.com/SapienzaNLP/XL-WA/f5c9ea26daa4e53e5f3fa133a45e1bede1db816d/data/da/test.tsv]
    checksum: git:d2018f21dab85834e1be42189fc4a8da3ef44a63
  xl-wa/da/train.tsv:
    urls: [https://raw.githubusercontent.com/SapienzaNLP/XL-WA/f5c9ea26daa4e53e5f3fa133a45e1bede1db816d/data/da/train.tsv]
    checksum: git:c516643342fef5dab05bc322e6ceb02b0d85b5a2
  alignments/enfr.src-tgt:
    urls: [https://raw.githubusercontent.com/neulab/awesome-align/5f150d45bbe51e167daf0a84abebaeb07c3323d1/examples/enfr.src-tgt]
    checksum: git:bc5ddbaffd8e2646622fef227971fa483fe4b4aa
  alignments/enfr.gold:
    urls: [https://raw.githubusercontent.com/neulab/awesome-align/5f150d45bbe51e167daf0a84abebaeb07c3323d1/examples/enfr.gold]
    checksum: git:76864c51272c435ec1c61af85db942d9b45ee46e
  alignments/jaen.src-tgt:
    urls: [https://raw.githubusercontent.com/neulab/awesome-align/5f150d45bbe51e167daf0a84abebaeb07c3323d1/examples/jaen.src-tgt]
    checksum: git:1886d0478eb75ee1cdfb1904349570eeb3bf37e6
  alignments/jaen.gold:
    urls: [https://raw.githubusercontent.com/neulab/awesome-align/5f150d45bbe51e167daf0a84abebaeb07c3323d1/examples/jaen.gold]
    checksum: git:99c1d911d41217d52c35ba9781fc593129680b97
  bible/Swahili-NT.xml:
    urls: [https://raw.githubusercontent.com/christos-c/bible-corpus/44e5fca1bfb369a5da2ee23ebc6f421c88489c5c/bibles/Swahili-NT.xml]
    checksum: git:7ba3ce523714a1ddad4153bc2783633eb1dece73
