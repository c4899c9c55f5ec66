steps: 1100000
n_envs: 512
network: slots
hidden: [128, 64]
reward_scale: 0.06
failure_penalty: 20
patience_shaping: 15
learning_rate: [0.002, 0]
ent_coef: [0.03, 0.001]
gamma: 1
gae_lambda: 0.6
n_steps: 8
batch_size: 512
n_epochs: 3
clip_range: 0.2
vf_coef: 0.5
max_grad_norm: 0.5
normalize_advantage: true
