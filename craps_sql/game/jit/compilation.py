"""Hands the kernels to Numba. Only a big job imports this."""

import logging
from collections.abc import Callable
from contextlib import suppress
from functools import cache, partial
from threading import Lock
from typing import Any

import numba
from numba import int64, uint64
from numba.core.cgutils import true_bit
from numba.extending import intrinsic, is_jitted, overload

from craps_sql import cancelling
from craps_sql.game.jit.kernel_cache import KernelCache
from craps_sql.game.jit.kernels import KERNELS, count_bits, divide, lowest_bit, unsigned

# Kernels allocate nothing and check their own divisors, so Numba need do neither for them.
_OPTIONS = {"_nrt": False, "error_model": "numpy"}
_overloaded: set[Callable[..., Any]] = set()
_lock = Lock()


def _overload(function: Callable[..., Any], source: Callable[..., Any], inline: bool) -> None:
    def when_compiling(*_: Any) -> Callable[..., Any]:
        _announce()
        return source

    options = {**_OPTIONS, "forceinline": inline}
    overload(function, jit_options=options, strict=False)(when_compiling)
    _overloaded.add(function)


@cache
def _announce() -> None:
    logging.getLogger("craps_sql").info(
        "Compiling the engine for this kind of job, just this once."
    )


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
        for other in KERNELS.keys() - _overloaded:
            _overload(other, *KERNELS[other])
        return _entry(function)


@cache
def _entry(function: Callable[..., Any]) -> Callable[..., Any]:
    def entry(*arguments: Any) -> Any:
        return function(*arguments)

    entry.__qualname__ = function.__name__
    compiled: Any = numba.njit(entry, nogil=True, **_OPTIONS)
    if not is_jitted(compiled):  # NUMBA_DISABLE_JIT is set
        return function
    with suppress(RuntimeError, OSError):  # there may be no folder where a cache can be written
        compiled._cache = KernelCache(entry, function, _OPTIONS)
    # Numba comes here only with types that it has not met, and lets in one thread at a time.
    compile_now = compiled.compile
    compiled.compile = lambda types: cancelling.in_background(partial(compile_now, types))
    return compiled  # type: ignore[no-any-return]
