steps: 300000
n_envs: 128
network: mlp
hidden: [128]
lstm_hidden_size: 64
reward_scale: 0.06
patience_shaping: 15
goal_shaping: 15
learning_rate: [0.002, 0]
ent_coef: [0.02, 0]
gamma: 0.99
gae_lambda: 0.8
n_steps: 8
batch_size: 256
n_epochs: 2
clip_range: 0.2
vf_coef: 0.5
max_grad_norm: 0.5
normalize_advantage: true
