"""One dialogue between a person and a policy, through the same turn loop and scorer as any other."""

from collections.abc import Callable, Iterable
from dataclasses import replace

from dialogue_gym.acts.act import ACT_TYPES, Act
from dialogue_gym.acts.transcript import Goal, Transcript
from dialogue_gym.chat import cards
from dialogue_gym.chat.suggestions import Suggester
from dialogue_gym.domains.sentences import sentence
from dialogue_gym.envs.dialogues import Dialogues
from dialogue_gym.envs.options import MAX_PATIENCE, Options
from dialogue_gym.errors import InputError
from dialogue_gym.policies.policy import Policy
from dialogue_gym.system.beliefs import decode_belief

_GOODBYE = Act.parse("bye()")


class Conversation:
    """`read()` gives the person's next line, or raises EOFError. `write(line)` shows one."""

    def __init__(self, policy: Policy, options: Options, read: Callable[[], str], write: Callable[[str], None]) -> None:
        person = type("Person", (), {"respond": staticmethod(self._respond)})
        # A person decides when to hang up.
        options = replace(options, user=person, patience=options.patience or MAX_PATIENCE)
        self._policy, self._read, self._write = policy, read, write
        self._batch, self._suggester = Dialogues(options, 1, logged=True), Suggester(options)
        self._noisy = self._batch.users.channel.error_rate > 0
        self._goal: Goal | None = None
        self._replies, self._hung_up = 0, False

    def run(self, seed: int) -> Transcript:
        """The goal is that of dialogue 0 of an evaluation with this seed. EOFError means that no reply ever came."""
        batch = self._batch
        batch.seeds.evaluate(seed, 0)
        batch.start()
        self._policy.start(batch.system, batch.seeds.dialogue)
        while not batch.results["done"][0]:
            self._show_understanding()
            batch.step(self._policy.act(batch.system))
        assert batch.log
        transcript = batch.log.transcript(0)
        if len(transcript.turns) > self._replies:  # the person was not asked to reply to the last act
            self._show_act(transcript.turns[-1].system)
        assert transcript.outcome
        self._show(["", cards.verdict_line(transcript.outcome)])
        return transcript

    def _respond(self, system_act: Act, goal: Goal) -> Act:
        if self._goal is None:
            self._show(["", *cards.goal_card(goal, self._batch.domain), "", *cards.HELP])
        self._show_act(system_act)
        if self._goal is not None and goal.constraints != self._goal.constraints:
            self._write(f"  {'Try next' if goal.calendar else 'You now want'}: {cards.wishes(goal)}")
        self._goal = goal
        reply = self._ask(goal)
        self._replies += 1
        return reply

    def _ask(self, goal: Goal) -> Act:
        suggestions = self._suggester.suggest(self._batch.users)
        self._show(f"  {number}. {act}" for number, act in enumerate(suggestions, 1))
        while not self._hung_up:
            try:
                line = self._read().strip()
                if line == "?":
                    self._show([*cards.goal_card(goal, self._batch.domain), *cards.HELP])
                elif line:
                    return self._understand(line, suggestions)
            except InputError as error:
                self._show([f"  Not understood: {error}", "  Try again, or type ? for help."])
            except EOFError:
                if not self._replies:
                    raise
                self._hung_up = True
                self._write("  You hang up.")
        return _GOODBYE

    def _understand(self, line: str, suggestions: list[Act]) -> Act:
        numbered = {str(number): act for number, act in enumerate(suggestions, 1)}
        if act := numbered.get(line.removesuffix(".")):
            self._write(f"  = {act}")
            return act
        if line.isdecimal():
            raise InputError(f"there is no suggestion {line[:20]}")
        act, users = Act.parse(line + "()" * (line.lower() in ACT_TYPES)), self._batch.users
        users.codec.encode(act, True, int(users.calendars["start"][0]))
        for item in act:
            if item.type in ("inform", "deny") and item.value is None:
                raise InputError(f"{item.type} needs a value, as in {item.type}({item.slot or 'slot'}=...)")
            if item.type == "request" and item.slot is None:
                raise InputError("request needs the slot that you ask for")
        return act

    def _show_act(self, act: Act) -> None:
        self._show(["", f"System: {sentence(act, self._batch.domain)}", f"        {act}"])

    def _show_understanding(self) -> None:
        users, slots = self._batch.users, self._batch.system.slots[0]
        if self._noisy:
            self._write(
                cards.heard_line(users.codec.decode_nbest(users.channel.nbest[0], int(users.calendars["start"][0])))
            )
        doubts = dict(zip(users.domain.slot_names, slots["doubt"].tolist(), strict=True))
        self._write(cards.belief_line(decode_belief(users.codec, slots), doubts))

    def _show(self, lines: Iterable[str]) -> None:
        for line in lines:
            self._write(line)
