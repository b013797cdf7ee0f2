"""Hands the kernels to Numba. Only a big job imports this."""

import logging
from collections.abc import Callable
from functools import cache
from hashlib import sha256
from pathlib import Path
from threading import Lock
from typing import Any

import numba
from numba import int64, uint64
from numba.core.cgutils import true_bit
from numba.extending import intrinsic, overload

from craps_sql.game import play
from craps_sql.game.kernel import KERNELS, count_bits, divide, lowest_bit, unsigned
from craps_sql.game.strategy import machine

# Kernels allocate nothing and check their own divisors, so Numba need do neither for them.
_OPTIONS = {"_nrt": False, "error_model": "numpy"}
_registered: set[Callable[..., Any]] = set()
_lock = Lock()


def _stand_in(function: Callable[..., Any], compiled: Callable[..., Any], inline: bool) -> None:
    """Has compiled code run `compiled` where the source calls `function`."""
    options = {**_OPTIONS, "forceinline": inline}

    def when_compiling(*_: Any) -> Callable[..., Any]:
        _announce()
        return compiled

    overload(function, jit_options=options, strict=False)(when_compiling)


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


_stand_in(lowest_bit, lambda bits: _trailing_zeros(bits), True)
_stand_in(count_bits, lambda bits: _population(bits), True)
_stand_in(divide, lambda a, b: int64(uint64(a) // uint64(b)), True)
_stand_in(unsigned, lambda index: uint64(index), True)
_stand_in(play.decide, machine.follow, True)


@cache
def _source_digest() -> str:
    game = Path(__file__).parent
    files = [*sorted(game.rglob("*.py")), game.parent / "limits.py"]
    return sha256(b"".join(file.read_bytes() for file in files)).hexdigest()


def compile_kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    with _lock:
        for other in KERNELS.keys() - _registered:
            _stand_in(other, other, KERNELS[other])
            _registered.add(other)
        return _entry(function)


@cache
def _entry(function: Callable[..., Any]) -> Callable[..., Any]:
    # Numba notices only edits to the file that holds the function. It does key its cache on what a
    # closure holds, so a digest of all the sources there keeps a stale kernel from ever loading.
    digest = _source_digest()

    def entry(*arguments: Any) -> Any:
        digest  # noqa: B018
        return function(*arguments)

    entry.__qualname__ = function.__name__
    try:
        compiled: Callable[..., Any] = numba.njit(entry, cache=True, nogil=True, **_OPTIONS)
    except RuntimeError:  # there is no folder where a cache can be written
        compiled = numba.njit(entry, nogil=True, **_OPTIONS)
    return compiled
