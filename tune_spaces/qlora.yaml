# The adapter and its fine-tuning, without DPO.
# On a laptop: job=numhg-headline-cpu. For fill-in: job=numhg-fill.
job: numhg-headline
metric: sft_accuracy # The model's own, without a fallback that could hide a broken adapter.
trials: 16
fixed: {systems: [sft]}
search:
  sft.learning_rate: {low: 0.5, high: 16, log: true, relative: true}
  # Together, so that the adapter's scale, alpha / rank, stays 2.
  lora:
    choices:
      - {rank: 8, alpha: 16}
      - {rank: 16, alpha: 32}
      - {rank: 64, alpha: 128}
      - {rank: 128, alpha: 256}
  lora.dropout: {choices: [0, 0.05, 0.1]}
