# Who learns without a tracker, from n-best lists in to whole system acts out? docs/results.md has the results.
#   dialogue-gym benchmark configs/raw.yaml --out runs/raw
version: 3
defaults: v2
note: The handcrafted policy keeps its tracker and its summary actions. The learners have neither.
options: {observation: acts, actions: full}
error_rates: own
baselines: [handcrafted]
algorithms:
  - raw_ppo
  - {use: raw_ppo, name: raw_ppo after imitation, warm_start: handcrafted}
  - maskable_ppo
settings: {steps: 200000}
seeds: 3
ceiling: true
