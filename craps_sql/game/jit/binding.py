"""Getting a kernel and its arguments ready, for plain Python or for Numba."""

from dataclasses import is_dataclass
from typing import Any, TypeVarTuple, cast

from craps_sql.game.jit.kernels import F
from craps_sql.game.jit.records import pack

Ts = TypeVarTuple("Ts")


def bind(function: F, compiled: bool, *state: *Ts) -> tuple[F, *Ts]:
    """The kernel and its state as they are, or compiled and as records. Use what comes back."""
    if not compiled:
        return function, *state
    from craps_sql.game.jit.compilation import compile_kernel

    records: Any = (pack([each])[0] if is_dataclass(each) else pack(each) for each in state)
    return cast("tuple[F, *Ts]", (compile_kernel(function), *records))
