"""Draw the README's picture, docs/dialogue.png: python tools/readme_picture.py"""

from pathlib import Path
from textwrap import fill

import matplotlib.pyplot as plt

import dialogue_gym as dg

PICTURE = Path(__file__).parents[1] / "docs/dialogue.png"
INK, FAINT, WRONG = "#1f2933", "#6b7785", "#c62828"
COLUMNS = {"Your policy says": 0.2, "The simulated user replies": 4.2, "Your policy hears": 7.2}  # inches from the left
WIDTH, ROW = 10.6, 0.56
CHECKS = ("confirm", "confreq")


def shows_a_repair(dialogue: dg.Transcript) -> bool:
    """A short success in which the system confirms a value that it misheard."""
    wishes = dialogue.goal.constraints.items()
    checked = [(item.slot, item.value) for turn in dialogue.turns for item in turn.system if item.type in CHECKS]
    repaired = any(value and slot in dict(wishes) and (slot, value) not in wishes for slot, value in checked)
    brief = len(dialogue.turns) <= 5 and all(len(str(turn.nbest[0][0])) < 40 for turn in dialogue.turns if turn.nbest)
    steady = dialogue.goal == dialogue.first_goal and not any("reqalts" in str(turn.user) for turn in dialogue.turns)
    return dialogue.outcome.success and repaired and brief and steady


def draw(dialogue: dg.Transcript, domain: dg.Domain) -> None:
    height = ROW * (len(dialogue.turns) + 2)
    figure = plt.figure(figsize=(WIDTH, height))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, WIDTH), ylim=(height, 0))
    axes.axis("off")

    def write(x: float, row: float, text: str, color: str = INK, **font: object) -> None:
        axes.text(x, ROW * row, text, color=color, va="center", **{"size": 10} | font)

    says, replies, hears = COLUMNS.values()
    wishes = ", ".join(f"{slot}={value}" for slot, value in dialogue.goal.constraints.items())
    write(says, 0.4, f"The user's hidden goal: find {wishes}, and ask for {', '.join(dialogue.goal.requests)}", FAINT)
    for title, x in COLUMNS.items():
        write(x, 0.95, title, weight="bold")
    offer = None
    for number, turn in enumerate(dialogue.turns):
        row = number + 1.8
        axes.axhspan(ROW * (row - 0.5), ROW * (row + 0.5), color="white" if number % 2 else "#eef2f6")
        write(says, row, fill(dg.sentence(turn.system, domain, offer), 55), size=9.5)
        offer = next((item.value for item in turn.system if item.slot == "name"), offer)
        write(replies, row, str(turn.user or ""), family="monospace", size=9)
        heard = turn.nbest[:2]
        for rank, (act, score) in enumerate(heard):
            color = FAINT if rank else INK if set(act) <= set(turn.user) else WRONG
            write(
                hears,
                row + 0.34 * (rank - (len(heard) - 1) / 2),
                f"{score:.2f} {act}",
                color,
                family="monospace",
                size=9,
            )
    write(says, row + 0.85, f"Success, with a score of {dialogue.outcome.score:g}", weight="bold")
    figure.savefig(PICTURE, dpi=130)


if __name__ == "__main__":
    corpus = dg.simulate("handcrafted", dialogues=10_000)
    draw(next(filter(shows_a_repair, corpus)), corpus.domain)
