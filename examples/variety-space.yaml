# Does a model that must write more repeat itself?
job: variety.yaml
metric: variety
search:
  decode.min_length: {grid: [75, 10]}
