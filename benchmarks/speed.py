"""Turns per second through every interface, as multiples of `gym.make("CartPole-v1")` in the same run.

python benchmarks/speed.py                 the default options, for each id
python benchmarks/speed.py --all           every observation and action mode too
python benchmarks/speed.py --domain FILE   other domains
"""

import argparse
import itertools

import gymnasium as gym
from markdown_tables import print_header, print_row
from timing import batch_steps, cartpole_step_seconds, over_cartpole, single_steps

import dialogue_gym as dg
from dialogue_gym.policies.loading import load_policy
from dialogue_gym.policies.playing import transcripts
from dialogue_gym.sb3 import make_vec_env
from dialogue_gym.system.side import ACTIONS, OBSERVATIONS

ID = "DialogueGym/Dialogue-v1"


def vector(size):
    def build(options):
        env = gym.make_vec(ID, size, **options)
        env.reset(seed=0)
        return batch_steps(env, env.single_action_space)

    return build


def sb3(options):
    env = make_vec_env(ID, 256, seed=0, **options)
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
    "single": lambda options: single_steps(gym.make(ID, **options), 1000),
    **{f"vector {size}": vector(size) for size in (16, 256, 1024)},
    "SB3 256": sb3,
    "SimulatedUser": simulated_user,
    "DialogueManager": manager,
    "evaluate": lambda options: lambda: dg.evaluate("handcrafted", dialogues=10_240, **options).lengths.sum(),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--domain", nargs="+", default=["towninfo", "appointment", "railway"])
    parser.add_argument("--user", nargs="+", default=["agenda", "bn", "mlp", "mixed"])
    parser.add_argument("--interface", nargs="+", default=list(INTERFACES), choices=list(INTERFACES))
    parser.add_argument("--all", action="store_true")
    args = parser.parse_args()
    modes = list(itertools.product(OBSERVATIONS, ACTIONS)) if args.all else [("belief", "summary")]
    print(f"CartPole: {1 / cartpole_step_seconds():,.0f} steps/s\n")
    print_header("domain", "user", *(["observation", "actions"] * args.all), *args.interface)
    for domain, user, (observation, actions) in itertools.product(map(dg.load_domain, args.domain), args.user, modes):
        options = {"domain": domain, "user": user, "observation": observation, "actions": actions}
        ratios = [f"{over_cartpole(INTERFACES[name](options)):.2f}" for name in args.interface]
        print_row(domain.name, user, *([observation, actions] * args.all), *ratios)


if __name__ == "__main__":
    main()
