"""One dialogue between a person and a dialogue manager, judged by the same scorer as any other."""

from collections.abc import Callable, Iterable
from dataclasses import replace
from typing import Any

from dialogue_gym.acts.act import Act, Item
from dialogue_gym.acts.coded import UserAct
from dialogue_gym.acts.transcript import Goal, Transcript, Turn
from dialogue_gym.chat import cards
from dialogue_gym.chat.asking import Chat
from dialogue_gym.chat.readings import OwnFigures, goal_after
from dialogue_gym.chat.suggestions import Suggester
from dialogue_gym.compiled.jit import START, TALK
from dialogue_gym.compiled.records import allocate
from dialogue_gym.domains.coded.calendar import decode_calendar
from dialogue_gym.domains.coded.codec import store
from dialogue_gym.domains.coded.database import OPTION
from dialogue_gym.domains.domain import MAX_PATIENCE
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.envs.episodes.log import Log
from dialogue_gym.envs.user_side import UserSide
from dialogue_gym.policies.manager.dialogue_manager import DialogueManager
from dialogue_gym.policies.manager.name_lookup import Directory
from dialogue_gym.policies.policy import Policy
from dialogue_gym.tasks.desk import try_booking

_HELLO, _PARDON, _ANYTHING_ELSE = map(Act.parse, ("hello()", "repeat()", "reqmore()"))


class Conversation(Chat):
    """In one domain, where the person takes the place of the simulated user."""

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
        super().__init__(DialogueManager(policy, decoder=decoder, **desk, **vars(options)), read, write, recorded)
        person = type("Person", (), {"respond": staticmethod(self._respond)})
        # A person does their own overlooking, and decides when to hang up.
        patience = MAX_PATIENCE if options.patience in (None, "fitted") else options.patience
        options = replace(options, user=person, attention="perfect", patience=patience)
        self._users, self._suggester = UserSide(options, 1), Suggester(options)
        self._directory = Directory(self._users.domain)
        self._noisy = self._users.channel.error_rate > 0
        self._goal: Goal | None = None
        self._figures = OwnFigures(self._users.domain)
        self._scored = _HELLO  # the last system act, as the scorer heard it

    def run(self, seed: int) -> Transcript:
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
        meant, nbest, words = self._ask(goal, list(map(self._figures.in_act, self._suggester.suggest(users))))
        self._turns[-1] = replace(self._turns[-1], user=meant, nbest=nbest, words=words)
        self._figures = self._figures.after(meant, but=goal)
        return self._staying_for_the_booking(self._known(meant))

    def _staying_for_the_booking(self, act: Act) -> Act:
        """A yes with a goodbye gets an answer, which a goodbye alone does not wait for."""
        domain, asked = self._users.domain, self._turns[-1].system
        option = domain.traits.books and Item("inform", domain.slots[-1].name, domain.slots[-1].values[OPTION])
        stays = option in asked.items and not {"affirm", "ack"}.isdisjoint(act.types)
        return Act(item for item in act if item.type != "bye") if stays else act

    def _card(self, goal: Goal) -> Iterable[str]:
        return cards.goal_card(self._figures.in_goal(goal), self._users.domain)

    def _changes(self, reading: Act, goal: Goal) -> str:
        changed = self._figures.after(reading, but=goal).in_goal(goal_after(self._users, self._known(reading)))
        return cards.goal_changes(self._figures.in_goal(goal), changed, self._users.domain)

    def _spelt(self, act: Act) -> Act:
        codec, known, spelt = self._users.codec, self._known(act), allocate(UserAct, 1)
        store(codec.encode(known, True, self._first_day), spelt[0])
        respelt = codec.decode(spelt[0], True, self._first_day)
        return self._figures.after(act).in_act(respelt) if known == act else act

    @property
    def _first_day(self) -> int:
        return int(self._users.calendars["start"][0])

    def _known(self, act: Act) -> Act:
        return self._directory.split(act, self._first_day)[0]
