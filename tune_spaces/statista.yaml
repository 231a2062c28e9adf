# How many cells a text states, and how long it is. Everything is trained once.
job: statista-cpu
metric: [bleu, number_precision]
trials: 8
search:
  decode.threshold: {low: 0.1, high: 0.5, step: 0.05}
  decode.min_length: {low: 0, high: 50, step: 5}
  decode.length_penalty: {low: 0.5, high: 2.0, step: 0.25}
