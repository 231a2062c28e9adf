# numhg-fill for a laptop: a small model in 4 bits, a seeded sample of each split, and our
# additions on. The ranker learns from all of train. Needs --data.
task: headlines
subtask: fill
systems: [ranker, base, sft, dpo]
data:
  limit: {train: 96, mine: 24, valid: 16, test: 48}
model: {name: HuggingFaceTB/SmolLM2-135M-Instruct, max_article_tokens: 96, marked_candidates: 3}
lora: {rank: 16, alpha: 32, dropout: 0.0}
sft: {epochs: 1, batch_size: 4, learning_rate: 5.0e-4, warmup_steps: 2, checkpoint_every: 4}
dpo: {batch_size: 2, learning_rate: 2.0e-5, warmup_steps: 0}
generation: {max_new_tokens: 64, calculator: true, fallback: true}
resources: {threads: 1, decode_batch: 16}
