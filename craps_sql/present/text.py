"""Figures and tables as text."""

from collections.abc import Iterator, Sequence
from decimal import Decimal
from fractions import Fraction

from rich.cells import cell_len

from craps_sql.game.house.money import show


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
