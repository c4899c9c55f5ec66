# Who copes when half the turns are misheard, and users leave early? docs/results.md has the results.
#   dialogue-gym benchmark configs/harsh-noise.yaml --out runs/harsh-noise
version: 3
defaults: v2
users: [inputs/impatient.yaml]
options: {error_model: handcrafted}  # most of its errors bring in a false item, where `speech` mostly loses one
error_rates: 0.5
baselines: [handcrafted]
algorithms: [maskable_ppo, a2c, dqn, his, buds, gp_sarsa]
settings: {steps: 1000000}
seeds: 3
ceiling: true
