# Any table to text on a laptop: bart-base on a part of Chart-to-Text's Statista. Needs --data.
task: tables
data: {limit: 12000, valid_limit: 300, test_limit: 1000}
input: {cells: 6}
model: {pretrained: facebook/bart-base}
pretrain:
  questions: 720
  cells: 4
  validation_examples: 120
  batch_tokens: 600
  learning_rate: 6.0e-5
  warmup_steps: 8
  schedule: linear
  weight_decay: 0.01
  clip_norm: 1.0
  dropout: 0.0
  attention_dropout: 0.0
  freeze_embeddings: true
  precision: fastest
train:
  epochs: 1
  max_steps: 400
  batch_tokens: 800
  learning_rate: 1.0e-4
  warmup_steps: 15
  schedule: linear
  weight_decay: 0.01
  clip_norm: 1.0
  dropout: 0.0
  attention_dropout: 0.0
  freeze_embeddings: true
  precision: fastest
  backed_only: true
  max_source: 160
  max_text: 100
  validation_examples: 64
decode:
  threshold: 0.25
  min_length: 45
  max_length: 100
  beams: 3
  engine: ctranslate2
  precision: int8
resources: {workers: 1, decode_batch: 64}
