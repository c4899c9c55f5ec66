"""The one file format of every fitted model: what it is, where it comes from, how well it did, and its parameters."""

import base64
import json
import math
import os
import re
from typing import Annotated, Any, Generic, Literal, TypeVar, get_args

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel, ConfigDict, Field, NonNegativeInt, PlainSerializer, PlainValidator
from pydantic_core import from_json

from dialogue_gym.errors import InputError, unknown
from dialogue_gym.files import user_path, write_text
from dialogue_gym.reading.text import read_text
from dialogue_gym.reading.validation import refuse_newer, validate
from dialogue_gym.reading.yaml_files import read_yaml

FORMAT_VERSION = 2  # it only adds fields, so a file of version 1 is read as it is
MAX_FITTED_BYTES = 64_000_000

Kind = Literal["agenda", "bn", "mlp", "errors", "manager", "tracker", "words", "goals"]
KINDS = get_args(Kind)
Parameters = TypeVar("Parameters", bound=BaseModel)
Probability = Annotated[float, Field(ge=0, le=1)]

# JSON text holds no raw line break, so this cannot match inside a string.
_LIST_OF_NUMBERS = re.compile(r"\[\n[\s\d.,eE+-]*+\]")


class Strict(BaseModel):
    """A base for parameters, which refuses misspelt fields and numbers that are not finite."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


class CorpusNote(Strict):
    """The corpus behind a fit. `name` is never a path."""

    name: str
    dialogues: NonNegativeInt
    user_turns: NonNegativeInt


class Fitted(Strict, Generic[Parameters]):
    """A model as `fit` returns it, and as a fitted file holds it.

    `parameters` is the model itself, and `settings` has the options of the fit. `training` and `held_out` have its
    figures on the corpus that it was fitted to and on other dialogues. A handcrafted model has no `corpus`.
    """

    kind: Kind
    version: int = Field(default=FORMAT_VERSION, ge=1)
    corpus: CorpusNote | None = None
    settings: dict[str, Any] = {}
    training: dict[str, Any] = {}  # figures on the corpus itself
    held_out: dict[str, Any] = {}  # figures on other data
    parameters: Parameters

    @property
    def figures(self) -> dict[str, dict[str, Any]]:
        """Those of the two sets of figures that it has, under the names that reports give them."""
        return {name: found for name, found in (("fitted", self.training), ("held out", self.held_out)) if found}


class _Packed(Strict):
    shape: list[NonNegativeInt]
    float32: str


def _unpack(given: Any) -> NDArray[np.float32]:
    try:
        if isinstance(given, dict):
            packed = _Packed.model_validate(given)
            given = np.frombuffer(base64.b64decode(packed.float32, validate=True), "<f4").reshape(packed.shape)
        with np.errstate(over="ignore"):
            array = np.array(given, np.float32, order="C")
    except (TypeError, ValueError, OverflowError):
        raise ValueError("expected a list of numbers, or a `shape` and as many base64 `float32` numbers") from None
    if not np.isfinite(array).all():
        raise ValueError("holds a number that is not finite")
    return array


def _pack(array: NDArray[np.float32]) -> dict[str, Any]:
    return {"shape": list(array.shape), "float32": base64.b64encode(array.astype("<f4").tobytes()).decode()}


# A field of this type is an array in memory and base64 in the file. Nested lists are read too.
Float32Array = Annotated[NDArray[np.float32], PlainValidator(_unpack), PlainSerializer(_pack)]


def save_fitted(fitted: Fitted[Any], path: str | os.PathLike[str], overwrite: bool = False) -> None:
    """Write a fitted model as a JSON file, as `fit` does when it is given `out`.

    Each list of numbers stands on one line. YAML reads the file too, so any suffix will do.
    """
    data = fitted.model_dump(by_alias=True)
    _check_finite(data, f"cannot save {path}: ")
    text = json.dumps(data, indent=1, ensure_ascii=False, default=lambda number: number.tolist())
    text = _LIST_OF_NUMBERS.sub(lambda found: "[" + " ".join(found[0][1:-1].split()) + "]", text)
    write_text(user_path(path), text + "\n", overwrite)


def load_fitted(path: str | os.PathLike[str], kind: Kind, model: type[Parameters]) -> Fitted[Parameters]:
    """Read a file of this kind, as YAML if its suffix says so, and check its parameters against `model`."""
    return parse_fitted(read_fitted(path), kind, model, path)


def parse_fitted(
    data: dict[str, Any], kind: Kind, model: type[Parameters], source: str | os.PathLike[str]
) -> Fitted[Parameters]:
    """Check what `read_fitted` gave, or the same from elsewhere. Errors name `source`."""
    refuse_newer(data, FORMAT_VERSION, source)
    if (found := data.get("kind")) != kind:
        raise InputError(f"{source}: holds a model of kind {found!r}, but one of kind {kind!r} is needed here")
    fitted = validate(Fitted[model], data, source)  # type: ignore[valid-type]
    _check_finite(fitted.model_dump(by_alias=True), f"{source}: ")
    # A class made by subscripting cannot be pickled.
    return Fitted(**dict(fitted))


def kind_of(path: str | os.PathLike[str]) -> Kind:
    """The kind of model that a file holds."""
    return read_fitted(path)["kind"]


def read_fitted(path: str | os.PathLike[str]) -> dict[str, Any]:
    """A fitted file's content, of which only the kind and the version have been checked."""
    file = user_path(path)
    if file.suffix.lower() in (".yaml", ".yml"):
        data = read_yaml(file)
    else:
        text = read_text(file, MAX_FITTED_BYTES)
        try:
            data = from_json(text)
        except ValueError as error:
            raise InputError(f"{path}: not a fitted model, which is one JSON object: {error}") from None
    if not isinstance(data, dict) or "kind" not in data:
        raise InputError(f"{path}: not a fitted model, as it has no `kind`; make one with `dialogue-gym fit`")
    if data["kind"] not in KINDS:
        raise InputError(f"{path}: {unknown('kind', data['kind'], KINDS)}")
    refuse_newer(data, FORMAT_VERSION, path)
    return data


def _check_finite(data: Any, source: str, place: tuple[Any, ...] = ()) -> None:
    if isinstance(data, dict | list | tuple):
        for key, value in data.items() if isinstance(data, dict) else enumerate(data):
            _check_finite(value, source, (*place, key))
    elif isinstance(data, float | np.floating) and not math.isfinite(data):
        raise InputError(f"{source}{'.'.join(map(str, place))}: should be a finite number, but found {data}")
