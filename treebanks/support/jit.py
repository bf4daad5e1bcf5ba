"""The decorators that compile our kernels."""

from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
from numba.core import caching, event
from numba.core.runtime import rtsys

from treebanks.support.progress import log

Function = TypeVar("Function", bound=Callable[..., Any])

# Enough to vectorise float32 sums, without assuming that there are no infinities.
_OPTIONS = {"nogil": True, "fastmath": {"reassoc", "contract", "nsz"}, "error_model": "numpy"}
_INNER = _OPTIONS | {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}


class _DiskCache(caching.FunctionCache):
    """numba's own imports its whole compiler, and SciPy with it, just to load compiled code."""

    def load_overload(self, signature: Any, context: Any) -> Any:
        rtsys.initialize(context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(signature, context)


def kernel(function: Function) -> Function:
    """Compile on first call, release the interpreter lock, and cache the code on disk."""
    return _cached(function, _OPTIONS)


def exact_kernel(function: Function) -> Function:
    """A kernel that rounds after every operation and keeps their order, as NumPy does."""
    return _cached(function, _OPTIONS | {"fastmath": False})


def _cached(function: Function, options: dict[str, Any]) -> Function:
    compiled = numba.njit(**options)(function)
    with suppress(RuntimeError, OSError):  # no folder is writable: only the cache is lost
        # numba checks only the text of this file, so an upgrade could leave it with old helpers.
        function.__qualname__ += f"_{Path(function.__code__.co_filename).stat().st_mtime:.0f}"
        compiled._cache = _DiskCache(function)
    return cast(Function, compiled)


def helper(function: Function) -> Function:
    """Compile a function that only kernels call. It cannot allocate, and counts no references."""
    return cast(Function, numba.njit(_nrt=False, forceinline=True, **_INNER)(function))


def routine(function: Function) -> Function:
    """Like `helper`, for a function that allocates."""
    return cast(Function, numba.njit(**_INNER)(function))


class _CompileNotice(event.Listener):
    """Explains the pause of a first run."""

    said = False

    def on_start(self, _: event.Event) -> None:
        if not self.said:
            self.said = True
            log.info("Compiling for this CPU; later runs start at once.")

    def on_end(self, _: event.Event) -> None:
        pass


event.register("numba:compile", _CompileNotice())
