# The trees that rank a blank's candidates. Their features are computed once. Needs --data.
job: numhg-ranker
metric: accuracy
trials: 24
fixed: {systems: [ranker]}
search:
  ranker.rounds: {low: 100, high: 800, log: true}
  ranker.depth: {low: 4, high: 9}
  ranker.learning_rate: {low: 0.02, high: 0.2, log: true}
  ranker.min_child_weight: {low: 1, high: 50, log: true}
  ranker.column_share: {low: 0.1, high: 0.8}
