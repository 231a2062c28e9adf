# FLAP's fine-tuning. The selector and the pretraining run once.
# On a laptop: job=rotowire-cpu. For a Pareto front: 'metric=[bleu, cs_f1]'.
job: rotowire
metric: bleu
trials: 16
search:
  train.learning_rate: {low: 0.25, high: 4, log: true, relative: true}
  train.dropout: {low: 0, high: 0.3, step: 0.05}
  train.weight_decay: {low: 0.01, high: 0.3, log: true}
  train.label_smoothing: {choices: [0, 0.1]}
