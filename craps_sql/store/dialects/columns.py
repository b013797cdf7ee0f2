"""Rows held column by column, on their way into a table."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from datetime import datetime
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.int64]
NULL = -(2**62)


class Coded(NamedTuple):
    """Each code stands for one of `values`."""

    codes: NDArray[Any]
    values: Sequence[str | bool | None]


class Serial(NamedTuple):
    """Keys that `reserve_ids` gave."""

    ids: Numbers


Column = Numbers | Coded | Serial | int | datetime  # in numbers, NULL stands for itself


def null_unless(present: NDArray[Any], numbers: NDArray[Any]) -> Numbers:
    return np.where(present, numbers, NULL)


def sliced(columns: Mapping[str, Column], rows: slice) -> dict[str, Column]:
    def part(column: Column) -> Column:
        if isinstance(column, Serial):
            return Serial(column.ids[rows])
        if isinstance(column, Coded):
            return Coded(column.codes[rows], column.values)
        return column if isinstance(column, int | datetime) else column[rows]

    return {name: part(column) for name, column in columns.items()}


def as_rows(
    columns: Mapping[str, Column], count: int, stamp: Callable[[datetime], str] = str
) -> Iterator[tuple[Any, ...]]:
    """`stamp` writes a time as text."""
    lists: list[list[Any]] = []
    for column in columns.values():
        if isinstance(column, np.ndarray):
            values = column.tolist()
            if NULL in values:
                values = [None if number == NULL else number for number in values]
        elif isinstance(column, Coded):
            values = [*map(column.values.__getitem__, column.codes.tolist())]
        elif isinstance(column, Serial):
            values = column.ids.tolist()
        else:
            values = [column if isinstance(column, int) else stamp(column)] * count
        lists.append(values)
    return zip(*lists, strict=True)
