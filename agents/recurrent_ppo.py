"""An LSTM policy that sees n-best lists and no belief: python agents/recurrent_ppo.py [STEPS]"""

import sys

from sb3_contrib import RecurrentPPO

import dialogue_gym as dg

ENV_ID = "DialogueGym/TownInfo-Crowd-v2"
steps = int(sys.argv[1]) if len(sys.argv) > 1 else 200_000

model = RecurrentPPO(
    "MlpLstmPolicy",
    dg.make_vec_env(ENV_ID, n_envs=128, observation="nbest"),
    policy_kwargs={"lstm_hidden_size": 64, "net_arch": []},
    learning_rate=lambda left: 5e-3 * max(left, 0),
    n_steps=8,
    batch_size=512,
    n_epochs=2,
    gae_lambda=0.9,
    ent_coef=0.02,
    seed=0,
).learn(steps)
print(dg.evaluate(model, ENV_ID, observation="nbest"))  # it keeps each dialogue's LSTM state
