"""Compiled kernels on disk, each named by everything that was compiled into it."""

import hashlib
import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, get_args

import numpy as np
from numba.core import caching, config
from numba.core.runtime import rtsys

from treebanks.support.version import __version__

_LIBRARIES = {"numpy", "numba", "llvmlite", *sys.stdlib_module_names}
_texts: dict[str, tuple[object, bytes]] = {}  # by file: which import of it, and its hash then


# Of each kernel that this process has used: the folder that keeps it, or None if none could.
folders: dict["KernelCache", Path | None] = {}


class _Installed(caching.UserProvidedCacheLocator):
    """The first choice of folder, even if it is read-only. numba reads only where it can write."""

    def __init__(self, function: Callable[..., Any], file: str) -> None:
        super().__init__(function, file)
        if not config.CACHE_DIR:
            self._cache_path = str(Path(file).with_name("__pycache__"))

    @classmethod
    def from_function(cls, function: Callable[..., Any], file: str) -> "_Installed":
        return cls(function, file)


class _Storage(caching.CompileResultCacheImpl):
    _locator_classes = (*caching.CacheImpl._locator_classes, _Installed)


class KernelCache(caching.FunctionCache):
    """numba's own misses an edit to a helper or a constant in another file."""

    _impl_class = _Storage

    def __init__(self, function: Callable[..., Any], compiled_by: list[Callable[..., Any]]) -> None:
        super().__init__(function)
        del self._cache_file  # named at the first call, when all the helpers are defined
        self._compiled_by = compiled_by
        module = Path(function.__code__.co_filename).stem
        self._prefix = f"{module}.{function.__name__}.{sys.implementation.cache_tag}-"

    @cached_property
    def _stem(self) -> str:
        parts = [__version__.encode(), *map(_text_hash, self._compiled_by)]
        parts += _ingredients(self._py_func, set())
        return self._prefix + hashlib.sha256(b"\0".join(parts)).hexdigest()[:16]

    @cached_property
    def _cache_file(self) -> Any:
        return caching.IndexDataCacheFile(self.cache_path, self._stem, None)

    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba's own imports its whole compiler, and SciPy with it, just to load compiled code.
        rtsys.initialize(context)
        key, function = self._index_key(signature, context.codegen()), self._py_func
        installed = _Installed(function, function.__code__.co_filename).get_cache_path()
        for folder in dict.fromkeys([installed, self.cache_path]):
            with suppress(OSError):
                if stored := caching.IndexDataCacheFile(folder, self._stem, None).load(key):
                    folders.setdefault(self, Path(folder))
                    return self._impl.rebuild(context, stored)
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        folders[self] = None
        with suppress(OSError):  # on a full or read-only disk, only the cache is lost
            self._save_overload(signature, compiled)
            folders[self] = Path(self.cache_path)
            for file in Path(self.cache_path).glob(f"{self._prefix}*"):
                if not file.name.startswith(self._stem):
                    file.unlink()


def note_sources(function: Callable[..., Any]) -> None:
    """Hash its file and its helpers' at import, as they may be edited before the first call."""
    for each in map(_our_function, [function, *_named_by(function)]):
        if each is not None:
            _text_hash(each)


def _text_hash(function: Callable[..., Any]) -> bytes:
    file, spec = function.__code__.co_filename, function.__globals__.get("__spec__")
    if file not in _texts or _texts[file][0] is not spec:
        _texts[file] = spec, hashlib.sha256(Path(file).read_bytes()).digest()
    return _texts[file][1]


def _ingredients(item: Any, seen: set[Any]) -> Iterator[bytes]:
    """The files of the functions that it reaches, their constants, and their tuples' fields."""
    inner: Any = get_args(item)
    if isinstance(item, int | float | str | bytes | np.generic):
        yield repr(item).encode()
    elif isinstance(item, np.ndarray):
        yield f"{item.dtype}{item.shape}".encode() + item.tobytes()
    elif isinstance(item, tuple):
        inner = item
    elif isinstance(item, type):
        yield f"{item.__module__}.{item.__name__}{getattr(item, '_fields', '')}".encode()
        inner = inspect.get_annotations(item).values()
    elif (function := _our_function(item)) is not None and function not in seen:
        seen.add(function)
        yield _text_hash(function)
        inner = [*_named_by(function), *function.__annotations__.values(), function.__defaults__]
    for each in inner:
        yield from _ingredients(each, seen)


def _our_function(item: Any) -> FunctionType | None:
    """The function under a kernel, helper or intrinsic, unless it is a library's."""
    function = getattr(item, "__wrapped__", item) if callable(item) else None
    if not isinstance(function, FunctionType):
        return None
    return None if str(function.__module__).split(".")[0] in _LIBRARIES else function


def _named_by(function: Callable[..., Any]) -> list[Any]:
    """The globals that its code names, and the members that it names of modules among them."""
    names = list(_names(function.__code__))
    found = [function.__globals__[name] for name in names if name in function.__globals__]
    modules = [m for m in found if isinstance(m, ModuleType) and m.__name__ not in _LIBRARIES]
    return found + [vars(m)[name] for m in modules for name in names if name in vars(m)]


def _names(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names(constant)
