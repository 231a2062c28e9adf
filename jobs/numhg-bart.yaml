# The paper's baseline alone. numhg-headline shares its stages, and plots it beside Mistral.
# Needs --data.
task: headlines
subtask: headline
systems: [bart]
bart: {name: facebook/bart-base, epochs: 3, batch_tokens: 4096, learning_rate: 5.0e-5}
resources: {gpus: 1}
