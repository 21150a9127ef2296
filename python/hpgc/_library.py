"""The shared library, and the means to declare its types and functions.

A module declares what it needs under the names that the C headers use. A test finds every such
declaration and holds it to the headers.
"""

import ctypes
import functools
import operator
import os
import sys
from collections.abc import Callable
from typing import Any, ClassVar


def _own_library() -> str:
    """An editable install has a second folder, for what was built."""
    paths = [os.path.join(folder, "libhpgc.so") for folder in sys.modules["hpgc"].__path__]
    return next(filter(os.path.exists, paths), paths[0])


library = ctypes.CDLL(os.environ.get("HPGC_LIBRARY") or _own_library())

# The result and argument types of each function that has been declared.
signatures: dict[str, tuple[Any, ...]] = {}

_INTEGERS = {ctypes.c_int, ctypes.c_uint, ctypes.c_int64, ctypes.c_uint64}
_PLAIN = {int, float, bool}


class TooLargeError(ValueError):
    """The problem is past one of the library's limits."""


class InfeasibleError(ValueError):
    """The hard constraints contradict each other."""


class NotSolvedError(RuntimeError):
    """A result was asked of a graph that has changed since its last solve."""


class UncertifiedError(RuntimeError):
    """`verify` found a wrong result: a fault in hpgc or in the machine."""


def fitting(kind: Any, value: Any, name: str) -> int:
    """`value` as an integer that fits the C type `kind`. ctypes would wrap it round silently."""
    try:
        whole = operator.index(value)
    except TypeError:
        raise TypeError(f"{name} must be an integer, not {type(value).__name__}") from None
    if kind(whole).value != whole:
        raise OverflowError(f"{name} is out of range: {whole}")
    return whole


class Enum(ctypes.c_int):
    """A C enum. Its constants, from 0 up, are `prefix` and each of `names` in capitals."""

    prefix: ClassVar[str]
    names: ClassVar[tuple[str, ...]]

    @classmethod
    def number(cls, name: object, field: str) -> int:
        if name not in cls.names:
            raise ValueError(f"{field} must be one of {', '.join(cls.names)}, not {name!r}")
        return cls.names.index(name)


class Struct(ctypes.Structure):
    """A C struct, made from keywords. Enums go by name, and None leaves a field at its default."""

    # For each pointer or array that `unpack` is to follow, the field that has its length.
    lengths: ClassVar[dict[str, str]] = {}

    def __init__(self, **fields: Any) -> None:
        kinds = _kinds_of(type(self))
        for name, value in fields.items():
            if name not in kinds:
                raise TypeError(f"unexpected keyword argument {name!r}")
            if value is None:
                continue
            if kinds[name] in _INTEGERS:
                value = fitting(kinds[name], value, name)
            elif issubclass(kinds[name], Enum):
                value = kinds[name].number(value, name)
            elif isinstance(value, str):
                value = value.encode()
            setattr(self, name, value)

    def unpack(self) -> dict[str, Any]:
        """The fields as plain Python values, which outlive the struct."""
        fields = {name: getattr(self, name) for name in _kinds_of(type(self))}
        for name, length in self.lengths.items():
            count = fields.pop(length)
            fields[name] = fields[name][:count] if fields[name] else []
        return {
            name: each if type(each) in _PLAIN else _plain(each) for name, each in fields.items()
        }


@functools.cache
def _kinds_of(struct: Any) -> dict[str, Any]:
    return dict(struct._fields_)


def _plain(value: Any) -> Any:
    if isinstance(value, Enum):
        return value.names[value.value]
    if isinstance(value, Struct):
        return value.unpack()
    if isinstance(value, list | ctypes.Array):
        return [_plain(each) for each in value]
    return value.decode() if isinstance(value, bytes) else value


_ERRORS: dict[str, type[Exception]] = {
    "invalid": ValueError,
    "no_memory": MemoryError,
    "too_large": TooLargeError,
    "overflow": OverflowError,
    "infeasible": InfeasibleError,
    "cancelled": RuntimeError,  # a Run raises what cancelled it instead
    "not_solved": NotSolvedError,
    "io": OSError,
    "uncertified": UncertifiedError,
}


class hpgc_status(Enum):
    prefix = "HPGC_"
    names = ("ok", *_ERRORS)


def _raise_failure(status: Any, *_: Any) -> Any:
    if status.value:
        raise _ERRORS[status.names[status.value]](_error_message().decode(errors="replace"))


def declare(name: str, *arguments: Any, result: Any = hpgc_status) -> Callable[..., Any]:
    """A function of the library. One that returns a status raises an exception if it fails.

    A struct among `arguments` stands for a pointer to it.
    """
    function = library[name]
    function.restype = result
    function.argtypes = [
        ctypes.POINTER(kind) if issubclass(kind, Struct) else kind for kind in arguments
    ]
    if result is hpgc_status:
        function.errcheck = _raise_failure
    signatures[name] = (result, *function.argtypes)
    return function


_error_message = declare("hpgc_error_message", result=ctypes.c_char_p)
version: str = declare("hpgc_version", result=ctypes.c_char_p)().decode()
