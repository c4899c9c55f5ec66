"""A policy's dialogues as chat messages with tool calls, for TRL's `SFTTrainer`."""

import json
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from dialogue_gym.acts.act import MISSING_TEXT, NONE_TEXT, Act
from dialogue_gym.acts.coded import NAME
from dialogue_gym.acts.transcript import Transcript
from dialogue_gym.compiled.bits import members_of
from dialogue_gym.datasets.simulation import FIRST_DIALOGUE, simulated
from dialogue_gym.domains.coded.database import OPTION
from dialogue_gym.domains.domain import NAME_SLOT, Domain
from dialogue_gym.domains.sentences import offer_in
from dialogue_gym.domains.sets.acts import WHICH_DOMAIN, by_domain
from dialogue_gym.domains.sets.model import DOMAIN_SLOT, DomainSet
from dialogue_gym.envs.agents.dialogue import Lane, ToolDialogue
from dialogue_gym.envs.agents.search import by_slot
from dialogue_gym.envs.agents.speaking import Pairs
from dialogue_gym.envs.agents.tools import ASK_DOMAIN, MATCHES_SHOWN
from dialogue_gym.envs.agents.trl import opening
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.envs.text.lookups import MOST_COUNTED
from dialogue_gym.errors import InputError, whole_number
from dialogue_gym.files import atomic_path
from dialogue_gym.policies.loading import load_policy
from dialogue_gym.policies.policy import Policy

Call = tuple[str, dict[str, Any]]
_CLOSING = "Goodbye."  # a reply without a call, which is how a model ends a rollout


def tool_demonstrations(
    policy: Any = "handcrafted",
    env_id: str | None = None,
    dialogues: int = 1000,
    seed: int = 0,
    *,
    matches_read: int = MATCHES_SHOWN,
    **options: Any,
) -> list[dict[str, Any]]:
    """The rows of `simulate --format messages`, for `SFTTrainer`. `evaluate` never meets these dialogues.

    Lower `matches_read` if your chat template shows only the first matches of a search. The teacher then searches
    again before it names any other.
    """
    whole_number("matches_read", matches_read, 1, MATCHES_SHOWN)
    return list(_rows(*load_policy(policy, env_id, **options), dialogues, seed, matches_read))


def write_messages(
    path: Path,
    policy: Policy,
    options: Options,
    dialogues: int,
    seed: int,
    *,
    overwrite: bool = False,
    on_dialogue: Callable[[Transcript], object] = id,
) -> None:
    with atomic_path(path, overwrite) as partial, partial.open("w", encoding="utf-8", newline="\n") as file:
        for row in _rows(policy, options, dialogues, seed, MATCHES_SHOWN, on_dialogue):
            file.write(json.dumps(row) + "\n")


def _rows(
    policy: Policy,
    options: Options,
    dialogues: int,
    seed: int,
    matches_read: int,
    on_dialogue: Callable[[Transcript], object] = id,
) -> Iterator[dict[str, Any]]:
    """Each has `messages`, `tools`, `success`, and the `seed` and `evaluation_dialogue` that start it again."""
    dialogue = ToolDialogue(**vars(options) | {"observation": "text", "actions": "text", "reward": "forfeit"})
    instructions, tools = dialogue.instructions, json.dumps(dialogue.tools, ensure_ascii=False)
    for number, transcript in enumerate(simulated(policy, options, dialogues, seed), FIRST_DIALOGUE):
        on_dialogue(transcript)
        messages = [*opening(instructions, dialogue.start(seed, number)), *retold(dialogue, transcript, matches_read)]
        success = transcript.outcome is not None and transcript.outcome.success
        yield {"messages": messages, "tools": tools, "success": success, "seed": seed, "evaluation_dialogue": number}


def retold(dialogue: ToolDialogue, transcript: Transcript, matches_read: int = MATCHES_SHOWN) -> list[dict[str, Any]]:
    """Play a transcript again by tool calls, in a dialogue that has just been started with its seed."""
    teachers = [_Teacher(lane, matches_read) for lane in dialogue.lanes]
    messages: list[dict[str, Any]] = []
    for turn in transcript.turns[1:]:
        for name, arguments in _calls(dialogue.domain, teachers, turn.system):
            call = {"type": "function", "function": {"name": name, "arguments": arguments}}
            messages.append({"role": "assistant", "content": "", "tool_calls": [call]})
            messages.append({"role": "tool", "name": name, "content": dialogue.call(name, arguments)})
    for theirs, ours in zip(transcript.turns, dialogue.transcript.turns, strict=False):
        if (theirs.system, theirs.user) != (ours.system, ours.user):
            raise InputError(f"dialogue {transcript.id} goes another way when tools say {theirs.system}")
    return [*messages, {"role": "assistant", "content": _CLOSING}]


def _calls(domain: Domain | DomainSet, teachers: list["_Teacher"], act: Act) -> list[Call]:
    if isinstance(domain, DomainSet) and act == WHICH_DOMAIN:
        return [(ASK_DOMAIN, {})]
    parts = by_domain(domain, act) if isinstance(domain, DomainSet) else {}
    if isinstance(domain, Domain) or (name := next(iter(parts))) is None:
        return teachers[0].calls(act)
    plain = Act(item for part in parts.values() for item in part)
    calls = teachers[list(domain.domains).index(name)].calls(plain)
    return [(tool, {DOMAIN_SLOT: name} | arguments) for tool, arguments in calls]


class _Teacher:
    """In one domain. It searches before it says what no search has shown."""

    def __init__(self, lane: Lane, matches_read: int) -> None:
        self._lane, self._domain, self._codec = lane, lane.system.domain, lane.writer.codec
        self._matches_read = matches_read
        self._shown: set[int] = set()
        self._offered: str | None = None

    def calls(self, act: Act) -> list[Call]:
        return [*self._searches(act), self._call(act)]

    def _call(self, act: Act) -> Call:
        if name := offer_in(act):
            return self._no_match(act) if name == NONE_TEXT else self._about(name, act)
        heard = _pairs(act, "confreq")
        in_passing, last = {"heard": by_slot(heard)} if heard else {}, act.items[-1]
        if last.slot is None:
            return last.type, {}
        if last.type == "select":
            return "select", {"slot": last.slot, "values": [item.value for item in act]}
        if last.type != "confirm":
            return "request", {"slot": last.slot} | in_passing
        if last.value is None:
            return "confirm_request", {"detail": last.slot}
        return "confirm", {"slot": last.slot, "value": last.value} | in_passing

    def _no_match(self, act: Act) -> Call:
        other = next(({"other_than": item.value} for item in act if not item.equal), {})
        return "no_match", {"wishes": by_slot(_pairs(act, "inform"))} | other

    def _about(self, name: str, act: Act) -> Call:
        domain, is_new, self._offered = self._domain, name != self._offered, name
        own = [domain.slots[slot] for slot in (domain.booking_slot, domain.reference_slot) if slot is not None]
        facts = [pair for pair in _pairs(act, "inform") if pair[0] not in [slot.name for slot in own]]
        if stage := next((item for item in act if own and item.slot == own[0].name), None):
            tool = "cancel" if not stage.equal else "offer" if stage.value == own[0].values[OPTION] else "book"
        elif domain.traits.objectives_first:
            tool = "answer" if "reqmore" in act.types else "offer"
        else:
            tool = "offer" if is_new else "answer"
        asked = next(({"ask": item.slot} for item in act if item.type == "request"), {})
        return tool, {"name": name, "facts": by_slot(facts)} | asked

    def _searches(self, act: Act) -> list[Call]:
        """By the wishes that were heard if those find the entity, else by those that the act states, else by name."""
        if not (name := offer_in(act)):
            return []
        stated = [pair for pair in _pairs(act, "inform") if self._is_searched(pair[0]) and pair[1] != MISSING_TEXT]
        if name == NONE_TEXT:
            return [("search", {"wishes": by_slot(stated)})]
        entity = self._codec.value_number(NAME, name, self._lane.writer.start)
        for wishes in () if entity in self._shown else (self._heard(), stated, [(NAME_SLOT, name)]):
            if entity in (found := self._lane.search.entities(wishes)[:MOST_COUNTED]):
                skip = found.index(entity) // self._matches_read * self._matches_read
                self._shown.update(found[skip : skip + self._matches_read])
                return [("search", {"wishes": by_slot(wishes)} | ({"skip": skip} if skip else {}))]
        return []

    def _heard(self) -> Pairs:
        wanted, names = self._lane.system.systems["wanted"][0], self._domain.slot_names
        slots = [slot for slot in members_of(wanted["slots"]) if self._is_searched(names[slot])]
        return [(names[slot], str(self._codec.value_text(slot, int(wanted["value"][slot])))) for slot in slots]

    def _is_searched(self, slot: str) -> bool:
        return self._domain.slots[self._codec.slot_number(slot)].constraint and slot not in self._domain.booking.details


def _pairs(act: Act, kind: str) -> Pairs:
    stated = (item for item in act if item.type == kind and item.equal and item.slot != NAME_SLOT)
    return [(item.slot, item.value) for item in stated if item.slot and item.value is not None]
