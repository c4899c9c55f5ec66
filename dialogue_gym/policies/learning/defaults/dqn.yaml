steps: 1000000
n_envs: 256
network: slots
hidden: [128, 64]
reward_scale: 0.05
learning_rate: [0.002, 0]
exploration: [0.2, 0]
gamma: 0.97
max_grad_norm: 10
batch_size: 512
buffer_size: 100000
learning_starts: 2000
train_freq: 1
gradient_steps: 1
target_update_interval: 10000
