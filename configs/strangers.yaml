# Who does well with users that share no code with the simulators? Training has the crowd, and the tests have the six
# strangers, of whom the worst counts. They are plain Python, and so get fewer dialogues. Tune nothing on them.
#   dialogue-gym benchmark configs/strangers.yaml --out runs/strangers
version: 3
defaults: v2
train_users: [crowd]
users:
  - dialogue_gym.evaluation.strangers:Standard
  - dialogue_gym.evaluation.strangers:Unfriendly
  - dialogue_gym.evaluation.strangers:Hurried
  - dialogue_gym.evaluation.strangers:Reticent
  - dialogue_gym.evaluation.strangers:Wary
  - dialogue_gym.evaluation.strangers:Rambling
rank_by: worst_user
error_rates: own
dialogues: 2000
baselines: [handcrafted]
algorithms: [maskable_ppo, a2c, dqn, his, buds, gp_sarsa]
settings: {steps: 1000000}
seeds: 3
ceiling: true
