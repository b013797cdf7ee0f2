"""Hands the kernels to Numba. Only a big job imports this."""

from collections.abc import Callable
from functools import cache
from hashlib import sha256
from pathlib import Path
from threading import Lock
from typing import Any

import numba
from numba.core.cgutils import true_bit
from numba.extending import intrinsic, overload

from craps_sql.game import play
from craps_sql.game.kernel import KERNELS, count_bits, lowest_bit
from craps_sql.game.strategy import machine

# Kernels allocate nothing and check their own divisors, so Numba need do neither for them.
_OPTIONS = {"_nrt": False, "error_model": "numpy"}
_registered: set[Callable[..., Any]] = set()
_lock = Lock()


def _stand_in(function: Callable[..., Any], compiled: Callable[..., Any], inline: bool) -> None:
    """Has compiled code run `compiled` where the source calls `function`."""
    options = {**_OPTIONS, "forceinline": inline}
    overload(function, jit_options=options, strict=False)(lambda *_: compiled)


def _instruction(emit: Callable[[Any, Any], Any]) -> Callable[[int], Any]:
    def typed(_context: Any, bits: Any) -> Any:
        return numba.int64(numba.int64), lambda _c, builder, _s, args: emit(builder, args[0])

    instruction = intrinsic(typed)
    return lambda bits: instruction(bits)


_stand_in(lowest_bit, _instruction(lambda builder, bits: builder.cttz(bits, true_bit)), True)
_stand_in(count_bits, _instruction(lambda builder, bits: builder.ctpop(bits)), True)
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
