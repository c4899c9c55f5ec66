"""One dialogue between a person and a dialogue manager, judged by the same scorer as any other.

The system hears the decoder's reading of a sentence, right or wrong. The scorer and the corpus get what the person
meant, so a reading counts for them only once the person has confirmed it.
"""

import re
from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from dialogue_gym.acts.act import ACT_TYPES, Act
from dialogue_gym.acts.coded import UserAct
from dialogue_gym.acts.transcript import Goal, NBest, Transcript, Turn
from dialogue_gym.chat import cards
from dialogue_gym.chat.readings import OwnFigures, goal_after, says_only_the_goal
from dialogue_gym.chat.suggestions import Suggester
from dialogue_gym.compiled.jit import START, TALK
from dialogue_gym.compiled.records import allocate
from dialogue_gym.domains.coded.calendar import decode_calendar
from dialogue_gym.domains.coded.codec import store
from dialogue_gym.domains.domain import MAX_PATIENCE
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.envs.episodes.log import Log
from dialogue_gym.envs.user_side import UserSide
from dialogue_gym.errors import InputError
from dialogue_gym.policies.manager.dialogue_manager import DialogueManager, is_understood
from dialogue_gym.policies.manager.name_lookup import Directory
from dialogue_gym.policies.policy import Policy
from dialogue_gym.tasks.desk import try_booking

_HELLO, _GOODBYE = Act.parse("hello()"), Act.parse("bye()")
_PARDON, _ANYTHING_ELSE = Act.parse("repeat()"), Act.parse("reqmore()")
_REPLY, _CORRECTION = "You: ", "  I meant: "
_ANSWERS = {"y": True, "yes": True, "n": False, "no": False}
_NOTATION = re.compile(r"\??\w+\(|(?:" + "|".join(ACT_TYPES) + r")\s+\(\s*(?:\w*\s*[=,)]|$)", re.IGNORECASE)


class Conversation:
    """`read(prompt)` gives the person's next line, or raises EOFError. `write(line)` shows one.

    Unless the dialogue is `recorded`, a reading that says only what the goal does is taken without a question.
    """

    def __init__(
        self,
        policy: Policy,
        options: Options,
        read: Callable[[str], str],
        write: Callable[[str], None],
        decoder: Any = None,
        recorded: bool = True,
    ) -> None:
        desk: dict[str, Any] = {"book": self._book, "cancel": lambda _: None}
        desk = desk if options.load_domain().traits.has_details else {}
        self._manager = DialogueManager(policy, decoder=decoder, **desk, **vars(options))
        person = type("Person", (), {"respond": staticmethod(self._respond)})
        # A person does their own overlooking, and decides when to hang up.
        patience = MAX_PATIENCE if options.patience in (None, "fitted") else options.patience
        options = replace(options, user=person, attention="perfect", patience=patience)
        self._users, self._suggester = UserSide(options, 1), Suggester(options)
        self._directory, self._read, self._write = Directory(self._users.domain), read, write
        self._noisy = self._users.channel.error_rate > 0
        self._goal: Goal | None = None
        self._figures = OwnFigures(self._users.domain)
        self._turns: list[Turn] = []
        self._scored = _HELLO  # the last system act, as the scorer heard it
        self._recorded, self._has_typed = recorded, False
        self.retries = 0  # replies that were not understood, and cost no turn

    def run(self, seed: int) -> Transcript:
        """The goal is that of dialogue 0 of an evaluation with this seed. EOFError means that no reply ever came."""
        users, log = self._users, Log(self._users)
        users.seeds.evaluate(seed, 0)
        users.phase[0] = START
        users.seeds.draw(users.phase)
        self._exchange(_HELLO, log)
        while not users.results["done"][0]:
            reply = self._manager.respond(self._turns[-1].nbest, courteous=True)
            self._write(cards.belief_line(self._manager.belief, self._manager.doubts))
            users.phase[0] = TALK
            self._exchange(reply, log)
        transcript = replace(log.transcript(0), turns=self._turns)
        assert transcript.outcome
        self._show(["", cards.verdict_line(transcript.outcome)])
        return transcript

    def _book(self, name: str, details: dict[str, str]) -> str | None:
        return try_booking(self._users.codec, self._users.calendars, name, details)

    def _exchange(self, system_act: Act, log: Log) -> None:
        """The scorer hears the system, and calls `_respond` unless the dialogue has ended."""
        users = self._users
        self._turns.append(Turn(system_act))
        # That nothing has an unknown value is true, but the scorer cannot express it.
        is_scored = self._known(system_act) == system_act and "help" not in system_act.types
        stand_in = _ANYTHING_ELSE if self._scored == _PARDON else _PARDON  # silence would be a lapse
        self._scored = system_act if is_scored else stand_in
        store(users.codec.encode(self._scored, False, self._first_day), users.system_acts[0])
        users.respond()
        log.note()
        turn = self._turns[-1]
        if turn.user is None:
            self._show_act()
        elif self._noisy and self._known(turn.user) == turn.user == turn.nbest[0][0]:  # a misreading is error enough
            self._turns[-1] = replace(turn, nbest=users.codec.decode_nbest(users.channel.nbest[0], self._first_day))
            self._write(cards.heard_line(self._turns[-1].nbest))

    def _respond(self, _: Act, goal: Goal) -> Act:
        users = self._users
        if self._goal is None:
            calendar = decode_calendar(self._first_day, users.calendars["free"][0]) if self._first_day else None
            self._manager.start(calendar, int(users.seeds.dialogue[0]))
            self._show(["", *cards.goal_card(goal, users.domain), "", *cards.HELP])
        self._show_act()
        if self._goal is not None and goal.constraints != self._goal.constraints:
            wishes = cards.wishes(self._figures.in_goal(goal), users.domain)
            self._write(f"  {'Try next' if goal.calendar else 'You now want'}: {wishes}")
        self._goal = goal
        meant, nbest, words = self._ask(goal)
        self._turns[-1] = replace(self._turns[-1], user=meant, nbest=nbest, words=words)
        self._figures = self._figures.after(meant, but=goal)
        return self._known(meant)

    def _ask(self, goal: Goal) -> tuple[Act, NBest, str | None]:
        """What the person meant, what the system takes it for, and the text if it was typed as words."""
        suggestions = list(map(self._figures.in_act, self._suggester.suggest(self._users)))
        self._show(cards.numbered(suggestions))
        try:
            nbest, words = self._reply(_REPLY, goal, suggestions)
            meant = nbest[0][0]
            if words is not None and not self._is_meant(meant, goal):
                meant = self._correction(words, goal, suggestions)
            return meant, nbest, words
        except EOFError:
            if not self._has_typed:
                raise
            self._write("  You hang up.")
            return _GOODBYE, [(_GOODBYE, 1.0)], None

    def _reply(self, prompt: str, goal: Goal, suggestions: list[Act]) -> tuple[NBest, str | None]:
        """Ask until a line gives an act. The text comes with it where that is only a reading."""
        while True:
            try:
                line = self._line(prompt, goal)
                if act := self._chosen(line, suggestions):
                    self._has_typed = True
                    return [(act, 1.0)], None
                if line:
                    nbest, self._has_typed = self._understood(line), True
                    return nbest, line
            except InputError as error:
                self.retries += prompt == _REPLY
                self._show(
                    [f"  Not understood: {error}", "  Try again, say help for the choices, or type ? for your goal."]
                )

    def _line(self, prompt: str, goal: Goal) -> str:
        while (line := self._read(prompt).strip()) == "?":
            self._show([*cards.goal_card(self._figures.in_goal(goal), self._users.domain), *cards.HELP])
        return line

    def _is_meant(self, reading: Act, goal: Goal) -> bool:
        """Enter soon becomes a habit, so it does not confirm a change of the goal."""
        if not self._recorded and says_only_the_goal(reading, goal):
            return True
        changed = self._figures.after(reading, but=goal).in_goal(goal_after(self._users, self._known(reading)))
        changes = cards.goal_changes(self._figures.in_goal(goal), changed, self._users.domain)
        if changes:
            self._write(f"  That would change your goal: {changes}.")
        prompt = f"  Is that what you meant? [{'y/n' if changes else 'Y/n'}] "
        answers = _ANSWERS if changes else _ANSWERS | {"": True}
        while (answer := self._line(prompt, goal).lower()) not in answers:
            self._write("  Please answer y or n.")
        return answers[answer]

    def _correction(self, words: str, goal: Goal, suggestions: list[Act]) -> Act:
        self._show(cards.correction_help(words))
        while True:
            nbest, other_words = self._reply(_CORRECTION, goal, suggestions)
            if other_words is None or self._is_meant(nbest[0][0], goal):
                return nbest[0][0]

    def _chosen(self, line: str, suggestions: list[Act]) -> Act | None:
        """The act that a line picks by its number or writes in notation."""
        numbered = {str(number): act for number, act in enumerate(suggestions, 1)}
        if act := numbered.get(line.removesuffix(".")):
            self._write(f"  = {act}")
            return act
        if not _NOTATION.match(line) and line.lower() not in ACT_TYPES:
            return None
        act = Act.parse(line + "()" * (line.lower() in ACT_TYPES))
        codec, known = self._users.codec, self._known(act)
        items = codec.encode(known, True, self._first_day)
        for item in act:
            if item.type in ("inform", "deny") and item.value is None:
                raise InputError(f"{item.type} needs a value, as in {item.type}({item.slot or 'slot'}=...)")
            if item.type == "request" and item.slot is None:
                raise InputError("request needs the slot that you ask for")
        spelt = allocate(UserAct, 1)
        store(items, spelt[0])
        respelt = codec.decode(spelt[0], True, self._first_day)  # in the domain's spelling
        return self._figures.after(act).in_act(respelt) if known == act else act

    def _understood(self, line: str) -> NBest:
        nbest = self._manager.understand(line)
        if not is_understood(nbest):
            raise InputError("these words name nothing that the system knows")
        self._write(f"  = {nbest[0][0]}")
        return nbest

    @property
    def _first_day(self) -> int:
        return int(self._users.calendars["start"][0])

    def _known(self, act: Act) -> Act:
        return self._directory.split(act, self._first_day)[0]

    def _show_act(self) -> None:
        self._show(["", f"System: {self._manager.sentence}", f"        {self._turns[-1].system}"])

    def _show(self, lines: Iterable[str]) -> None:
        for line in lines:
            self._write(line)
