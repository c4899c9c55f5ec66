"""Write the tables of City, an invented town with as many venues and trains as MultiWOZ has."""

import csv
import random
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

FOLDER = Path(__file__).parents[1] / "dialogue_gym" / "domains" / "builtin" / "city"
SEED = 1
HOME = "Alderwick"
AREAS = {"centre": 8, "north": 3, "south": 2, "east": 2, "west": 3}
PRICES = {"cheap": 3, "moderate": 4, "expensive": 4}
DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
# Commonest first
FOODS = [
    "Italian", "Chinese", "Indian", "British", "European", "Spanish", "Thai", "Turkish", "French", "Japanese",
    "Mexican", "Greek", "Lebanese", "Korean", "Vietnamese", "Portuguese", "Moroccan", "Polish", "Caribbean",
    "Ethiopian", "Persian", "seafood", "vegetarian",
]  # fmt: skip
SIGHTS = [
    "museum", "college", "park", "theatre", "church", "gallery", "nightclub", "pool", "cinema", "boathouse", "garden",
    "market",
]  # fmt: skip
FIRST_WORDS = [
    "Amber", "Ash", "Birch", "Bramble", "Cedar", "Clover", "Copper", "Elder", "Fern", "Flint", "Hazel", "Heron",
    "Holly", "Ivy", "Juniper", "Lark", "Linden", "Maple", "Otter", "Pebble", "Rowan", "Saffron", "Sorrel", "Thistle",
    "Willow", "Wren",
]  # fmt: skip
SECOND_WORDS = {
    "restaurant": ("Table", "Kitchen", "Spoon", "Pantry", "Grill", "Bistro", "Oven"),
    "hotel": ("Lodge", "House", "Court", "Inn"),
}
STREETS = ("Street", "Road", "Lane", "Row")
# Minutes from HOME, and minutes between trains
TOWNS = {
    "Brackenford": (17, 120),
    "Corvale": (28, 60),
    "Dunmarsh": (38, 120),
    "Eastermoor": (47, 60),
    "Fallowby": (51, 120),
    "Glenharrow": (50, 30),
    "Hexley": (60, 120),
    "Ilverton": (79, 60),
    "Kestrel Bay": (88, 60),
    "Lorrimouth": (105, 60),
    "Marlstow": (79, 60),
    "Northolme": (163, 60),
}


def draw(rng: random.Random, weights: dict[Any, int]) -> Any:
    return rng.choices(list(weights), list(weights.values()))[0]


def by_rank(rng: random.Random, values: list[str], count: int) -> list[str]:
    """Each value at least once, and the earlier ones more often."""
    drawn = [*values, *rng.choices(values, [1 / rank for rank in range(1, len(values) + 1)], k=count - len(values))]
    return rng.sample(drawn, count)


def names(rng: random.Random, kind: str, count: int) -> list[str]:
    return [" ".join(pair) for pair in rng.sample(list(product(FIRST_WORDS, SECOND_WORDS[kind])), count)]


def whereabouts(rng: random.Random, phones: Iterator[int]) -> dict[str, str]:
    area = draw(rng, AREAS)
    return {
        "area": area,
        "address": f"{rng.randint(1, 120)} {rng.choice(FIRST_WORDS)} {rng.choice(STREETS)}",
        "phone": f"01632 960{next(phones):03}",  # the range that Britain keeps for fiction
        "postcode": f"AW{list(AREAS).index(area) + 1} {rng.randint(1, 9)}{''.join(rng.sample('BDFHJLNPRTWX', 2))}",
    }


def restaurants(rng: random.Random, phones: Iterator[int]) -> Iterator[dict[str, Any]]:
    for name, food in zip(names(rng, "restaurant", 110), by_rank(rng, FOODS, 110), strict=True):
        yield {"name": name, "food": food, "price": draw(rng, PRICES)} | whereabouts(rng, phones)


def hotels(rng: random.Random, phones: Iterator[int]) -> Iterator[dict[str, Any]]:
    for name in names(rng, "hotel", 33):
        yield {
            "name": name,
            "type": draw(rng, {"guesthouse": 5, "hotel": 2}),
            "price": draw(rng, PRICES),
            "stars": draw(rng, {2: 2, 3: 3, 4: 6, 5: 1}),
            "parking": draw(rng, {"yes": 3, "no": 1}),
            "internet": draw(rng, {"yes": 6, "no": 1}),
        } | whereabouts(rng, phones)


def attractions(rng: random.Random, phones: Iterator[int]) -> Iterator[dict[str, Any]]:
    unused = {kind: rng.sample(FIRST_WORDS, len(FIRST_WORDS)) for kind in SIGHTS}
    for kind in by_rank(rng, SIGHTS, 79):
        fee = draw(rng, {"free": 5, "2 pounds": 1, "4 pounds": 2, "7 pounds": 1})
        yield {"name": f"{unused[kind].pop()} {kind.title()}", "type": kind, "fee": fee} | whereabouts(rng, phones)


def clock(minutes: int) -> str:
    return f"{minutes // 60 % 24:02}:{minutes % 60:02}"


def trains(rng: random.Random) -> Iterator[dict[str, Any]]:
    numbers = iter(rng.sample(range(1000, 10_000), 9000))
    for town, (minutes, gap) in TOWNS.items():
        for ends in ((HOME, town), (town, HOME)):
            first = 5 * 60 + rng.randrange(min(gap, 60))
            for day, leaves in product(DAYS, range(first, 23 * 60, gap)):
                fare = (2 + minutes * 0.3) * (0.8 if day in DAYS[5:] else 1)
                yield {
                    "name": f"AW{next(numbers)}",
                    "departure": ends[0],
                    "destination": ends[1],
                    "day": day,
                    "leave": clock(leaves),
                    "arrive": clock(leaves + minutes),
                    "fare": f"{round(fare, 1):.2f} pounds",
                    "duration": f"{minutes} minutes",
                }


def main() -> None:
    rng = random.Random(SEED)
    phones = iter(rng.sample(range(1000), 1000))
    tables = {kind.__name__: list(kind(rng, phones)) for kind in (restaurants, hotels, attractions)}
    for name, rows in (tables | {"trains": list(trains(rng))}).items():
        with (FOLDER / f"{name}.csv").open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(rows[0]), lineterminator="\n")
            writer.writeheader()
            writer.writerows(rows)


if __name__ == "__main__":
    main()
