# facebook/bart-base, fine-tuned on a laptop. Needs --data.
task: summaries
data: {drop_shared: true}
target: cells
selector:
  {kind: record, rounds: 45, depth: 7, learning_rate: 0.1, min_child_weight: 50, threshold: null}
model: {pretrained: facebook/bart-base}
pretrain: {epochs: 0}
train:
  epochs: 2
  max_steps: 220
  batch_tokens: 2048
  learning_rate: 1.5e-4
  warmup_steps: 25
  schedule: linear
  clip_norm: 1.0
  attention_dropout: 0.0
  borrow: 0.8
  validate_every: 2
  validation_games: 4
  validation: {min_length: 0, phrasebook: true, plan_penalty: 4}
decode:
  beams: 1
  min_length: 0
  max_length: 600
  threshold: 0.11
  phrasebook: true
  plan_penalty: 4
  phrase_penalty: 2
resources: {workers: 1, decode_batch: 16}
