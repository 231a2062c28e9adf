# Plan, then write: a learned planner, and bart-base to word each part. Needs --data.
# docs/plans.md has the settings for GPUs.
task: summaries
data: {drop_shared: true}
target: plan
selector: {kind: record, dated: true, rounds: 60, depth: 8, learning_rate: 0.12,
           min_child_weight: 30, threshold: null}
plan: {sentences: 6500}
model:
  pretrained: facebook/bart-base
  trim: {decoder_layers: 3, vocabulary: true}
pretrain: {epochs: 0}
train:
  epochs: 1
  batch_tokens: 400
  learning_rate: 1.5e-4
  warmup_steps: 30
  schedule: linear
  weight_decay: 0.01
  clip_norm: 1.0
  dropout: 0.0
  attention_dropout: 0.0
  validation_games: 30
  validation: {min_length: 0, max_length: 80}
decode:
  engine: ctranslate2
  precision: int8
  beams: 3
  min_length: 0
  max_length: 80
  block_ngrams: 0
  phrase_penalty: 1.0
  threshold: 0.2
  plan: {threshold: 0.2, stories: 6, word_bonus: 0.5}
resources: {workers: 1, decode_batch: 64}
