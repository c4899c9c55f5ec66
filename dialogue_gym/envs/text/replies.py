"""Finding the action in a language model's reply."""

import re

from dialogue_gym.errors import InputError

MAX_ACTION_LENGTH = 1000
_FENCE = re.compile(r"\s*(```|~~~)\w*\s*")
_LABEL = re.compile(r"[\s*#`]*action[\s*]*:[\s*]*", re.IGNORECASE)


def action_in(reply: str, limit: int = MAX_ACTION_LENGTH) -> str:
    """The last line, without reasoning, code fences, a leading "Action:", backticks or a final full stop.

    If that line closes a bracket that an earlier one opened, the action begins there.
    """
    answer = reply.rpartition("</think>")[2]
    answer = "" if answer.lstrip().startswith("<think>") else answer.rstrip()[-2 * limit :]
    lines = [line for line in answer.split("\n") if line.strip() and not _FENCE.fullmatch(line)]
    action = "\n".join(lines[_first_line(lines) :])
    if len(action) > limit:
        raise InputError(f"an action may have at most {limit:,} characters")
    label = _LABEL.match(action)
    return action[label.end() if label else 0 :].strip(" \t\r\n`.*")


def _first_line(lines: list[str]) -> int:
    unopened = 0
    for at in reversed(range(len(lines))):
        unopened += lines[at].count(")") - lines[at].count("(")
        if unopened <= 0:
            return at
    return -1
