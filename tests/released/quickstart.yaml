# The quickstart as it was first released. Its keys are pinned.
task: summaries
data:
  simulate: {train: 400, valid: 20, test: 40}
target: cells
selector: {kind: record, rounds: 60, depth: 5, learning_rate: 0.15, threshold: null}
model: {pretrained: null, width: 64, heads: 2, encoder_layers: 1, decoder_layers: 2, vocabulary: 700}
pretrain: # Enough to show the stage, and too little to learn the answers.
  questions_per_table: 1
  validation_questions: 10
  batch_tokens: 4096
  learning_rate: 2.0e-3
  warmup_steps: 20
  clip_norm: 1.0
  dropout: 0.0
  attention_dropout: 0.0
train:
  epochs: 6
  batch_tokens: 4096
  learning_rate: 4.0e-3
  warmup_steps: 20
  schedule: linear
  clip_norm: 1.0
  dropout: 0.0
  attention_dropout: 0.0
  validate_every: 2
  validation: {min_length: 0, max_length: 200}
decode: {beams: 2, min_length: 0, max_length: 200, phrasebook: true, plan_penalty: 2}
resources: {decode_batch: 20}
