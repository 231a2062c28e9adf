# The ranker with wider arithmetic, helped by RoBERTa where it is unsure. Needs --data.
task: headlines
subtask: fill
systems: [ranker, filler]
ranker: {wide: true}
resources: {threads: 1}
