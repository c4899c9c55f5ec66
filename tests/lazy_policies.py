"""Policies that do not try. A task in which they do well is too easy to be a benchmark."""

import numpy as np


def lazy_policies(env):
    names, features = env.action_names, env.observation_names
    offer, answer = names.index("offer"), names.index("answer")

    def always(name):
        return lambda observations, masks: np.full(len(masks), names.index(name))

    def offer_and_answer(observations, masks):
        actions = np.where(masks[:, answer], answer, offer)
        if "book" in names:
            booking = observations[:, features.index("belief.booking.pending")] > 0
            actions = np.where(booking, names.index("book"), actions)
        return actions

    return {
        "always offer": always("offer"),
        "offer and answer": offer_and_answer,
        "always answer": always("answer"),
        "repeat one act": always(names[0]),
        "hang up": always("bye"),
        "random": "random",
    }
