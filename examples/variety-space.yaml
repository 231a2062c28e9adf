# Do longer summaries repeat themselves more?
job: variety.yaml
metric: variety
search:
  decode.max_length: {grid: [120, 40]}
