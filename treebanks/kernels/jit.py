"""The decorators that compile our kernels."""

import threading
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cached_property, partial
from typing import Any, cast

from numba.core import event, types
from numba.core.registry import CPUDispatcher

from treebanks.kernels.boxing import use_safe_boxing
from treebanks.kernels.cache import KernelCache, note_sources
from treebanks.kernels.linking import HelperCompiler, KernelCompiler
from treebanks.support.progress import log

_OPTIONS = {
    "nopython": True,
    "nogil": True,
    # Enough to vectorise float32 sums, without assuming that there are no infinities.
    "fastmath": {"reassoc", "contract", "nsz"},
    "error_model": "numpy",
    "no_cfunc_wrapper": True,
}


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first call, release the interpreter lock, and cache the code on disk."""
    compiled = _Kernel(function, targetoptions=_OPTIONS, pipeline_class=KernelCompiler)
    with suppress(OSError):  # with no source there is no cache
        note_sources(function)
        compiled._cache = KernelCache(function, [kernel, use_safe_boxing, KernelCompiler.__init__])
    return cast(Function, compiled)


class _Kernel(CPUDispatcher):
    @cached_property
    def _routine(self) -> Any:
        return routine(self.py_func)

    @property
    def _numba_type_(self) -> Any:
        """What another kernel calls in its place."""
        return self._routine._numba_type_

    def _compilation_chain_init_hook(self) -> None:
        """numba's scans every installed package for extensions, even to load from the cache."""

    def _compile_for_args(self, *arguments: Any) -> Any:
        """Compile or load on another thread, which Ctrl-C does not reach and leaves to finish.

        Raised in one of LLVM's callbacks, the interrupt would be lost, and the machine code too.
        """
        work = partial(super()._compile_for_args, *arguments)
        main = threading.main_thread()
        if threading.current_thread() is not main or not main.is_alive():  # no pool starts at exit
            return work()
        pool = ThreadPoolExecutor(1)
        outcome = pool.submit(work)
        pool.shutdown(wait=False)
        return outcome.result()


def helper[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile a function that only kernels call. It cannot allocate, and counts no references."""
    return _inner(function, _nrt=False, forceinline=True)


def routine[Function: Callable[..., Any]](function: Function) -> Function:
    """Like `helper`, for a function that allocates."""
    return _inner(function)


def _inner[Function: Callable[..., Any]](function: Function, **options: Any) -> Function:
    with suppress(OSError):
        note_sources(function)
    options |= _OPTIONS | {"no_cpython_wrapper": True}
    compiled = _Helper(function, targetoptions=options, pipeline_class=HelperCompiler)
    return cast(Function, compiled)


class _Helper(CPUDispatcher):
    def get_call_template(self, arguments: Any, keywords: Any) -> Any:
        """numba would compile it anew for each constant that it is called with."""
        return super().get_call_template(tuple(map(types.unliteral, arguments)), keywords)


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
