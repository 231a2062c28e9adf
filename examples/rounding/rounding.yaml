# flap run examples/rounding/rounding.yaml --data examples/rounding/data
plugins: [rounding.py]
task: rounding
