"""Policies of up to three rules, written by name, and the best ones that the search has found."""

import re

import numpy as np

from benchmarks.inputs import PYDIAL, domain_named
from benchmarks.recording import load_rows
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.envs.dialogues import Dialogues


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
    """By setting, the published `rules` and their `gap`, which is their score less the handcrafted policy's."""
    rows = load_rows("rules/published", "default") + load_rows("rules/published", "v0")
    return {
        row["Setting"]: {"rules": re.findall("`(.*?)`", row["Rules"]), "gap": float(row["Difference"].split()[0])}
        for row in rows
    }


def parse_setting(setting):
    """A setting is an id, perhaps followed by a comma and either an error rate or one of PyDial's domains."""
    env_id, _, more = setting.partition(", ")
    if more in PYDIAL:
        return env_id, {"domain": domain_named(more)}
    return env_id, {"error_rate": float(more)} if more else {}
