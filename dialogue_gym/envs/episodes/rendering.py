"""The render modes."""

import textwrap
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from dialogue_gym.acts.transcript import Transcript

_WIDTH, _HEIGHT, _MARGIN, _LINE_HEIGHT, _COLUMNS = 800, 608, 12, 18, 106
_COLOURS = {"Sys>": "#1d4ed8", "Bad>": "#b91c1c", "Usr>": "#15803d", "Rec>": "#6b7280", "    ": "#6b7280"}


def render(transcript: Transcript, mode: str) -> Any:
    """Print it (`human`), or return it as text (`ansi`) or as a picture (`rgb_array`)."""
    if mode == "human":
        return print(transcript, end="\n\n")
    return str(transcript) if mode == "ansi" else _picture(str(transcript))


def _picture(text: str) -> np.ndarray:
    """A fixed-size page with the goal at the top and as many of the latest lines as fit.

    A letter that the font lacks is written as its escape, so that different names still look different.
    """
    from PIL import Image, ImageDraw

    font, letters = _font()
    text = "".join(sign if sign == "\n" or ord(sign) in letters else ascii(sign)[1:-1] for sign in text)
    head, body = (
        [(line[:4], part) for line in half.splitlines() for part in _wrap(line)] for half in text.split("\n\n", 1)
    )
    room = (_HEIGHT - 2 * _MARGIN) // _LINE_HEIGHT - len(head) - 1
    image = Image.new("RGB", (_WIDTH, _HEIGHT), "white")
    draw = ImageDraw.Draw(image)
    for number, (speaker, line) in enumerate([*head, ("", ""), *body[-max(room, 1) :]]):
        colour, top = _COLOURS.get(speaker, "black"), _MARGIN + number * _LINE_HEIGHT
        draw.text((_MARGIN, top), line[:4], colour, font)
        draw.text((_MARGIN + 36, top), line[5:], colour, font)
    return np.array(image)


@cache
def _font() -> tuple[Any, set[int]]:
    """DejaVu, and the letters that it has. Pillow's own font has little more than ASCII."""
    from matplotlib import ft2font, get_data_path
    from PIL import ImageFont

    path = str(Path(get_data_path(), "fonts", "ttf", "DejaVuSansMono.ttf"))
    return ImageFont.truetype(path, 12), set(ft2font.FT2Font(path).get_charmap())


def _wrap(line: str) -> list[str]:
    return textwrap.wrap(line, _COLUMNS, subsequent_indent=" " * 5)
