"""The felt at one moment: the spots that the rules offer, and what lies on each."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from craps_sql.analysis.history.replay import Rolled
from craps_sql.game.house.book import Made
from craps_sql.game.house.layout import Layout
from craps_sql.game.house.rules import ALWAYS

CHIPS = (1, 5, 10, 25, 100, 500, 1000)  # in dollars; each has its colour


class Stake(NamedTuple):
    player: str
    bet: str  # as `BetState.name` gives it
    amount: Decimal
    off: bool = False

    @property
    def chip(self) -> int:
        """The largest that the amount takes."""
        return max((chip for chip in CHIPS if chip <= self.amount), default=CHIPS[0])


@dataclass(frozen=True)
class Place:
    """Where one bet lies."""

    bet: str
    kind: str
    number: int
    price: str  # if it has just one
    by_hand: bool  # or else only the dice bring a bet here
    stakes: list[Stake]


@dataclass(frozen=True)
class Felt:
    points: tuple[int, ...]
    point: int  # 0 while the puck is off
    faces: tuple[int, ...]  # of the last roll, if they are known
    total: int | None
    bar: int
    field: dict[int, str]  # its winning totals, with the price of those that pay extra
    places: dict[str, Place]  # by bet
    players: list[str]  # who have bets up


def felt_of(
    layout: Layout,
    point: int | None = 0,
    roll: tuple[int, int] | int | None = None,
    stakes: Iterable[tuple[str, str, Decimal, bool]] = (),
) -> Felt:
    """`roll` is the last one's faces, or its total alone. Each of `stakes` is as a `Stake`."""
    point, rules, lying = point or 0, layout.rules, defaultdict(list)
    for stake in (up := [Stake(*each) for each in stakes]):
        lying[stake.bet].append(stake)
    places = {}
    for slot, bet in layout.bets.items():
        if bet.kind.on_the_point and slot != layout.slot(bet.name, point):
            continue
        by_hand = bet.kind.on_the_point or layout.book.spots[slot].made != Made.BY_TRAVEL
        awaits_point = bet.kind.on_the_point and bet.kind.behind and not point
        price = "" if awaits_point else one_price(layout, slot)
        places[bet.name] = Place(
            bet.name, bet.kind.name, bet.number, price, by_hand, lying[bet.name]
        )
    field = sorted(rules.pays.get("field", {}).items())
    faces = roll if isinstance(roll, tuple) else ()
    return Felt(
        *(rules.points, point, faces, sum(roll) if isinstance(roll, tuple) else roll, rules.bar),
        field={total: "" if price == 1 else ratio(price) for total, price in field},
        places=places,
        players=sorted({stake.player for stake in up}),
    )


def dice_of(roll: Rolled | None) -> tuple[int, int] | int | None:
    """As `felt_of` takes them."""
    if roll is None:
        return None
    return (roll.die1, roll.die2) if roll.die1 and roll.die2 else roll.total


@lru_cache(maxsize=2048)
def one_price(layout: Layout, slot: int) -> str:
    """Nothing for a bet that has several."""
    bet = layout.bets[slot]
    if listed := bet.pays.get(ALWAYS) or (bet.number and bet.pays.get(bet.number)):
        return ratio(listed)
    prices = {*bet.pays.values()} or layout.prices(slot)
    return ratio(prices.pop()) if len(prices) == 1 else ""


def ratio(price: Fraction) -> str:
    return f"{price.numerator} to {price.denominator}"
