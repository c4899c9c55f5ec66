# Longer training that weighs failed dialogues more, for high error rates. docs/training.md lists every setting.
#   dialogue-gym train --config configs/train-careful.yaml --error-rate 0.3
algo: maskable_ppo
steps: 2000000
failure_penalty: 45
reward_scale: 0.05
learning_rate: [0.003, 0]
ent_coef: [0.02, 0]
gamma: 0.99
gae_lambda: 0.7
n_epochs: 2
