# The methods that Table 1 compares with.

methods:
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
    epochs: 16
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
    epochs: 12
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
