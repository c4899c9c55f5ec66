# A first look, in a few minutes; docs/benchmark.md explains every field.
#   dialogue-gym benchmark configs/quick.yaml --out runs/quick
version: 3
domains: [towninfo]
users: [agenda, bn, mlp, crowd]
error_rates: [0, 0.15, 0.3]
dialogues: 2000
algorithms: [maskable_ppo]
seeds: 3
settings: {steps: 400000}
