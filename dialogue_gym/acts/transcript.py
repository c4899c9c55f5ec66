"""A dialogue as plain objects: goal, turns and outcome."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date, timedelta
from html import escape
from typing import NamedTuple

from dialogue_gym.acts.act import Act, pair_text

SUCCESS_BONUS = 20
YES_LABELLED = "yes_labelled"  # a note that is false where a corpus has no label for a user's yes
NBest = list[tuple[Act, float]]
WordNBest = list[tuple[str, float]]

_SHOWN_WORD_HYPOTHESES = 3


@dataclass(frozen=True)
class Calendar:
    """The free times of a user or of the system in a schedule task, over two weeks from the date `start`.

    `free` names the free half days, as in "2010-01-18 pm".
    """

    start: date
    free: tuple[str, ...]


class Booking(NamedTuple):
    """A booking that was tried, with the `reference` that the booking service gave it, or None if it was not free."""

    name: str
    details: dict[str, str]
    reference: str | None


@dataclass(frozen=True)
class Goal:
    """What the user wants, as in `Goal({"food": "Thai", "price": "<=20"}, ("phone",))`.

    `constraints` maps slots to values, and `requests` has the slots that the user wants to know, both in the order in
    which it has them in mind. In a schedule task, `calendar` says when the user is free.

    With several domains, slots are written as `hotel-area`. `domains` lists those of the goal in order, and `links`
    gives, for each slot whose value was carried over, the slot that it came from.
    """

    constraints: dict[str, str] = field(default_factory=dict)
    requests: tuple[str, ...] = ()
    calendar: Calendar | None = None
    domains: tuple[str, ...] = ()
    links: dict[str, str] = field(default_factory=dict)


@dataclass(frozen=True)
class Turn:
    """A system act and the reply. `user` is None where the system had the last word.

    `label` is a corpus's own class for the system turn, where it has one. `goal_label` holds the constraints that the
    user has voiced up to and including the reply, where a corpus labels them. `words` is the reply as it was
    spoken or typed, and `word_nbest` what a speech recogniser made of it, best first. `lapse` names the lapse that an
    environment charged for the system act. A corpus does not store it.
    """

    system: Act
    user: Act | None = None
    nbest: NBest = field(default_factory=list)
    label: str | None = None
    goal_label: dict[str, str] | None = None
    words: str | None = None
    word_nbest: WordNBest = field(default_factory=list)
    lapse: str | None = field(default=None, compare=False)
    system_words: str | None = None  # the system act as it was spoken or typed


@dataclass(frozen=True)
class Outcome:
    """The verdict on a finished dialogue. `reason` says why it failed, and `lapses` counts those of each kind.

    `scoring` says which kind of score it is. A corpus stores neither that nor `lapses`, which `ActScorer` can count.
    With several domains, `by_domain` says whether each of the goal's succeeded.
    """

    success: bool
    score: float | None = None
    turns: int | None = None
    reason: str | None = None
    lapses: dict[str, int] | None = field(default=None, compare=False)
    scoring: str | None = field(default=None, compare=False)
    by_domain: dict[str, bool] | None = None

    @property
    def classic_score(self) -> float | None:
        """For success, 20 for each domain of the goal; less one for each turn."""
        domains = len(self.by_domain) if self.by_domain else 1
        return None if self.turns is None else float(SUCCESS_BONUS * domains * self.success - self.turns)


@dataclass
class Transcript:
    """A dialogue from the greeting on. `goal` is the latest goal, and `first_goal` the one the user began with.

    Where bookings have details, `bookings` is the record that the system's claims about them are checked against.
    """

    turns: list[Turn] = field(default_factory=list)
    goal: Goal | None = None
    first_goal: Goal | None = None
    outcome: Outcome | None = None
    system_calendar: Calendar | None = None
    id: str | None = None
    notes: dict[str, str | float | bool] = field(default_factory=dict)
    bookings: tuple[Booking, ...] | None = None

    @property
    def user_turns(self) -> int:
        """The number of replies. A closing turn that got none does not count."""
        return sum(turn.user is not None for turn in self.turns)

    def __str__(self) -> str:
        return "\n".join(transcript_lines(self))

    def _repr_html_(self) -> str:
        return f"<pre>{escape(str(self))}</pre>"


def transcript_lines(transcript: Transcript, gloss: Callable[[Act], str] | None = None) -> Iterator[str]:
    """As in CLASSiC deliverable 3.4. `gloss` adds a line under each system act, such as its sentence or its labels."""
    first, final = transcript.first_goal or transcript.goal, transcript.goal
    if first and first.calendar and transcript.system_calendar:
        yield from _calendar_lines(first.calendar, transcript.system_calendar)
    if first:
        if first.domains:
            yield "G_D> " + printable(", ".join(first.domains))
        if first.links:
            yield "G_L> " + printable(", ".join(f"{slot} as {source}" for slot, source in first.links.items()))
        if first.requests:
            yield "G_R> " + printable(", ".join(first.requests))
        yield "G_C> " + _constraints(first.constraints)
    for turn in transcript.turns:
        yield ""
        yield f"Sys> {turn.system}"
        if gloss:
            yield f"Say> {gloss(turn.system)}"
        elif turn.system_words is not None:
            yield f"Say> {printable(turn.system_words)}"
        if turn.lapse:
            yield f"Bad> lapse: {turn.lapse}"
        if turn.user is not None:
            yield f"Usr> {turn.user}"
        if turn.words is not None:
            yield f'Wrd> "{printable(turn.words)}"'
        for rank, (words, score) in enumerate(turn.word_nbest[:_SHOWN_WORD_HYPOTHESES]):
            yield f'{"    " if rank else "Asr>"} "{printable(words)}" {{{score:.2f}}}'
        for rank, (act, score) in enumerate(turn.nbest):
            yield f"{'    ' if rank else 'Rec>'} {act} {{{score:.2f}}}"
    if outcome := transcript.outcome:
        yield ""
        if first and final and final.constraints != first.constraints:
            yield f"G_C> {_constraints(final.constraints)} (final)"
        verdict = "success" if outcome.success else "failure" + (f" ({outcome.reason})" if outcome.reason else "")
        if failed := [name for name, success in (outcome.by_domain or {}).items() if not success]:
            verdict += printable(f" in {', '.join(failed)}")
        yield f"End> {verdict}" + ("" if outcome.score is None else f", score {score_in_words(outcome)}")


def score_in_words(outcome: Outcome) -> str:
    """Unless it is the classic score, that and the lapses follow it."""
    score = f"{round(outcome.score or 0, 6) + 0.0:g}"  # a sum of prices can miss zero by a rounding error
    if outcome.scoring in (None, "turns") or outcome.lapses is None:
        return score
    return f"{score} (classic score {outcome.classic_score:g}; lapses: {lapses_in_words(outcome.lapses, 'd')})"


def lapses_in_words(lapses: Mapping[str, float], style: str = ".2f") -> str:
    """The commonest first, without those that never occur."""
    ranked = sorted((kind for kind in lapses if lapses[kind]), key=lambda kind: -lapses[kind])
    return ", ".join(f"{kind} {lapses[kind]:{style}}".replace(" 0.00", " <0.01") for kind in ranked) or "none"


def printable(text: str) -> str:
    """With line breaks and terminal codes spelt out."""
    return "".join(char if char.isprintable() else repr(char)[1:-1] for char in text)


def _constraints(constraints: dict[str, str]) -> str:
    return printable(", ".join(pair_text(*pair) for pair in constraints.items()))


def _calendar_lines(user: Calendar, system: Calendar) -> Iterator[str]:
    for day in (user.start + timedelta(offset) for offset in range(14)):
        free = ([time for time in ("am", "pm") if f"{day} {time}" in calendar.free] for calendar in (user, system))
        yield "Cal> {} {:%a}   user free: {:<5}   system free: {}".format(
            day, day, *(" ".join(times) or "-" for times in free)
        )
