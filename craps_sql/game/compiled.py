"""Hands the kernels to Numba. Only a big job imports this."""

import logging
import pickle
import sys
from collections.abc import Callable
from contextlib import suppress
from enum import EnumType
from functools import cache, partial
from hashlib import sha256
from pathlib import Path
from threading import Lock
from types import CodeType, FunctionType, ModuleType
from typing import Any

import numba
import numpy as np
from numba import int64, uint64
from numba.core import serialize
from numba.core.caching import FunctionCache
from numba.core.cgutils import true_bit
from numba.extending import intrinsic, is_jitted, overload

from craps_sql import cancelling
from craps_sql.game import play
from craps_sql.game.kernel import KERNELS, count_bits, divide, lowest_bit, unsigned
from craps_sql.game.strategy import machine

# Kernels allocate nothing and check their own divisors, so Numba need do neither for them.
_OPTIONS = {"_nrt": False, "error_model": "numpy"}
_stand_ins: dict[Callable[..., Any], tuple[Callable[..., Any], dict[str, Any]]] = {}
_first_seen: dict[Callable[..., Any], str] = {}
_lock = Lock()


def _stand_in(function: Callable[..., Any], compiled: Callable[..., Any], inline: bool) -> None:
    """Has compiled code run `compiled` where the source calls `function`."""
    options = {**_OPTIONS, "forceinline": inline}
    _stand_ins[function] = compiled, options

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


def compile_kernel(function: Callable[..., Any]) -> Callable[..., Any]:
    with _lock:
        for other in KERNELS.keys() - _stand_ins.keys():
            _stand_in(other, other, KERNELS[other])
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
        compiled._cache = _Cache(entry, function)
    # Numba comes here only with types that it has not met, and lets in one thread at a time.
    compile_now = compiled.compile
    compiled.compile = lambda types: cancelling.in_background(partial(compile_now, types))
    return compiled  # type: ignore[no-any-return]


class _Cache(FunctionCache):  # type: ignore[misc]
    """A file for each compiled kernel, named for the code in memory and led by a checksum.

    Numba's own cache would miss an edit to another module, and raise at a broken file.
    """

    def __init__(self, entry: Callable[..., Any], function: Callable[..., Any]) -> None:
        super().__init__(entry)
        self.function = function
        self.prefix = f"{function.__name__}.{sys.implementation.cache_tag}"
        self.file: Path | None = None

    def load_overload(self, types: Any, context: Any) -> Any:
        """Numba calls this before each compile, and `save_overload` after it, under one lock."""
        context.refresh()
        self.file = None
        if code := _fingerprint(self.function):
            versions = numba.__version__, np.__version__, context.codegen().magic_tuple()
            name = f"{self.prefix}.{code}.{_digest([versions, *map(_layout, types)])}.nbc"
            self.file = Path(self.cache_path, name)
            with suppress(Exception):  # whatever is wrong with the file, compiling cures it
                stored = self.file.read_bytes()
                if stored[:32] == sha256(stored[32:]).digest():
                    return self._impl.rebuild(context, pickle.loads(stored[32:]))
        return None

    def save_overload(self, types: Any, result: Any) -> None:
        code = _fingerprint(self.function)
        if not (self.file and code and self._impl.check_cachable(result)):
            return
        data = serialize.dumps(self._impl.reduce(result))
        for old in self.file.parent.glob(f"{self.prefix}.*.nbc"):
            if old == self.file or code not in old.name:
                with suppress(OSError):
                    old.unlink()
        with suppress(OSError):
            self.file.parent.mkdir(parents=True, exist_ok=True)
            self.file.write_bytes(sha256(data).digest() + data)


def _digest(facts: object) -> str:
    return sha256(repr(facts).encode()).hexdigest()[:20]


def _layout(numba_type: Any) -> object:
    """The name of a named tuple's type leaves out the names of its fields."""
    if isinstance(numba_type, numba.types.BaseTuple):
        return getattr(numba_type, "fields", ()), [*map(_layout, numba_type.types)]
    return str(numba_type)


def _fingerprint(function: Callable[..., Any]) -> str | None:
    """Names all the code and constants that a kernel can reach, as this process has them.

    None if one has changed in memory, since Numba goes on using the parts that it compiled before.
    """
    reached, digests = [function], []

    def describe(value: Any, scope: dict[str, Any], names: tuple[str, ...] = ()) -> object:
        if isinstance(value, CodeType):
            names = value.co_names
            used = [describe(scope[name], {}, names) for name in names if name in scope]
            variables = value.co_varnames, value.co_argcount, value.co_flags
            return value.co_code, variables, names, describe(value.co_consts, scope), used
        if isinstance(value, ModuleType):
            ours = vars(value) if value.__name__.startswith("craps_sql") else {}
            return value.__name__, [describe(ours[n], {}, names) for n in names if n in ours]
        if isinstance(value, FunctionType):
            if value in _stand_ins and value not in reached:
                reached.append(value)
            return value.__module__, value.__qualname__
        if isinstance(value, numba.extending._Intrinsic):
            return describe(value.__wrapped__.__code__, globals())
        if isinstance(value, tuple):
            return getattr(value, "_fields", ()), [describe(each, scope) for each in value]
        if isinstance(value, EnumType):
            return repr(value.__members__)
        if isinstance(value, type) and issubclass(value, tuple):
            return getattr(value, "_fields", ()), getattr(value, "_field_defaults", {})
        if isinstance(value, np.ndarray):
            return value.dtype, value.shape, value.tobytes()
        return sorted(map(repr, value)) if isinstance(value, frozenset) else repr(value)

    for each in reached:
        source: Any
        source, options = _stand_ins.get(each, (each, {}))
        held = source.__defaults__, *(cell.cell_contents for cell in source.__closure__ or ())
        digests.append(_digest([options, describe((source.__code__, held), source.__globals__)]))
        if _first_seen.setdefault(each, digests[-1]) != digests[-1]:
            return None
    handing_over = _stand_in.__code__, _entry.__wrapped__.__code__
    return _digest([digests, describe(handing_over, {})])
