"""The decorators that compile our kernels."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from typing import Any, cast

import numba
from numba.core import event
from numba.core.dispatcher import Dispatcher

from treebanks.kernels.boxing import SafeCompiler
from treebanks.kernels.cache import KernelCache, note_sources
from treebanks.support.progress import log

# Enough to vectorise float32 sums, without assuming that there are no infinities.
_OPTIONS = {"nogil": True, "fastmath": {"reassoc", "contract", "nsz"}, "error_model": "numpy"}
_INNER = _OPTIONS | {"no_cpython_wrapper": True, "no_cfunc_wrapper": True}


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first call, release the interpreter lock, and cache the code on disk."""
    compiled = _compiled(function, pipeline_class=SafeCompiler, **_OPTIONS)
    compiled._compile_for_args = partial(_compile_aside, compiled)
    with suppress(RuntimeError, OSError):  # no folder is writable: only the cache is lost
        compiled._cache = KernelCache(function, [kernel, SafeCompiler.__init__])
    return cast(Function, compiled)


def _compiled[Function: Callable[..., Any]](function: Function, **options: Any) -> Any:
    with suppress(OSError):  # with no source there is no cache either
        note_sources(function)
    return numba.njit(**options)(function)


def _compile_aside(compiled: Dispatcher, *arguments: Any) -> Any:
    """Compile or load on another thread, which Ctrl-C does not reach and leaves to finish.

    Raised in one of LLVM's callbacks, the interrupt would be lost, and the machine code with it.
    """
    work = partial(Dispatcher._compile_for_args, compiled, *arguments)
    main = threading.main_thread()
    if threading.current_thread() is not main or not main.is_alive():  # no pool starts at exit
        return work()
    pool = ThreadPoolExecutor(1)
    outcome = pool.submit(work)
    pool.shutdown(wait=False)
    return outcome.result()


def helper[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that only kernels call. It cannot allocate, and counts no references."""
    return cast(Function, _compiled(function, _nrt=False, forceinline=True, **_INNER))


def routine[Function: Callable[..., Any]](function: Function) -> Function:
    """Like `helper`, for a function that allocates."""
    return cast(Function, _compiled(function, **_INNER))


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
