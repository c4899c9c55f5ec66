# The fifteen ids at three error rates; docs/benchmark.md explains every field.
#   dialogue-gym benchmark configs/standard.yaml --out runs/standard
version: 3
domains: [towninfo, appointment, railway]
users: [agenda, bn, mlp, mixed, crowd]
error_rates: [0, 0.15, 0.3]
dialogues: 10000
algorithms: [maskable_ppo]
train_error_rates: [0.15]
seeds: 3
