"""Dataclasses as NumPy records with the same field names, which compiled kernels can take."""

from collections.abc import Sequence
from dataclasses import fields, is_dataclass
from functools import cache
from typing import Annotated, Any, cast, get_args, get_origin

import numpy as np

# Unsigned, so that compiled code need not allow for an index that counts from the end.
Index = Annotated[int, np.uint16]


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
        if hidden := [name for name, _ in members if hasattr(np.record, name)]:
            raise TypeError(f"from Python, a record's own {hidden[0]} would hide that field")
        return np.dtype(members, align=True)
    return np.dtype(annotation if annotation in (bool, float) else np.int64)


def pack(items: Any) -> Any:
    """Dataclasses as an array of records, which answer to the same attributes."""
    records = np.zeros(len(items), record_type(type(items[0])))  # type: ignore[arg-type]
    _fill(records, items)
    return records.view((np.record, records.dtype))


def _fill(target: np.ndarray[Any, Any], items: Sequence[Any]) -> None:
    if target.ndim > 1:
        for row, item in zip(target, items, strict=False):
            _fill(row, item)
    elif target.dtype.names:
        for name in target.dtype.names:
            _fill(target[name], [getattr(item, name) for item in items])
    else:
        target[: len(items)] = items
