"""The keys and placeholders of users' wordings, such as `inform(food): [i fancy $value]`."""

import re
from collections.abc import Iterable
from string import Template

from dialogue_gym.acts.act import ACT_TYPES
from dialogue_gym.domains.domain import Domain
from dialogue_gym.errors import InputError, unknown

WITH_VALUE = ("phrase", "inform", "confirm", "deny")
WITH_SLOT = ("request", "dontcare")
PLAIN = tuple(kind for kind in ACT_TYPES if kind not in (*WITH_VALUE, *WITH_SLOT, "select", "confreq", "silence"))
_KEY = re.compile(r"\s*(\w+)\s*(?:\((.*)\))?\s*")


def split_key(key: str) -> tuple[str, str | None]:
    """`request(area)` gives ("request", "area"), and both `bye` and `bye()` give ("bye", None)."""
    found = _KEY.fullmatch(key)
    return (found[1], (found[2] or "").strip() or None) if found else (key, None)


def check_placeholders(text: str, kind: str, allowed: tuple[str, ...]) -> list[str]:
    """The placeholders that a wording or a template uses, which must be well formed and allowed."""
    if not Template(text).is_valid():
        raise InputError("a $ must begin a placeholder, as in $value; write $$ for a dollar sign")
    if braced := re.search(r"(?<!\$)\{(\w+)[^{}]*\}", text):
        raise InputError(f"placeholders are written as ${braced[1]}, not {braced[0]}")
    used = Template(text).get_identifiers()
    if strange := [name for name in used if name not in allowed]:
        known = ", ".join(f"${name}" for name in allowed) or "none"
        raise InputError(f"unknown placeholder ${strange[0]}; {kind} has {known}")
    return used


def check_wording(key: str, texts: Iterable[str]) -> None:
    """Refuse an unknown kind of wording, and texts that lack a placeholder or have one that cannot be filled."""
    kind, slot = split_key(key)
    if kind not in (*WITH_VALUE, *WITH_SLOT, *PLAIN):
        raise unknown("kind of wording", kind, (*WITH_VALUE, *WITH_SLOT, *PLAIN))
    if kind in PLAIN and slot is not None:
        raise InputError(f"{kind} has no slot; write it without ({slot})")
    allowed = ("value", "slot") if kind in WITH_VALUE else ("slot",) if kind in WITH_SLOT else ()
    for text in texts:
        used = check_placeholders(text, kind, allowed)
        if kind in WITH_VALUE and "value" not in used:
            raise InputError(f"{text!r} needs $value, to show where the value is said")
        if kind == "request" and slot is None and not used:
            raise InputError(f"{text!r} needs $slot, or else the key must name the slot, as in request(phone)")


def check_wordings(domain: Domain, source: str) -> None:
    """Check a domain's own wordings, and that the slots which they name can be used so."""
    slots = {slot.name: slot for slot in domain.slots}
    for key, texts in domain.wordings.items():
        kind, name = split_key(key)
        try:
            check_wording(key, texts)
            if name is not None and name not in slots:
                raise unknown("slot", name, slots)
            if name is not None and kind != "request" and not slots[name].constraint:
                raise InputError(f"users give no value for {name}, as it is not a constraint")
        except InputError as error:
            raise InputError(f"{source}: wordings.{key}: {error}") from None
