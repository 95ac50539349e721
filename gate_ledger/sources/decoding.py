"""Decodes one line of a log. Only the fields that a record's type names are built."""

import json
import re
from collections.abc import Callable
from functools import cached_property
from typing import Any, Generic, TypeVar

import msgspec
from msgspec import Struct, inspect

from gate_ledger.masking.masks import TooDeepError
from gate_ledger.text.patterns import compile_lazily

_lenient = json.JSONDecoder(strict=False, parse_constant=lambda _: None)
_SURROGATE = compile_lazily("[\ud800-\udfff]")
_WHOLE_NUMBER = compile_lazily(
    r"([0-9]{1,15})(?:\.0)?"
)  # as a converter or a gateway may write one
# Each attempt may scan the whole line, so their number is bounded to keep the time linear.
_SALVAGE_ATTEMPTS = 20
_MAX_TOKENS = 2**40  # a larger count is corrupt, and would overflow sums


class Open(Struct, gc=False):
    """A part of a record. A log's format is an open set, so every field is optional."""


R = TypeVar("R", bound=Open)


class LineDecoder(Generic[R]):
    """`start` finds where a record begins. `is_record` tells one from an object inside another."""

    def __init__(self, record: type[R], start: str, is_record: Callable[[R], object]) -> None:
        self._record = record
        self._decode = msgspec.json.Decoder(record).decode
        self._start = re.compile(start)
        self._is_record = is_record

    @cached_property
    def _type(self) -> inspect.Type:
        return inspect.type_info(self._record)

    def decode(self, line: bytes) -> tuple[list[R], bool]:
        """The records on a line, and whether the line was whole. Raises TooDeepError."""
        try:
            try:
                return [self._decode(line)], True
            except (msgspec.DecodeError, UnicodeDecodeError):
                return self._salvage(line.decode(errors="replace").strip(" \t\r\n\ufeff"))
        except RecursionError:
            raise TooDeepError from None

    def _salvage(self, text: str) -> tuple[list[R], bool]:
        """Rescues whole records from a cut or joined line, or from one with odd values."""
        records, position = [], 0
        for attempt in range(_SALVAGE_ATTEMPTS):
            try:
                value, position = _lenient.raw_decode(text, position)
            except ValueError:
                value, position = None, position + 1
            if isinstance(value, dict):
                records.append(msgspec.convert(_fit(value, self._type), self._record))
                if attempt == 0 and position == len(text):
                    return records, True
            start = self._start.search(text, position)
            if not start:
                break
            position = start.start()
        return list(filter(self._is_record, records)), not text


def _fit(value: Any, wanted: inspect.Type) -> Any:
    """The value without the parts that are not of the wanted type; None if nothing fits."""
    match wanted, value:
        case inspect.UnionType(), _:
            fits = (_fit(value, member) for member in wanted.types)
            return next((fit for fit in fits if fit is not None), None)
        case inspect.StructType(), dict():
            names = ((field.encode_name, field.type) for field in wanted.fields)
            return {name: _fit(value.get(name), kind) for name, kind in names}
        case inspect.ListType(), list():
            items = (_fit(item, wanted.item_type) for item in value)
            return [item for item in items if item is not None]
        case inspect.AnyType(), dict():
            return {_clean(key): _fit(item, wanted) for key, item in value.items()}
        case inspect.AnyType(), list():
            return [_fit(item, wanted) for item in value]
        case inspect.AnyType() | inspect.StrType(), str():
            return _clean(value)
        case (inspect.AnyType(), _) | (inspect.BoolType(), bool()):
            return value
        case inspect.IntType(), int() if not isinstance(value, bool):
            return value
        case inspect.IntType(), float() | str() if whole := _WHOLE_NUMBER.fullmatch(str(value)):
            return int(whole[1])
    return None


def _clean(text: str) -> str:
    return _SURROGATE.sub("\ufffd", text)


def json_object(text: str) -> dict[str, Any]:
    """The object that a text holds as JSON. It is empty if the text is anything else."""
    try:
        return msgspec.json.decode(text, type=dict[str, Any])
    except (msgspec.DecodeError, RecursionError):
        return {}


def token_count(tokens: int | None) -> int:
    return tokens if tokens and 0 < tokens < _MAX_TOKENS else 0
