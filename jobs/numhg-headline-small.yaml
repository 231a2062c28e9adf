# The paper's QLoRA and DPO on a small model, with enough rows to tell whether each helps.
# No addition of ours that changes a headline is on. Needs --data.
task: headlines
subtask: headline
splits: [test]
data:
  limit: {train: 1200, mine: 600, test: 800}
model: {name: HuggingFaceTB/SmolLM2-135M-Instruct, max_article_tokens: 96}
lora: {rank: 16, alpha: 32, dropout: 0.0}
sft: {epochs: 1, batch_size: 8, micro_batch_size: 8, learning_rate: 6.0e-4, precision: fastest}
dpo: {batch_size: 8, micro_batch_size: 4, learning_rate: 2.0e-5, precision: fastest}
generation: {max_new_tokens: 24, engine: ctranslate2}
resources: {workers: 1, decode_batch: 32}
