"""Handing a kernel's result to Python without running any Python code.

numba unpickles the class of each array or named tuple that it returns, and calls the tuple's
`__new__`. Both are Python code, so a Ctrl-C that came during the kernel is raised there. numba
does not look for that error, and follows the null pointer.
"""

from functools import partial
from typing import Any

from numba.core.pythonapi import PythonAPI


def use_safe_boxing(context: Any) -> None:
    context.get_python_api = partial(_Calls, context)


class _Calls(PythonAPI):
    def from_native_return(self, numba_type: Any, value: Any, constants: Any) -> Any:
        boxing = _Boxing(self.context, self.builder)
        boxing.constants = constants
        return boxing.from_native_value(numba_type, value, constants)


class _Boxing(PythonAPI):
    """Takes classes from the kernel's constants, which were unpickled when it was loaded."""

    constants: Any

    def serialize_object(self, item: Any) -> Any:
        return self.constants.read_const(self.constants.add_const(item))

    def unserialize(self, constant: Any) -> Any:
        self.incref(constant)
        return constant

    def call(self, named_tuple: Any, items: Any) -> Any:
        new = self.serialize_object(tuple.__new__)
        return self.call_function_objargs(new, [named_tuple, items])
