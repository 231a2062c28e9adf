# Any table to text on 4 GPUs: bart-base on all of Chart-to-Text's Statista. Needs --data.
# It has not been run on a GPU.
task: tables
input: {cells: 60}
model: {pretrained: facebook/bart-base}
pretrain:
  questions: 150000
  batch_tokens: 8192
  learning_rate: 5.0e-5
  warmup_steps: 100
  schedule: linear
  weight_decay: 0.01
  clip_norm: 1.0
train:
  epochs: 10
  batch_tokens: 8192
  learning_rate: 5.0e-5
  warmup_steps: 200
  schedule: linear
  weight_decay: 0.01
  clip_norm: 1.0
  backed_only: true
  max_source: 768
decode: {beams: 4, max_length: 200}
resources: {gpus: 4}
