"""The options as attributes of an environment, so that setting one either takes effect or raises."""

from collections.abc import Iterable
from dataclasses import fields
from functools import cached_property
from typing import Any

from dialogue_gym.channel.turns import checked_error_rate
from dialogue_gym.domains.domain import Domain
from dialogue_gym.envs.configuration.options import RENDER_MODES, Options
from dialogue_gym.envs.dialogues import Dialogues
from dialogue_gym.envs.state import Keeper
from dialogue_gym.errors import InputError, unknown

METADATA: dict[str, Any] = {"render_modes": list(RENDER_MODES), "render_fps": 1}


class FixedOption(InputError, AttributeError):
    """An option was set that cannot change once the environment is made."""


class OptionAttributes:
    """What the single environment and both batches have in common. Only `error_rate` and `render_mode` can be set."""

    _batch: Dialogues

    @cached_property
    def _keeper(self) -> Keeper:
        return Keeper(self._batch)

    @property
    def options(self) -> Options:
        """Those that the environment was made with."""
        return self._batch.options

    @property
    def domain(self) -> Domain:
        return self._batch.domain

    @domain.setter
    def domain(self, value: Any) -> None:
        raise _fixed("domain")

    @property
    def action_names(self) -> list[str]:
        return self._batch.system.actions.names

    @property
    def observation_names(self) -> list[str]:
        return self._batch.system.observation.names

    @property
    def error_rate(self) -> Any:
        """A number, a range or None, which holds from each next dialogue on. A list where the rows differ."""
        rates = self._get_rows("error_rate", range(self._batch.size))
        return rates[0] if len(set(rates)) == 1 else rates

    @error_rate.setter
    def error_rate(self, value: Any) -> None:
        self._batch.users.channel.set_error_rate(value)

    @property
    def render_mode(self) -> Any:
        return self._batch.render_mode

    @render_mode.setter
    def render_mode(self, value: Any) -> None:
        if value not in (None, *RENDER_MODES):
            raise unknown("render_mode", value, RENDER_MODES)
        if value and not self._batch.log:
            raise FixedOption("this batch keeps no transcripts to render; give render_mode when you make it")
        self._batch.render_mode = value

    def _get_rows(self, name: str, rows: Iterable[int]) -> list[Any]:
        """An attribute as the single environment of each of these rows would have it."""
        if name == "transcript":
            return [self._batch.transcript(row) for row in rows]
        if name == "error_rate":
            return [self._batch.users.channel.error_rate_of(row) for row in rows]
        value = getattr(self, name)
        return [value for _ in rows]

    def _set_rows(self, name: str, values: dict[int, Any]) -> None:
        """Set an attribute, by row."""
        if name != "error_rate":
            raise _fixed(name)
        for row, rate in [(row, checked_error_rate(rate)) for row, rate in values.items()]:
            self._batch.users.channel.set_error_rate(rate, row)


def _fixed(name: str) -> FixedOption:
    return FixedOption(f"cannot set {name!r}: only error_rate can change; make a new environment for anything else")


def _read_only(name: str) -> property:
    def refuse(self: OptionAttributes, value: Any) -> None:
        raise _fixed(name)

    return property(lambda self: getattr(self.options, name), refuse)


for _field in fields(Options):
    if not hasattr(OptionAttributes, _field.name):
        setattr(OptionAttributes, _field.name, _read_only(_field.name))
