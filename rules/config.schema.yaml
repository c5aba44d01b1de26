# The closed schema of the merged config. config.yaml says what each setting means.
# A pattern's `description` completes the message "... is not ...".

$defs:
  count: &count {type: integer, minimum: 1}
  optional_count: &optional_count {type: [integer, "null"], minimum: 1}
  seed: &seed {type: integer, minimum: 0, maximum: 4294967295}
  positive: &positive {type: number, exclusiveMinimum: 0}
  flag: &flag {type: boolean}
  name: &name
    type: string
    pattern: '^[A-Za-z0-9][A-Za-z0-9_-]*\Z'
    description: a name of letters, digits, _ and -
  code: &code
    type: string
    pattern: '^[A-Za-z][A-Za-z0-9_]*\Z'
    description: a language code of letters, digits and _, such as en or pt_BR
  pair: &pair
    type: string
    pattern: '^[A-Za-z0-9_]+-[A-Za-z0-9_]+\Z'
    description: a pair of language codes, such as es-en
  path: &path
    type: string
    pattern: '^[^-{}\n][^{}\n]*\Z'
    description: a path without braces or a leading dash
  names: &names {type: array, items: *name, minItems: 1, uniqueItems: true}
  language: &language
    member: {type: [string, "null"]}
    column: {type: [string, integer, "null"], not: {const: 0}}
    sheet: {type: [string, "null"]}
    encoding: {type: [string, "null"]}
    letters: {type: string}
    tokenizer: {type: string, enum: [words, learned, moses, udpipe, kytea, none]}
    tokenizer_model: {<<: *path, type: [string, "null"]}
    lowercase: *flag
    max_tokens: *count
  group: &group {type: object, additionalProperties: false}
  share: &share {type: number, minimum: 0, maximum: 0.95}
  optional_text: &optional_text {type: [string, "null"]}
  column: &column {type: [string, integer], not: {const: 0}}
  level: &level {type: string, enum: [word, subword]}
  part: &part
    type: array
    items: {<<: *path, type: [string, object], propertyNames: *code, additionalProperties: *path}
  sizes: &sizes
    <<: *group
    properties: {word: *count, subword: *count}
  optimizing: &optimizing
    batch_size: *count
    epochs: *count
    epoch_factors: {type: object, additionalProperties: *positive}
    keep: {type: string, enum: [last, best]}
    learning_rate: *positive
    weight_decay: {type: number, minimum: 0}
    table_optimizer: {type: string, enum: [adam, rows]}
    table_learning_rate: *positive
    table_weight_decay: {type: number, minimum: 0}
    schedule: {type: string, enum: [constant, linear]}
    clip: *positive
    precision: {type: string, enum: [auto, fp32, bf16]}
    dropout: *share
    softmax_samples: *optional_count
  directions: &directions {type: string, enum: [both, forward, random]}
  language_model: &language_model
    <<: *group
    properties:
      <<: *optimizing
      size: *count
      hidden: *count
      layers: *count
      directions: *directions
      optimizer: {type: string, enum: [adam, sgd]}
      table_optimizer: {type: string, enum: [adam, sgd, rows]}
      min_gain: {type: [number, "null"], minimum: 0}
  training: &training
    <<: *group
    properties:
      batch_size: *count
      epochs: *positive
      min_updates: {type: integer, minimum: 0}
      max_updates: *optional_count
      learning_rates: {type: array, items: *positive, minItems: 1, uniqueItems: true}
      trial: {type: number, exclusiveMinimum: 0, maximum: 1}
      table_rate_factor: {type: number, minimum: 0}
      table_optimizer: {type: string, enum: [adam, rows]}
      weight_decay: {type: number, minimum: 0}
      schedule: {type: string, enum: [linear, inverse_sqrt]}
      warm_up: *count
      clip: *positive
      dropout: *share
      label_smoothing: *share
      softmax_samples: *optional_count
      checks: *count
      keep: {type: string, enum: [last, best]}
      precision: {type: string, enum: [auto, fp32, bf16]}

<<: *group
properties:
  results_dir: *path
  data_dir: *path
  synthetic_verses: {type: [integer, "null"], minimum: 100}
  targets: {type: array, items: *path, minItems: 1, uniqueItems: true}
  data_seed: *seed
  seeds: {type: array, items: *seed, minItems: 1, uniqueItems: true}
  compute:
    <<: *group
    properties:
      device: {type: string, enum: [auto, cpu, cuda]}
      threads: *count
      jobs_per_gpu: *count
      checkpoint_seconds: {type: number, minimum: 0}
  table1:
    <<: *group
    properties: {sets: *names, methods: *names}
  table2:
    <<: *group
    properties: {sets: *names}
  curve:
    <<: *group
    properties:
      sets: *names
      verses: {type: array, items: *count, minItems: 1, uniqueItems: true}
      methods: *names
  language_sets:
    type: object
    propertyNames: *name
    additionalProperties:
      <<: *group
      required: [languages]
      properties:
        languages: {type: array, items: *code, minItems: 2, uniqueItems: true}
        pairs: {type: array, items: *pair, uniqueItems: true}
        label: {type: string}
        split_with: {type: array, items: *code}
        partial: *flag
  languages:
    type: object
    propertyNames: *code
    additionalProperties:
      <<: *group
      required: [corpus]
      properties: {<<: *language, corpus: *path}
  language_defaults:
    <<: *group
    properties: *language
  dictionaries:
    type: object
    propertyNames: *pair
    additionalProperties: *path
  split:
    <<: *group
    properties: {train: *optional_count, dev: *count, train_on_dev: *flag}
  vocabulary:
    <<: *group
    properties: {min_count: *count}
  evaluation:
    <<: *group
    properties:
      test_words: *count
      csls_k: *count
      dictionary_encoding: {type: [string, "null"]}
  methods:
    <<: *group
    properties:
      sentence_id:
        <<: *group
        properties:
          size: *count
          negatives: *count
          learning_rate: *positive
          epochs: {type: array, items: *count, minItems: 1, uniqueItems: true}
      encoder_decoder:
        <<: *group
        properties:
          <<: *optimizing
          size: *count
          tied: *flag
          hidden: {type: integer, minimum: 2, multipleOf: 2}
          decoder_layers: *count
          start: {type: string, enum: [uniform, copying]}
          dropout_ramp: {type: number, minimum: 0, maximum: 1}
          update: {type: string, enum: [batch, pass]}
          directions: *directions
          translation_sources: *optional_count
          reconstruction: {type: number, minimum: 0, maximum: 1}
          softmax_correction: *flag
          subsample: {type: [number, "null"], exclusiveMinimum: 0}
      lexbridge:
        <<: *group
        properties:
          size: {type: integer, minimum: 2, multipleOf: 2}
          epochs: {type: integer, minimum: 0}
          epoch_factors: {type: object, additionalProperties: *positive}
      eflomal: {<<: *group, properties: {}}
      mnlm: *language_model
      shared_lm: *language_model
      xlm:
        <<: *group
        properties:
          <<: *optimizing
          size: *count
          feed_forward: *count
          heads: *count
          layers: *count
          masked: {type: number, exclusiveMinimum: 0, maximum: 1}
          objectives: {type: string, enum: [all, sampled]}
      vecmap:
        <<: *group
        properties:
          centre: *flag
          seed_words: {type: [integer, array], minimum: 1, items: *count, minItems: 1}
          words: *count
          first_share: {type: number, exclusiveMinimum: 0, maximum: 1}
          patience: *count
          neighbours: *count
      procrustes:
        <<: *group
        properties: {centre: *flag, dictionary_words: *count}
      rcsls:
        <<: *group
        properties:
          centre: *flag
          dictionary_words: *count
          neighbours: *count
          learning_rate: *positive
          steps: *count
  mapping:
    <<: *group
    properties:
      pivot: *code
      vectors: {type: object, propertyNames: *code, additionalProperties: *path}
      max_words: *count
  fasttext:
    <<: *group
    properties:
      size: *count
      window: *count
      negatives: *count
      subsample: {type: number, minimum: 0}
      shortest_ngram: *count
      longest_ngram: {type: integer, minimum: 0}
      buckets: *count
      epochs: *count
      learning_rate: *positive
  aligner:
    <<: *group
    properties: {unordered_rounds: *count, ordered_rounds: *count}
  gold_alignments:
    type: object
    propertyNames: *name
    additionalProperties:
      <<: *group
      required: [text, links]
      dependentRequired: {domain: [languages]}
      properties:
        text: *path
        links: *path
        first_index: {type: integer, minimum: 0, maximum: 1}
        dev: *count
        languages: {type: array, items: *code, minItems: 2, maxItems: 2, uniqueItems: true}
        domain: *name
        pairs: *optional_count
  variants:
    type: object
    propertyNames: *name
    additionalProperties:  # the other keys are checked against the base method's settings
      type: object
      required: [base]
      properties: {base: *name, ablation: *flag}
  table3:
    <<: *group
    properties:
      systems: *names
      levels: {type: array, items: *level, minItems: 1, uniqueItems: true}
  table4:
    <<: *group
    properties: {level: *level, examples: *count}
  figure3:
    <<: *group
    properties:
      systems: *names
      level: *level
      pairs: {type: array, items: *count, minItems: 1, uniqueItems: true}
  projections:
    <<: *group
    properties: {systems: *names, level: *level}
  domains:
    type: object
    propertyNames: *name
    additionalProperties:
      <<: *group
      required: [train]
      properties:
        archive: {<<: *path, type: [string, "null"]}
        train: {<<: *part, minItems: 1}
        dev: *part
        test: *part
        other_tests: {type: object, propertyNames: *name, additionalProperties: *part}
        raw: {type: object, propertyNames: *code, additionalProperties: {type: array, items: *path}}
        columns: {type: object, propertyNames: *code, additionalProperties: *column}
        limit: *optional_count
        sheet: *optional_text
        encoding: *optional_text
        note: {type: string}
  translation:
    <<: *group
    properties:
      languages: {type: array, items: *code, minItems: 2, maxItems: 2, uniqueItems: true}
      source_domain: *name
      target_domain: *name
      model: {<<: *path, type: [string, "null"]}
      pairs: *optional_count
      raw_text: {type: string, enum: [whole, halves]}
      held_out: *count
      max_tokens: {type: integer, minimum: 1, maximum: 400}
      text:
        type: object
        propertyNames: *code
        additionalProperties:
          <<: *group
          properties:
            tokenizer: {type: string, enum: [moses, kytea, udpipe, none]}
            tokenizer_model: {<<: *path, type: [string, "null"]}
            truecase: *flag
            nfkc: *flag
      vocabulary: *sizes
      cbow:
        <<: *group
        properties:
          window: *count
          negatives: *count
          subsample: *share
          epochs: *count
          learning_rate: *positive
          normalize: *flag
      transformer:
        <<: *group
        properties:
          size: {type: integer, minimum: 2, multipleOf: 2}
          feed_forward: *count
          heads: *count
          encoder_layers: *count
          decoder_layers: *count
          pre_norm: *flag
      training: *training
      fine_tuning: *training
      decoding:
        <<: *group
        properties: {beam: *count, length_penalty: {type: number, minimum: 0}}
  systems:
    type: object
    propertyNames: *name
    additionalProperties:
      <<: *group
      properties:
        trains_on: {type: string, enum: [source, target, both, source_then_target]}
        projection: {type: string, enum: [none, linear, llm, focus, fvt, random]}
        shared: {type: string, enum: [copy, rebuild]}
        neighbours: *count
        fit_scale: *flag
        phrases: {type: number, minimum: 0, maximum: 1}
        vocabulary: *sizes
        training: *training
  downloads:
    type: object
    propertyNames: *path
    additionalProperties:
      <<: *group
      required: [urls]
      properties:
        urls:
          type: array
          minItems: 1
          items: {type: string, pattern: '^https?://', description: an http or https URL}
        checksum:
          type: [string, "null"]
          pattern: '^(sha256:[0-9a-f]{64}|git:[0-9a-f]{40})\Z'
          description: "sha256: or git: followed by a hash in lower-case hex"
