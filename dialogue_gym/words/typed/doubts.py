"""How far a reading can be trusted, going by the words that it leaves unexplained and the values that it guesses."""

from collections.abc import Iterator, Sequence

from dialogue_gym.words.english import english
from dialogue_gym.words.typed.meanings import Choice
from dialogue_gym.words.typed.tokens import CLAUSE_ENDS, ENTITY, QUANTITY, STRANGER, VALUE, WANTS, Option, Token

# What is left of a score after each. A policy confirms what scores less than about 0.8.
_STRANGE_BESIDE_A_VALUE, _STRANGE_ELSEWHERE = 0.85, 0.95
_UNUSED_VALUE = 0.88
_UNUSED_NEGATION = 0.8
_LOOSE_FITS = {
    "either": 0.8,
    "partial": 0.85,
    "slip": 0.95,
    "unlisted": 0.85,
}  # the first is an hour that may be of either half of the day
_GUESS, _GUESS_OF_A_NAME = 0.6, 0.8  # the second is spelt with a capital, or belongs to a family such as the cuisines
_LEAST = 0.4

_Clause = list[tuple[Token, Choice | None]]


def trust(tokens: list[Token], choices: Sequence[Choice | None], markers: set[str]) -> float:
    """The share of its score that the reading keeps."""
    chosen = [choice.option for choice in choices if choice]
    share, guessed = 1.0, 1.0
    for clause in _clauses(tokens, choices):
        said = [choice for _, choice in clause if choice]
        for token, choice in clause:
            if choice and _is_guess(choice.option):
                is_name = "family" in choice.option.marks or {"capital", "strange"} <= set(token.shapes)
                guessed = min(guessed, _GUESS_OF_A_NAME if is_name else _GUESS)
            elif choice:
                share *= min((_LOOSE_FITS.get(mark, 1.0) for mark in choice.option.marks), default=1.0)
            elif "strange" in token.shapes:
                share *= _STRANGE_BESIDE_A_VALUE if said else _STRANGE_ELSEWHERE
            elif _is_unused_value(token, chosen):
                share *= _UNUSED_VALUE
        only_wants = said and all(choice[1:] == (WANTS, "") for choice in said)
        negations = [token.words[0] for token, choice in clause if not choice and token.words[0] in english().negations]
        if only_wants and negations and not (negations == ["no"] and "negate" in markers):
            share *= _UNUSED_NEGATION
    return max(share * guessed, _LEAST)


def _clauses(tokens: list[Token], choices: Sequence[Choice | None]) -> Iterator[_Clause]:
    clause: _Clause = []
    for token, choice in zip(tokens, choices, strict=True):
        clause.append((token, choice))
        if token.words[0] in CLAUSE_ENDS or token is tokens[-1]:
            yield clause
            clause = []


def _is_guess(option: Option) -> bool:
    is_unread = "unlisted" in option.marks and option.size is None
    return option.kind == STRANGER or "guessed" in option.marks or is_unread


def _is_unused_value(token: Token, chosen: list[Option]) -> bool:
    values = [o for o in token.options if o.kind in (VALUE, ENTITY, QUANTITY, STRANGER) and "weak" not in o.marks]
    is_number = token.words[0][0].isdecimal()
    is_said_again = any(option.readings == other.readings for option in values for other in chosen)
    return (is_number or (bool(values) and token.words[0] not in english().plain)) and not is_said_again
