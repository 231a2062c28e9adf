# Filling a headline's blank with the paper's method and settings, on one GPU.
# docs/headlines.md lists the choices that the paper leaves open.
task: headlines
data: {fetch: numeval} # unless --data is given
subtask: fill
systems: [base, sft, dpo]
model: {name: mistralai/Mistral-7B-v0.1, quantize: true}
lora: {rank: 128, alpha: 256}
sft:
  epochs: 3
  batch_size: 8
  micro_batch_size: 4 # so one GPU accumulates over 2 steps
  optimizer: paged_adamw_32bit
  learning_rate: 2.0e-5
  schedule: cosine
  warmup_steps: 5
  weight_decay: 0.01
dpo: {epochs: 1, learning_rate: 5.0e-6, beta: 0.1}
teacher: {url: null} # The paper's was GPT-4. For a teacher, set teacher.url and teacher.model.
resources: {gpus: 1}
