"""Reading replies from a keyboard or a pipe, and printing lines."""

import sys
from collections.abc import Callable

from prompt_toolkit import PromptSession
from prompt_toolkit.output import create_output

from dialogue_gym.chat.completion import ActCompleter
from dialogue_gym.domains.domain import Domain
from dialogue_gym.domains.sets.model import DomainSet

_JOINERS = "\u200c\u200d"  # part of the spelling in Persian and other scripts


def reader(domain: Domain | DomainSet) -> Callable[[str], str]:
    """A function that shows a prompt and reads one line: with completion on a terminal, and plainly from a pipe."""
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        return _read_plainly
    session: PromptSession[str] = PromptSession(
        completer=ActCompleter(domain), complete_while_typing=False, output=create_output(sys.stdout)
    )
    return session.prompt


def write(line: str) -> None:
    """A domain's text may hold control characters, which must not reach the terminal."""
    print("".join(sign if sign.isprintable() or sign in _JOINERS else " " for sign in line), flush=True)


def _read_plainly(prompt: str) -> str:
    print(prompt, end="", flush=True)
    line = sys.stdin.readline()
    write(line.strip())
    if not line:
        raise EOFError
    return line
