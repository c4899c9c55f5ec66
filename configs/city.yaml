# Who learns calls that move between domains? In City, success needs every domain of the goal.
#   dialogue-gym benchmark configs/city.yaml --out runs/city
version: 3
defaults: v2
domains: [city]
error_rates: own
baselines: [handcrafted]
algorithms:
  - maskable_ppo
  - {use: maskable_ppo, name: maskable_ppo after imitation, warm_start: handcrafted}
  - a2c
  - dqn
settings: {steps: 1000000}
seeds: 3
ceiling: true
