"""The options of a call, its progress, and the way out of it for an exception.

ctypes prints and drops an exception that leaves a callback. A `try` in the callback is not enough:
Python runs the handler of a pending signal on entering a function, before any `try` begins, and
that is just where Ctrl-C lands. So the progress callback is the `send` of a generator, which is
resumed inside its `try`.
"""

import signal
import threading
from collections.abc import Callable, Generator, Iterator
from contextlib import contextmanager
from ctypes import (
    CFUNCTYPE,
    POINTER,
    c_bool,
    c_char_p,
    c_double,
    c_int,
    c_size_t,
    c_void_p,
    py_object,
)
from types import GeneratorType
from typing import TYPE_CHECKING, Any, Literal, Protocol, TypedDict, get_args

from hpgc._library import Enum, Struct

if TYPE_CHECKING:
    from typing_extensions import Unpack
else:
    Unpack = list  # only type checkers look inside it, and Python 3.10 has none

__all__ = ["Options", "Run", "Unpack", "hpgc_options", "keeping_best"]

Scheduler = Literal["auto", "sweep", "hierarchical", "serial", "partitioned"]
Policy = Literal["stealing", "static", "levels"]
Simd = Literal["auto", "baseline", "avx2", "avx512"]


class Bar(Protocol):
    """A progress bar, such as tqdm's."""

    total: Any

    def update(self, n: Any, /) -> object: ...


class Options(TypedDict, total=False):
    """The keyword arguments of every call that solves.

    threads: at most this many; by default the CPUs that the process may use.
    progress: a tqdm bar, or a function of the fraction done and the stage's name. It is called on
        the calling thread about every 10 ms. An exception from it ends the call and is raised.
    memory_limit: bytes that the call may hold at once.
    verify: check the cut against the input with the cut-equals-flow certificate.
    scheduler: all give the same labels but "partitioned", which is approximate.
    pin, block, fan_in, policy, simd, measure_gap: as in hpgc/options.h.
    """

    threads: int | None
    progress: Bar | Callable[[float, str], object] | None
    memory_limit: int | None
    verify: bool
    scheduler: Scheduler
    pin: str
    block: int
    fan_in: int
    policy: Policy
    simd: Simd
    measure_gap: bool


class hpgc_scheduler(Enum):
    prefix = "HPGC_SCHEDULER_"
    names = get_args(Scheduler)


class hpgc_policy(Enum):
    prefix = "HPGC_POLICY_"
    names = get_args(Policy)


class hpgc_simd(Enum):
    prefix = "HPGC_SIMD_"
    names = get_args(Simd)


class hpgc_allocator(Struct):
    _fields_ = (
        ("allocate", CFUNCTYPE(c_void_p, c_void_p, c_size_t)),
        ("release", CFUNCTYPE(None, c_void_p, c_void_p)),
        ("context", c_void_p),
    )


class hpgc_progress(Struct):
    _fields_ = (("stage", c_char_p), ("fraction", c_double))


_ProgressCallback = CFUNCTYPE(c_bool, py_object, POINTER(hpgc_progress))
_RESUME = _ProgressCallback(GeneratorType.send)


class hpgc_options(Struct):
    _fields_ = (
        ("threads", c_int),
        ("pin", c_char_p),
        ("scheduler", hpgc_scheduler),
        ("block", c_int),
        ("fan_in", c_int),
        ("policy", hpgc_policy),
        ("simd", hpgc_simd),
        ("verify", c_bool),
        ("measure_gap", c_bool),
        ("memory_limit", c_size_t),
        ("allocator", hpgc_allocator),
        ("progress", _ProgressCallback),
        ("progress_context", py_object),
    )


def _filling(bar: Bar) -> Callable[[float, str], None]:
    """Moves a bar by whole steps, which add up to its total."""
    bar.total = bar.total or 100
    shown = 0

    def report(fraction: float, _stage: str) -> None:
        nonlocal shown
        steps = int(fraction * bar.total) - shown
        shown += steps
        bar.update(steps)

    return report


def _on_main_thread() -> bool:
    return threading.current_thread() is threading.main_thread()


@contextmanager
def keeping_best(best: Callable[[], object]) -> Iterator[None]:
    """Gives an exception that ends a search the search's result, if there is one."""
    try:
        yield
    except BaseException as error:
        if (found := best()) is not None:
            vars(error)["best_so_far"] = found
        raise


class Run:
    """Surrounds one call: `with Run(options) as run: function(..., run.options)`."""

    def __init__(self, options: Options) -> None:
        fields: dict[str, Any] = dict(options)
        if unknown := fields.keys() - Options.__optional_keys__:
            raise TypeError(f"unexpected keyword argument {min(unknown)!r}")
        progress = fields.pop("progress", None)
        self._report = _filling(progress) if hasattr(progress, "update") else progress
        self._errors: list[BaseException] = []
        self._handlers: dict[int, Any] = {}
        self.options = hpgc_options(**fields)

    def __enter__(self) -> "Run":
        self._watcher = self._watch()
        next(self._watcher)
        if self._report or _on_main_thread():  # where signals are handled
            self.options.progress = _RESUME
            self.options.progress_context = self._watcher
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        for number, handler in self._handlers.items():
            signal.signal(number, handler)
        self._watcher.close()
        if self._errors:
            error = self._errors.pop(0)
            raise error from error.__cause__
        if self._report and not failure:
            self._report(1.0, "done")

    def _watch(self) -> Generator[bool, Any, None]:
        while True:
            try:
                while True:
                    progress = yield bool(self._errors)
                    if self._report and not self._errors:
                        self._report(progress[0].fraction, progress[0].stage.decode())
            except GeneratorExit:
                return
            except BaseException as error:
                self._errors.append(error)

    def _guard(
        self, function: Callable[..., object], counts: bool = False
    ) -> Callable[..., object]:
        def guarded(*arguments: Any) -> object:
            try:
                result = None if self._errors else function(*arguments)
            except BaseException as error:
                self._errors.append(error)
            return not self._errors and (result if counts else True)

        return guarded

    def callback(self, kind: Any, function: Callable[..., object]) -> Any:
        """Another callback, of a CFUNCTYPE that returns nothing, whether to go on, or a count.

        A generator takes too few arguments to stand in for it, so while the run lasts the handlers
        of signals are guarded as well.
        """
        self.options.progress = _RESUME
        self.options.progress_context = self._watcher
        for number in signal.valid_signals() if _on_main_thread() else ():
            handler = signal.getsignal(number)
            if callable(handler) and number not in self._handlers:
                self._handlers[number] = handler
                signal.signal(number, self._guard(handler))
        return kind(self._guard(function, kind._restype_ is c_int))
