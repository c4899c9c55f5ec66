"""The experiments of Griol et al. (2008), on DIHANA."""

from benchmarks.inputs import command, corpus
from benchmarks.recording import record

STATES = {
    "Histories": "histories",
    "Dialogue registers, DR": "registers",
    "Pairs (DR, S)": "register_pairs",
    "User registers, UR": "user_registers",
    "Triples (UR, A, O)": "user_pairs",
}
SIMULATION = {"SD": ",", "NT": ".1f", "DD": ",", "TS": ",", "CD": ","}


def answers(figures):
    measures = "unseen", "exact", "strategy", "coherent", "error"
    return {f"%{name}": f"{100 * figures[name]:.2f}" if name in figures else "" for name in measures}


def scenario(label, figures):
    cells = {name: "" if figures[name] is None else f"{figures[name]:{style}}" for name, style in SIMULATION.items()}
    return {"Scenario": label, "Completed": f"{figures['SD'] / figures['dialogues']:.1%}", **cells}


def measure(calls=None, wizard_dialogues=900, scenario_dialogues=50_000, rounds=4, round_dialogues=15_000):
    dihana = corpus("dihana-all", calls)

    yield "states"
    counts = command("paper", "griol-states", dihana)
    for label, key in STATES.items():
        yield {"Distinct, values aside": label, "Here": f"{counts[key]:,}", "Paper": f"{counts['paper'][key]:,}"}

    yield "strategy"
    real = command("paper", "griol-strategy", dihana)
    simulated = command("paper", "griol-strategy", "--dialogues", wizard_dialogues)
    for source, who, figures in [
        ("Real DIHANA", "The MLP", real["mlp"]),
        ("", "The nearest situation", real["nearest"]),
        ("", "The real wizards", real["corpus"]),
        ("Simulated wizard", "The MLP", simulated["mlp"]),
        ("", "The nearest situation", simulated["nearest"]),
        ("DIHANA with confidences", "The paper's MLP", real["paper"]),
    ]:
        yield {"Corpus": source, "Answers of": who, **answers(figures)}

    yield "simulation"
    found = command("paper", "griol-simulation", dihana, "--dialogues", scenario_dialogues)
    yield scenario("S1, one objective", found["S1"])
    yield scenario("S2, two objectives", found["S2"])
    for name, figures in found["paper"].items():
        yield scenario(f"The paper's {name}", figures)

    yield "evolution"
    found = command("paper", "griol-evolution", dihana, "--rounds", rounds, "--dialogues", round_dialogues)
    for point in found["rounds"]:
        yield {"Simulated": f"{point['simulated']:,}", "Added": f"{point['successful']:,}", **answers(point)}
    yield {"Simulated": "The paper's Table 8", "Added": "22,614", **answers(found["paper"])}


if __name__ == "__main__":
    record(measure)
