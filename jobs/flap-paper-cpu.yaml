# flap-paper's tables for a laptop, with a small `cells` model trained from nothing. Needs --data.
# The table fills in its numbers, so its RG precision is high by construction.
task: flap-paper
target: cells
selector: &record
  {kind: record, rounds: 45, depth: 7, learning_rate: 0.1, min_child_weight: 50, threshold: null}
model:
  pretrained: null
  width: 64
  heads: 2
  encoder_layers: 2
  decoder_layers: 2
  vocabulary: 1000
  primed: true
  row_names: true
pretrain:
  epochs: 2
  validate_every: 2
  questions_per_table: 100
  questions_per_encoding: 100
  brief_questions: true
  validation_questions: 50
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
  epochs: 3
  validate_every: 3
  borrow: 0.8
  batch_tokens: 1100
  learning_rate: 3.0e-3
  warmup_steps: 30
  schedule: linear
  clip_norm: 1.0
  dropout: 0.0
  attention_dropout: 0.0
  validation_games: 8
  validation: {min_length: 0, max_length: 300}
decode:
  beams: 1
  min_length: 0
  max_length: 400
  min_lengths: [0, 100, 200, 250, 300, 330, 400]
selectors:
  svm: {cost: 0.001}
  forest: {trees: 100}
  table: {threshold: 0.5}
  record: *record
# Two stages at once are quicker than one stage on two cores.
resources: {workers: 1, threads: 1, decode_batch: 64, checkpoint_seconds: 30}
