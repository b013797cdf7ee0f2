"""What is stored, the edges of the bets and the built-in strategies, as text."""

from collections.abc import Iterator, Sequence

from craps_sql.analysis.exact.edges import Edges
from craps_sql.errors import plural
from craps_sql.game.strategy.script import Strategy
from craps_sql.present import text
from craps_sql.present.text import percent
from craps_sql.store.contents import Contents, StoredComparison, StoredSimulation


def contents_lines(contents: Contents) -> Iterator[str]:
    rows = []
    for s in contents.simulations:
        size = _size(s.rounds, "round") + ", unfinished" * bool(s.unfinished)
        about = (f"{s.name}: " if s.name else "") + _some(s.players)
        origin = _origin(s, "?" if s.rng else "supplied")
        rows.append((str(s.simulation_id), "simulation", *origin, size, about))
    for c in contents.comparisons:
        size = _size(c.trials, "trial") + ", partial" * bool(c.partial)
        rows.append(
            (str(c.comparison_id), "comparison", *_origin(c, "?"), size, _some(c.strategies))
        )
    if not rows:
        return iter(["Nothing is stored yet."])
    head = "ID", "Kind", "Made (UTC)", "Rules", "Seed", "Size", "About"
    return text.table([head, *sorted(rows, key=lambda row: int(row[0]))], "><<<><<")


def _origin(item: StoredSimulation | StoredComparison, no_seed: str) -> tuple[str, str, str]:
    made = f"{item.created_at:%Y-%m-%d %H:%M}" if item.created_at else "?"
    return made, item.rules or "?", no_seed if item.seed is None else str(item.seed)


def _size(count: int | None, noun: str) -> str:
    return f"? {noun}s" if count is None else plural(count, noun)


def _some(names: Sequence[str]) -> str:
    return ", ".join(names[:4]) + (f" and {len(names) - 4} more" if len(names) > 4 else "")


def edges_lines(result: Edges) -> list[str]:
    rows = [("Bet", "Wins", "House edge", "Exactly", "Edge per roll", "Standard deviation")]
    for each in result.bets:
        exactly = str(each.edge) if each.edge.denominator < 10**7 else "(see --json)"
        edge, per_roll = percent(each.edge, 3), percent(each.edge_per_roll, 3)
        rows.append((each.bet, percent(each.p_win, 3), edge, exactly, per_roll, f"{each.sd:.3f}"))
    return [f"Rules: {result.rules_in_force}", "", *text.table(rows)]


def strategies_lines(strategies: Sequence[Strategy]) -> Iterator[str]:
    return text.table([(each.name, each.description) for each in strategies], "<<")
