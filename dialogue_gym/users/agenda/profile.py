"""The agenda user's parameters: as a file, and as the tables that the kernels read."""

import os
from functools import cache
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, model_validator

from dialogue_gym.compiled.records import allocate
from dialogue_gym.errors import unknown
from dialogue_gym.fitted import Strict, load_fitted
from dialogue_gym.tasks.state import SITUATIONS
from dialogue_gym.users.agenda.attention import Attention
from dialogue_gym.users.agenda.chooser import Chooser
from dialogue_gym.users.agenda.points import GEOMETRIC, POINTS, SITUATED

PROFILES = Path(__file__).parent / "profiles"
HANDCRAFTED = ("standard", "unfriendly")

_Number = Annotated[float, Field(ge=0, le=1e9)]
_Weight = _Number | tuple[_Number, _Number]
_OPTIONS = {point.name: point.options for point in POINTS} | {f"any.{name}": options for name, options in SITUATED}


class Profile(Strict):
    """Per point, a geometric's chance to go on, or a multinomial's weights. A pair is a range."""

    extends: str | None = None
    varied: bool = False  # draw from the ranges for each dialogue, rather than take their middle
    points: dict[str, _Weight | dict[str, _Weight]] = Field(default_factory=dict)
    attention: Attention = Field(default_factory=Attention)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if self.extends:
            if self.extends not in HANDCRAFTED:
                raise unknown("profile", self.extends, HANDCRAFTED)
            self.points, self.extends = load_profile(self.extends).points | self.points, None
        for name, given in self.points.items():
            if name not in _OPTIONS:
                raise unknown("decision point", name, _OPTIONS)
            options = _OPTIONS[name]
            if (options == GEOMETRIC) == isinstance(given, dict):
                raise ValueError(f"{name} takes {'one probability' if options == GEOMETRIC else 'a weight per option'}")
            for option, weight in given.items() if isinstance(given, dict) else [("go", given)]:
                if options and (not option or option not in options):
                    raise unknown(f"option of {name}:", option, filter(None, options))
                low, high = _ends(weight)
                if low > high or (options == GEOMETRIC and high > 1):
                    raise ValueError(f"{name}: {weight} is not a probability, or a range from low to high")
        for point in POINTS:
            if point.options and self.at(point.name) is None:
                raise ValueError(f"no value for {point.name}; give one, or add `extends: standard`")
        return self

    def at(self, name: str) -> _Weight | dict[str, _Weight] | None:
        """The value of a point, which may come from its `any.` form."""
        situation, _, decision = name.partition(".")
        return self.points.get(name, self.points.get(f"any.{decision}") if situation in SITUATIONS else None)


def load_profile(source: str | os.PathLike[str]) -> Profile:
    """A shipped profile by its name, or a file."""
    if source in HANDCRAFTED:
        return _shipped(PROFILES / f"{source}.yaml")
    if Path(source).parent == PROFILES:
        return _shipped(Path(source))
    return load_fitted(source, "agenda", Profile).parameters


def shipped_attention() -> Attention:
    """DSTC2's, which stands in for whatever a profile lacks."""
    return _shipped(PROFILES / "dstc2.json").attention


def build_chooser(profile: Profile, slot_names: list[str]) -> Chooser:
    """An option that the profile leaves out has weight 0; a slot that it leaves out has weight 1."""
    chooser = allocate(Chooser)
    chooser["varied"] = profile.varied
    weights, spreads = chooser["weight"], chooser["spread"]
    for number, point in enumerate(POINTS):
        given = profile.at(point.name)
        by_option = given if isinstance(given, dict) else {} if given is None else {"go": given}
        for option, name in enumerate(point.options or slot_names):
            low, high = _ends(by_option.get(name, 0.0 if point.options else 1.0))
            weights[number, option], spreads[number, option] = (
                (low, high - low) if profile.varied else ((low + high) / 2, 0)
            )
        if point.options == GEOMETRIC:
            weights[number, 0], spreads[number, 0] = 1 - weights[number, 1], -spreads[number, 1]
    return chooser


@cache
def _shipped(path: Path) -> Profile:
    return load_fitted(path, "agenda", Profile).parameters


def _ends(weight: _Weight) -> tuple[float, float]:
    return weight if isinstance(weight, tuple) else (weight, weight)
