"""One way to fit every kind of model."""

import os
from collections.abc import Callable, Iterable
from pkgutil import resolve_name
from typing import Any, NamedTuple

from dialogue_gym.corpus.memory import CorpusSource, open_corpus
from dialogue_gym.errors import InputError, unknown
from dialogue_gym.files import note_input, protecting_inputs, refuse_file, user_path
from dialogue_gym.fitted import Fitted, save_fitted


class _Fitter(NamedTuple):
    """A function `(corpus, held_out, *, settings..., progress)` that returns a `Fitted`."""

    function: str  # by name, so that torch is imported only for the fit that needs it
    note: str = "{}..."  # words what the function reports as its progress


FITTERS = {
    "agenda": _Fitter("users.agenda.fitting:fit_agenda", "iteration {:3}: log-likelihood {:.5f}"),
    "bn": _Fitter("users.bn.fitting:fit_bn", "iteration {:3}: objective {:.5f}"),
    "mlp": _Fitter("users.mlp.fitting:fit_mlp", "epoch {}: {:.3f} nats per validation turn, changes of mind included"),
    "goals": _Fitter("estimation.goals:fit_goals"),
    "errors": _Fitter("channel.fitting:fit_errors"),
    "tracker": _Fitter("estimation.tracker:fit_tracker"),
    "words": _Fitter("words.fitting.fit:fit_words"),
    "manager": _Fitter("policies.statistical.fitting:fit_manager"),
}


@protecting_inputs()
def fit(
    kind: str,
    corpus: CorpusSource,
    held_out: CorpusSource | None = None,
    *,
    out: str | os.PathLike[str] | None = None,
    overwrite: bool = False,
    progress: Callable[[str], object] = lambda note: None,
    **settings: Any,
) -> Fitted[Any]:
    """Fit a model to a corpus, which is a file, a `Corpus` or a pair `(domain, transcripts)`.

    The kinds agenda, bn and mlp give a `user=`, errors and words an `error_model=`, tracker a `tracker=`, and manager a
    policy. The file of goals is named by `fit:` in the file of a set of domains.

    `held_out` is another corpus, which is only reported on. `settings` are the kind's own, named like the
    flags of `dialogue-gym fit`. With `out`, the result is also saved there. `progress` is called with a line of text.
    """
    if not isinstance(kind, str):
        raise InputError(f"name the kind of model first ({', '.join(FITTERS)}), and then give the corpus")
    if kind not in FITTERS:
        raise unknown("kind of model", kind, FITTERS)
    function = resolve_name(f"dialogue_gym.{FITTERS[kind].function}")
    _check_settings(kind, settings, [name for name in function.__kwdefaults__ if name != "progress"])
    for source in corpus, held_out:
        note_input(source, "corpus")
    if out is not None:
        refuse_file(user_path(out), overwrite)
    seen, unseen = open_corpus(corpus), None if held_out is None else open_corpus(held_out)
    fitted = function(seen, unseen, **settings, progress=lambda *figures: progress(FITTERS[kind].note.format(*figures)))
    if out is not None:
        save_fitted(fitted, out, overwrite)
    return fitted


def _check_settings(kind: str, given: Iterable[str], known: list[str]) -> None:
    for name in given:
        if not known:
            raise InputError(f"a fit of the kind {kind} has no settings, so leave out {name}")
        if name not in known:
            raise unknown(f"setting for {kind}", name, known)
