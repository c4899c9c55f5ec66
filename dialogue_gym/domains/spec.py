"""The fields of a domain file."""

from decimal import Decimal
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, field_validator, model_validator

from dialogue_gym.domains.domain import MAX_PATIENCE, MAX_TURNS, BookingSettings, Domain, GoalSettings, Patience, Slot
from dialogue_gym.domains.tables.table import Layout
from dialogue_gym.domains.traits import known_task

FORMAT_VERSION = 2  # which only adds fields to version 1
_NAMED_WHEN_BOOKING = 0.2  # as in MultiWOZ


def _ordered(bounds: tuple[int, int]) -> tuple[int, int]:
    if not 0 <= bounds[0] <= bounds[1] <= 1000:
        raise ValueError(f"write [fewest, most], such as [1, 3], not {list(bounds)}")
    return bounds


def _listed(value: object) -> object:
    return [value] if isinstance(value, str) else value


def _numbered(value: object) -> object:
    return [value] if isinstance(value, str | int) else value


def _paired(value: object) -> object:
    return [value, value] if isinstance(value, str | int) else value


Share = Annotated[float, Field(ge=0, le=1)]
RefusalChance = Annotated[float, Field(ge=0, le=0.9)]
Count = Annotated[int, Field(ge=0, le=1000)]
Bounds = Annotated[tuple[int, int], BeforeValidator(_paired), AfterValidator(_ordered)]
TaskName = Annotated[str, AfterValidator(known_task)]
Texts = Annotated[tuple[str, ...], BeforeValidator(_listed)]
RowNumbers = Annotated[tuple[Annotated[int, Field(ge=0)], ...], BeforeValidator(_numbered)]


class Section(BaseModel):
    """A part of a domain file. It refuses unknown fields, and has its defaults if it is left empty."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _empty_means_defaults(cls, data: object) -> object:
        return {} if data is None else data


class SlotSettings(Section):
    """The fields of a slot that domain files and stored domains share."""

    values: Texts = ()
    constraint: bool = Slot.constraint
    requestable: bool = Slot.requestable
    required: bool = Slot.required
    default: str | None = Slot.default
    weight: float = Field(default=Slot.weight, ge=0, le=1e6)
    only_with: dict[str, Texts] | None = Field(default=None, min_length=1, max_length=1)
    bound: Literal["at_most", "at_least", "either"] | None = None
    unit: str | None = Field(default=None, min_length=1, max_length=40)


class SlotWords(SlotSettings):
    """A slot as files hold it. In a `Domain`, these two fields are the slot's entry in `synonyms`."""

    called: Texts = ()  # other words for the slot
    synonyms: dict[Annotated[str, Field(min_length=1)], Texts] = {}  # by value, other words for it

    def other_words(self) -> dict[str, tuple[str, ...]]:
        """The slot's entry in `Domain.synonyms`."""
        return {value: words for value, words in ({"": self.called} | self.synonyms).items() if words}


class SlotSpec(SlotWords):
    """A slot in a domain file, which also says how to read its column."""

    column: str | None = None
    separator: str | None = Field(default=None, min_length=1)
    exact: bool = False  # values that differ only in letter case or trailing zeros stay apart
    merge: dict[str, Texts] = {}  # by value, what other cells say for it
    flag: Texts = ()  # the marks that mean yes, in a column where a blank means no
    wildcard: Texts = ()  # what a cell says if it matches every value
    # With `bound`
    step: Annotated[Decimal, Field(gt=0, max_digits=20)] | None = None  # between round bounds; for times, in minutes
    decimal: Literal[".", ","] | None = None
    follows: str | None = None  # a time that is earlier than that slot's is on the next day


class GoalSpec(Section):
    """The `goals` section, with the limits of each field."""

    constraints: Bounds = GoalSettings.constraints
    requests: Bounds = GoalSettings.requests
    no_match: Share = GoalSettings.no_match
    relax: Share = GoalSettings.relax
    changes: Count = GoalSettings.changes
    default_holds: Share = GoalSettings.default_holds
    user_free: Share = GoalSettings.user_free
    system_free: Share = GoalSettings.system_free
    named: Share = GoalSettings.named
    books: Share = GoalSettings.books


class DetailSpec(Section):
    """A detail of a booking. A list stands for its values."""

    values: Texts
    fixed: bool = False
    called: Texts = ()
    synonyms: dict[Annotated[str, Field(min_length=1)], Texts] = {}

    @model_validator(mode="before")
    @classmethod
    def _list_means_values(cls, data: object) -> object:
        return {"values": data} if isinstance(data, list) else data

    def other_words(self) -> dict[str, tuple[str, ...]]:
        """The slot's entry in `Domain.synonyms`."""
        return SlotWords(called=self.called, synonyms=self.synonyms).other_words()


class BookingSpec(Section):
    """The `booking` section of a domain file."""

    details: dict[str, DetailSpec]
    refused: RefusalChance = BookingSettings.refused
    free: Any = None  # a file name, or the rows themselves
    reference: Literal["code", "row"] = "code"


class PatienceSpec(Section):
    """The `patience` section, with the limits of each field."""

    points: int = Field(default=Patience.points, ge=1, le=MAX_PATIENCE)
    repeat: int = Field(default=Patience.repeat, ge=0, le=MAX_PATIENCE)
    wrong_offer: int = Field(default=Patience.wrong_offer, ge=0, le=MAX_PATIENCE)


class DomainSettings(Section):
    """What a domain file and a stored domain have in common."""

    version: int
    name: str | None = None
    task: TaskName = "search"
    goals: GoalSpec = Field(default_factory=GoalSpec.model_construct)
    patience: PatienceSpec = Field(default_factory=PatienceSpec.model_construct)
    max_turns: int = Field(default=Domain.max_turns, ge=1, le=MAX_TURNS)
    templates: dict[str, str] = {}
    wordings: dict[str, Texts] = {}

    @field_validator("version")
    @classmethod
    def _known_version(cls, version: int) -> int:
        if not 1 <= version <= FORMAT_VERSION:
            raise ValueError(f"this release reads versions 1 to {FORMAT_VERSION}, not {version}; upgrade dialogue-gym")
        return version

    def domain_fields(self, fallback_name: str) -> dict[str, Any]:
        """The keyword arguments for `Domain`, other than those about slots and entities."""
        return {
            "name": fallback_name if self.name is None else self.name,
            "task": self.task,
            "goals": GoalSettings(**dict(self.goals)),
            "patience": Patience(**dict(self.patience)),
            "max_turns": self.max_turns,
            "templates": self.templates,
            "wordings": self.wordings,
        }


class DomainSpec(DomainSettings):
    """A whole domain file, before its table is read."""

    slots: dict[str, SlotSpec]
    entities: Any = None  # a file name, or the rows themselves
    table: str | None = None  # which table of that file, where it has several
    encoding: str | None = Field(default=None, pattern=r"^[\w -]{1,40}$")
    header_row: RowNumbers | None = Field(default=None, max_length=10)
    keep_rows: RowNumbers = ()
    skip_rows: RowNumbers = ()
    row_for_each: Texts = ()
    booking: BookingSpec | None = None

    @model_validator(mode="after")
    def _callers_name_what_they_book(self) -> "DomainSpec":
        if self.booking and "named" not in self.goals.model_fields_set:
            self.goals.named = _NAMED_WHEN_BOOKING
        return self

    def layout(self) -> Layout:
        """What the file says about how to read its table."""
        keep, skip = frozenset(self.keep_rows), frozenset(self.skip_rows)
        return Layout(self.encoding, self.header_row, keep, skip, self.row_for_each)
