# DPO. The fine-tuning and the search for its mistakes run once.
# On a laptop: job=numhg-headline-cpu. For fill-in: job=numhg-fill.
job: numhg-headline
metric: dpo_accuracy # The model's own, without a fallback that could hide a broken adapter.
trials: 12
fixed: {systems: [dpo]}
# Half-way, a trial of more epochs has seen its pairs before, so ASHA would favour it.
asha: null
search:
  dpo.learning_rate: {low: 0.1, high: 10, log: true, relative: true}
  dpo.beta: {low: 0.02, high: 0.5, log: true}
  dpo.epochs: {choices: [1, 2, 3]}
