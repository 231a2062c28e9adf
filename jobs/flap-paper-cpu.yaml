# flap-paper's tables for a laptop, with a small `cells` model trained from nothing. Needs --data.
task: flap-paper
target: cells
selector: &record
  {kind: record, rounds: 45, depth: 7, learning_rate: 0.1, min_child_weight: 50, threshold: null}
model:
  {pretrained: null, width: 64, heads: 2, encoder_layers: 1, decoder_layers: 2, vocabulary: 1000}
pretrain:
  questions_per_table: 8
  validation_questions: 20
  batch_tokens: 4096
  learning_rate: 2.0e-3
  warmup_steps: 50
  schedule: linear
  clip_norm: 1.0
  dropout: 0.0
  attention_dropout: 0.0
train:
  epochs: 10
  batch_tokens: 2048
  learning_rate: 4.0e-3
  warmup_steps: 50
  schedule: linear
  clip_norm: 1.0
  dropout: 0.0
  attention_dropout: 0.0
  borrow: 0.8
  validate_every: 10
  validation: {min_length: 0, max_length: 600, phrasebook: true, plan_penalty: 4}
decode:
  beams: 1
  min_length: 0
  max_length: 600
  min_lengths: [0, 100, 200, 250, 300, 330, 400, 500]
  threshold: 0.11
  phrasebook: true
  plan_penalty: 4
  phrase_penalty: 2
selectors:
  svm: {cost: 0.001}
  forest: {trees: 100}
  table: {threshold: 0.5}
  record: *record
# Two stages at once are quicker than one stage on two cores.
resources: {workers: 1, threads: 1, decode_batch: 64, checkpoint_seconds: 30}
