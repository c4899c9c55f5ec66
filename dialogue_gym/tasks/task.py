"""The task's two stages, on either side of the simulator."""

from typing import Any

from dialogue_gym.acts import coded
from dialogue_gym.acts.coded import SystemAct, UserAct
from dialogue_gym.acts.transcript import Goal, Outcome
from dialogue_gym.compiled.bits import has, members_of
from dialogue_gym.compiled.jit import START, stage
from dialogue_gym.compiled.prefetch import FEW_BYTES, fetch, fetch_bytes
from dialogue_gym.compiled.records import Array, Grid, Ints, allocate
from dialogue_gym.compiled.rng import BOOKING_STREAM, GOAL_STREAM, USER_STREAM, scramble
from dialogue_gym.compiled.taking_part import taking_part
from dialogue_gym.domains.coded.calendar import CodedCalendar, decode_calendar
from dialogue_gym.domains.coded.codec import Codec
from dialogue_gym.domains.coded.database import Database
from dialogue_gym.domains.domain import Domain
from dialogue_gym.tasks.conduct import lapses_by_name, note_reply
from dialogue_gym.tasks.goals.dispatch import draw_goal
from dialogue_gym.tasks.goals.given import GivenGoal, give_goal
from dialogue_gym.tasks.goals.openness import EASY_GOING, chance_to_drop
from dialogue_gym.tasks.hearing import clear, hear
from dialogue_gym.tasks.patience import spend_patience
from dialogue_gym.tasks.prices import SCORINGS
from dialogue_gym.tasks.scorer import charge_turn, check_claims, open_verdict, settle
from dialogue_gym.tasks.speaking import said, speak
from dialogue_gym.tasks.state import REASONS, CodedGoal, CodedReply, Facts, Mind, Rules, TurnResult, Verdict


def encode_rules(
    domain: Domain,
    forfeit: bool = True,
    *,
    attention_fitted: bool = False,
    patience_fitted: bool = False,
    scoring: str = "turns",
    open_slots: bool = False,
) -> Rules:
    """The domain's settings as a record."""
    rules, goals = allocate(Rules), domain.goals
    rules["has_database"], rules["forfeit"] = domain.has_entities, forfeit
    rules["fallible"], rules["leaves"] = attention_fitted, patience_fitted
    rules["fewest_constraints"], rules["most_constraints"] = goals.constraints
    rules["drop"] = chance_to_drop(domain) if open_slots else 0
    rules["easy_going"] = EASY_GOING if open_slots and goals.constraints[0] > 1 else 0
    rules["fewest_requests"], rules["most_requests"] = goals.requests
    for name in ("no_match", "relax", "changes", "default_holds", "user_free", "system_free", "named", "books"):
        rules[name] = getattr(goals, name)
    rules["patience"] = domain.patience.points
    rules["repeat_cost"], rules["wrong_offer_cost"] = domain.patience.repeat, domain.patience.wrong_offer
    rules["lapse_price"], rules["value_price"], rules["detail_price"] = SCORINGS[scoring]
    return rules


@stage
def take_system_turn(
    arrays: tuple[Any, ...],
    boxed_rules: Array[Rules],
    phase: Ints,
    seeds: Ints,
    goals: Array[GivenGoal],
    calendars: Array[CodedCalendar],
    minds: Array[Mind],
    verdicts: Array[Verdict],
    facts: Grid[Facts],
    acts: Array[SystemAct],
    user_acts: Array[UserAct],
) -> None:
    """Draw the goal of a new dialogue, or take the one given; hear the system's act, and check it."""
    db = Database(*arrays)
    rules = boxed_rules[0]
    for row, ahead in taking_part(phase):
        fetch(minds, ahead)
        fetch(verdicts, ahead)
        fetch_bytes(facts, ahead, FEW_BYTES)
        fetch_bytes(goals, ahead, 1)
        calendar, mind, verdict = calendars[row], minds[row], verdicts[row]
        if phase[row] == START:
            clear(db, mind)
            mind.goal.rng.state, mind.rng.state = scramble(seeds[row], GOAL_STREAM), scramble(seeds[row], USER_STREAM)
            calendar.key = scramble(seeds[row], BOOKING_STREAM)
            draw_goal(db, rules, calendar, mind)
            if goals[row].given:
                give_goal(db, calendar, mind.goal, goals[row])
            mind.pending, mind.goal.first_requests = mind.goal.constraints, mind.goal.requests
            for slot in range(db.ontology.slot_count):
                mind.goal.first_value[slot] = mind.goal.wanted.value[slot]
            open_verdict(rules, verdict)
        else:
            verdict.turns += 1
        offered, given_up = mind.entity, mind.goal.unavailable
        hear(db, rules, calendar, mind, acts[row])
        fresh = check_claims(db, calendar, mind, offered, user_acts[row], acts[row], verdict, facts[row])
        verdict.misled |= verdict.denial_stands and mind.goal.unavailable != given_up
        charge_turn(db, rules, calendar, mind, acts[row], verdict)
        if not rules.leaves:
            spend_patience(rules, mind, verdict, fresh)
        verdict.system_ended = has(mind.heard.types, coded.BYE)


@stage
def take_user_turn(
    arrays: tuple[Any, ...],
    boxed_rules: Array[Rules],
    phase: Ints,
    calendars: Array[CodedCalendar],
    minds: Array[Mind],
    verdicts: Array[Verdict],
    facts: Grid[Facts],
    replies: Array[CodedReply],
    acts: Array[UserAct],
    results: Array[TurnResult],
) -> None:
    """Voice each reply (none are passed where a simulator wrote `acts` itself), note it, and score the turn."""
    db = Database(*arrays)
    rules = boxed_rules[0]
    for row, ahead in taking_part(phase):
        fetch(acts, ahead)
        calendar, mind, verdict, act = calendars[row], minds[row], verdicts[row], acts[row]
        if verdict.system_ended or verdict.patience <= 0:
            act.count = 0
            if not verdict.system_ended:
                coded.add(act, coded.BYE, coded.NO_SLOT, coded.NO_VALUE)
        elif len(replies):
            speak(db, rules, calendar, mind, replies[row], act)
        stale = mind.stale
        note_reply(db, mind.heard, act, verdict.conduct)
        said(db, calendar, mind, act)
        is_deceived = verdict.denial_stands or verdict.false_booking != 0
        verdict.misled |= is_deceived and (mind.last.change | mind.last.inform & stale) != 0
        settle(db, rules, calendar, mind, verdict, facts[row], results[row])


def decode_goal(codec: Codec, goal: CodedGoal, start: int, first: bool = False) -> Goal:
    """The goal as it is now, or as it was drawn. `start` is the calendar's first day, or 0 where there is none."""
    names = codec.domain.slot_names
    values = (goal["first_value"] if first else goal["wanted"]["value"])[: len(names)].tolist()
    requests = members_of(goal["first_requests" if first else "requests"])
    order = dict.fromkeys([*goal["order"][: goal["length"]].tolist(), *range(len(names))])
    return Goal(
        {names[slot]: str(codec.value_text(slot, values[slot])) for slot in order if values[slot] >= 0},
        tuple(names[slot] for slot in order if slot in requests and slot != codec.domain.booking_slot),
        decode_calendar(start, goal["free"]) if start else None,
    )


def decode_outcome(verdict: Verdict, result: TurnResult, scoring: str) -> Outcome | None:
    """None until the dialogue ends."""
    if not result["done"]:
        return None
    success, score, turns = bool(result["success"]), float(result["score"]), int(verdict["turns"])
    reason = REASONS[verdict["reason"]] or None
    return Outcome(success, score, turns, reason, lapses_by_name(verdict["conduct"]), scoring)
