"""Hands the kernels to Numba. Only a big job imports this."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from pathlib import Path
from threading import Lock
from typing import Any

import numba
from numba import int64, uint64
from numba.core.cgutils import true_bit
from numba.extending import intrinsic, is_jitted

from craps_sql import cancelling
from craps_sql.game.jit import pipeline
from craps_sql.game.jit.kernel_cache import KernelCache
from craps_sql.game.jit.kernels import KERNELS, count_bits, divide, lowest_bit, unsigned

# A kernel that an earlier release compiled in another way is not loaded.
_METHOD = Path(pipeline.__file__).read_bytes()
_registered: set[Callable[..., Any]] = set()
_lock = Lock()


@intrinsic  # type: ignore[untyped-decorator]
def _trailing_zeros(_context: Any, bits: Any) -> Any:
    return int64(int64), lambda _c, builder, _s, args: builder.cttz(args[0], true_bit)


@intrinsic  # type: ignore[untyped-decorator]
def _population(_context: Any, bits: Any) -> Any:
    return int64(int64), lambda _c, builder, _s, args: builder.ctpop(args[0])


KERNELS[lowest_bit] = lambda bits: _trailing_zeros(bits), True
KERNELS[count_bits] = lambda bits: _population(bits), True
KERNELS[divide] = lambda a, b: int64(uint64(a) // uint64(b)), True
KERNELS[unsigned] = lambda index: uint64(index), True


def compile_kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    with _lock:
        for other in KERNELS.keys() - _registered:
            pipeline.register(other, *KERNELS[other])
            _registered.add(other)
        return _entry(function)


@cache
def _entry(function: Callable[..., Any]) -> Callable[..., Any]:
    def entry(*arguments: Any) -> Any:
        return function(*arguments)

    entry.__qualname__ = function.__name__
    compiled: Any = numba.njit(
        entry, nogil=True, pipeline_class=pipeline.EntryCompiler, **pipeline.OPTIONS
    )
    if not is_jitted(compiled):  # NUMBA_DISABLE_JIT is set
        return function
    with suppress(RuntimeError, OSError):  # there may be no folder where a cache can be written
        compiled._cache = KernelCache(entry, function, _METHOD)
    # Numba comes here only with types that it has not met, and lets in one thread at a time.
    compile_now = compiled.compile
    compiled.compile = lambda types: cancelling.in_background(partial(compile_now, types))
    return compiled  # type: ignore[no-any-return]
