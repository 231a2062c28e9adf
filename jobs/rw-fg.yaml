# FLAP on RW-FG (Wang, 2019), on 4 GPUs. Needs --data: your own copy of its three splits.
# The settings are those of `rotowire`. docs/data.md says what reads RW-FG's extra attributes.
task: summaries
target: text
selector: {kind: table, threshold: 0.5}
model: {pretrained: facebook/bart-base}
pretrain:
  epochs: 1
  questions_per_table: 150
  batch_tokens: 8192
  learning_rate: 5.0e-5
train:
  epochs: 100
  batch_tokens: 8192 # 2,048 on each of 4 GPUs
  learning_rate: 5.0e-5
  dropout: 0.1
  weight_decay: 0.1
  clip_norm: 0.1
  indication: true
decode: {beams: 5, min_length: 330, max_length: 600, block_ngrams: 6}
resources: {gpus: 4, micro_batch_tokens: 2048}
