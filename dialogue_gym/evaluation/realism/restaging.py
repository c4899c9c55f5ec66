"""Holding a corpus's calls again, with a simulator for the callers and a clone for the system."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

from dialogue_gym.acts.transcript import Goal, Transcript
from dialogue_gym.channel.fitting import fit_errors
from dialogue_gym.corpus.memory import MemoryCorpus
from dialogue_gym.domains.coded.codec import Codec
from dialogue_gym.domains.domain import Domain
from dialogue_gym.domains.sets.acts import domains_in
from dialogue_gym.domains.sets.model import DomainSet
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.envs.configuration.registration import CLASSIC_ID
from dialogue_gym.errors import InputError, unknown
from dialogue_gym.evaluation.realism.dialogues import DialogueSample, compare_dialogues
from dialogue_gym.policies.handcrafted.routed import RoutedPolicy
from dialogue_gym.policies.loading import load_policy
from dialogue_gym.policies.playing import transcripts
from dialogue_gym.policies.policy import Policy
from dialogue_gym.policies.statistical.examples import read_examples
from dialogue_gym.policies.statistical.fitting import fit_manager, learn
from dialogue_gym.policies.statistical.policy import StatisticalPolicy
from dialogue_gym.tasks.goals.given import playable_goals
from dialogue_gym.tasks.inference.several import SetInference
from dialogue_gym.users.legs import goals_by_domain, split_call

CLONE = "clone"  # as a policy: a manager fitted to the corpus itself
CONDITION_NOTES = ("dialogue_manager", "acoustic_condition")
FEWEST_IN_A_PART = 50


@dataclass(frozen=True)
class Restaging:
    """A policy and options that stand in for a corpus's system, and its callers' goals where they can be played."""

    policy: Policy
    options: Options
    goals: Sequence[Goal] | None

    @classmethod
    def of(cls, corpus: MemoryCorpus, policy: Any, seed: int = 0, **given: Any) -> "Restaging":
        """A fitted manager draws its actions, as the system that it imitates did not always do the likeliest thing.

        One fitted to a corpus without n-best lists already asks again as often as that system had to. Errors on top
        would count twice, so there are none unless the options ask for them.

        What is not given is as on the -v1 ids, whose user is fitted throughout. A trained policy keeps its own options.
        """
        if "domain" not in given and not all(domain.has_entities for domain in domains_in(corpus.domain)):
            raise InputError(
                f"{corpus.path} has no database to play dialogues in; import it with --database, or give --domain"
            )
        if policy == CLONE and isinstance(corpus.domain, DomainSet):
            return cls(*_clone_of_several(corpus, corpus.domain, seed, given), None)
        source = fit_manager(corpus, seed=seed) if policy == CLONE else policy
        classic = Options.of(CLASSIC_ID, **{"domain": corpus.domain} | given)
        asked = {name: getattr(classic, name) for name in ("domain", *given)}  # so that no file is read again
        loaded, options = load_policy(source, None, **asked)
        if not loaded.trained:
            loaded, options = load_policy(source, CLASSIC_ID, **asked)
        if isinstance(loaded, StatisticalPolicy):
            loaded = StatisticalPolicy(loaded.model, options.load_domain(), drawing=True)
            if not (given.keys() & {"error_rate", "error_model"} or has_lists(corpus)):
                options = replace(options, error_rate=0.0)
        return cls(loaded, options, None if "domain" in given else _own_goals(corpus))

    def play(self, dialogues: int, seed: int) -> Iterator[Transcript]:
        """Simulated dialogues, which go round the goals."""
        return transcripts(self.policy, self.options, dialogues, seed, goals=self.goals)


def _clone_of_several(
    corpus: MemoryCorpus, domains: DomainSet, seed: int, given: dict[str, Any]
) -> tuple[Policy, Options]:
    """A manager for each domain, fitted to the legs in it. No goal is drawn in a domain that none of its goals has."""
    if "domain" in given:
        raise InputError("a clone of several domains plays in the corpus's own, so leave out --domain")
    inference = SetInference(domains)
    calls = [split_call(inference, transcript) for transcript in corpus]
    wanted = {name for transcript in corpus for name in goals_by_domain(inference, transcript)}
    managers: list[Policy] = []
    weights = dict(domains.goals.weights)
    for name, domain in domains.domains.items():
        if name in wanted:
            legs = [call.legs[name] for call in calls if name in call.legs]
            model = learn(read_examples(domain, legs, in_set=True), seed=seed)
            managers.append(StatisticalPolicy(model, domain, drawing=True, in_set=True))
        else:
            weights[name] = 0.0
            managers.append(load_policy("handcrafted", CLASSIC_ID, domain=domain)[0])
    played = replace(domains, goals=domains.goals.model_copy(update={"weights": weights}))
    quiet = {} if given.keys() & {"error_rate", "error_model"} or has_lists(corpus) else {"error_rate": 0.0}
    return RoutedPolicy(managers), Options.of(
        CLASSIC_ID, **given | quiet | {"domain": played, "actions": "summary", "interface": 2}
    )


def compare_parts(
    corpus: MemoryCorpus, notes: Iterable[str] | None, dialogues: int, seed: int, **given: Any
) -> dict[str, dict[str, Any]]:
    """By note and value, `compare_dialogues` of that part, with a manager and an error model fitted to it alone.

    Without `notes`, those of CONDITION_NOTES count that split the corpus. Parts that are too small to fit are left out.
    """
    known = {note for transcript in corpus for note in transcript.notes}
    figures: dict[str, dict[str, Any]] = {}
    for note in CONDITION_NOTES if notes is None else notes:
        if notes is not None and note not in known:
            raise unknown("note", note, sorted(known))
        parts: dict[str, list[Transcript]] = {}
        for transcript in corpus:
            parts.setdefault(str(transcript.notes.get(note)), []).append(transcript)
        large = {value: part for value, part in sorted(parts.items()) if len(part) >= FEWEST_IN_A_PART}
        if len(large) > 1:
            figures[note] = {
                value: _compare_part(corpus, part, dialogues, seed, given) for value, part in large.items()
            }
        elif notes is not None:
            raise InputError(f"the note {note} does not split {corpus.name} into parts of {FEWEST_IN_A_PART} or more")
    return figures


def _compare_part(
    whole: MemoryCorpus, calls: list[Transcript], dialogues: int, seed: int, given: dict[str, Any]
) -> dict[str, Any]:
    part = MemoryCorpus(whole.domain, calls, whole.name)
    if "error_model" not in given and has_lists(part):
        given = given | {"error_model": fit_errors(part)}
    staged = Restaging.of(part, CLONE, seed, **given)
    scoring = staged.options.scoring
    simulated = DialogueSample.of(staged.options.load_domains(), staged.play(dialogues, seed), scoring)
    return compare_dialogues(DialogueSample.of(part.domain, part, scoring), simulated, seed)


def has_lists(corpus: MemoryCorpus) -> bool:
    """Whether any turn has an n-best list."""
    return any(turn.nbest for transcript in corpus for turn in transcript.turns)


def _own_goals(corpus: MemoryCorpus) -> list[Goal] | None:
    """None unless every dialogue records a goal that an environment can take."""
    goals = [goal for transcript in corpus if (goal := transcript.first_goal or transcript.goal)]
    domain = corpus.domain
    if len(goals) == len(corpus.transcripts) and isinstance(domain, Domain) and not domain.traits.has_calendar:
        with suppress(InputError):
            playable_goals(Codec(domain), goals)
            return goals
    return None
