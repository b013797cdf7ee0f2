"""What is stored, the edges of the bets and the built-in strategies, as text."""

import textwrap
from collections.abc import Iterator, Sequence

from craps_sql.analysis.exact.edges import Edges
from craps_sql.errors import plural, printable
from craps_sql.game.strategy.script import Strategy
from craps_sql.present import text
from craps_sql.present.text import percent
from craps_sql.store.contents import Contents, StoredComparison, StoredSimulation, StoredSweep

Stored = StoredSimulation | StoredComparison | StoredSweep


def contents_lines(contents: Contents) -> Iterator[str]:
    rows = []
    for s in contents.simulations:
        size = _size(s.rounds, "round") + ", unfinished" * bool(s.unfinished)
        seed = _seed(s, "seed ?" if s.rng else "supplied dice")
        rows.append(
            _row(s.simulation_id, "simulation", s, _some(s.players), size, s.rules or "?", seed)
        )
    for c in contents.comparisons:
        size = _size(c.trials, "trial") + ", partial" * bool(c.partial)
        about = size, c.rules or "?", _seed(c, "seed ?") + f"\n{c.terms or '?'}"
        rows.append(_row(c.comparison_id, "comparison", c, _some(c.strategies), *about))
    for w in contents.sweeps:
        size = _size(w.cells, "cell") + " planned, partial" * bool(w.partial)
        terms = (w.command or "Python functions").removeprefix("craps-sql sweep ")
        rows.append(
            _row(w.sweep_id, "sweep", w, textwrap.shorten(terms, 200, placeholder=" ..."), size)
        )
    if not rows:
        return iter(["Nothing is stored yet."])
    head = "ID", "Kind", "Made (UTC)", "About"
    return text.table([head, *sorted(rows, key=lambda row: int(row[0]))], "><<<")


def _row(item_id: int, kind: str, item: Stored, who: str, *facts: str) -> tuple[str, ...]:
    made = f"{item.created_at:%Y-%m-%d %H:%M}" if item.created_at else "?"
    name = printable(f"{item.name}: " * bool(item.name) + who)
    return str(item_id), kind, made, f"{name}\n{'; '.join(facts)}"


def _seed(item: Stored, otherwise: str) -> str:
    return otherwise if item.seed is None else f"seed {item.seed}"


def _size(count: int | None, noun: str) -> str:
    return f"? {noun}s" if count is None else plural(count, noun)


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:4]) + (f" and {len(names) - 4} more" if len(names) > 4 else "")


def edges_lines(result: Edges) -> list[str]:
    rows = [("Bet", "Wins", "House\nedge", "Exactly", "Edge\nper roll", "Standard\ndeviation")]
    for each in result.bets:
        exactly = str(each.edge) if each.edge.denominator < 10**7 else "(see --json)"
        edge, per_roll = percent(each.edge, 3), percent(each.edge_per_roll, 3)
        rows.append((each.bet, percent(each.p_win, 3), edge, exactly, per_roll, f"{each.sd:.3f}"))
    return [f"Rules: {result.rules_in_force}", "", *text.table(rows)]


def strategies_lines(strategies: Sequence[Strategy]) -> Iterator[str]:
    return text.table([(each.name, each.description) for each in strategies], "<<")
