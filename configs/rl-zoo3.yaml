# python -m rl_zoo3.train --algo ppo --env DialogueGym/TownInfo-Crowd-v2 \
#     --gym-packages dialogue_gym --conf-file configs/rl-zoo3.yaml
# Options go in --env-kwargs, as in `--env-kwargs error_rate:0.3`.
default:
  policy: MlpPolicy
  n_timesteps: 300000
  n_envs: 16
  n_steps: 128
  batch_size: 512
  n_epochs: 4
  learning_rate: lin_0.002
  gae_lambda: 0.8
  ent_coef: 0.02
  normalize: "{'norm_obs': False, 'norm_reward': True}"
