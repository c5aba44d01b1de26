# The hyperparameters of Wada, Iwata and Matsumoto, with every approximation off. Meant for a GPU:
#     snakemake --cores 8 results/paper/table1.csv --configfile configs/paper.yaml

results_dir: results/paper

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
