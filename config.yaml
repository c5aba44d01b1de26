# Every setting and its default. To change some, put just those in a file of your own:
#     snakemake --cores 8 results/table1.csv --configfile mine.yaml
# Groups of settings are merged with these, and lists are replaced. A language, set or variant
# that is set to null is removed.

results_dir: results
data_dir: data  # the environment variable LEXBRIDGE_DATA overrides this
synthetic_verses: null  # a number replaces the data folder by a generated corpus of that size

data_seed: 0  # fixes the splits and the test words
seeds: [1]  # one training run for each; tables give the mean

# Where and how jobs run. Changing these reruns nothing.
compute:
  device: auto  # auto (CUDA if there is one), cpu or cuda
  threads: 1  # for each neural training job; with 1, a CPU gives the same bytes every time
  checkpoint_seconds: 60  # a killed job loses at most this much training

table1:
  sets: [ja_en, es_en, es_fr_it_en]  # from `language_sets`: each gives a row for each of its pairs
  methods: [sentence_id, encoder_decoder]  # the columns; every variant follows them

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

# `corpus` is Bible XML. Paths are below the data folder, or absolute. A language may also set any
# of `language_defaults`.
languages:
  en: {corpus: bible/English.xml, tokenizer: udpipe, tokenizer_model: udpipe/en.udpipe}
  es: {corpus: bible/Spanish.xml, tokenizer: udpipe, tokenizer_model: udpipe/es.udpipe}
  fr: {corpus: bible/French.xml, tokenizer: udpipe, tokenizer_model: udpipe/fr.udpipe}
  it: {corpus: bible/Italian.xml, tokenizer: udpipe, tokenizer_model: udpipe/it.udpipe}
  ja: {corpus: bible/Japanese.xml, tokenizer: udpipe, tokenizer_model: udpipe/ja.udpipe}

language_defaults:
  tokenizer: moses  # moses, udpipe, or none for text that is already tokenized
  tokenizer_model: null  # udpipe's model file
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
  train: 22456  # verses; a smaller corpus trains on all but its dev verses
  dev: 1000  # at most a fifth of the corpus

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
    precision: auto  # of matrix products: fp32, bf16, or auto (bf16 if the hardware has it)

# A variant is a method with some settings changed. It gets its own folder and its own column:
#   variants:
#     wide: {base: encoder_decoder, size: 512}
variants: {}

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
