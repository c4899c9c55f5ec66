"""Write the invented timetable: python tools/make_railway.py > dialogue_gym/domains/builtin/railway.csv"""

import csv
import math
import random
import sys
from collections.abc import Iterator
from itertools import count, permutations
from typing import NamedTuple

COLUMNS = (
    *("name", "hour", "price", "origin", "destination", "departure_date", "arrival_date", "departure_hour"),
    *("arrival_hour", "class", "train_type", "trip_time", "order_number", "services"),
)
CITIES = {  # rough kilometres east and north of Madrid
    "Valencia": (285, -105),
    "Madrid": (0, 0),
    "Barcelona": (495, 110),
    "Sevilla": (-200, -335),
    "Granada": (10, -360),
    "Zaragoza": (235, 135),
    "Bilbao": (65, 315),
    "Alicante": (280, -230),
    "Malaga": (-65, -410),
    "Salamanca": (-165, 60),
}
DATES = ("today", "tomorrow", "in 2 days", "in 3 days", "in 4 days")  # the last is only ever an arrival
ORDINALS = ("first", "second", "third", "fourth")
BANDS = ("night", "morning", "afternoon", "evening")  # six hours each, from midnight
DAY = 24 * 60


class TrainType(NamedTuple):
    speed: int  # km/h
    fare: float  # euros a kilometre
    tourist: str  # services
    first: str


TYPES = {
    "AVE": TrainType(210, 0.15, "cafe;wifi", "meal;wifi"),
    "Alaris": TrainType(150, 0.11, "cafe", "cafe;meal"),
    "Talgo": TrainType(115, 0.09, "cafe;film", "meal;film"),
    "Regional": TrainType(85, 0.06, "bikes", "bikes;wifi"),
    "Estrella": TrainType(75, 0.07, "cafe", "beds;cafe"),
}
NIGHT_TYPE = "Estrella"


def daily_trains(rng: random.Random, distance: float) -> list[tuple[int, str]]:
    """Departure minute and type of the trains of one route, in order."""
    day_types = [name for name in TYPES if name != NIGHT_TYPE and (name != "Regional" or distance < 500)]
    windows = [(6, 9), (9, 12), (12, 18), (18, 22)]
    if rng.random() < 0.4:
        del windows[rng.randrange(2)]
    trains = [(rng.randrange(start * 60, end * 60, 5), rng.choice(day_types)) for start, end in windows]
    if distance > 600:
        trains[-1] = (rng.randrange(22 * 60, DAY, 5), NIGHT_TYPE)
    elif distance > 520:
        trains = [(rng.randrange(0, 60, 5), NIGHT_TYPE), *trains[-3:]]
    return trains


def rows(rng: random.Random) -> Iterator[tuple[object, ...]]:
    numbers = count(1000)
    for origin, destination in permutations(CITIES, 2):
        distance = 1.2 * math.dist(CITIES[origin], CITIES[destination])
        trains = daily_trains(rng, distance)
        for day, date in enumerate(DATES[:-1]):
            for position, (start, kind) in enumerate(trains):
                train, number = TYPES[kind], next(numbers)
                minutes = 5 * round(12 * distance / train.speed) + 10
                days, end = divmod(start + minutes, DAY)
                order = ORDINALS[position] + (";last" if position == len(trains) - 1 else "")
                fare = distance * train.fare * (1.15 - 0.05 * day)
                for seat, factor, services in (("tourist", 1, train.tourist), ("first", 1.6, train.first)):
                    yield (
                        *(f"{number}{seat[0].upper()}", f"{start // 60:02}:{start % 60:02}", round(fare * factor)),
                        *(origin, destination, date, DATES[day + days], BANDS[start // 360], BANDS[end // 360]),
                        *(seat, kind, f"{minutes // 60}h{minutes % 60:02}", order, services),
                    )


if __name__ == "__main__":
    csv.writer(sys.stdout, lineterminator="\n").writerows([COLUMNS, *rows(random.Random(1))])
