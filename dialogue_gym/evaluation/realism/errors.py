"""How like a corpus's real errors an error model's are, given the same system acts and true user acts."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from dataclasses import replace
from typing import Any

from dialogue_gym.acts.coded import INFORM, TYPE_NAMES
from dialogue_gym.acts.transcript import Transcript
from dialogue_gym.channel.model import ErrorModelSource
from dialogue_gym.channel.replay import replay
from dialogue_gym.channel.samples import Sample, decoder, has_sample, read_samples
from dialogue_gym.channel.turns import ErrorRate
from dialogue_gym.corpus.memory import CorpusSource, open_corpus
from dialogue_gym.evaluation.tracking import accuracies, recordings
from dialogue_gym.system.trackers.model import load_tracker

SIMULATED_TURNS = 20_000  # at least, in whole rounds of the corpus
MAX_ROUNDS = 50
TRACKERS = ("focus", "bayes")


def compare_errors(
    corpus: CorpusSource,
    error_model: ErrorModelSource = "speech",
    error_rate: ErrorRate = None,
    seed: int = 0,
) -> dict[str, Any]:
    """The corpus's name, its numbers of `lists` and of `cases` by act type, and the `real` and `simulated` figures.

    An item is missed if the top hypothesis lacks it. The figures are `turn_error_rate`; `missed_first`, `missed_again`
    and `again_over_first`, for informed values; `miss_rates` by act type; and `joint_goal_accuracy` by tracker. A
    figure with no case behind it is None.
    """
    corpus = open_corpus(corpus)
    samples = read_samples(corpus)
    transcripts = [transcript for transcript in corpus if any(map(has_sample, transcript.turns))]
    rounds = min(-(-SIMULATED_TURNS // len(samples.turns)), MAX_ROUNDS)
    decoded = decoder(samples.domain)

    def with_lists(transcript: Transcript, dialogue: list[Sample]) -> Transcript:
        lists = (list(zip(map(decoded, turn.acts), turn.scores, strict=True)) for turn in dialogue)
        turns = [replace(turn, nbest=next(lists) if has_sample(turn) else []) for turn in transcript.turns]
        return replace(transcript, turns=turns)

    def figures(dialogues: list[list[Sample]], heard: Iterable[Transcript]) -> dict[str, Any]:
        parts = list(recordings(corpus.one_domain, heard))
        tracked = {name: accuracies(corpus.one_domain, parts, load_tracker(name)) for name in TRACKERS}
        return _misses(dialogues) | {
            "joint_goal_accuracy": {name: found["joint_goal_accuracy"] for name, found in tracked.items()}
        }

    simulated = list(replay(samples, error_model, error_rate, rounds, seed))
    return {
        "corpus": samples.corpus.name,
        "lists": len(samples.turns),
        "cases": dict(Counter(TYPE_NAMES[item[0]] for turn in samples.turns for item in turn.truth).most_common()),
        "real": figures(samples.dialogues, transcripts),
        "simulated": figures(simulated, map(with_lists, transcripts * rounds, simulated)),
    }


def _misses(dialogues: list[list[Sample]]) -> dict[str, Any]:
    wrong, first, again, by_type = [], [], [], defaultdict(list)
    for dialogue in dialogues:
        missed_last: dict[object, bool] = {}
        for turn in dialogue:
            wrong.append(turn.acts[0] != turn.truth)
            for item in turn.truth:
                (kind, _, value), missed = item, item not in turn.acts[0]
                by_type[TYPE_NAMES[kind]].append(missed)
                if kind == INFORM and value >= 0:
                    if item not in missed_last:
                        first.append(missed)
                    elif missed_last[item]:
                        again.append(missed)
                    missed_last[item] = missed
    missed_first, missed_again = _share(first), _share(again)
    return {
        "turn_error_rate": _share(wrong),
        "missed_first": missed_first,
        "missed_again": missed_again,
        "again_over_first": missed_again / missed_first if missed_first and missed_again is not None else None,
        "miss_rates": {kind: _share(cases) for kind, cases in sorted(by_type.items())},
    }


def _share(cases: list[bool]) -> float | None:
    return sum(cases) / len(cases) if cases else None
