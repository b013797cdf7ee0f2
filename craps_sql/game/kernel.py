"""One source, run two ways.

A kernel is a plain Python function over the dataclasses of `state.py`. Small jobs call it as it is.
For big jobs `compiled.py` hands the same function to Numba, and `pack` turns each dataclass into a
NumPy record with the same field names.
"""

from collections.abc import Callable, Sequence
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Annotated, Any, TypeVar, cast, get_args, get_origin

import numpy as np

F = TypeVar("F", bound=Callable[..., Any])
T = TypeVar("T")

# Unsigned, so that compiled code need not allow for an index that counts from the end.
Index = Annotated[int, np.uint16]

KERNELS: dict[Callable[..., Any], bool] = {}  # and whether to inline each


def kernel(function: F) -> F:
    """Marks a function that compiled code may call."""
    KERNELS[function] = True
    return function


def rare_kernel(function: F) -> F:
    """Marks a kernel that most rolls never reach, to be kept out of the hot loop."""
    KERNELS[function] = False
    return function


def runner(function: F, compiled: bool) -> F:
    """A kernel as it is, or compiled to take packed arguments."""
    if not compiled:
        return function
    from craps_sql.game.compiled import compile_kernel

    return cast(F, compile_kernel(function))


def lowest_bit(bits: int) -> int:
    """The position of the lowest bit that is set. One instruction when compiled."""
    return (bits & -bits).bit_length() - 1


def divide(dividend: int, divisor: int) -> int:
    """`//` for numbers that are never negative. One instruction when compiled."""
    return dividend // divisor


def unsigned(index: int) -> int:
    """Promises compiled code that an index does not count from the end."""
    return index


def count_bits(bits: int) -> int:
    """One instruction when compiled."""
    return bits.bit_count()


@cache
def record_type(annotation: Any) -> np.dtype[Any]:
    """The NumPy type of a field. A list is annotated with its greatest length."""
    if get_origin(annotation) is Annotated:
        base, detail = get_args(annotation)
        if get_origin(base) is list:
            return np.dtype((record_type(get_args(base)[0]), (detail,)))
        return cast("np.dtype[Any]", np.dtype(detail))
    if is_dataclass(annotation):
        members = [(each.name, record_type(cast(Any, each.type))) for each in fields(annotation)]
        return np.dtype(members, align=True)
    return np.dtype(annotation if annotation in (bool, float) else np.int64)


def pack(items: Sequence[T]) -> Sequence[T]:
    """Dataclasses as an array of records, which answer to the same attributes."""
    records = np.zeros(len(items), record_type(type(items[0])))  # type: ignore[arg-type]
    _fill(records, items)
    return cast(Sequence[T], records.view((np.record, records.dtype)))


def packed(item: T) -> T:
    return pack([item])[0]


def _fill(target: np.ndarray[Any, Any], items: Sequence[Any]) -> None:
    if target.ndim > 1:
        for row, item in zip(target, items, strict=False):
            _fill(row, item)
    elif target.dtype.names:
        for name in target.dtype.names:
            _fill(target[name], [getattr(item, name) for item in items])
    else:
        target[: len(items)] = items
