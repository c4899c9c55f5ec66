# Who does well in a domain that training never met? docs/results.md has the results.
#   dialogue-gym benchmark configs/unseen-domain.yaml --out runs/unseen-domain
version: 3
defaults: v2
train_domains: [towninfo, example-domain.yaml, inputs/plants.yaml]
domains:
  - inputs/books.yaml     # three slots, one of them with many values
  - inputs/cottages.yaml  # six slots of mixed sizes
  - inputs/cameras.yaml   # ten small slots, which is more than any of `train_domains` has
error_rates: own
baselines: [handcrafted]
algorithms: [maskable_ppo, a2c, his, buds, gp_sarsa]
settings: {steps: 1000000}
seeds: 3
ceiling: true
