# The ranker alone: it fills blanks on any laptop, without a language model. Needs --data.
task: headlines
subtask: fill
systems: [ranker]
resources: {threads: 1}
