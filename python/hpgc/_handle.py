"""Objects that the library owns."""

import threading
import weakref
from collections.abc import Callable
from ctypes import byref, c_void_p
from typing import Any, NoReturn


class Handle:
    """Frees its object when collected, and lends it to one call at a time.

    Calls release the GIL and run callbacks, so nothing else would keep a second one out.
    """

    def __init__(self, create: Callable[..., Any], free: Callable[..., Any], *given: Any) -> None:
        self.lock = threading.RLock()  # hold it to make several calls as one
        self._pointer = c_void_p()
        self._busy = False
        create(*given, byref(self._pointer))
        # At exit a daemon thread may still be using it.
        weakref.finalize(self, free, self._pointer).atexit = False

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Calls `function` with the object first."""
        with self.lock:
            if self._busy:
                raise RuntimeError("a callback cannot use the object that called it")
            try:
                self._busy = True
                return function(self._pointer, *arguments)
            finally:
                self._busy = False

    def __reduce__(self) -> NoReturn:
        raise TypeError("an object that lives in the hpgc library cannot be pickled")
