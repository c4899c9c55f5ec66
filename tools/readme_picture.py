"""Draw the README's picture, docs/dialogue.png: python tools/readme_picture.py"""

from pathlib import Path
from textwrap import fill

import matplotlib.pyplot as plt

import dialogue_gym as dg
from dialogue_gym.acts.transcript import Turn
from dialogue_gym.domains.sentences import Voice

PICTURE = Path(__file__).parents[1] / "docs/dialogue.png"
INK, FAINT, WRONG = "#1f2933", "#6b7785", "#c62828"
COLUMNS = {"Your policy says": 0.2, "The simulated user replies": 4.3, "Your policy hears": 7.5}  # inches from the left
WIDTH, ROW = 11.2, 0.62


def is_misheard(turn: Turn) -> bool:
    said = {item.value for item in turn.user}
    return any(item.value and item.value not in said for item in turn.nbest[0][0])


def is_worth_showing(dialogue: dg.Transcript) -> bool:
    """A short success over several domains, in which the user refers to an earlier one and a value is misheard."""
    turns = dialogue.turns
    brief = len(turns) <= 7 and all(turn.nbest and len(turn.words) < 110 for turn in turns)
    faultless = dialogue.outcome.success and not any(dialogue.outcome.lapses.values())
    return brief and faultless and any("same as" in str(turn.user) for turn in turns) and any(map(is_misheard, turns))


def draw(dialogue: dg.Transcript, voice: Voice) -> None:
    height = ROW * (len(dialogue.turns) + 1.4)
    figure = plt.figure(figsize=(WIDTH, height))
    axes = figure.add_axes((0, 0, 1, 1), xlim=(0, WIDTH), ylim=(height, 0))
    axes.axis("off")

    def write(x: float, row: float, text: str, color: str = INK, **font: object) -> None:
        axes.text(x, ROW * row, text, color=color, va="center", **{"size": 9.5} | font)

    says, replies, hears = COLUMNS.values()
    for title, x in COLUMNS.items():
        write(x, 0.35, title, weight="bold")
    for number, turn in enumerate(dialogue.turns):
        row = number + 1.2
        axes.axhspan(ROW * (row - 0.5), ROW * (row + 0.5), color="white" if number % 2 else "#eef2f6")
        write(says, row, fill(voice(turn.system), 58))
        write(replies, row, fill(turn.words, 44))
        act, score = turn.nbest[0]
        heard = fill(f"{score:.2f} {act}".replace(",", ", "), 46, subsequent_indent=" " * 5, break_on_hyphens=False)
        write(hears, row, heard, WRONG if is_misheard(turn) else INK, family="monospace", size=9)
    write(says, row + 0.8, f"Success, with a score of {dialogue.outcome.score:.1f}", weight="bold")
    figure.savefig(PICTURE, dpi=130)


if __name__ == "__main__":
    corpus = dg.simulate("handcrafted", "City-Agenda-v2", dialogues=20_000, error_model="words")
    draw(next(filter(is_worth_showing, corpus)), Voice(corpus.domain))
