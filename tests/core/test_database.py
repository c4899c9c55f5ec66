from datetime import date, timedelta

import numba
import numpy as np
import pytest
from invented import random_domain

from dialogue_gym.compiled.bits import mask_of, members_of
from dialogue_gym.compiled.records import allocate
from dialogue_gym.domains.coded.calendar import CodedCalendar, fill_dates
from dialogue_gym.domains.coded.database import Wanted, encode_domain, find


@numba.njit
def compiled_find(db, calendars, wanted, start, found):
    return find(db, calendars[0], wanted[0], start, found)


@numba.njit
def compiled_fill(calendars):
    fill_dates(calendars[0])


@pytest.mark.parametrize(("entities", "values"), [(1, 1), (64, 3), (130, 6), (1500, 400)])
def test_matches_are_those_of_a_plain_scan(entities, values):
    domain, rng = random_domain(entities, entities, values=values), np.random.default_rng(0)
    db, wanted, found = encode_domain(domain), allocate(Wanted, 1), np.zeros(entities, np.int32)
    facts = {(e, slot, value) for (e, slot), value in np.ndenumerate(domain.cells)} | set(map(tuple, domain.more_cells))
    for _ in range(60):
        model, start = domain.cells[rng.integers(entities)], int(rng.integers(entities))
        constraints = {slot: max(model[slot], 0) for slot in range(1, 5) if rng.random() < 0.4}
        wanted["slots"] = mask_of(constraints)
        wanted["value"][0, list(constraints)] = list(constraints.values())
        expected = [e for e in range(start, entities) if all((e, *pair) in facts for pair in constraints.items())]
        assert found[: compiled_find(db, allocate(CodedCalendar, 1), wanted, start, found)].tolist() == expected


@pytest.mark.parametrize("start", ["2010-01-08", "2023-12-25", "2024-02-20", "2023-02-20", "2100-02-20", "2000-02-20"])
def test_calendar_dates_are_real(start):
    first, calendars = date.fromisoformat(start), allocate(CodedCalendar, 1)
    calendars["start"] = first.toordinal()
    compiled_fill(calendars)
    for half_day, cells in enumerate(calendars["cells"][0]):
        day = first + timedelta(half_day // 2)
        week = (day - (first - timedelta(first.weekday()))).days // 7
        assert cells[1:6].tolist() == [week, day.weekday(), day.day - 1, day.month - 1, half_day % 2]


def test_a_set_can_hold_its_64th_member():
    assert members_of(mask_of([0, 5, 63])) == [0, 5, 63]
