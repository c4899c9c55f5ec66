"""numba's compiler, set up for short code with many branches that works on one dialogue at a time.

numba optimises each function and makes machine code for it, and does both again for every caller. Here that is left to
the stage, which saves much of the first run's wait.
"""

from typing import Any

import llvmlite.binding as llvm
from numba.core import config, types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Compiler, DefaultPassBuilder
from numba.core.compiler_machinery import register_pass
from numba.core.lowering import Lower
from numba.core.typed_passes import NativeLowering
from numba.core.types.containers import BaseTuple, UniTuple

from dialogue_gym.compiled.entries import add_entry


class _NoEngine:
    def set_env(self, name: str, environment: Any) -> None:
        """Only machine code has a place for the environment, and only code that makes Python objects reads it."""


class _StageLibrary(JITCodeLibrary):
    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        tuning = llvm.create_pipeline_tuning_options(3)
        # Loops run over the few slots or items of a turn, too few to repay the set-up of a vectorised loop.
        tuning.loop_vectorization = tuning.loop_interleaving = False
        tuning.loop_unrolling = tuning.slp_vectorization = True
        builder = llvm.create_pass_builder(self._codegen._tm, tuning)
        builder.getModulePassManager().run(self._final_module, builder)


class _KernelLibrary(_StageLibrary):
    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    @property
    def codegen(self) -> Any:
        return _NoEngine() if self._finalized else super().codegen


class _Lower(Lower):
    def lower_getitem(self, result: Any, expression: Any, array: Any, index: Any, signature: Any) -> Any:
        if self._is_tuple_in_memory(array):  # numba would jump by the index, which the processor cannot guess
            place = self.context.cast(self.builder, self.loadvar(index.name), self.typeof(index.name), types.intp)
            return self.builder.load(self.builder.gep(self.getvar(array.name), [place.type(0), place]))
        return super().lower_getitem(result, expression, array, index, _counting_from_the_front(signature))

    def lower_setitem(self, array: Any, index: Any, value: Any, signature: Any) -> Any:
        return super().lower_setitem(array, index, value, _counting_from_the_front(signature))

    def _is_tuple_in_memory(self, variable: Any) -> bool:
        kind, is_stored = self.typeof(variable.name), variable.name in self.varmap.keys() - self._blk_local_varmap
        return (
            isinstance(kind, UniTuple) and isinstance(kind.dtype, types.Array) and is_stored and not config.BOUNDSCHECK
        )

    def create_cpython_wrapper(self, release_gil: bool = False) -> None:
        super().create_cpython_wrapper(release_gil)
        add_entry(self.context, self.library, self.fndesc)


def _counting_from_the_front(signature: Any) -> Any:
    """With an unsigned index, numba does not test at each access whether the index counts from the end."""
    array, index, *rest = signature.args
    if not isinstance(array, types.Array):
        return signature
    if index == types.intp:
        index = types.uintp
    elif isinstance(index, BaseTuple) and all(isinstance(part, types.Integer) for part in index):
        index = UniTuple(types.uintp, len(index))
    return signature.replace(args=(array, index, *rest))


@register_pass(mutates_CFG=True, analysis_only=False)
class _Lowering(NativeLowering):
    _name = "dialogue_gym_lowering"
    lowering_class = _Lower


class StageCompiler(Compiler):
    """Compiles a stage, with all the kernels that it calls."""

    library_class = _StageLibrary

    def define_pipelines(self) -> list[Any]:
        pipeline = DefaultPassBuilder.define_nopython_pipeline(self.state)
        pipeline.passes = [(_Lowering if step is NativeLowering else step, name) for step, name in pipeline.passes]
        pipeline.finalize()
        return [pipeline]

    def compile_extra(self, function: Any) -> Any:
        self.state.library = self.library_class(self.state.targetctx.codegen(), function.__qualname__)
        self.state.library.enable_object_caching()
        return super().compile_extra(function)


class KernelCompiler(StageCompiler):
    """Compiles a kernel only to be linked into the stages that call it."""

    library_class = _KernelLibrary
