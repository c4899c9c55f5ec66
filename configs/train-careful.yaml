# Gives up some score for fewer failed dialogues. docs/training.md lists every setting.
#   dialogue-gym train --config configs/train-careful.yaml --error-rate 0.3
algo: maskable_ppo
steps: 1500000
failure_penalty: 150
patience_shaping: 40
reward_scale: 0.025
ent_coef: [0.04, 0.002]
