"""Invented domains, put together at random from tables.yaml."""

from dataclasses import replace
from datetime import date, timedelta
from decimal import Decimal
from functools import cache
from pathlib import Path
from random import Random
from typing import NamedTuple

from dialogue_gym.corpus.ontology import no_rows
from dialogue_gym.domains.booking import STAGES
from dialogue_gym.domains.bounds.scale import Limit, scale_values
from dialogue_gym.domains.domain import NAME_SLOT, NAMED_SLOT, BookingSettings, Domain, GoalSettings, Slot
from dialogue_gym.domains.loading import load_one_domain
from dialogue_gym.domains.sets.model import DOMAIN_SLOT, qualified, reference_to
from dialogue_gym.reading.yaml_files import read_yaml
from dialogue_gym.words.english import english
from dialogue_gym.words.typed.vectors import all_words

TODAY = date(2027, 3, 3)
_SHAPES = {"search": 5, "book": 3.5, "journey": 4.5, "calendar": 2.5, "ride": 1.2}
_DESCRIBING = ["adj", "adj", "adj", "kind", "place", "place", "town", "extra", "extra", "maker", "flag", "flag", "flag"]
_DESCRIBING += ["allowed", "quality", "count", "count", "money", "money", "measure", "day", "date", "part", "clock"]
_BROADER = {"allowed": "flag", "quality": "flag", "money": "amount", "measure": "amount", "count": "amount"}
_BROADER |= dict.fromkeys(("date", "part", "relative", "month", "week"), "day")
_OF_A_CALENDAR = ("week", "day", "date", "month", "part")
_IN_A_SET = 0.4
_NAMESAKE = 0.7  # that a set's domain also has its own name as a value, as a hotel has the type "hotel"


class Column(NamedTuple):
    """A slot, with its styles from the narrowest on, and values of its sort that it lacks."""

    slot: Slot
    styles: tuple[str, ...]
    lacking: tuple[str, ...] = ()
    aliases: tuple[str, ...] = ()  # names that the domain does not list


class Table(NamedTuple):
    """`noun` is what people call its entities, and `topic` its own name in a set."""

    domain: Domain
    columns: list[Column]
    noun: str
    topic: str | None = None


@cache
def _parts() -> dict[str, str]:
    return dict(read_yaml(Path(__file__).with_name("tables.yaml")))


def made_up_word(rng: Random) -> str:
    """Of two or three syllables."""
    return (
        "".join(rng.choice("bcdfghklmnprstvz") + rng.choice("aeiou") for _ in range(rng.randint(2, 3)))
        + "nrsl"[rng.randrange(4)]
    )


def made_up_name(rng: Random) -> str:
    """For an entity."""
    if rng.random() < 0.25:
        return rng.choice((made_up_word(rng), rng.choice(all_words()[len(all_words()) // 2 :]))).title()
    words = [rng.choice(_parts()["nouns"].split()), made_up_word(rng), rng.choice(("golden", "royal", "little", "old"))]
    return " ".join(["the"] * (rng.random() < 0.3) + words[rng.choice((0, 0, 1)) : rng.choice((2, 2, 3))][::-1]).title()


def invent_table(rng: Random) -> Table:
    """Of one of the shapes, and perhaps as a member of a set."""
    shape, noun = rng.choices(list(_SHAPES), list(_SHAPES.values()))[0], rng.choice(_parts()["nouns"].split())
    if shape == "calendar":
        domain = load_one_domain("appointment")
        columns = [Column(slot, _styles(style)) for slot, style in zip(domain.slots[1:], _OF_A_CALENDAR, strict=False)]
        return Table(domain, [*columns, columns[1], columns[2]], "appointment")
    topics = rng.sample(_parts()["topics"].split(", "), 4) if shape == "ride" or rng.random() < _IN_A_SET else []
    everyday = rng.sample(_parts()["everyday_names"].split(", "), rng.choice((0, 0, 2)))
    names = tuple(dict.fromkeys([*(made_up_name(rng) for _ in range(12)), *everyday]))
    details: list[Column] = []
    if shape == "ride":
        topics[0], columns, details = rng.choice(_parts()["rides"].split(", ")), [], _ride(names, topics[1:])
    elif shape == "journey":
        columns = _journey(rng) + [_column(rng.choice(("adj", "money", "extra", "flag")), rng) for _ in range(2)]
        details = [_column("party", rng)] * (rng.random() < 0.5)
    else:
        styles = [style for style in _DESCRIBING if shape == "search" or style not in ("day", "date", "part", "clock")]
        columns = [_column(style, rng) for style in rng.sample(styles, rng.randint(4, 8))]
        columns += [_column("kind", rng)] * (bool(topics) and rng.random() < 0.5)
        if shape == "book":
            details = [_column(style, rng) for style in ("party", "day", rng.choice(("length", "clock")))]
    facts = [Column(Slot(name, requestable=True), ("fact",)) for name in rng.sample(_parts()["facts"].split(", "), 5)]
    details = [c._replace(slot=replace(c.slot, requestable=False), styles=(*c.styles, "detail")) for c in details]
    columns = list({column.slot.name: column for column in (*facts, *columns, *details)}.values())
    if topics:
        columns = [_linked(column, topics[1:]) for column in columns]
        if rng.random() < _NAMESAKE and (kinds := [at for at, c in enumerate(columns) if c.styles[0] == "kind"]):
            slot = columns[kinds[0]].slot
            columns[kinds[0]] = columns[kinds[0]]._replace(
                slot=replace(slot, values=tuple(dict.fromkeys((*slot.values[:2], topics[0]))))
            )
        columns.insert(0, Column(Slot(DOMAIN_SLOT, tuple(topics), constraint=True), ("topic",)))
    is_named = shape != "ride" and rng.random() < 0.3
    columns.insert(0, Column(Slot(NAME_SLOT, names if shape != "ride" else ("car 1",)), ("name",)))
    if is_named:
        columns.append(Column(Slot(NAMED_SLOT, names, constraint=True), ("name",)))
    if details:
        columns += [Column(Slot("reference"), ("reference",)), Column(Slot("booking", STAGES), ())]
    slots = [column.slot for column in columns]
    domain = Domain(noun, "book" if details else "search", tuple(slots), no_rows(slots))
    booking = BookingSettings(tuple(column.slot.name for column in details))
    domain = replace(domain, goals=GoalSettings(named=0.2 * is_named), booking=booking)
    domain = replace(domain, wordings=_wordings(columns, rng))
    return Table(domain, columns[is_named or shape == "ride" :], noun, *topics[:1])


def _styles(style: str, *more: str) -> tuple[str, ...]:
    return (style, *more, *filter(None, [_BROADER.get(style)]))


def _line(style: str, rng: Random) -> tuple[list[str], list[str]]:
    names, _, values = rng.choice(_parts()[style].splitlines()).partition(": ")
    return names.split(", "), values.split(", ")


def _column(style: str, rng: Random, name: str | None = None) -> Column:
    names, values = _line(style, rng) if style in _parts() else ([style.replace("clock", "time")], [])
    name, lacking, unit = name or rng.choice([name for name in names if name[0] != "~"]), [], None
    if _BROADER.get(style, style) == "flag":
        values = rng.choice((["yes", "no"], ["true", "false"]))
    elif style == "clock":
        values = [f"{hour}:{minute}" for hour in range(rng.choice((10, 12, 17)), 22) for minute in ("00", "30")]
    elif style == "date":
        values = [(TODAY + timedelta(days)).isoformat() for days in range(0, 40, 2)]
    elif style in ("money", "measure") or (style == "count" and rng.random() < 0.5):
        unit, scale = (
            None if style == "count" else rng.choice(values),
            1 if style == "count" else rng.choice((2, 10, 90)),
        )
        side = {"money": "at_most", "count": "at_least"}.get(style) or rng.choice(("at_most", "at_least", "either"))
        return Column(_bounded(name, [scale * step for step in range(1, 7)], side, unit), _styles(style, "bounded"))
    elif style in ("adj", "kind", "place", "town", "extra", "maker") and len(values) > 5:
        rng.shuffle(values)
        values, lacking = values[: (kept := max(4, len(values) * 2 // 3))], values[kept:]
        values += [made_up_word(rng)] * (rng.random() < 0.3)
    style = "relative" if "today" in values else style
    slot = Slot(name, tuple(values), True, rng.random() < 0.9, required=style == "kind" and rng.random() < 0.5)
    return Column(slot, _styles(style), tuple(lacking), tuple(other.lstrip("~") for other in names if other != name))


def _bounded(name: str, amounts: list[int], side: str, unit: str | None = None, is_time: bool = False) -> Slot:
    sizes = list(map(Decimal, amounts))
    limits = [Limit("<=" if side == "at_most" else ">=", size) for size in sizes]
    return Slot(name, scale_values(limits, sizes, is_time), True, True, bound=side, unit=unit)


def _journey(rng: Random) -> list[Column]:
    towns, ends = _column("town", rng), rng.choice(_parts()["ends"].strip().split(", ")).split(" / ")
    columns = [
        Column(replace(towns.slot, name=name, required=True, requestable=False), (style, "journey"), towns.lacking)
        for name, style in zip(ends, ("origin", "destination"), strict=True)
    ]
    times = [pair.split(" / ") for pair in _parts()["times"].strip().split(", ")]
    names = rng.choice([pair for pair in times if not set(pair) & set(ends)])
    has_clocks, day = rng.random() < 0.65, _column(rng.choice(("day", "day", "day", "date")), rng)
    for name, role, side in zip(names, ("start", "end"), ("at_least", "at_most"), strict=True):
        if has_clocks:
            slot = _bounded(name, list(range(5 * 60, 24 * 60, 120)), side, is_time=True)
            columns.append(Column(slot, ("timed", role, f"{role}_time", "clock", "bounded")))
            continue
        event = "departure" if role == "start" else "arrival"
        part, own_day = _column("part", rng, f"{event}_hour"), replace(day.slot, name=f"{event}_date")
        columns.append(part._replace(styles=("timed", role, f"{role}_time", *part.styles)))
        columns.append(Column(replace(own_day, required=role == "start"), ("timed", role, f"{role}_day", *day.styles)))
    return columns + [day._replace(styles=(*day.styles, "start_day"))] * has_clocks


def _ride(names: tuple[str, ...], places: list[str]) -> list[Column]:
    ends = names + tuple(reference_to(qualified(place, NAME_SLOT)) for place in places)
    times = tuple(
        f"{lead} {hour:02}:{m}" for lead in ("leave at", "arrive by") for hour in range(24) for m in ("00", "30")
    )
    return [
        Column(Slot("departure", ends, True), ("origin", "journey", "ride")),
        Column(Slot("destination", ends, True), ("destination", "journey", "ride")),
        Column(Slot("time", times, True), ("timed", "led", "clock")),
    ]


def _linked(column: Column, others: list[str]) -> Column:
    slot = column.slot
    is_linked = column.styles[0] in ("day", "party", "place") or ("price" in slot.name and column.styles[0] == "adj")
    references = tuple(reference_to(qualified(other, slot.name)) for other in others)
    return column._replace(slot=replace(slot, values=slot.values + references * is_linked))


def _wordings(columns: list[Column], rng: Random) -> dict[str, tuple[str, ...]]:
    """Some domains say how their values are spoken of, and how their slots are asked for."""
    usual = {"origin": ("from $value",), "destination": ("to $value", "going to $value"), "place": ("in the $value",)}
    usual |= {
        "extra": ("with $value",),
        "day": ("on $value",),
        "count": ("with $value $slot",),
        "adj": ("$value $slot",),
    }
    wordings = {}
    for column in columns if rng.random() < 0.4 else ():
        if column.styles and column.styles[0] in usual and not column.slot.bound:
            wordings[f"phrase({column.slot.name})"] = usual[column.styles[0]]
        if column.slot.requestable and rng.random() < 0.3:
            wordings[f"request({column.slot.name})"] = (" ".join(rng.sample(sorted(english().plain), 4)),)
    return wordings
