"""JSON, as people write it and as this package does."""

import json
import os
from collections import Counter
from typing import Any

from pydantic_core import from_json

from dialogue_gym.errors import InputError
from dialogue_gym.reading.text import MAX_DATA_BYTES, MAX_DEPTH, read_text
from dialogue_gym.reading.validation import Model, refuse_newer, validate


def read_json(path: str | os.PathLike[str], encoding: str | None = None, repeated: list[str] | None = None) -> Any:
    """As in `read_yaml`, numbers stay the text that was typed. Keys that an object has twice go into `repeated`."""
    return _parsed(_decoder(repeated), read_text(path, encoding=encoding), path, 1)


def read_json_lines(
    path: str | os.PathLike[str], encoding: str | None = None, repeated: list[str] | None = None
) -> Any:
    """A list with what `read_json` would give for each line. An empty line gives None."""
    decoder, lines = _decoder(repeated), read_text(path, encoding=encoding).split("\n")
    return [_parsed(decoder, line, path, number) if line.strip() else None for number, line in enumerate(lines, 1)]


def _decoder(repeated: list[str] | None) -> json.JSONDecoder:
    def mapping(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        fields = dict(pairs)
        if len(fields) < len(pairs) and repeated is not None:
            repeated.extend(key for key, count in Counter(key for key, _ in pairs).items() if count > 1)
        return fields

    hook = None if repeated is None else mapping
    return json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, object_pairs_hook=hook)


def _parsed(decoder: json.JSONDecoder, text: str, path: str | os.PathLike[str], first_line: int) -> Any:
    try:
        return decoder.decode(text)
    except json.JSONDecodeError as error:
        advice = "; if each line is a row, end the file's name in .jsonl" if error.msg == "Extra data" else ""
        line, found = first_line + error.lineno - 1, text[error.pos :].partition("\n")[0][:20]
        problem = f"{error.msg.removesuffix(' at')} at {repr(found) if found else 'the end'}"
        raise InputError(f"{path}, line {line}: not valid JSON: {problem}{advice}") from None
    except RecursionError:
        raise InputError(f"{path}: nested more than {MAX_DEPTH} levels deep") from None


def read_record(
    path: str | os.PathLike[str], model: type[Model], newest: int, max_bytes: int = MAX_DATA_BYTES
) -> Model:
    """A JSON file that this package wrote, in a format whose latest version is `newest`."""
    text = read_text(path, max_bytes)
    try:
        data = from_json(text)
    except ValueError as error:
        raise InputError(f"{path}: not valid JSON: {error}") from None
    refuse_newer(data, newest, path)
    return validate(model, data, path)
