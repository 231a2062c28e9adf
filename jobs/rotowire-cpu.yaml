# A small model that writes references to cells, trained from nothing on a laptop. Needs --data.
task: summaries
data: {drop_shared: true}
target: cells
selector:
  {kind: record, rounds: 45, depth: 7, learning_rate: 0.1, min_child_weight: 50, threshold: null}
model:
  {pretrained: null, width: 128, heads: 4, encoder_layers: 1, decoder_layers: 2, vocabulary: 1500}
pretrain: {epochs: 0}
train:
  epochs: 12
  batch_tokens: 4096
  learning_rate: 2.0e-3
  warmup_steps: 50
  schedule: linear
  clip_norm: 1.0
  attention_dropout: 0.0
  borrow: 0.8
  validate_every: 4
  validation: {min_length: 0, max_length: 600, phrasebook: true, plan_penalty: 4}
decode:
  beams: 1
  min_length: 0
  max_length: 600
  threshold: 0.11
  phrasebook: true
  plan_penalty: 4
  phrase_penalty: 2
resources: {decode_batch: 32}
