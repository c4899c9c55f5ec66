"""Write the invented town's table: python tools/make_towninfo.py > dialogue_gym/domains/builtin/towninfo.csv"""

import csv
import random
import sys
from collections.abc import Iterator
from typing import NamedTuple

COLUMNS = ("name", "type", "area", "near", "pricerange", "food", "music", "drinks", "stars", "phone", "addr")
VENUES = {"restaurant": 100, "bar": 55, "hotel": 45}
PRICES = ("cheap", "moderate", "expensive")


class Area(NamedTuple):
    size: int
    prices: tuple[int, int, int]  # weights
    streets: dict[str, str]  # by the landmark that they are near


AREAS = {
    "centre": Area(8, (2, 4, 4), {"Museum": "Art Square", "Fountain": "Market Street", "Cinema": "Main Street"}),
    "north": Area(4, (3, 5, 2), {"Castle": "Rampart Road", "Park": "Linden Avenue"}),
    "south": Area(4, (6, 3, 1), {"Station": "Signal Street", "Stadium": "Pennant Way"}),
    "east": Area(3, (6, 4, 1), {"University": "College Lane", "Library": "Quill Street"}),
    "west": Area(3, (2, 4, 3), {"Theatre": "Lantern Row", "Tower": "Belfry Hill"}),
    "riverside": Area(3, (1, 3, 5), {"Bridge": "Ferry Walk", "Harbour": "Anchor Quay"}),
}
FOODS = {  # weights among cheap, moderate and expensive restaurants
    "Italian": (5, 7, 4),
    "Chinese": (5, 4, 2),
    "Indian": (4, 5, 2),
    "English": (3, 3, 3),
    "French": (0, 2, 7),
    "Japanese": (1, 2, 4),
    "Mexican": (3, 3, 0),
    "Thai": (2, 3, 1),
    "Russian": (1, 2, 2),
    "seafood": (1, 2, 5),
    "vegetarian": (2, 2, 1),
    "snacks": (6, 1, 0),
}
MUSIC = {
    "restaurant": {"Classical": 4, "Jazz": 3, "Ethnic": 4, "Pop": 3, "Folk": 2},
    "bar": {"Pop": 5, "Rock": 4, "Jazz": 3, "Folk": 2},
}
DRINKS = {"beer": (6, 4, 1), "wine": (1, 4, 6), "cocktails": (1, 2, 4), "soft drinks": (3, 1, 0)}
STARS = {"cheap": "1223", "moderate": "2334", "expensive": "4455"}
ADJECTIVES = ("Amber", "Blue", "Copper", "Crooked", "Golden", "Little", "Merry", "Old", "Quiet", "Silver", "Velvet")
NOUNS = {
    "restaurant": ("Spoon", "Table", "Kettle", "Olive", "Pepper", "Ladle", "Orchard", "Oven", "Pantry", "Fig"),
    "bar": ("Barrel", "Fox", "Fiddle", "Magpie", "Tankard", "Otter"),
    "hotel": ("Lodge", "Court Hotel", "Gate Inn", "Manor", "Garden Hotel"),
}
# The two bars of the example dialogue in CLASSiC deliverable 3.4. As there, no bar plays ethnic music.
EXAMPLE_BARS = (
    ("The Parrot", "bar", "centre", "Museum", "moderate", "", "Pop", "wine", "", "728-66-32", "Art Square"),
    ("Carnaby Street", "bar", "centre", "Cinema", "cheap", "", "Pop", "beer", "", "728-14-07", "90 Main Street"),
)


def venues(rng: random.Random) -> Iterator[tuple[str, ...]]:
    def draw(weights: dict[str, int]) -> str:
        return rng.choices(list(weights), list(weights.values()))[0]

    numbers = iter(rng.sample(range(10_000), sum(VENUES.values())))
    for kind, count in VENUES.items():
        names = [f"The {adjective} {noun}" for adjective in ADJECTIVES for noun in NOUNS[kind]]
        for name in rng.sample(names, count - sum(bar[1] == kind for bar in EXAMPLE_BARS)):
            area = draw({name: area.size for name, area in AREAS.items()})
            near, street = rng.choice(list(AREAS[area].streets.items()))
            level = rng.choices(range(len(PRICES)), AREAS[area].prices)[0]
            food = draw({food: weights[level] for food, weights in FOODS.items()}) if kind == "restaurant" else ""
            music = draw(MUSIC[kind]) if kind in MUSIC else ""
            drinks = draw({drink: weights[level] for drink, weights in DRINKS.items()}) if kind in MUSIC else ""
            stars = rng.choice(STARS[PRICES[level]]) if kind == "hotel" else ""
            phone = "{}-{:02}-{:02}".format(731 + list(AREAS).index(area), *divmod(next(numbers), 100))
            address = f"{rng.randint(1, 89)} {street}"
            yield name, kind, area, near, PRICES[level], food, music, drinks, stars, phone, address


if __name__ == "__main__":
    rows = sorted([*EXAMPLE_BARS, *venues(random.Random(1))])
    csv.writer(sys.stdout, lineterminator="\n").writerows([COLUMNS, *rows])
