"""Each bet's exact chances, solved with fractions from the tables that the engine plays."""

import math
from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

from craps_sql.files.rules_file import OddsLike, RulesLike, at_table
from craps_sql.game.dice.codes import WITH_FACES
from craps_sql.game.house.bet_types import spell
from craps_sql.game.house.book import COLUMNS, Effect, Made, Result
from craps_sql.game.house.layout import Layout, layout_for
from craps_sql.game.house.money import Amount
from craps_sql.game.house.rules import Rules

_START, _ROLLS = "start", "rolls"


@dataclass(frozen=True)
class Edge:
    """For each unit risked, up-front vig included, on a bet that always works. Before rounding."""

    bet: str
    p_win: Fraction
    p_push: Fraction
    edge: Fraction
    edge_per_roll: Fraction
    mean_rolls: Fraction
    sd: float


@dataclass(frozen=True)
class Edges:
    rules: str
    rules_in_force: str
    bets: list[Edge]


def edges(
    rules: RulesLike = "casino",
    *,
    table_min: Amount | None = None,
    table_max: Amount | None = None,
    odds: OddsLike | None = None,
) -> Edges:
    layout = layout_for(at_table(rules, table_min, table_max, odds))
    slots = [slot for slot in layout.bets if layout.book.spots[slot].made != Made.BY_TRAVEL]
    return Edges(
        layout.rules.name, layout.rules.describe(), [edge_of(layout, slot) for slot in slots]
    )


def edge_of(layout: Layout, slot: int) -> Edge:
    spot, bet = layout.book.spots[slot], layout.bets[slot]
    vig = Fraction(spot.vig_over, spot.vig_under)
    up_front = vig if layout.book.vig_up_front else 0
    chances, rolls = _solve(layout, spot.state)
    mean = square = Fraction(0)
    by_result: dict[int, Fraction] = defaultdict(Fraction)
    for effect, chance in chances:
        net = Fraction(effect.over, effect.under) - effect.loses
        net = (net - (vig if effect.wins else up_front)) / (1 + up_front)
        mean, square = mean + chance * net, square + chance * net**2
        by_result[effect.result] += chance
    return Edge(
        spell(bet.kind.name, bet.number),
        by_result[Result.WIN],
        by_result[Result.PUSH],
        -mean,
        -mean / rolls,
        rolls,
        math.sqrt(square - mean**2),
    )


def _solve(layout: Layout, first: int) -> tuple[list[tuple[Effect, Fraction]], Fraction]:
    """The chance of each way that a bet can be settled, and the mean number of rolls that takes.

    Each (state, point) is a node of a Markov chain. Taking the nodes out one by one, and passing on
    what flowed through each, leaves the start leading straight to the effects.
    """
    rows = _chain(layout, first)
    sources: dict[Hashable, set[Hashable]] = defaultdict(set)
    for node, row in rows.items():
        for target in row:
            sources[target].add(node)
    nodes = [node for node in rows if isinstance(node, tuple)]
    for node in sorted(nodes, key=lambda node: node[1] == 0):  # points first keeps fractions small
        row = rows.pop(node)
        leaves = 1 - row.pop(node, Fraction(0))
        for source in [each for each in sources[node] if each in rows]:
            flow = rows[source].pop(node) / leaves
            for target, weight in row.items():
                rows[source][target] = rows[source].get(target, 0) + flow * weight
                sources[target].add(source)
    ends = rows[_START]
    rolls = ends.pop(_ROLLS)
    return [(layout.book.effects[end], p) for end, p in ends.items() if isinstance(end, int)], rolls


def _chain(layout: Layout, first: int) -> dict[Hashable, dict[Hashable, Fraction]]:
    """For each node, where its 36 rolls lead: to another node or to the number of an effect."""
    book, half = layout.book, COLUMNS // 2
    kind = layout.states[first].kind
    starts = (state * COLUMNS for state, bet in enumerate(layout.states) if bet.kind is kind)
    fates = (book.fates[start : start + COLUMNS] for start in starts)
    watches_puck = any(each[:half] != each[half:] for each in fates)
    rows: dict[Hashable, dict[Hashable, Fraction]] = {_START: {(first, 0): Fraction(1)}}
    nodes = [(first, 0)]
    for state, point in nodes:
        if (state, point) in rows:
            continue
        ways: Counter[Hashable] = Counter()
        for roll in range(WITH_FACES):
            throw = layout.throw(point, roll)
            fate = book.fates[state * COLUMNS + throw.column]
            going_on = book.effects[fate].state if fate else state, throw.next_point * watches_puck
            ways[going_on if book.effects[fate].result == Result.OPEN else fate] += 1
        nodes += [target for target in ways if isinstance(target, tuple)]
        rows[state, point] = {target: Fraction(count, 36) for target, count in ways.items()}
        rows[state, point][_ROLLS] = Fraction(1)
    return rows


@lru_cache(maxsize=16)
def favours_the_player(rules: Rules) -> bool:
    return any(bet.edge < 0 for bet in edges(rules).bets)
