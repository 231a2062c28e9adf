# How rotowire-plan plans and chooses its sentences. Everything is trained once.
# For the writer's training: flap sweep bart job=rotowire-plan.
job: rotowire-plan
metric: [bleu, cs_f1]
trials: 12
search:
  decode.threshold: {low: 0.12, high: 0.36, step: 0.02}
  decode.plan.threshold: {low: 0.1, high: 0.5, step: 0.05}
  decode.plan.stories: {low: 0, high: 8, step: 1}
  decode.plan.word_bonus: {low: 0, high: 1, step: 0.1}
