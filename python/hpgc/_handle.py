"""Objects that the library owns."""

import threading
import weakref
from collections.abc import Callable
from ctypes import byref, c_void_p
from typing import Any, NoReturn


class Handle:
    """Frees its object when collected. `with handle as pointer` lends it to one call at a time.

    Calls release the GIL and run callbacks, so nothing else would keep a second one out.
    """

    def __init__(self, create: Callable[..., Any], free: Callable[..., Any], *given: Any) -> None:
        self._pointer = c_void_p()
        self._lock = threading.Lock()
        create(*given, byref(self._pointer))
        # At exit a daemon thread may still be using it.
        weakref.finalize(self, free, self._pointer).atexit = False

    def __enter__(self) -> c_void_p:
        if not self._lock.acquire(blocking=False):
            raise RuntimeError("the object is in use by another call")
        return self._pointer

    def __exit__(self, *_: object) -> None:
        self._lock.release()

    def __reduce__(self) -> NoReturn:
        raise TypeError("an object that lives in the hpgc library cannot be pickled")
