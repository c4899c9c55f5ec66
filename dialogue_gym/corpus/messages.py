"""From a list of messages, as other formats keep a dialogue, to turns."""

from collections.abc import Iterable
from itertools import groupby, zip_longest
from typing import NamedTuple

from dialogue_gym.acts.act import Act
from dialogue_gym.acts.transcript import Turn


class Message(NamedTuple):
    """What one side said. `label` is for the system's messages, and `goal_label` for the user's."""

    by_user: bool
    act: Act
    words: str | None = None
    label: str | None = None
    goal_label: dict[str, str] | None = None


def paired(messages: Iterable[Message]) -> list[Turn]:
    """Messages of one side that follow one another are joined. If the user speaks first, it replies to `null()`."""
    joined = [_joined(list(run)) for _, run in groupby(messages, lambda message: message.by_user)]
    if joined and joined[0].by_user:
        joined.insert(0, Message(False, Act()))
    return [
        Turn(
            system.act,
            user and user.act,
            label=system.label,
            goal_label=user and user.goal_label,
            words=user and user.words,
            system_words=system.words,
        )
        for system, user in zip_longest(joined[::2], joined[1::2])
    ]


def _joined(run: list[Message]) -> Message:
    if len(run) == 1:
        return run[0]
    words = " ".join(message.words for message in run if message.words)
    return run[-1]._replace(act=Act(item for message in run for item in message.act), words=words or None)
