"""The options that can name a file. Each file is read once, however often the options are copied or used."""

import os
from collections.abc import Container, Mapping
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

from pydantic import BaseModel

from dialogue_gym.channel.model import ErrorModel
from dialogue_gym.domains.domain import Domain
from dialogue_gym.domains.loading import BUILT_IN_NAMES, load_domain
from dialogue_gym.domains.sets.model import DomainSet, one_domain
from dialogue_gym.errors import InputError
from dialogue_gym.files import user_path
from dialogue_gym.fitted import Fitted, parse_fitted, read_fitted
from dialogue_gym.system.trackers.model import BayesModel
from dialogue_gym.users.agenda.profile import Profile
from dialogue_gym.users.bn.network import Network
from dialogue_gym.users.mlp.weights import Weights

# By option: the kinds of fitted model that it takes, and the parameters of each; by name where they are imported late.
FITTED_KINDS: dict[str, dict[str, type[BaseModel] | str]] = {
    "user": {"agenda": Profile, "bn": Network, "mlp": Weights},
    "error_model": {"errors": ErrorModel, "words": "dialogue_gym.words.model:WordsModel"},
    "tracker": {"tracker": BayesModel},
}
_PARAMETERS = {kind: model for kinds in FITTED_KINDS.values() for kind, model in kinds.items()}


class File(str):
    """A path that keeps what was read from it. It prints and compares as the path does."""

    @cached_property
    def domain(self) -> Domain | DomainSet:
        """The domain in a domain file, or the one that a corpus carries."""
        if Path(self).suffix.lower() == ".jsonl":
            from dialogue_gym.corpus.reading import Corpus

            carried = Corpus(user_path(self)).domain
            return load_domain(carried) if isinstance(carried, DomainSet) else carried  # a set may lack its tables
        return load_domain(Path(self))

    @cached_property
    def fitted(self) -> Fitted[Any]:
        """The fitted model in the file, if it is of a kind that some option takes."""
        data = read_fitted(self)
        if (kind := data["kind"]) not in _PARAMETERS:
            raise InputError(f"{self}: holds a model of kind {kind!r}, which is no part of an environment")
        return parse_fitted(data, kind, _parameters(kind), self)


def as_file(value: Any, names: Container[str]) -> Any:
    """A `File` for a path. A built-in name stays as it is, and so does a word that can only be a misspelt name."""
    if isinstance(value, File) or not isinstance(value, str | os.PathLike):
        return value
    if isinstance(value, str) and value.lower() in names:
        return value
    path = user_path(value)
    is_file = path.suffix or len(path.parts) > 1 or os.path.isfile(path)  # noqa: PTH113  Path's raises on a long name
    return File(os.fspath(value)) if is_file else value


def domain_of(source: Any) -> Domain:
    """As `domains_of`, for those who cannot take several."""
    return one_domain(domains_of(source))


def domains_of(source: Any) -> Domain | DomainSet:
    """The `domain` option takes what `load_domain` does, or a corpus file for the domain that it carries."""
    source = as_file(source, BUILT_IN_NAMES)
    return source.domain if isinstance(source, File) else load_domain(source)


def fitted_of(option: str, source: Any) -> Any:
    """What a file holds, if it is of a kind that the option takes. Names and own code stay as they are."""
    found = source.fitted if isinstance(source, File) else source
    if isinstance(found, Fitted):
        _check_kind(option, found.kind, f"{source}: holds" if isinstance(source, File) else "this is")
    return found


def is_fitted_data(value: Any) -> bool:
    """Whether this is the content of a fitted file, and not a mixture's mapping of weights."""
    return isinstance(value, Mapping) and "kind" in value and "parameters" in value


def fitted_from_data(option: str, data: Mapping[str, Any]) -> Fitted[Any]:
    """From the content of a fitted file, as an environment's spec holds it."""
    _check_kind(option, data["kind"], "this is")
    return parse_fitted(dict(data), data["kind"], _parameters(data["kind"]), option)


def _parameters(kind: str) -> type[BaseModel]:
    return resolve_name(model) if isinstance(model := _PARAMETERS[kind], str) else model


def _check_kind(option: str, kind: Any, subject: str) -> None:
    if kind not in list(kinds := FITTED_KINDS[option]):
        raise InputError(f"{subject} a model of kind {kind!r}, but {option} needs one of kind {' or '.join(kinds)}")
