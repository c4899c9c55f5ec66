steps: 1000000
n_envs: 256
network: mlp
hidden: [128]
reward_scale: 0.1
learning_rate: [0.003, 0]
ent_coef: [0.02, 0]
gamma: 0.99
gae_lambda: 0.9
n_steps: 16
batch_size: 1024
n_epochs: 3
clip_range: 0.2
vf_coef: 0.5
max_grad_norm: 0.5
normalize_advantage: true
lstm_hidden_size: 64
