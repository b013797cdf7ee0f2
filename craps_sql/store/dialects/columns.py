"""Rows held column by column, on their way into a table."""

from collections.abc import Iterator, Mapping, Sequence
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


def as_rows(columns: Mapping[str, Column], count: int) -> Iterator[tuple[Any, ...]]:
    return zip(*(_as_list(column, count) for column in columns.values()), strict=True)


def _as_list(column: Column, count: int) -> Sequence[Any]:
    if isinstance(column, int | datetime):
        return [column] * count
    if isinstance(column, Serial):
        column = column.ids
    if isinstance(column, Coded):
        return [column.values[code] for code in column.codes.tolist()]
    return [None if number == NULL else number for number in column.tolist()]
