# bart-base learns to write headlines from each article's opening.
# The filler, which reads the whole article, corrects or vetoes their numbers. Needs --data.
task: headlines
subtask: headline
systems: [bart]
data: {mine_share: 0.01}
model: {prompt: "{article}"}
bart:
  name: facebook/bart-base
  max_length: 128
  frozen_layers: 3
  epochs: 1
  batch_tokens: 1536
  learning_rate: 1.2e-4
  warmup_steps: 30
  schedule: linear
  weight_decay: 0.01
  clip_norm: 1.0
  dropout: 0.0
  attention_dropout: 0.0
  precision: fastest
generation: {candidates: 4, max_new_tokens: 32, engine: ctranslate2, precision: int8, proofread: true}
resources: {workers: 1, decode_batch: 32}
