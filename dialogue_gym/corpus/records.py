"""The lines of a corpus file, and their conversion from and to transcripts."""

import json
from datetime import date
from functools import lru_cache
from operator import itemgetter
from typing import Annotated, Any, Literal, Required

from pydantic import AfterValidator, ConfigDict, Field, GetPydanticSchema, with_config
from typing_extensions import TypedDict  # pydantic refuses the standard one before Python 3.12

from dialogue_gym.acts.act import Act, Item
from dialogue_gym.acts.transcript import Booking, Calendar, Goal, NBest, Outcome, Transcript, Turn
from dialogue_gym.domains.domain import MAX_TURNS
from dialogue_gym.errors import InputError
from dialogue_gym.reading.validation import parse_json

FORMAT = "dialogue-gym-corpus"
VERSION = 3  # each version only adds keys; see `version_needed`
MAX_HEADER_BYTES = 256 * 2**20  # it may hold a whole database
MAX_DIALOGUE_BYTES = MAX_TURNS * 8 * 2**10  # room for the longest dialogue that can be simulated
_MAX_SCORE_SUM = 1.05  # leaves room for scores that were rounded
_CACHED_ACTS = 2**16


@lru_cache(_CACHED_ACTS)
def _parse_act(text: str) -> Act:
    return Act.parse(text)


@lru_cache(_CACHED_ACTS)
def _print_act(items: tuple[Item, ...]) -> str:
    return str(Act(items))


_checked = with_config(ConfigDict(extra="forbid", allow_inf_nan=False, coerce_numbers_to_str=True))
_Act = Annotated[Act, GetPydanticSchema(lambda _, schema_of: schema_of(str)), AfterValidator(_parse_act)]
_Score = Annotated[float, Field(ge=0, le=1)]


@_checked
class Header(TypedDict, total=False):
    """The first line of a corpus file."""

    format: Literal["dialogue-gym-corpus"]
    version: Required[int]
    name: str | None
    source: str | None
    domain: Any


@_checked
class _Calendar(TypedDict):
    start: date
    free: tuple[str, ...]


_ReadCalendar = Annotated[_Calendar, AfterValidator(lambda fields: Calendar(**fields))]


@_checked
class _Booking(TypedDict):
    name: str
    details: dict[str, str]
    reference: str | None


@_checked
class _Goal(TypedDict, total=False):
    constraints: dict[str, str]
    requests: tuple[str, ...]
    calendar: _ReadCalendar | None
    domains: tuple[str, ...]
    links: dict[str, str]


@_checked
class _Outcome(TypedDict, total=False):
    success: Required[bool]
    score: float | None
    turns: int | None
    reason: str | None
    by_domain: dict[str, bool] | None


@_checked
class _Turn(TypedDict, total=False):
    system: Required[_Act]
    user: _Act | None
    nbest: list[tuple[_Act, _Score]]
    label: str | None
    goal_label: dict[str, str] | None
    words: str | None
    system_words: str | None
    word_nbest: list[tuple[str, _Score]]


_ReadGoal = Annotated[_Goal, AfterValidator(lambda fields: Goal(**fields))]


@_checked
class _Dialogue(TypedDict, total=False):
    id: str | None
    turns: Required[list[Annotated[_Turn, AfterValidator(lambda fields: Turn(**fields))]]]
    goal: _ReadGoal | None
    first_goal: _ReadGoal | None
    outcome: Annotated[_Outcome, AfterValidator(lambda fields: Outcome(**fields))] | None
    system_calendar: _ReadCalendar | None
    bookings: tuple[Annotated[_Booking, AfterValidator(lambda fields: Booking(**fields))], ...] | None
    notes: dict[str, bool | int | float | str]


_score = itemgetter(1)


def read_header(line: bytes) -> Header:
    """Check the first line. A version that is too new is reported before any key that it may have added."""
    expected = f'a corpus is JSON Lines in UTF-8, and begins with a header line such as {{"version": {VERSION}}}'
    try:
        fields = parse_json(dict[str, Any], line)
    except InputError as error:
        raise InputError(f"{error}; {expected}") from None
    if "version" not in fields:
        raise InputError(f"no version is given; {expected}")
    # Checked first, as a later version may have keys that this one does not know.
    if not any(fields["version"] in (known, str(known)) for known in range(1, VERSION + 1)):
        raise InputError(f"the corpus has version {fields['version']!r:.40}, and this release reads 1 to {VERSION}")
    del fields
    return parse_json(Header, line)


def read_dialogue(line: bytes) -> Transcript:
    """Check one line, and sort its n-best lists by score."""
    fields: Any = parse_json(_Dialogue, line)  # its parts are already turns, goals and calendars
    transcript = Transcript(**fields)
    _check_turns(transcript.turns)
    for turn in transcript.turns:
        turn.nbest.sort(key=_score, reverse=True)
        turn.word_nbest.sort(key=_score, reverse=True)
    return transcript


def header_line(name: str | None, source: str | None, domain: Any) -> bytes:
    """The first line in the current version, without the keys that are None."""
    fields = _present(format=FORMAT, version=VERSION, name=name, source=source, domain=domain)
    return _line(fields, MAX_HEADER_BYTES)


def upgraded_header_line(line: bytes) -> bytes:
    """The header of an older corpus, for a file that is about to hold what only this version can."""
    return _line({**read_header(line), "version": VERSION}, MAX_HEADER_BYTES)


def version_needed(transcript: Transcript) -> int:
    """The first version that has all the keys of this dialogue."""
    has_domains = any(goal and goal.domains for goal in (transcript.goal, transcript.first_goal))
    if has_domains or transcript.bookings is not None or any(turn.system_words for turn in transcript.turns):
        return 3
    return 2 if any(turn.words is not None or turn.word_nbest for turn in transcript.turns) else 1


def dialogue_line(transcript: Transcript) -> bytes:
    """One line of JSON. A dialogue that is too long to be read back is refused."""
    _check_turns(transcript.turns)
    fields = _present(
        id=transcript.id,
        turns=[_turn_fields(turn) for turn in transcript.turns],
        goal=_goal_fields(transcript.goal),
        first_goal=_goal_fields(transcript.first_goal),
        outcome=transcript.outcome and _present(**vars(transcript.outcome) | {"lapses": None, "scoring": None}),
        system_calendar=_calendar_fields(transcript.system_calendar),
        bookings=None if transcript.bookings is None else [booking._asdict() for booking in transcript.bookings],
        notes=transcript.notes or None,
    )
    return _line(fields, MAX_DIALOGUE_BYTES)


def _check_turns(turns: list[Turn]) -> None:
    if not turns:
        raise InputError("a dialogue needs at least one turn")
    for index, turn in enumerate(turns):
        if turn.user is None and (turn.nbest or index < len(turns) - 1):
            raise InputError(
                f"turns[{index}] has no 'user', which only a closing turn without an n-best list may lack; "
                "write null() for an empty reply, or join system acts that follow one another with |"
            )
        for key, scored in (("nbest", turn.nbest), ("word_nbest", turn.word_nbest)):
            if scored and (total := sum(map(_score, scored))) > _MAX_SCORE_SUM:
                raise InputError(f"turns[{index}]: the {key} scores are probabilities, but they sum to {total:.3g}")


def _turn_fields(turn: Turn) -> dict[str, Any]:
    return _present(
        system=_print_act(turn.system.items),
        system_words=turn.system_words,
        user=None if turn.user is None else _print_act(turn.user.items),
        nbest=_nbest_fields(turn.nbest) or None,
        label=turn.label,
        goal_label=turn.goal_label,
        words=turn.words,
        word_nbest=turn.word_nbest or None,
    )


def _nbest_fields(nbest: NBest) -> list[tuple[str, float]]:
    return [(_print_act(act.items), float(score)) for act, score in nbest]


def _goal_fields(goal: Goal | None) -> dict[str, Any] | None:
    if goal is None:
        return None
    return _present(
        constraints=goal.constraints,
        requests=goal.requests,
        calendar=_calendar_fields(goal.calendar),
        domains=goal.domains or None,
        links=goal.links or None,
    )


def _calendar_fields(calendar: Calendar | None) -> dict[str, Any] | None:
    return None if calendar is None else {"start": calendar.start.isoformat(), "free": calendar.free}


def _present(**fields: Any) -> dict[str, Any]:
    return {key: value for key, value in fields.items() if value is not None}


def _plain(value: Any) -> Any:
    """NumPy's scalars, which scores and verdicts often are."""
    if not hasattr(value, "item"):
        raise ValueError(f"a {type(value).__name__} is not text, a number or true or false")
    return value.item()


_ENCODER = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=_plain)


def _line(fields: dict[str, Any], limit: int) -> bytes:
    try:
        line = _ENCODER.encode(fields).encode() + b"\n"
    except ValueError as error:
        raise InputError(f"cannot be written as JSON: {error}") from None
    check_length(line, limit)
    return line


def check_length(line: bytes, limit: int) -> None:
    """Refuse a line of more than `limit` bytes."""
    if len(line) > limit:
        raise InputError(f"the line is longer than the limit of {limit // 2**20} MiB")
