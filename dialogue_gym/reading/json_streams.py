"""A JSON list or object that is too large to hold, read one entry at a time."""

import io
import json
import re
from collections.abc import Iterator
from typing import Any

from dialogue_gym.errors import InputError
from dialogue_gym.reading.layouts import Member

MAX_ENTRY_LENGTH = 16 * 2**20  # in characters
MAX_STREAM_LENGTH = 4 * 2**30
_CHUNK = 2**20
_SIGN = re.compile(r"\S")


def read_entries(file: Member) -> Iterator[tuple[str | int, Any]]:
    """Each entry with its key, or in a list with its number from 1. Numbers stay the text that was typed."""
    with file.open("rb") as raw, io.TextIOWrapper(raw, "utf-8-sig") as text:
        stream = _Stream(text, str(file))
        end = "]" if stream.take("[{") == "[" else "}"
        number, mark = 0, stream.take(end) if stream.peek() == end else ","
        while mark == ",":
            number += 1
            key = number if end == "]" else str(stream.value())
            if end == "}":
                stream.take(":")
            yield key, stream.value()
            mark = stream.take("," + end)
        if stream.peek():
            raise stream.fault("expected the end of the file")


class _Stream:
    """`text[at:]` has been read from the file and not yet used."""

    def __init__(self, file: io.TextIOWrapper, source: str) -> None:
        self._file, self._source = file, source
        self._decode = json.JSONDecoder(parse_int=str, parse_float=str).raw_decode
        self.text, self.at, self._lines, self._length = "", 0, 0, 0

    def peek(self) -> str:
        """The next sign, or nothing at the end."""
        while not (found := _SIGN.search(self.text, self.at)):
            self.at = len(self.text)
            if not self._read_more():
                return ""
        self.at = found.start()
        return found[0]

    def take(self, signs: str) -> str:
        if not (sign := self.peek()) or sign not in signs:
            raise self.fault("expected " + " or ".join(signs) if sign else "the file ends too soon")
        self.at += 1
        return sign

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, self.at = self._decode(self.text, self.at)
            except RecursionError:
                raise self.fault("nested too deeply") from None
            except json.JSONDecodeError as error:  # most often the entry only goes on in the next chunk
                offset, is_long = error.pos - self.at, len(self.text) - self.at > MAX_ENTRY_LENGTH
                if is_long or not self._read_more():
                    self.at += offset
                    limit = f", or an entry is past the limit of {MAX_ENTRY_LENGTH // 2**20} MiB" * is_long
                    raise self.fault(error.msg.removesuffix(" at") + limit) from None
            else:
                return value

    def fault(self, problem: str) -> InputError:
        line = self._lines + self.text.count("\n", 0, self.at) + 1
        return InputError(f"{self._source}, line {line}: not valid JSON: {problem}")

    def _read_more(self) -> bool:
        try:
            more = self._file.read(max(_CHUNK, len(self.text) - self.at))
        except UnicodeError:
            raise InputError(f"{self._source}: not UTF-8 text; save it as UTF-8") from None
        self._length += len(more)
        if self._length > MAX_STREAM_LENGTH:
            raise InputError(f"{self._source}: larger than the limit of {MAX_STREAM_LENGTH // 2**30} GiB")
        self._lines += self.text.count("\n", 0, self.at)
        self.text, self.at = self.text[self.at :] + more, 0
        return bool(more)
