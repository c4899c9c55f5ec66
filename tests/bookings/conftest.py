from pathlib import Path

import numba
import pytest
from invented import TABLES

import dialogue_gym as dg


@pytest.fixture(scope="session")
def tables():
    """Restaurants, whose bookings are refused by chance."""
    return dg.load_domain(TABLES)


@pytest.fixture(scope="session")
def inns():
    """Five inns with a table of what is free, of which the Dolphin is full."""
    return dg.load_domain(Path(__file__).parents[1] / "formats/domain-v2-booking.yaml")


@pytest.fixture(params=["tables", "inns"])
def domain(request):
    return request.getfixturevalue(request.param)


@pytest.fixture
def calls():
    return 8 if numba.config.DISABLE_JIT else 300
