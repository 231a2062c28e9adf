# A very small job with a plug-in's metric. It needs no data, and its model is too small to be good.
plugins: [variety.py]
task: summaries
data:
  simulate: {train: 40, valid: 10, test: 10}
target: cells
selector: {kind: record, rounds: 10, depth: 4}
model:
  {pretrained: null, width: 32, heads: 2, encoder_layers: 1, decoder_layers: 1, vocabulary: 700}
pretrain: {epochs: 0}
train:
  epochs: 12
  batch_tokens: 2048
  learning_rate: 0.01
  clip_norm: 1.0
  dropout: 0.0
  attention_dropout: 0.0
  validate_every: 12
  validation: {min_length: 0, max_length: 80}
decode: {beams: 1, min_length: 0, max_length: 120, block_ngrams: 0}
resources: {workers: 1}
