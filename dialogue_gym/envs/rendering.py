"""The render modes."""

import textwrap
from typing import Any

import numpy as np

from dialogue_gym.acts.transcript import Transcript

_WIDTH, _HEIGHT, _MARGIN, _LINE_HEIGHT, _COLUMNS = 800, 608, 12, 18, 105
_COLOURS = {"Sys>": "#1d4ed8", "Usr>": "#15803d", "Rec>": "#6b7280", "    ": "#6b7280"}


def render(transcript: Transcript, mode: str) -> Any:
    if mode == "human":
        return print(transcript, end="\n\n")
    return str(transcript) if mode == "ansi" else _picture(str(transcript))


def _picture(text: str) -> np.ndarray:
    """A fixed-size page with the goal at the top and as many of the latest lines as fit."""
    from PIL import Image, ImageDraw, ImageFont

    head, body = (
        [(line[:4], part) for line in half.splitlines() for part in _wrap(line)] for half in text.split("\n\n", 1)
    )
    room = (_HEIGHT - 2 * _MARGIN) // _LINE_HEIGHT - len(head) - 1
    image = Image.new("RGB", (_WIDTH, _HEIGHT), "white")
    draw, font = ImageDraw.Draw(image), ImageFont.load_default(14)
    for number, (speaker, line) in enumerate([*head, ("", ""), *body[-max(room, 1) :]]):
        colour, top = _COLOURS.get(speaker, "black"), _MARGIN + number * _LINE_HEIGHT
        draw.text((_MARGIN, top), line[:4], colour, font)
        draw.text((_MARGIN + 44, top), line[5:], colour, font)
    return np.array(image)


def _wrap(line: str) -> list[str]:
    return textwrap.wrap(line, _COLUMNS, subsequent_indent=" " * 5)
