# The paper's method on a laptop: bart-base writes names and numbers itself. Needs --data.
# This pretraining is too short to beat guessing: see docs/learning.md.
task: summaries
data: {drop_shared: true}
target: text
selector:
  {kind: record, rounds: 45, depth: 7, learning_rate: 0.1, min_child_weight: 50, threshold: null}
model: {pretrained: facebook/bart-base, row_names: true, primed: true, trim: {vocabulary: true}}
pretrain:
  max_steps: 330
  questions_per_table: 15
  questions_per_encoding: 15
  validation_questions: 30
  drill: 40
  growth: 1
  batch_tokens: 120
  learning_rate: 3.0e-4
  warmup_steps: 15
  schedule: linear
  clip_norm: 1.0
  dropout: 0.0
  attention_dropout: 0.0
  freeze_feed_forward: true
train:
  epochs: 2
  backed_only: true
  drill: 16
  growth: 0.9
  batch_tokens: 150
  learning_rate: 3.0e-4
  warmup_steps: 15
  schedule: linear
  clip_norm: 1.0
  dropout: 0.0
  attention_dropout: 0.0
  freeze_feed_forward: true
  validation_games: 2
  validation: {min_length: 0, max_length: 200, block_ngrams: 12}
decode: {beams: 1, min_length: 0, max_length: 250, block_ngrams: 12}
resources: {workers: 1, decode_batch: 24}
