"""Policies of up to three rules, written by name, and the best ones that exploits.py has found."""

import json
from pathlib import Path

import numpy as np

from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.envs.dialogues import Dialogues

WINNERS = Path(__file__).with_suffix(".json")
PYDIAL = ("CamRestaurants", "SFRestaurants", "Laptops11")


def input_names(system):
    """What a condition can test: the observation's features, and then the mask of each action."""
    return [*system.observation.names, *(f"mask.{action}" for action in system.actions.names)]


def as_policy(rules, env_id, **options):
    """A function for `dg.evaluate`, from rules such as `["answer if top_request > 0.1", "offer"]`."""
    system = Dialogues(Options.of(env_id, **options), 1).system
    names, default = input_names(system), system.actions.names.index(rules[-1])
    parsed = []
    for rule in rules[:-1]:
        action, condition = rule.split(" if ", 1)
        name, comparison, threshold = condition.rsplit(" ", 2)
        compare = {">": np.greater, "<=": np.less_equal}[comparison]
        parsed.append((system.actions.names.index(action), names.index(name), compare, np.float32(threshold)))

    def policy(observations, masks):
        inputs, actions = np.hstack([observations, masks]), np.full(len(masks), default)
        for action, column, compare, threshold in reversed(parsed):
            actions[compare(inputs[:, column], threshold)] = action
        return actions

    return policy


def load_winners():
    """One dict for each setting: `id`, `options`, `rules`, and the figures that exploits.py measured."""
    return json.loads(WINNERS.read_text(encoding="utf-8")) if WINNERS.exists() else []


def options_of(setting, pydial_folder):
    """A setting's options, with the name of a PyDial domain turned into its file."""
    options = setting["options"]
    if options.get("domain") in PYDIAL:
        return options | {"domain": Path(pydial_folder, f"{options['domain']}-rules.json")}
    return options
