# The content selector alone. Needs --data.
task: summaries
data: {drop_shared: true}
until: selector
selector: {kind: record, rounds: 45, depth: 7, learning_rate: 0.1, min_child_weight: 50, threshold: null}
