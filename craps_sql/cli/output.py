"""Results go to standard output; progress and messages go to standard error."""

import json
import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import fields, is_dataclass
from datetime import datetime
from decimal import Decimal
from fractions import Fraction
from typing import Any

import typer
from rich.cells import cell_len

from craps_sql.errors import printable
from craps_sql.game.money import show


def say(lines: Iterable[str]) -> None:
    """Prints lines as they come. A reader who stops listening, as `head` does, ends the command."""
    try:
        for line in lines:
            print(printable(line))
        sys.stdout.flush()
    except BrokenPipeError:
        silence()
        raise typer.Exit from None


def silence() -> None:
    """After a failed write, keeps Python from trying it again as it exits."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def note(message: str) -> None:
    print(printable(message), file=sys.stderr)


def say_json(result: object) -> None:
    say(json_lines(result))


def json_lines(result: object) -> list[str]:
    return to_json(result, indent=2).split("\n")


def to_json(result: object, indent: int | None = None) -> str:
    return json.dumps(result, default=plain, indent=indent, allow_nan=False)


def plain(value: Any) -> Any:
    """What stands for a value in JSON."""
    if is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in fields(value) if field.repr}
    if isinstance(value, Decimal):
        return float(value)
    if isinstance(value, datetime):
        return value.isoformat()
    if isinstance(value, Fraction):
        return str(value)
    raise TypeError(type(value))


def dollars(amount: Decimal | float, *, signed: bool = False) -> str:
    """With cents only if there are any: for a sentence."""
    return show(round(amount * 100), signed=signed)


def money(amount: Decimal | float, *, signed: bool = False) -> str:
    """Always with cents: for a column."""
    shown = dollars(amount, signed=signed)
    return shown if "." in shown else shown + ".00"


def percent(share: float | Fraction | None, places: int = 2) -> str:
    return "-" if share is None else f"{float(share) + 0:.{places}%}"


def table(rows: Sequence[Sequence[str]], align: str = "<") -> Iterator[str]:
    """Columns aligned as `align` says with < and >. Those it does not reach go to the right."""
    widths = [max(map(cell_len, column)) for column in zip(*rows, strict=True)]
    for row in rows:
        cells = []
        for cell, width, side in zip(row, widths, align.ljust(len(row), ">"), strict=True):
            padding = " " * (width - cell_len(cell))
            cells.append(cell + padding if side == "<" else padding + cell)
        yield "   ".join(cells).rstrip()


def origin(rules: str, rng: str | None, seed: int | None) -> list[str]:
    """The lines by which every result names its rules and its seed."""
    return [f"Rules: {rules}", "Dice:  as supplied" if seed is None else f"Seed:  {seed} ({rng})"]
