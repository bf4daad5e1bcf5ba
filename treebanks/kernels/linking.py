"""Optimising each kernel once, as a whole.

numba optimises every function and makes machine code of it, and then again inside each of its
callers. It also stores all of that with the kernel, in case it is to be inlined in its turn. We
keep a helper as plain LLVM code until a kernel links it, and store only the kernel's machine code.
"""

from typing import Any

from llvmlite import binding as llvm
from llvmlite import ir
from numba import _dynfunc
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler

from treebanks.kernels.boxing import use_safe_boxing

_WRAPPER = "_ZN7cpython"  # begins the name of the function that Python calls
_COUNTERS = ("NRT_incref", "NRT_decref")  # which numba's pruning of references looks for


class _Part(JITCodeLibrary):
    """A function's code as numba wrote it. It cannot run until a kernel has linked it."""

    def add_llvm_module(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout
        self._final_module.link_in(module)

    def finalize(self) -> None:
        self._finalized = True


class _Whole(_Part):
    """A kernel and all that it calls."""

    def add_ir_module(self, module: ir.Module) -> None:
        for function in module.functions:
            if function.name.startswith(_WRAPPER):  # long, and run once a call
                function.attributes.add("noinline")
                function.attributes.add("optnone")
        super().add_ir_module(module)

    def finalize(self) -> None:
        self._codegen._check_llvm_bugs()
        module = self._final_module
        own = {item.name for item in (*module.functions, *module.global_variables)}
        own = {name for name in own if name.startswith((_WRAPPER, "_ZN08NumbaEnv"))}
        for library in _linked(self, {}):
            part = library._final_module if isinstance(library, _Part) else None
            module.link_in(part or library._get_module_for_linking(), preserve=True)
        for item in (*module.functions, *module.global_variables):
            if not item.is_declaration and item.name not in (*own, *_COUNTERS):
                item.linkage = "internal"  # so it is dropped once it is inlined
        self._optimize_final_module()
        module.verify()
        self._finalize_final_module()
        self._exported = [name for name in own if name.startswith(_WRAPPER)]

    def _optimize_final_module(self) -> None:
        passes, builder = self._codegen._module_pass_manager()
        # First drop the counting of references where we can: in a loop, it stops the vectoriser.
        early = llvm.create_new_module_pass_manager()
        early.add_always_inliner_pass()
        early.add_sroa_pass()
        early.add_instruction_combine_pass()
        early.add_simplify_cfg_pass()
        early.add_refprune_pass()
        early.run(self._final_module, self._codegen._pass_builder())
        passes.run(self._final_module, builder)

    def _get_module_for_linking(self) -> Any:
        """What the cache keeps beside the machine code: only the names to be found in that."""
        stubs = (f'define void @"{name}"() {{ ret void }}' for name in self._exported)
        return llvm.parse_assembly("\n".join(stubs))


def _linked(library: Any, found: dict[Any, None]) -> dict[Any, None]:
    """The libraries that it needs, in a fixed order. numba's own have linked theirs."""
    for other in library._linking_libraries:
        if other not in found:
            found[other] = None
            if isinstance(other, _Part):
                _linked(other, found)
    return found


class HelperCompiler(Compiler):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        context = self.state.targetctx  # this compilation's own copy, so no other code is affected
        self.state.library = _Part(context.codegen(), "helper")
        context.get_executable = _no_executable


def _no_executable(library: Any, description: Any, environment: Any) -> Any:
    """numba knows a compiled function by this object, which is never called."""
    return _dynfunc.make_function(description.lookup_module(), "helper", "", 0, environment)


class KernelCompiler(Compiler):
    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.state.library = _Whole(self.state.targetctx.codegen(), "kernel")
        self.state.library.enable_object_caching()
        use_safe_boxing(self.state.targetctx)
