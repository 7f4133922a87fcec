"""Telling whether an agent or a check is still the same, in another cell or after a restart.

A function is its code, its defaults, and the values and same-module functions that it names. File names, line
numbers and comments are no part of it. Neither is state: what the code itself changes as it runs.
"""

import dis
import hashlib
import inspect
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from datetime import date, time, timedelta
from enum import Enum
from functools import partial
from numbers import Number
from pathlib import PurePath
from string import Template
from types import CodeType, FunctionType, MethodType, SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd

from aci_sdk.evaluation.tasks import Sandbox

_PLAIN = (str, bytes, Number, type(None), PurePath, date, time, timedelta, Enum, range, np.generic)
_MUTABLE = (list, dict, set, np.ndarray, pd.DataFrame, pd.Series)
_MUTATORS = {"append", "extend", "insert", "add", "update", "setdefault", "pop", "remove", "discard", "clear"}
_REBINDS = {"STORE_GLOBAL", "STORE_DEREF", "STORE_ATTR"}


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    for instruction in dis.get_instructions(code):
        yield instruction
        if isinstance(instruction.argval, CodeType):
            yield from _instructions(instruction.argval)


def _line(instruction: dis.Instruction) -> int | None:
    return instruction.positions.lineno if instruction.positions else None


def _named_by(function: FunctionType, code: list[dis.Instruction]) -> dict[str, Any]:
    scope = function.__globals__
    named = {i.argval: scope[i.argval] for i in code if i.opname == "LOAD_GLOBAL" and i.argval in scope}
    for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
        with suppress(ValueError):  # not assigned yet
            named[name] = cell.cell_contents
    return named


def _contents(value: object) -> object:
    """Of the values whose `repr` is cut short."""
    if isinstance(value, re.Pattern):
        return value.pattern, value.flags
    if isinstance(value, pd.DataFrame | pd.Series):
        return value.to_csv()
    if isinstance(value, np.ndarray):
        return value.shape, value.tolist() if value.dtype.hasobject else hashlib.sha256(value.tobytes()).hexdigest()
    return None


class _Reader:
    def __init__(self, module: str | None, containers: bool) -> None:
        self._module = module
        self._containers = containers
        self._seen: set[int] = set()
        self._rebound: set[str] = set()
        self._mutated: set[str] = set()

    def settled(self, value: object) -> object:
        """The first reading finds out what is state, and the second leaves that out."""
        self._read(value)
        self._seen.clear()
        return self._read(value)

    def _read(self, value: Any) -> object:
        if isinstance(value, _PLAIN):
            return repr(value)
        if (contents := _contents(value)) is not None:
            return contents
        if isinstance(value, set | frozenset):
            return sorted(repr(self._read(item)) for item in value)
        if isinstance(value, tuple):
            return [self._read(item) for item in value]
        if isinstance(value, MethodType):
            return [self._read(value.__func__), self._read(value.__self__)]
        if id(value) in self._seen:
            return "again"
        self._seen.add(id(value))
        if isinstance(value, list | dict):
            return [self._read(item) for item in (value.items() if isinstance(value, dict) else value)]
        if isinstance(value, partial):
            return self._read((value.func, value.args, value.keywords))
        if isinstance(value, FunctionType):
            return self._function(value)
        if callable(value) and not isinstance(value, type) and hasattr(value, "prepare"):
            return repr(value.prepare())
        kind = value if isinstance(value, type) else type(value)
        if kind.__module__ != self._module and not isinstance(value, Sandbox | SimpleNamespace | Template):
            return kind.__qualname__
        members = {k: v for base in kind.__mro__[-2::-1] for k, v in vars(base).items() if k[:2] != "__" or callable(v)}
        return self._variables(members | ({} if value is kind else getattr(value, "__dict__", {})))

    def _function(self, function: FunctionType) -> object:
        if function.__module__ != self._module and not function.__closure__:
            return function.__qualname__
        code = list(_instructions(function.__code__))
        writing = {_line(i) for i in code if i.opname == "STORE_SUBSCR" or i.argrepr.split(" ")[0] in _MUTATORS}
        self._mutated |= {i.argval for i in code if _line(i) in writing and isinstance(i.argval, str)}
        if function.__name__ != "__init__":
            local = function.__code__.co_cellvars
            self._rebound |= {i.argval for i in code if i.opname in _REBINDS and i.argval not in local}
        steps = [(i.opname, None if inspect.iscode(i.argval) else self._read(i.argval)) for i in code]
        defaults = self._read((function.__defaults__, function.__kwdefaults__))
        return [steps, defaults, self._variables(_named_by(function, code))]

    def _variables(self, named: Mapping[str, Any]) -> object:
        return [(name, self._read(value)) for name, value in sorted(named.items()) if not self._is_state(name, value)]

    def _is_state(self, name: str, value: object) -> bool:
        return name in self._rebound or (
            isinstance(value, _MUTABLE) and (name in self._mutated or not self._containers)
        )


def fingerprint(value: object, *, containers: bool = True) -> str:
    """Without `containers`, the lists, dicts and sets that it names are taken as state, as a check's often are."""
    inner = value
    while isinstance(inner, partial):
        inner = inner.func
    reading = _Reader(getattr(inner, "__module__", None), containers).settled(value)
    return hashlib.sha256(ascii(reading).encode()).hexdigest()
