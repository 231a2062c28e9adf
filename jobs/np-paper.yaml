# The NP_PROBLEM paper's tables and loss curves, on one GPU.
# It shares its training with numhg-headline and numhg-fill.
task: np-paper
data: {fetch: numeval} # unless --data is given
systems: [ranker, bart, base, sft, dpo]
model: {name: mistralai/Mistral-7B-v0.1, quantize: true}
lora: {rank: 128, alpha: 256}
sft:
  epochs: 3
  batch_size: 8
  micro_batch_size: 4
  optimizer: paged_adamw_32bit
  learning_rate: 2.0e-5
  schedule: cosine
  warmup_steps: 5
  weight_decay: 0.01
dpo: {epochs: 1, learning_rate: 5.0e-6, beta: 0.1}
bart: {name: facebook/bart-base, epochs: 3, batch_tokens: 4096, learning_rate: 5.0e-5}
teacher: {url: null} # The paper's was GPT-4. For a teacher, set teacher.url and teacher.model.
scores: {bertscore: true, moverscore: true}
resources: {gpus: 1}
