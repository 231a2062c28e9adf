# A few hundred of your own tables, with their texts, on a laptop. Needs --data.
task: tables
input: {cells: 6, changes: true}
selector: {rounds: 60, depth: 5}
model: {pretrained: facebook/bart-base}
train:
  epochs: 10
  max_steps: 80
  batch_tokens: 600
  learning_rate: 1.0e-4
  warmup_steps: 8
  schedule: linear
  weight_decay: 0.01
  clip_norm: 1.0
  dropout: 0.0
  attention_dropout: 0.0
  freeze_embeddings: true
  validate_every: 10
  validation_examples: 32
decode: {beams: 3}
resources: {workers: 1, decode_batch: 32}
