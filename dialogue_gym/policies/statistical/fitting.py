"""Fitting a manager to a corpus."""

from collections.abc import Callable, Iterator
from typing import Any, get_args

import numpy as np

from dialogue_gym.acts.transcript import Transcript
from dialogue_gym.compiled.records import as_records
from dialogue_gym.corpus.memory import CorpusSource, open_corpus
from dialogue_gym.domains.coded.database import encode_domain
from dialogue_gym.errors import InputError, unknown, whole_number
from dialogue_gym.fitted import CorpusNote, Fitted
from dialogue_gym.policies.statistical.classifiers import spoken_slots
from dialogue_gym.policies.statistical.examples import Examples, read_examples
from dialogue_gym.policies.statistical.model import Manager, Method, Seen
from dialogue_gym.policies.statistical.policy import StatisticalPolicy
from dialogue_gym.policies.statistical.situations import (
    Situation,
    as_in_paper,
    as_sets,
    unit_names,
    unit_values,
    units_used,
)
from dialogue_gym.system.acting import CONFIRM, CONFIRM_REQUEST, MIXED
from dialogue_gym.system.summary import SummaryActions

_VALIDATION_SHARE = 0.2
_MOST_SCORED = 20_000  # the nearest-situation manager compares each turn with all that it has seen


def fit_manager(
    corpus: CorpusSource,
    held_out: CorpusSource | None = None,
    *,
    method: str = "mlp",
    seed: int = 0,
    progress: Callable[[str], object] = lambda step: None,
) -> Fitted[Manager]:
    """Fit a manager, and compare its answers with those in `corpus` and in `held_out`, which the fit never sees."""
    _check(method, seed)
    progress("reading")
    corpus = open_corpus(corpus)
    turns: list[int] = []

    def counted() -> Iterator[Transcript]:
        for transcript in corpus:
            turns.append(transcript.user_turns)
            yield transcript

    examples, unseen = read_examples(corpus.one_domain, counted()), None
    if held_out is not None:
        held_out = open_corpus(held_out)
        if (
            set(held_out.one_domain.slot_names).isdisjoint(corpus.one_domain.slot_names[1:])
            or held_out.one_domain.task != corpus.one_domain.task
        ):
            raise InputError(f"{held_out.name!r} is in another domain than {corpus.name!r}")
        unseen = read_examples(corpus.one_domain, held_out)
    progress("fitting")
    model = learn(examples, method, seed)
    progress("comparing its answers with the corpus's")
    return Fitted(
        kind="manager",
        corpus=CorpusNote(name=corpus.name, dialogues=len(turns), user_turns=sum(turns)),
        settings={"method": method, "seed": seed},
        training=agreement(model, examples, examples),
        held_out={} if unseen is None else agreement(model, examples, unseen),
        parameters=model,
    )


def learn(examples: Examples, method: str = "mlp", seed: int = 0) -> Manager:
    """Fit a classifier to the examples, after adding copies in which confirmed items are unsure."""
    _check(method, seed)
    examples = _with_doubts(examples)
    used, classes = np.unique(examples.classes, return_inverse=True)
    answers, domain = [examples.answers[number] for number in used], examples.domain
    if not any(answer.action for answer in answers):
        raise InputError("no system turn of the corpus asks, confirms, informs or closes, so there is nothing to learn")
    units, names = units_used(examples.situations), unit_names(domain)
    classifier: dict[str, Any]
    if method == "mlp":
        from dialogue_gym.policies.statistical.network import train_network

        dialogues = np.random.default_rng(seed).permutation(np.unique(examples.dialogues))
        held = np.isin(examples.dialogues, dialogues[: int(_VALIDATION_SHARE * len(dialogues))])
        classifier = {"layers": train_network(unit_values(examples.situations, units), classes, len(used), held, seed)}
    else:
        pairs, counts = np.unique(np.column_stack([as_sets(examples.situations), classes]), axis=0, return_counts=True)
        on = unit_values(as_records(pairs[:, :-1].flatten(), Situation), units)
        rows = [np.flatnonzero(row).tolist() for row in on]
        classifier = {"seen": Seen(units=rows, classes=pairs[:, -1].tolist(), counts=counts.tolist())}
    return Manager(
        task=domain.task,
        slots=spoken_slots(domain),
        inputs=[names[unit] for unit in units],
        labels=[answer.label for answer in answers],
        actions=[answer.action for answer in answers],
        **classifier,
    )


def _with_doubts(examples: Examples) -> Examples:
    """A corpus without scores shows no doubt, so copy each confirmation with its item marked as unsure."""
    if (examples.situations["value_unsure"] | examples.situations["request_unsure"]).any():
        return examples
    table = SummaryActions(examples.domain, encode_domain(examples.domain), 1 + examples.in_set, examples.in_set).table
    kinds, slots = table["kind"][examples.actions], table["slot"][examples.actions]
    confirming = np.flatnonzero((examples.actions >= 0) & np.isin(kinds, [CONFIRM, MIXED, CONFIRM_REQUEST]))
    extended = examples.where(np.concatenate([np.arange(len(examples)), confirming]))
    copies, of_request = extended.situations[len(examples) :], kinds[confirming] == CONFIRM_REQUEST
    for part, chosen in (("request", of_request), ("value", ~of_request)):
        copies[f"{part}_unsure"] = np.where(chosen, 1 << slots[confirming], 0)
        copies[f"{part}_sure"] &= ~copies[f"{part}_unsure"]
    return extended


def predict(model: Manager, examples: Examples) -> tuple[np.ndarray, np.ndarray]:
    """For each example: whether the likeliest label is the corpus's, and the likeliest action, feasible or not."""
    policy = StatisticalPolicy(model, examples.domain)
    probabilities = policy.classifier.probabilities(examples.situations)
    labels, of_class = np.unique(model.labels, return_inverse=True)
    likeliest = labels[(probabilities @ (of_class[:, None] == np.arange(len(labels)))).argmax(1)]
    true = np.array([answer.label for answer in examples.answers])[examples.classes]
    return likeliest == true, policy.likeliest_actions(probabilities)


def unseen_situations(training: Examples, test: Examples) -> np.ndarray:
    """For each test turn, whether training never met its situation, going by the paper's inputs."""
    as_bytes = np.dtype((np.void, Situation.dtype.itemsize))
    seen, met = (as_sets(as_in_paper(part.situations)).view(as_bytes).ravel().tolist() for part in (training, test))
    known = set(seen)
    return np.array([situation not in known for situation in met])


def agreement(model: Manager, training: Examples, test: Examples) -> dict[str, Any]:
    """How often the manager answers as the corpus did. A large test set is sampled."""
    if len(test) > _MOST_SCORED:
        test = test.where(np.random.default_rng(0).choice(len(test), _MOST_SCORED, replace=False))
    exact, actions = predict(model, test)
    return {
        "turns": len(test),
        "unseen": float(unseen_situations(training, test).mean()),
        "exact": float(exact.mean()),
        "same_action": float((actions == test.actions).mean()),
    }


def _check(method: str, seed: int) -> None:
    if method not in get_args(Method):
        raise unknown("method", method, get_args(Method))
    whole_number("seed", seed, 0)
