"""What a slot of amounts measures, going by its name, and the words with which people compare such things."""

from typing import NamedTuple

from dialogue_gym.domains.tables.vocabulary import Words, words_of

MEASURES = Words(
    "mm cm m km mi mile ft feet inch inches metre meter kilometre kilometer g kg lb oz gram kilo ml l litre liter "
    "sec second min minute h hr hour day week month year mb gb tb hz ghz w kw kwh hp mah mp mph kcal sqm sqft"
)


class Meaning(NamedTuple):
    """`names` are words of a slot's name, and `bound` is the side from which people usually bound it."""

    names: Words
    bound: str
    cues: str = ""  # further words that point to the slot
    less: str = ""
    more: str = ""


PRICE = Meaning(
    Words("price cost fare fee rent charge deposit preis prix precio prezzo preço prijs cena цена 价格 価格 가격"),
    "at_most",
    "cost costs costing pay spend budget expensive",
    less="cheaper",
    more="dearer pricier",
)
DURATION = Meaning(
    Words("duration runtime time minute hour dauer durée duración durata"),
    "at_most",
    "takes taking lasts lasting",
    less="shorter quicker faster",
    more="longer slower",
)
START = Meaning(
    Words("departure depart dep leave leaveat start begin abfahrt salida partenza vertrek"),
    "at_least",
    "leaving leave leaves depart departs departing go going start starts starting",
)
END = Meaning(
    Words("arrival arrive arriveby arr end finish ankunft arrivée llegada arrivo aankomst"),
    "at_most",
    "arriving arrive arrives there end ends ending finish finishes",
)
CLOSING = Meaning(Words("close closing until"), "at_least", "closing close closes")
_OF_TIMES = (START, END, CLOSING, Meaning(Words("open opening"), "at_most", "opening open opens"))
_OF_NUMBERS = (
    PRICE,
    Meaning(Words("star rating score sterne étoile estrella stelle"), "at_least", "rated", "worse", "better"),
    Meaning(Words("distance entfernung distancia"), "at_most", "away", "closer nearer", "further farther"),
    Meaning(Words("weight gewicht poids peso"), "at_most", "weighs weighing", "lighter", "heavier"),
    Meaning(Words("mileage calorie kcal"), "at_most"),
    Meaning(
        Words("bedroom bathroom beds seats sleeps guests capacity storage memory ram battery"),
        "at_least",
        less="smaller",
        more="bigger larger",
    ),
    Meaning(Words("length pages"), "either", less="shorter", more="longer"),
    Meaning(Words("height altitude"), "either", less="shorter", more="taller"),
    Meaning(Words("width"), "either", less="narrower", more="wider"),
    DURATION,
)


def meaning_of(name: str, is_time: bool) -> Meaning | None:
    """By the first word of the name that says what is measured, where a price goes before all else."""
    meanings = _OF_TIMES if is_time else (PRICE,) if PRICE.names.occur_in(name) else _OF_NUMBERS
    return next((meaning for word in words_of(name) for meaning in meanings if word in meaning.names), None)
