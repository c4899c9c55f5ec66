"""Simulated against real dialogue lengths, with a corpus-trained manager in place of the corpus's own system."""

from collections.abc import Callable
from typing import Any

from dialogue_gym.corpus import Corpus
from dialogue_gym.corpus.memory import MemoryCorpus
from dialogue_gym.errors import whole_number
from dialogue_gym.estimation.kinds import fit
from dialogue_gym.estimation.refit import USER_FITS
from dialogue_gym.evaluation.realism import DialogueSample, compare_dialogues
from dialogue_gym.evaluation.realism.restaging import Restaging


def compare_lengths(
    training: Corpus,
    test: Corpus,
    dialogues: int = 2000,
    seed: int = 0,
    progress: Callable[[float], None] | None = None,
    **given: Any,
) -> dict[str, dict[str, Any]]:
    """For each simulator, what `realism` reports of whole dialogues. It and the manager see only `training`."""
    whole_number("dialogues", dialogues, 1)
    seen = MemoryCorpus(training.one_domain, training, training.name)
    real, manager, figures = DialogueSample.of(test.one_domain, test, "turns"), fit("manager", seen, seed=seed), {}
    users = [given["user"]] if "user" in given else list(USER_FITS)
    for done, name in enumerate(users, 1):
        staged = Restaging.of(seen, manager, seed, **given | {"user": fit(name, seen) if name in USER_FITS else name})
        sample = DialogueSample.of(staged.options.load_domain(), staged.play(dialogues, seed), real.scoring)
        figures[getattr(name, "__name__", str(name))] = compare_dialogues(real, sample, seed)
        if progress:
            progress(done / len(users))
    return figures
