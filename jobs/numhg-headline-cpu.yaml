# numhg-headline for a laptop: a small model in 4 bits, a seeded sample of each split, and our
# additions on. Needs --data.
task: headlines
subtask: headline
data:
  limit: {train: 96, mine: 12, valid: 8, test: 48}
model: {name: HuggingFaceTB/SmolLM2-135M-Instruct, max_article_tokens: 112}
lora: {rank: 16, alpha: 32, dropout: 0.0}
sft: {epochs: 1, batch_size: 4, learning_rate: 5.0e-4, warmup_steps: 2, checkpoint_every: 4}
dpo: {batch_size: 2, learning_rate: 2.0e-5, warmup_steps: 0}
generation: {max_new_tokens: 24, candidates: 4}
resources: {threads: 1}
