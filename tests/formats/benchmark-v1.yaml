version: 1
note: A small example.
domains: [{name: town, use: towninfo}]
dialogues: 20
baselines: [handcrafted]
algorithms:
  - {name: lstm, use: recurrent_ppo, options: {observation: nbest}, settings: {steps: 1000}}
seeds: [4]
parts:
  - {name: noisy, error_rates: [0.3], options: {n_best: 2}}
