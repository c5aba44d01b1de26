# What the commands `embed`, `align` and `adapt` use, beside the settings in config.yaml.

# The network with which the method `lexbridge` ranks translations.
ranker:
  weights: null  # null: the shipped ones; or a file, such as results/ranker.json, which is then fitted
  fitting:
    hidden: 48  # units of the first layer; the second has half as many
    epochs: 6
    learning_rate: 0.01  # AdamW; a short warm-up, then down to 0
    weight_decay: 0.05

aligner:
  unordered_rounds: 1  # of IBM Model 1
  ordered_rounds: 5  # of the hidden Markov models

translation:
  # What differs again for `lexbridge adapt`, whose bitext may be far larger.
  own_data: {max_updates: 30000}
  # How much of each weight's change in training is kept. null chooses it on the dev set, and
  # refuses a model that doesn't beat the original there. A number is taken untried.
  share: null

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
      epochs: 1
      min_updates: 100
      learning_rates: [0.003]
      relative_rates: true  # a published model's tensors differ in scale by orders of magnitude
      table_rate_factor: 10  # of new tokens; a known language's old rows stay as they are
      label_smoothing: 0
      table_optimizer: adam
      weight_decay: 0
      dropout: 0.1
      dropout_after: 1  # a model can't memorise a text that it sees for the first time
      softmax_samples: 1000
      checks: 4
    # What differs again if the model lacks a language. An encoder that may have a new language
    # to learn is never frozen.
    new_language:
      epochs: 5
      min_updates: 600
      learning_rates: [0.012]
      table_rate_factor: 5
      label_smoothing: 0.1
      frozen_encoder: 0.6
    decoding: {beam: 4, length_penalty: 1.0}
