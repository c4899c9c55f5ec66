steps: 1800000
n_envs: 256
network: slots
hidden: [128, 64]
reward_scale: 0.08
failure_penalty: 10
patience_shaping: 10
learning_rate: [0.002, 0]
ent_coef: [0.03, 0.002]
gamma: 1
gae_lambda: 0.6
n_steps: 2
vf_coef: 0.5
max_grad_norm: 0.5
normalize_advantage: true
