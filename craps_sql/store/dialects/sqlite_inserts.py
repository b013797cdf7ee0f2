"""Inserting rows as fast as SQLite can take them."""

import math
import sqlite3
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime
from functools import cache

import numpy as np

from craps_sql.store.dialects.columns import NULL, Coded, Column, Numbers, Serial, as_rows, sliced

_PARAMETERS_PER_STATEMENT = 999  # the most that every version takes


def insert(raw: sqlite3.Connection, table: str, columns: Mapping[str, Column], count: int) -> None:
    """Of many rows, the first goes in plainly, with its key, and SQLite counts on from that."""
    if count < 64:
        raw.executemany(_plain_insert(table, *columns), as_rows(columns, count, _stamp))
        return
    insert(raw, table, sliced(columns, slice(1)), 1)
    names, columns, count = ", ".join(columns), sliced(columns, slice(1, None)), count - 1
    packed = _Packed([np.zeros(count, np.int64)])
    expressions = ", ".join(map(packed.expression, columns.values()))
    matrix = np.column_stack(packed.words)
    row = f"({','.join('?' * len(packed.words))})"
    per_statement = min(_PARAMETERS_PER_STATEMENT // len(packed.words), math.isqrt(count))
    whole = count - count % per_statement
    for part, size in (matrix[:whole], per_statement), (matrix[whole:], 1):
        # OR FAIL spares each statement a journal of its own; the transaction undoes any failure.
        raw.executemany(
            f"INSERT OR FAIL INTO {table} ({names})"
            f" SELECT {expressions} FROM (VALUES {','.join([row] * size)})",
            map(np.ndarray.tolist, part.reshape(-1, size * len(packed.words))),
        )


@cache
def _plain_insert(table: str, *names: str) -> str:
    return f"INSERT INTO {table} ({', '.join(names)}) VALUES ({', '.join('?' * len(names))})"


@dataclass
class _Packed:
    """Binding a value costs more than storing it, so a row goes in as the bits of a word or two."""

    words: list[Numbers]
    used: int = 0  # bits of the last word

    def expression(self, column: Column) -> str:
        """Packs a column, and returns the SQL that unpacks it."""
        if isinstance(column, Serial):
            return "NULL"  # SQLite gives the next key, which is the one reserved
        if isinstance(column, int):
            return str(column)
        if isinstance(column, datetime):
            return _literal(_stamp(column))
        if isinstance(column, Coded):
            uses = np.bincount(column.codes)
            *common, last = np.argsort(-uses)[: np.count_nonzero(uses)]
            cases = "".join(f" WHEN {code} THEN {_literal(column.values[code])}" for code in common)
            otherwise = _literal(column.values[last])
            if not common:
                return otherwise
            return f"CASE {self.expression(column.codes)}{cases} ELSE {otherwise} END"
        low, high = int(column.min()), int(column.max())
        if low == high:
            return _literal(low)
        if low == NULL:
            filled = np.where(column == NULL, high + 1, column)
            return f"NULLIF({self.expression(filled)}, {high + 1})"
        bits = (high - low).bit_length()
        if self.used + bits > 63:
            self.words.append(np.zeros_like(self.words[0]))
            self.used = 0
        self.words[-1] |= (column - low) << self.used
        shift = f" >> {self.used}" if self.used else ""
        self.used += bits
        return f"(column{len(self.words)}{shift} & {2**bits - 1})" + (f" + {low}" if low else "")


def _stamp(moment: datetime) -> str:
    """As CURRENT_TIMESTAMP writes it."""
    return moment.strftime("%Y-%m-%d %H:%M:%S")


def _literal(value: str | int | None) -> str:
    """Only the program's own words, such as bet types, come this way."""
    if isinstance(value, str):
        return "'" + value.replace("'", "''") + "'"
    return "NULL" if value is None or value == NULL else str(int(value))
