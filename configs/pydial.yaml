# 18 tasks in the manner of the PyDial benchmark (Casanueva et al. 2017): six environments in three domains.
# It needs your own copy of PyDial's domain files.
#   export PYDIAL_DOMAINS=path/to/pydial/ontology/ontologies
#   dialogue-gym benchmark configs/pydial.yaml --out runs/pydial
version: 3
# The -v0 ids are the closer ones. As in PyDial, their user checks every offer against the database and hangs up by a
# rule, and each turn is misheard at the same rate, whatever was said in it or before it.
defaults: v0
note: >
  These tasks use PyDial's domains and protocol, but our simulator, error model, actions and scorer are not PyDial's.
  The scores are not interchangeable with those of the PyDial benchmark.

domains:
  - {name: CR, use: $PYDIAL_DOMAINS/CamRestaurants-rules.json}
  - {name: SFR, use: $PYDIAL_DOMAINS/SFRestaurants-rules.json}
  - {name: LAP, use: $PYDIAL_DOMAINS/Laptops11-rules.json}
users: [{name: standard, use: standard-varied}]  # `varied` draws each caller's habits from ranges
baselines: [handcrafted]
options: {n_best: 5}
dialogues: 500
seeds: 10
settings: {dialogues: 4000}

# Each trains at the error rate that it tests. maskable_ppo has the action masks on, and ppo has them off.
parts:
  - {name: env1, error_rates: [0], algorithms: [maskable_ppo], options: {n_best: 1}}
  - {name: env2, error_rates: [0], algorithms: [ppo], options: {n_best: 1}}
  - {name: env3, error_rates: [0.15], algorithms: [maskable_ppo]}
  - {name: env4, error_rates: [0.15], algorithms: [ppo]}
  - {name: env5, error_rates: [0.15], algorithms: [maskable_ppo], users: [{name: unfriendly, use: unfriendly-varied}]}
  - {name: env6, error_rates: [0.3], algorithms: [maskable_ppo]}
