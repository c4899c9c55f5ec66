"""Refitting every model that ships in the package, from the public corpora."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext
from functools import cached_property, partial
from pathlib import Path
from pkgutil import resolve_name
from tempfile import TemporaryDirectory
from typing import Any, NamedTuple

from dialogue_gym.acts.transcript import Transcript
from dialogue_gym.channel.model import BUILT_IN_FOLDER
from dialogue_gym.corpus import Corpus, read_dihana, read_dstc2, read_multiwoz, write_corpus
from dialogue_gym.corpus.memory import open_corpus
from dialogue_gym.domains.domain import Domain
from dialogue_gym.domains.sets.goal_fit import SHIPPED as SHIPPED_GOALS
from dialogue_gym.domains.sets.model import DomainSet
from dialogue_gym.errors import InputError, unknown
from dialogue_gym.estimation.kinds import fit
from dialogue_gym.evaluation.realism import Realism, cross_validate, realism
from dialogue_gym.files import own_folder, refuse_existing, user_path
from dialogue_gym.fitted import Fitted, save_fitted
from dialogue_gym.system.trackers.model import SHIPPED as SHIPPED_TRACKER
from dialogue_gym.users.lessons import held_out_figures
from dialogue_gym.users.loading import load_simulator, shipped_file
from dialogue_gym.users.simulator import Simulator
from dialogue_gym.words.model import SHIPPED as SHIPPED_WORDS

USER_FITS = ("agenda", "bn", "mlp")  # each is fitted on all three corpora
# These need n-best lists, which only DSTC2 has. For each kind: its files, with the settings of each.
LIST_FITS: dict[str, dict[Path, dict[str, Any]]] = {
    "errors": {BUILT_IN_FOLDER / "dstc2.json": {"form": "nbest"}, BUILT_IN_FOLDER / "speech.json": {}},
    "tracker": {SHIPPED_TRACKER: {}},
    "words": {SHIPPED_WORDS: {"general": True}},
}
KINDS = (*USER_FITS, "goals", *LIST_FITS)


class Corpora:
    """The corpora in a data folder, each imported when it is first needed."""

    def __init__(self, folder: Path, scratch: Path) -> None:
        self._folder, self._scratch = folder, scratch

    @cached_property
    def dstc2_train(self) -> Corpus:
        return self._imported("dstc2-train", *read_dstc2(self.download("dstc2"), "train"))

    @cached_property
    def dstc2_dev(self) -> Corpus:
        return self._imported("dstc2-dev", *read_dstc2(self.download("dstc2"), "dev"))

    @cached_property
    def dihana(self) -> Corpus:
        return self._imported("dihana-all", *read_dihana(self.download("dihana")))

    @cached_property
    def multiwoz(self) -> Corpus:
        """The validation set. The download is a folder with `db` and a zip of the dialogues, or those unpacked."""
        folder = self.download("multiwoz")
        dialogues = min(folder.glob("*.zip"), default=folder)
        return self._imported("multiwoz-validation", *read_multiwoz(dialogues, folder / "db", "validation"))

    def download(self, corpus: str) -> Path:
        """An archive beside its unpacked folder has the same content, so the first will do."""
        if not self._folder.is_dir():
            raise InputError(f"{self._folder} is not a folder; give the one that holds DSTC2, DIHANA and MultiWOZ")
        for path in sorted(self._folder.iterdir()):
            name = path.name.lower()
            is_download = path.is_dir() or {".tar", ".tgz", ".zip"} & set(Path(name).suffixes)
            if is_download and name.startswith(corpus) and not name.startswith(f"{corpus}_test"):
                return path
        raise InputError(f"{self._folder} has no archive or folder whose name begins with {corpus}")

    def simulator(self, fitted: Fitted[Any], domain: Domain) -> Simulator:
        """By way of its file, so that what is measured is what would ship."""
        with own_folder(self._scratch):
            save_fitted(fitted, path := self._scratch / "user.json", overwrite=True)
        return load_simulator(path, domain, 1)

    def _imported(self, name: str, domain: Domain | DomainSet, transcripts: list[Transcript]) -> Corpus:
        write_corpus(path := self._scratch / f"{name}.jsonl", domain, transcripts)
        return Corpus(path)


class _Job(NamedTuple):
    kind: str
    corpus: str
    shipped: Path
    fit: Callable[[Corpora], Fitted[Any]]


@contextmanager
def open_corpora(folder: str | os.PathLike[str]) -> Iterator[Corpora]:
    """The corpora of a data folder, which can be used until the block ends."""
    with TemporaryDirectory() as scratch:
        yield Corpora(user_path(folder), Path(scratch))


def refit(
    folder: str | os.PathLike[str],
    out: Path | None = None,
    kinds: Iterable[str] = KINDS,
    overwrite: bool = False,
    progress: Callable[[str, float], object] = lambda name, done: None,
) -> dict[Path, Fitted[Any]]:
    """Replace the package's own files, or write `out`/KIND-NAME.json. Nothing is written until all are fitted."""
    jobs = {out / f"{job.kind}-{job.shipped.name}" if out else job.shipped: job for job in _jobs(kinds)}
    if out is None and not overwrite:
        raise InputError("this replaces the models in the package; pass --overwrite, or --out FOLDER to keep them")
    if out and out.exists() and not out.is_dir():
        raise InputError(f"--out {out} is a file; name a folder")
    fits: dict[Path, Fitted[Any]] = {}
    with open_corpora(folder) as corpora:
        for path, job in jobs.items():
            refuse_existing(path, overwrite)
            corpora.download(job.corpus)
        for path, job in jobs.items():
            progress(f"{job.kind} on {job.corpus}", len(fits) / len(jobs))
            fits[path] = job.fit(corpora)
    for path, fitted in fits.items():
        with nullcontext() if out else own_folder(path.parent):
            save_fitted(fitted, path, overwrite)
    return fits


def dihana_by_folds(kind: str, corpora: Corpora) -> Realism:
    """The shipped model saw every speaker, so each fold is predicted by a new fit to the other four."""

    def simulator(domain: Domain, seen: list[Transcript]) -> Simulator:
        return corpora.simulator(fit_user(kind, open_corpus((domain, seen))), domain)

    return cross_validate(simulator, corpora.dihana)


def _jobs(kinds: Iterable[str]) -> Iterator[_Job]:
    for kind in kinds:
        if kind in USER_FITS:
            yield _Job(kind, "dstc2", shipped_file(kind, "dstc2"), partial(_user_on_dstc2, kind))
            yield _Job(kind, "dihana", shipped_file(kind, "dihana"), partial(_user_on_dihana, kind))
            yield _Job(kind, "multiwoz", shipped_file(kind, "multiwoz"), partial(_on_multiwoz, kind))
        elif kind == "goals":
            yield _Job(kind, "multiwoz", SHIPPED_GOALS, partial(_on_multiwoz, kind))
        elif kind in LIST_FITS:
            for file, settings in LIST_FITS[kind].items():
                yield _Job(kind, "dstc2", file, partial(_on_lists, kind, settings))
        else:
            raise unknown("kind of model", kind, KINDS)


def fit_user(kind: str, corpus: Corpus) -> Fitted[Any]:
    """The replies are fitted under perfect attention, and noticing and leaving after them.

    One file serves both kinds of attention. Replies fitted so predict held-out callers as well under the one, and
    better under the other.
    """
    fitted = fit(kind, corpus, attention="perfect")
    add_attention = resolve_name(f"dialogue_gym.users.{kind}.fitting:add_attention")
    fitted.training["attention"] = add_attention(fitted.parameters, corpus.domain, corpus)
    return fitted


def _user_on_dstc2(kind: str, corpora: Corpora) -> Fitted[Any]:
    train, dev = corpora.dstc2_train, corpora.dstc2_dev
    fitted = fit_user(kind, train)
    user = corpora.simulator(fitted, dev.one_domain)
    fitted.held_out = held_out_figures(lambda _: user, dev, "fitted") | {
        "corpus": dev.name,
        "realism": _rounded(realism(dev, user)),
    }
    return fitted


def _user_on_dihana(kind: str, corpora: Corpora) -> Fitted[Any]:
    corpus = corpora.dihana
    fitted = fit_user(kind, corpus)
    figures = _rounded(dihana_by_folds(kind, corpora))
    fitted.held_out = {"corpus": f"{corpus.name}, each speaker fold by a fit to the other four", "realism": figures}
    return fitted


def _on_multiwoz(kind: str, corpora: Corpora) -> Fitted[Any]:
    return (fit_user if kind in USER_FITS else fit)(kind, corpora.multiwoz)


def _on_lists(kind: str, settings: dict[str, Any], corpora: Corpora) -> Fitted[Any]:
    return fit(kind, corpora.dstc2_train, corpora.dstc2_dev, **settings)


def _rounded(result: Realism) -> dict[str, float]:
    return {name: round(getattr(result, name), 4) for name in ("user_turns", *result.intervals)}
