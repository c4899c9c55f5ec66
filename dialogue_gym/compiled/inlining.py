"""Kernels that are compiled into their callers."""

from dialogue_gym.compiled.jit import Function, kernel


def inlined(function: Function) -> Function:
    """A kernel for short work on arrays, where passing them would cost as much as the work."""
    compiled = kernel(function)
    getattr(compiled, "targetoptions", {})["forceinline"] = True  # a plain function with the JIT off
    return compiled
