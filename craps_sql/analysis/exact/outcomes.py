"""The chance of each way that a bet can be settled, from the tables that the engine plays."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import Any

from craps_sql.game.house.book import COLUMNS, Effect, Made, Result
from craps_sql.game.house.layout import Layout

Chances = Sequence[Any]  # of the 36 rolls: fractions, floats, or arrays for many dice at once
Rows = dict[Hashable, dict[Hashable, Any]]
_START, _ROLLS = "start", "rolls"


def is_long(layout: Layout, slot: int) -> bool:
    """Whether the bet has more states than one for each point."""
    return len(_states(layout, slot)) > 21 or layout.book.spots[slot].made == Made.NEW_SHOOTER


def outcomes(
    layout: Layout, slot: int, come_out: Chances, point_on: Chances
) -> tuple[list[tuple[Effect, Any]], Any]:
    """Each effect with its chance, and the mean number of rolls until there is one.

    Each (state, point) is a node of a Markov chain. Taking the nodes out one by one, and passing on
    what flowed through each, leaves the start leading straight to the effects.
    """
    rows = _chain(layout, slot, come_out, point_on)
    sources: dict[Hashable, set[Hashable]] = defaultdict(set)
    for node, row in rows.items():
        for target in row:
            sources[target].add(node)
    nodes = [node for node in rows if isinstance(node, tuple)]
    for node in sorted(nodes, key=lambda node: node[1] == 0):  # points first keeps fractions small
        row = rows.pop(node)
        leaves = 1 - row.pop(node, 0)
        for source in [each for each in sources[node] if each in rows]:
            flow = rows[source].pop(node) / leaves
            for target, weight in row.items():
                rows[source][target] = rows[source].get(target, 0) + flow * weight
                sources[target].add(source)
    ends = rows[_START]
    rolls = ends.pop(_ROLLS)
    return [(layout.book.effects[end], p) for end, p in ends.items() if isinstance(end, int)], rolls


def _states(layout: Layout, slot: int) -> list[int]:
    return [at for at, bet in enumerate(layout.states) if bet.kind is layout.bets[slot].kind]


def _chain(layout: Layout, slot: int, come_out: Chances, point_on: Chances) -> Rows:
    """For each node, where its 36 rolls lead: to another node or to the number of an effect."""
    book, spot, half = layout.book, layout.book.spots[slot], COLUMNS // 2
    fates = (book.fates[at * COLUMNS : (at + 1) * COLUMNS] for at in _states(layout, slot))
    differ = come_out is not point_on and come_out != point_on
    watches_puck = differ or any(each[:half] != each[half:] for each in fates)
    starts: dict[Hashable, Any] = {(spot.state, 0): sum(come_out)}
    if differ and spot.made == Made.POINT_ON:  # it is made as soon as a point has been set
        points = [layout.throw(0, roll).next_point for roll in range(len(come_out))]
        ways = [(point, chance) for point, chance in zip(points, come_out, strict=True) if point]
        starts = _added([((spot.state, point), p / sum(p for _, p in ways)) for point, p in ways])
    rows: Rows = {_START: starts}
    nodes: list[Any] = [*starts]
    for state, point in nodes:
        if (state, point) in rows:
            continue
        leads = []
        for roll, chance in enumerate(point_on if point else come_out):
            throw = layout.throw(point, roll)
            fate = book.fates[state * COLUMNS + throw.column]
            going_on = book.effects[fate].state if fate else state, throw.next_point * watches_puck
            leads.append((going_on if book.effects[fate].result == Result.OPEN else fate, chance))
        rows[state, point] = _added([*leads, (_ROLLS, 1)])
        nodes += [target for target in rows[state, point] if isinstance(target, tuple)]
    return rows


def _added(chances: Sequence[tuple[Hashable, Any]]) -> dict[Hashable, Any]:
    sums: dict[Hashable, Any] = {}
    for key, chance in chances:
        sums[key] = sums[key] + chance if key in sums else chance
    return sums
