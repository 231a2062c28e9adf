# The content selector's trees. Needs --data.
job: rotowire-selector
metric: selector_f1
trials: 24
fixed: {until: selector}
search:
  selector.rounds: {low: 20, high: 200, log: true}
  selector.depth: {low: 3, high: 9}
  selector.learning_rate: {low: 0.02, high: 0.3, log: true}
  selector.min_child_weight: {low: 1, high: 200, log: true}
  selector.column_share: {low: 0.3, high: 1}
