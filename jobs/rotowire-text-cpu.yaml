# The paper's method on a laptop: part of bart-base writes names and numbers itself. Needs --data.
task: summaries
data: {drop_shared: true}
target: text
selector:
  {kind: record, rounds: 45, depth: 7, learning_rate: 0.1, min_child_weight: 50, threshold: null}
model:
  pretrained: facebook/bart-base
  row_names: true
  primed: true
  trim: {encoder_layers: 2, decoder_layers: 3, vocabulary: true}
pretrain:
  epochs: 3
  max_steps: 1250
  validate_every: 3
  questions_per_table: 60
  questions_per_encoding: 60
  brief_questions: true
  validation_questions: 50
  drill: 4
  growth: 1
  batch_tokens: 180
  learning_rate: 5.0e-4
  warmup_steps: 20
  schedule: linear
  weight_decay: 0.01
  clip_norm: 1.0
  dropout: 0.0
  attention_dropout: 0.0
  freeze_feed_forward: true
  freeze_encoder_layers: 1
train:
  epochs: 2
  max_steps: 750
  validate_every: 2
  backed_only: true
  words_per_record: 8
  digits: true
  whole_summaries: true
  drill: 4
  growth: 1
  batch_tokens: 100
  learning_rate: 4.0e-4
  warmup_steps: 20
  schedule: linear
  weight_decay: 0.01
  clip_norm: 1.0
  dropout: 0.0
  attention_dropout: 0.0
  freeze_feed_forward: true
  freeze_encoder_layers: 2
  validation_games: 2
  validation: {min_length: 0, max_length: 200, block_ngrams: 0}
decode: {beams: 1, min_length: 0, max_length: 200, block_ngrams: 0}
resources: {workers: 1, decode_batch: 24}
