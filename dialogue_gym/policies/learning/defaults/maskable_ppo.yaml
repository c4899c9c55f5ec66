steps: 1500000
n_envs: 256
network: slots
hidden: [128, 64]
reward_scale: 0.1
learning_rate: [0.003, 0]
ent_coef: [0.02, 0]
gamma: 0.99
gae_lambda: 0.8
n_steps: 16
batch_size: 1024
n_epochs: 3
clip_range: 0.2
vf_coef: 0.5
max_grad_norm: 0.5
normalize_advantage: true
