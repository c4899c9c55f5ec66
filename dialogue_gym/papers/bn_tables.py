"""Tables 3.1 and 3.2 of D3.4: six ways to set the Bayesian network's parameters, each compared with real callers."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from dialogue_gym.acts.transcript import Transcript
from dialogue_gym.corpus import Corpus
from dialogue_gym.corpus.memory import MemoryCorpus
from dialogue_gym.envs.configuration.options import Options
from dialogue_gym.envs.configuration.registration import FIRST_ID
from dialogue_gym.errors import InputError, whole_number
from dialogue_gym.evaluation.intervals import mean_interval
from dialogue_gym.evaluation.realism import realism
from dialogue_gym.fitted import Fitted
from dialogue_gym.policies.loading import load_policy
from dialogue_gym.policies.playing import transcripts
from dialogue_gym.users.bn.fitting import PRIOR_STRENGTH, fit_bn
from dialogue_gym.users.bn.network import Network

# Method and prior strength. D3.4 calls its strengths minimal, moderate and high, and gives no numbers.
CONFIGURATIONS: dict[str, tuple[str | None, float | None]] = {
    "ori-T": ("ml", None),
    "mod-T": ("eap", PRIOR_STRENGTH),
    "H": (None, None),
    "mod-T1": ("bayes-em", 0.1),
    "mod-T2": ("bayes-em", PRIOR_STRENGTH),
    "mod-T3": ("bayes-em", 100.0),
}
_MEASURES = ("precision", "recall", "kl", "perplexity")


def bn_tables(
    train: Corpus,
    test: Corpus,
    dialogues: int = 1000,
    seed: int = 0,
    progress: Callable[[str, float], object] = lambda name, done: None,
) -> dict[str, Any]:
    """Each network predicts the turns of `test`, and talks to the handcrafted policy in its domain.

    Those dialogues have the -v0 options at the error model's own rate, and their length is counted in user turns.
    """
    whole_number("dialogues", dialogues, 1)
    whole_number("seed", seed, 0)
    if not test.one_domain.has_entities:
        raise InputError(f"{test.path} has no database to play dialogues in; import it with --database")
    Options(domain=test.one_domain).load_domain()
    seen, unseen = MemoryCorpus(train.one_domain, train, train.name), list(test)
    rows: dict[str, Any] = {}
    for name, (method, strength) in CONFIGURATIONS.items():
        progress(name, len(rows) / len(CONFIGURATIONS))
        user = (
            fit_bn(seen, method=method, prior_strength=strength, attention="perfect")
            if method
            else Fitted(kind="bn", parameters=Network())
        )
        measured = realism((test.one_domain, unseen), user, seed=seed, attention="perfect").to_dict()
        playing = load_policy("handcrafted", FIRST_ID, domain=test.one_domain, user=user, error_rate=None)
        rows[name] = (
            {"method": method, "prior_strength": strength}
            | {key: measured[key] for measure in _MEASURES for key in (measure, f"{measure}_interval")}
            | _length(transcripts(*playing, dialogues, seed))
        )
    return {"train": train.name, "test": test.name, "real": _length(unseen), "configurations": rows}


def _length(dialogues: Iterable[Transcript]) -> dict[str, Any]:
    lengths = np.array([dialogue.user_turns for dialogue in dialogues])
    return {"turns": float(lengths.mean()), "turns_interval": mean_interval(lengths)}
