steps: 1000000
n_envs: 256
network: slots
hidden: [64, 64]
slot_hidden: 24
reward_scale: 0.06
patience_shaping: 15
goal_shaping: 15
learning_rate: [0.004, 0]
weight_decay: 0.05
exploration: [0.2, 0]
gamma: 0.99
max_grad_norm: 10
batch_size: 512
buffer_size: 100000
learning_starts: 2000
train_freq: 1
gradient_steps: 1
target_update_interval: 10000
