"""How a simulated user says a bound."""

from dialogue_gym.domains.bounds.amounts import CURRENCIES, unit_key
from dialogue_gym.domains.bounds.meanings import meaning_of
from dialogue_gym.domains.bounds.scale import Scale
from dialogue_gym.domains.language.comparisons import event_in, is_plural, spoken_amount
from dialogue_gym.words.text import SLOT, VALUE, Phrase, split_words

_OF_AMOUNTS = {
    "<=": ("at most {}", "up to {}", "{} or less"),
    ">=": ("at least {}", "{} or more"),
    "<": ("less than {}",),
    ">": ("more than {}",),
    "": ("exactly {}",),
}
_OF_TIMES = {
    "<=": ("by {}", "before {}", "{} at the latest"),
    ">=": ("after {}", "{} or later", "from {} onwards"),
    "<": ("earlier than {}",),
    ">": ("later than {}",),
    "": ("exactly {}",),
}
_STEMS = {"dep": "lea"}  # a departure is one of leaving


def amount_forms(scale: Scale, name: str) -> list[list[Phrase]]:
    """For each value of the slot that is so called. Users seldom have cause to say any but the round bounds."""
    currency = CURRENCIES.get(unit_key(scale.unit or ""), "").partition(" ")[0]
    forms = []
    for value, limit in enumerate(scale.limits):
        amount, ending = spoken_amount(scale, limit), "s" * (limit.size != 1)
        if currency:
            amount = f"{limit.size:f} {currency}{ending * (currency != 'yen')}"
        elif _is_counted(scale, name):
            amount += f" {name.removesuffix('s')}{ending}"
        frames = (_OF_TIMES if scale.is_time else _OF_AMOUNTS)[limit.sign][: None if value < scale.own.start else 1]
        forms.append([split_words(frame.format(amount)) for frame in frames])
    return forms


def amount_phrases(scale: Scale, name: str) -> list[Phrase]:
    """The wordings of a value that show its slot."""
    if scale.is_time:
        meaning = meaning_of(name, is_time=True)
        stem = _STEMS.get(name[:3], name[:3])
        verbs = [cue for cue in meaning.cues.split() if cue.endswith("ing") and cue.startswith(stem)] if meaning else []
        return [(lead, VALUE) for lead in (verbs if verbs and event_in(name) else [*verbs, SLOT])]
    if _is_counted(scale, name):
        return [(VALUE,), ("with", VALUE)]
    return [("a", SLOT, "of", VALUE), (SLOT, VALUE), *[(VALUE,)] * bool(scale.unit)]


def time_questions(scale: Scale, name: str) -> list[Phrase]:
    """Such as "when does it leave"."""
    meaning = meaning_of(name, is_time=True) if scale.is_time else None
    verbs = ["get there" if cue == "there" else cue for cue in meaning.cues.split()] if meaning else []
    asking = [f"{when} {does} it" for when in ("when", "what time") for does in ("does", "will")]
    return [split_words(f"{start} {verb}") for start in asking for verb in verbs if not verb.endswith(("s", "ing"))]


def _is_counted(scale: Scale, name: str) -> bool:
    return not scale.is_time and not scale.unit and is_plural(name)
