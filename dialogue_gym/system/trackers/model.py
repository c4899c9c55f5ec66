"""The Bayesian tracker's parameters."""

from functools import cache
from pathlib import Path
from typing import Annotated

from pydantic import Field, field_validator

from dialogue_gym.compiled.records import Array, allocate
from dialogue_gym.errors import unknown
from dialogue_gym.fitted import Fitted, Strict, load_fitted
from dialogue_gym.system.trackers import TRACKERS
from dialogue_gym.system.trackers.bayes import CONTEXTS, TrackerTables

SHIPPED = Path(__file__).with_name("dstc2.json")

Chance = Annotated[float, Field(gt=0, lt=1)]
Weight = Annotated[float, Field(gt=0)]


class Habits(Strict):
    """What users do about a slot after one kind of system act."""

    first: Chance = 0.2  # state a value, having stated none
    change: Chance = 0.05  # change their mind, and say so
    restate: Chance = 0.2  # say again the value that they keep
    dontcare: Chance = 0.2  # the share of dontcare among new values


class BayesModel(Strict):
    """The defaults are where a fit starts."""

    power: Chance = 0.8  # the score of a value or a denial is raised to it
    silence_power: Chance = 0.8  # and the score of saying nothing about the slot to this
    # How much each kind of score weighs against that of saying nothing
    gain: Weight = 2.0
    dontcare_gain: Weight = 2.0
    yes_gain: Weight = 2.0
    denial_gain: Weight = 1.0
    miss: Chance = 0.2  # how well a list that lacks a value fits its having been said
    suggested: Chance = 0.3  # the share of new goals that take the value being checked
    contexts: dict[str, Habits] = dict.fromkeys(CONTEXTS, Habits())

    @field_validator("contexts")
    @classmethod
    def _all_contexts(cls, contexts: dict[str, Habits]) -> dict[str, Habits]:
        if contexts.keys() != set(CONTEXTS):
            raise ValueError(f"needs exactly these: {', '.join(CONTEXTS)}")
        return contexts


def encode_model(model: BayesModel) -> Array[TrackerTables]:
    """An array of one record, which is quicker to pass to a stage than the record."""
    tracker, fields = allocate(TrackerTables, 1), model.model_dump()
    tracker["bayes"] = True
    for name, habits in fields.pop("contexts").items():
        for habit, chance in habits.items():
            tracker["contexts"][habit][0, CONTEXTS.index(name)] = chance
    for name, value in fields.items():
        tracker[name] = value
    return tracker


@cache
def shipped_model() -> BayesModel:
    """The Bayesian tracker's parameters that come with the package."""
    return load_fitted(SHIPPED, "tracker", BayesModel).parameters


def load_tracker(name: str | Fitted[BayesModel]) -> Array[TrackerTables]:
    """The parameters of a built-in tracker, or of a fitted Bayesian one. `his` and `buds` have those of `bayes`."""
    if isinstance(name, Fitted):
        return encode_model(name.parameters)
    if name not in TRACKERS:
        raise unknown("tracker", name, TRACKERS)
    return encode_model(shipped_model()) if name != "focus" else allocate(TrackerTables, 1)
