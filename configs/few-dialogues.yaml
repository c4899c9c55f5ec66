# Who learns most from few dialogues? Each budget is a training of its own. docs/results.md has the results.
#   dialogue-gym benchmark configs/few-dialogues.yaml --out runs/few-dialogues
version: 3
defaults: v2
error_rates: own
baselines: [handcrafted]
algorithms: [maskable_ppo, a2c, dqn, his, buds, gp_sarsa]
seeds: 3
ceiling: true
parts:
  - {name: 500 dialogues, settings: {dialogues: 500}}
  - {name: 1000 dialogues, settings: {dialogues: 1000}}
  - {name: 2000 dialogues, settings: {dialogues: 2000}}
  - {name: 4000 dialogues, settings: {dialogues: 4000}}
