# Who does well with users that training never met? docs/results.md has the results.
# As in a project that has no corpus yet, training has only the users that were written by hand.
# The tests have the three that were fitted to real calls, and the worst of them counts.
#   dialogue-gym benchmark configs/unseen-users.yaml --out runs/unseen-users
version: 3
defaults: v2
note: The tested users are not new to the handcrafted policy, whose thresholds were searched against them.
train_users: [{name: handwritten, mix: [standard-varied, unfriendly-varied]}]
users: [agenda, bn, mlp]
rank_by: worst_user
error_rates: own
baselines: [handcrafted]
algorithms: [maskable_ppo, a2c, dqn, his, buds, gp_sarsa]
settings: {steps: 1000000}
seeds: 3
ceiling: true
