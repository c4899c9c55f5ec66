# Longer training that weighs failed dialogues more, for high error rates. docs/training.md lists every setting.
#   dialogue-gym train --config configs/train-careful.yaml --error-rate 0.3
algo: maskable_ppo
steps: 2000000
failure_penalty: 25
reward_scale: 0.04
ent_coef: [0.06, 0]
gamma: 0.99
