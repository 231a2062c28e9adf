# The FLAP paper's Figure 7: every score against the minimum length. The model is trained once and
# `valid` is decoded once, so each trial only cuts and scores.
# On a laptop: job=rotowire-cpu.
job: rotowire
metric: bleu
fixed:
  decode.beams: 1
  decode.max_length: 600
  decode.min_lengths: &lengths [0, 100, 200, 250, 300, 350, 400, 500]
search:
  decode.min_length: {grid: *lengths}
