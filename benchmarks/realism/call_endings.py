"""How real calls end, beside those between each simulator and a clone of the real system."""

from benchmarks.cells import figure_with_margin
from benchmarks.inputs import FITTED_USERS, command, corpus
from benchmarks.recording import record

OUTCOMES = {
    "Success": ("success", ".1%"),
    "Ends on a wrong venue": ("wrong_entity", ".1%"),
    "User turns": ("length", ".2f"),
}
PARTS = {
    "User turns with manager 0 / 1": ("dialogue_manager", "length", ".2f"),
    "Success in condition 0 / 1": ("acoustic_condition", "success", ".1%"),
}


def measure(users=FITTED_USERS, dialogues=2000, calls=None):
    train, dev = (corpus(name, calls, database=True) for name in ("dstc2-train", "dstc2-dev"))
    flags = "--policy", "clone", "--dialogues", dialogues
    found = {f"`{user}`": command("realism", dev, "--user", user, "--train", train, *flags) for user in users}
    first = found[f"`{users[0]}`"]

    yield "dev"
    real = first["whole_dialogues"]["real"]
    yield {"DSTC2 dev": "Real callers"} | {name: figure_with_margin(real, *how) for name, how in OUTCOMES.items()}
    for user, figures in found.items():
        simulated = figures["whole_dialogues"]["simulated"]
        yield {"DSTC2 dev": user} | {name: f"{simulated[key]:{style}}" for name, (key, style) in OUTCOMES.items()}

    yield "train"
    sides = {"Real": (first, "real")} | {user: (figures, "simulated") for user, figures in found.items()}
    for label, (note, key, style) in PARTS.items():
        yield {"DSTC2 train": label} | {
            column: " / ".join(f"{part[side][key]:{style}}" for part in figures["parts"][note].values())
            for column, (figures, side) in sides.items()
        }

    yield "dihana"
    flags += "--domain", "railway"
    held = {user: command("realism", corpus("dihana-all", calls), "--user", user, *flags) for user in users}
    row = {"DIHANA": "User turns", "Real": f"{held[users[0]]['whole_dialogues']['real']['length']:.2f}"}
    yield row | {f"`{user}`": f"{each['whole_dialogues']['simulated']['length']:.2f}" for user, each in held.items()}


if __name__ == "__main__":
    record(measure)
