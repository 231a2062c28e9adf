# Every table and figure of the FLAP paper, on 4 GPUs.
# FLAP's settings are those of `rotowire`, so the two jobs share their stages.
task: flap-paper
data: {fetch: rotowire} # unless --data is given
target: text
selector: {kind: table, threshold: 0.5}
model: {pretrained: facebook/bart-base}
pretrain: {epochs: 1, questions_per_table: 150, batch_tokens: 8192, learning_rate: 5.0e-5}
train:
  epochs: 100
  batch_tokens: 8192
  learning_rate: 5.0e-5
  dropout: 0.1
  weight_decay: 0.1
  clip_norm: 0.1
  folds: 4
decode:
  beams: 5
  min_length: 330
  max_length: 600
  block_ngrams: 6
  min_lengths: [0, 100, 200, 250, 300, 330, 400, 500]
selectors:
  svm: {cost: 0.001}
  forest: {trees: 100}
  table: {threshold: 0.5}
  record: {rounds: 45, depth: 7, learning_rate: 0.1, min_child_weight: 50, threshold: null}
resources: {gpus: 4, micro_batch_tokens: 2048}
