# Every stage, on a simulated league, in a few minutes and without the network.
# The table fills in a `cells` model's numbers, so its RG precision is high by construction.
task: summaries
data:
  simulate: {train: 400, valid: 20, test: 40}
target: cells
selector: {kind: record, rounds: 60, depth: 5, learning_rate: 0.15, threshold: null}
model:
  pretrained: null
  width: 64
  heads: 2
  encoder_layers: 2
  decoder_layers: 2
  vocabulary: 700
  primed: true
  row_names: true
pretrain:
  epochs: 2
  questions_per_table: 100
  questions_per_encoding: 100
  brief_questions: true
  validation_questions: 50
  validate_every: 2
  drill: 4
  growth: 1
  batch_tokens: 600
  learning_rate: 3.0e-3
  warmup_steps: 30
  schedule: linear
  weight_decay: 0.01
  clip_norm: 1.0
  dropout: 0.0
  attention_dropout: 0.0
train:
  epochs: 2
  batch_tokens: 2048
  learning_rate: 3.0e-3
  warmup_steps: 20
  schedule: linear
  clip_norm: 1.0
  dropout: 0.0
  attention_dropout: 0.0
  validate_every: 2
  validation: {min_length: 0, max_length: 200}
decode: {beams: 2, min_length: 0, max_length: 200}
# Pretraining's batches are too small to share between workers.
resources: {workers: 1, decode_batch: 20}
