"""Simulated users beside MultiWOZ's: the next turn, the length of calls, and the wizards' success by our scorer."""

from dataclasses import replace
from itertools import pairwise

import numpy as np

import dialogue_gym as dg
from benchmarks.cells import with_margin
from benchmarks.inputs import FITTED_USERS, data_file
from benchmarks.recording import record
from dialogue_gym.corpus.memory import open_corpus
from dialogue_gym.estimation.refit import fit_user
from dialogue_gym.evaluation.realism.restaging import CLONE, Restaging
from dialogue_gym.tasks.inference.agreement import score_corpus
from dialogue_gym.users.loading import shipped_file

SIZES = {1: "One domain", 2: "Two", 3: "Three"}


def turn_row(model, fitted_to, result):
    figures = {"F-score": "pooled_f_score", "Exact turns": "turn_accuracy"}
    cells = {name: with_margin(getattr(result, key), *result.intervals[key], ".3f") for name, key in figures.items()}
    return {"Model": f"`{model}`", "Fitted to": fitted_to, **cells}


def lengths(calls, count):
    by_size = ([count(call) for call in calls if len(call.goal.domains) == size] for size in SIZES)
    return [f"{np.mean(turns):.1f}" if turns else "" for turns in by_size]


def without_proposals(call):
    """The user's turns, less those that answer a booking which is read back just before it is made or refused."""
    stages = [{item.value for item in turn.system if (item.slot or "").endswith("-booking")} for turn in call.turns]
    return call.user_turns - sum(
        "option" in now and bool(then & {"final", "refused"}) for now, then in pairwise(stages)
    )


def measure(users=FITTED_USERS, folds=5, dialogues=2000, calls=None):
    domains, real = dg.read_multiwoz(data_file("multiwoz/val.json.zip"), data_file("multiwoz/db"))
    real = [replace(call, notes=call.notes | {"fold": number % folds}) for number, call in enumerate(real[:calls])]
    corpus = open_corpus((domains, real))

    yield "next_turn"
    yield turn_row("bigram", "the other folds", dg.cross_validate(dg.Bigram, corpus))
    for user in users:
        yield turn_row(user, "DSTC2", dg.realism(corpus, shipped_file(user, "dstc2"), samples=50))
    for user in users:
        result = dg.cross_validate(lambda *seen, kind=user: fit_user(kind, open_corpus(seen)), corpus, samples=50)
        yield turn_row(user, "the other folds", result)

    yield "lengths"
    staged = Restaging.of(corpus, CLONE)
    played = {
        f"`{user}`": replace(staged, options=replace(staged.options, user=user)).play(dialogues, 0) for user in users
    }
    for name, calls in ({"real": real} | played).items():
        calls = list(calls)
        yield {
            "Users": name,
            **dict(zip(SIZES.values(), lengths(calls, lambda call: call.user_turns), strict=True)),
            "Without read-backs": " / ".join(lengths(calls, without_proposals)),
            "Success": f"{score_corpus(domains, calls)['success']:.1%}",
        }

    yield "wizards"
    figures = score_corpus(domains, real)
    for name, success in ({"all": figures["success"]} | figures["success_by_domain"]).items():
        yield {"Domain": name, "Success": f"{success:.1%}"}

    yield "failures"
    for reason, count in figures["failures"].items():
        yield {"Reason": reason, "Calls": count}


if __name__ == "__main__":
    record(measure)
