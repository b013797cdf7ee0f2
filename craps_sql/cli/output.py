"""Results go to standard output; progress and messages go to standard error."""

import json
import os
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import fields, is_dataclass
from datetime import datetime
from decimal import Decimal
from fractions import Fraction
from typing import TYPE_CHECKING, Any

import typer
from rich.cells import cell_len

from craps_sql.errors import ClusterError, CrapsError, StorageError, printable
from craps_sql.game.money import show

if TYPE_CHECKING:
    from craps_sql.pace import Pace, Progress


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


def plural(count: int, noun: str) -> str:
    return f"{count:,} {noun}" + "s" * (count != 1)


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


_interrupted = threading.Event()


def interrupt(*_: object) -> None:
    """Handles Ctrl-C, and remembers it, since a C library can swallow the exception."""
    _interrupted.set()
    raise KeyboardInterrupt


@contextmanager
def long_job(advice: str) -> Iterator["Pace"]:
    """Commits in batches, shows progress on a terminal, and says what is kept if cut short.

    `advice` may use the fields of `Progress`.
    """
    from craps_sql.pace import Pace

    latest: list[Progress] = []
    try:
        with ExitStack() as stack:
            bar = _Bar(stack)

            def progress(now: "Progress") -> None:
                if latest and sys.stderr.isatty():
                    bar.show(now)
                latest[:] = [now]
                if _interrupted.is_set():
                    raise KeyboardInterrupt

            yield Pace(commit=True, progress=progress)
    except KeyboardInterrupt:
        note(
            "Interrupted. "
            + (advice.format(**latest[0]._asdict()) if latest else "No batch had finished.")
        )
        raise
    except CrapsError as error:
        if not latest:
            raise
        if not isinstance(error, StorageError | ClusterError):  # going on would only fail again
            advice = "What came before is stored as id {item_id}."
        raise type(error)(f"{error}. {advice.format(**latest[0]._asdict())}") from None


class _Bar:
    """A progress bar that costs nothing until it is first shown."""

    def __init__(self, stack: ExitStack) -> None:
        self._stack = stack
        self._bar: Any = None

    def show(self, now: "Progress") -> None:
        if self._bar is None:
            from rich import console, progress

            columns = *progress.Progress.get_default_columns(), progress.MofNCompleteColumn()
            bar = progress.Progress(*columns, console=console.Console(stderr=True), transient=True)
            self._bar = self._stack.enter_context(bar)
            self._task = bar.add_task(now.unit, total=now.total)
        self._bar.update(self._task, completed=now.done)
