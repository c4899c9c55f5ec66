"""Turns per second through every interface, as multiples of `gym.make("CartPole-v1")` in the same run."""

import itertools

import gymnasium as gym

import dialogue_gym as dg
from benchmarks.inputs import DOMAINS, USERS, domain_named
from benchmarks.recording import record
from benchmarks.speed.timing import batch_steps, over_cartpole, single_steps
from dialogue_gym.envs.configuration.registration import GENERAL_ID
from dialogue_gym.policies.loading import load_policy
from dialogue_gym.policies.playing import transcripts
from dialogue_gym.sb3 import make_vec_env
from dialogue_gym.system.side import ACTIONS, OBSERVATIONS


def vector(size):
    def build(options):
        env = gym.make_vec(GENERAL_ID, size, **options)
        env.reset(seed=0)
        return batch_steps(env, env.single_action_space)

    return build


def sb3(options):
    env = make_vec_env(GENERAL_ID, 256, seed=0, **options)
    env.reset()
    return batch_steps(env, env.action_space)


def recorded(options):
    return list(transcripts(*load_policy("handcrafted", **options), 60, seed=0))


def simulated_user(options):
    user = dg.SimulatedUser(options["domain"], options["user"])
    acts = [f"request({slot.name})" for slot in user.domain.slots if slot.constraint]

    def work():
        turns = 0
        for seed in range(50):
            reply = user.start(seed)
            while not reply.done and turns < 6 * (seed + 1):
                reply, turns = user.respond(acts[turns % len(acts)]), turns + 1
        return turns

    return work


def manager(options):
    dialogues, system = recorded(options), dg.DialogueManager("handcrafted", **options)

    def work():
        for dialogue in dialogues:
            system.start(dialogue.system_calendar)
            for turn in dialogue.turns[:-1]:
                system.respond(turn.nbest)
        return sum(len(dialogue.turns) - 1 for dialogue in dialogues)

    return work


INTERFACES = {
    "single": lambda options: single_steps(gym.make(GENERAL_ID, **options), 1000),
    **{f"vector {size}": vector(size) for size in (16, 256, 1024)},
    "SB3 256": sb3,
    "SimulatedUser": simulated_user,
    "DialogueManager": manager,
    "evaluate": lambda options: lambda: dg.evaluate("handcrafted", dialogues=10_240, **options).lengths.sum(),
}


def ratios(interfaces, **options):
    return {name: f"{over_cartpole(INTERFACES[name](options)):.2f}" for name in interfaces}


def measure(domains=DOMAINS, users=(*USERS, "crowd"), interfaces=tuple(INTERFACES), modes_in=("Laptops11",)):
    yield "interfaces"
    for name, user in itertools.product(domains, users):
        yield {"Domain": name, "User": user, **ratios(interfaces, domain=domain_named(name), user=user)}
    yield "city"
    for user in users:
        batched = [name for name in interfaces if name not in ("SimulatedUser", "DialogueManager")]
        yield {"User": user, **ratios(batched, domain="city", user=user)}
    yield "text"
    for name in *domains, "City":
        env = gym.make(GENERAL_ID, domain=domain_named(name), observation="text")
        yield {"Domain": name, "single": f"{over_cartpole(single_steps(env, 1000)):.2f}"}
    yield "modes"
    for name, observation, actions in itertools.product(modes_in, OBSERVATIONS, ACTIONS):
        options = {"domain": domain_named(name), "user": "agenda", "observation": observation, "actions": actions}
        speeds = ratios(("single", "vector 1024", "SB3 256"), **options)
        yield {"Domain": name, "Observation": observation, "Actions": actions, **speeds}


if __name__ == "__main__":
    record(measure)
