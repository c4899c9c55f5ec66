"""Fitting a domain's own wordings, and a corpus's, into sentences."""

import re

_MODIFIER = re.compile(
    r"(?:in|on|at|by|for|from|to|with|without|near|next|close|around|during|under|over|within|of|that|which|"
    r"made|known|built|\w{2,}ing|\w{3,}ed) "
)
_INFINITIVE = re.compile(r"to (?!\$|the |a |an |my )")
_CLAUSE = re.compile(r"(?:i|we|it|my|im|its)\b")
_QUESTION = re.compile(
    r"(?:(?:and|so|okay|ok|great|yes|no),? )?(?:(?:what|which|when|where|who|how)(?:'?s)?|is|are|do|does|can|could|may|"
    r"would|will|have you|at what)\b"
)


def role_of_phrase(phrase: str) -> str:
    """By how it begins, a `phrase(slot)` is an "infinitive", a "clause", a "modifier" or a "noun"."""
    tests = {"infinitive": _INFINITIVE, "clause": _CLAUSE, "modifier": _MODIFIER}
    return next((role for role, test in tests.items() if test.match(phrase.casefold())), "noun")


def as_sentence(wording: str) -> str:
    """With a full stop or a question mark."""
    text = wording.strip().rstrip("!,; ")
    return text if text.endswith((".", "?")) else text + ("?" if _QUESTION.match(text.casefold()) else ".")
