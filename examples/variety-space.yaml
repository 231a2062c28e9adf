# Does banning repeated phrases make the summaries more varied?
job: variety.yaml
metric: variety
search:
  decode.block_ngrams: {grid: [0, 3]}
