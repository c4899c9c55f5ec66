steps: 1800000
n_envs: 512
network: slots
hidden: [64, 64]
slot_hidden: 24
reward_scale: 0.06
patience_shaping: 15
goal_shaping: 15
learning_rate: [0.005, 0]
weight_decay: 0.05
ent_coef: [0.05, 0.005]
gamma: 0.99
gae_lambda: 0.4
n_steps: 1
vf_coef: 2
max_grad_norm: 0.5
normalize_advantage: true
