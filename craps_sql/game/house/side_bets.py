"""The side bets, defined as in `bets.py`. Their progress is a count, or a set of bits."""

from collections.abc import Callable
from functools import partial

from craps_sql.game.house.bet_types import LOSE, Advance, BetState, Fate, Roll, defines, either_side
from craps_sql.game.house.book import Made
from craps_sql.game.house.rules import ALWAYS

side_bet = partial(defines, contract=True, prop=True)


def to_one(first: int, *prices: int) -> dict[int, str]:
    """A pay table by count, from `first` on."""
    return {count: f"{price}:1" for count, price in enumerate(prices, first)}


def earned(bet: BetState, count: int) -> Fate:
    """The price of the highest count that was reached."""
    reached = [each for each in bet.pays if each <= count]
    return bet.pays[max(reached)] if reached else LOSE


def counted(bet: BetState, count: int, progress: int) -> Fate:
    """The top of the table is paid at once."""
    return earned(bet, count) if count >= max(bet.pays) else Advance(progress)


@side_bet("fire", Made.NEW_SHOOTER, to_one(4, 24, 249, 999))
def fire(bet: BetState, roll: Roll) -> Fate:
    if not roll.decides_point:
        return None
    if roll.total == 7:
        return earned(bet, bet.progress.bit_count())
    made = bet.progress | 1 << roll.total
    return counted(bet, made.bit_count(), made)


@side_bet("sharp shooter", Made.NEW_SHOOTER, to_one(3, 5, 9, 19, 29, 49, 99, 199, 299))
def sharp_shooter(bet: BetState, roll: Roll) -> Fate:
    if not roll.decides_point:
        return None
    made = bet.progress + 1
    return earned(bet, bet.progress) if roll.total == 7 else counted(bet, made, made)


@side_bet("ride the line", Made.NEW_SHOOTER, to_one(3, 1, 2, 4, 6, 12, 20, 30, 40, 75))
def ride_the_line(bet: BetState, roll: Roll) -> Fate:
    """Its progress is twice the pass line's wins, plus one while a point is on."""
    wins, point_on = divmod(bet.progress, 2)
    if point_on and not roll.decides_point:
        return None
    if point_on and roll.total == 7:
        return earned(bet, wins)
    if not point_on and roll.total in bet.rules.points:
        return Advance(bet.progress + 1)
    return counted(bet, wins + 1, 2 * wins + 2) if point_on or roll.total in (7, 11) else None


@side_bet("different doubles", Made.AFTER_SEVEN, to_one(3, 4, 8, 15, 100), needs_faces=True)
def different_doubles(bet: BetState, roll: Roll) -> Fate:
    if roll.total == 7:
        return earned(bet, bet.progress.bit_count())
    seen = bet.progress | (roll.low == roll.high) << roll.low
    return counted(bet, seen.bit_count(), seen)


@side_bet("muggsy's corner", Made.COME_OUT, to_one(1, 2, 3))
def muggsys_corner(bet: BetState, roll: Roll) -> Fate:
    """Paid by the roll on which the 7 comes: the come-out, or the one after a point is set."""
    if roll.total == 7:
        return bet.pays[bet.progress + 1]
    return Advance(1) if not bet.progress and roll.total in bet.rules.points else LOSE


def each_of(*totals: int, hard: bool = False) -> Callable[[BetState, Roll], Fate]:
    wanted = sum(1 << total for total in totals)

    def decide(bet: BetState, roll: Roll) -> Fate:
        if roll.total == 7:
            return LOSE
        seen = (bet.progress | (roll.low == roll.high or not hard) << roll.total) & wanted
        return bet.price if seen == wanted else Advance(seen)

    return decide


SMALL, TALL = (2, 3, 4, 5, 6), (8, 9, 10, 11, 12)
side_bet("small", Made.AFTER_SEVEN, {ALWAYS: "30:1"})(each_of(*SMALL))
side_bet("tall", Made.AFTER_SEVEN, {ALWAYS: "30:1"})(each_of(*TALL))
side_bet("all", Made.AFTER_SEVEN, {ALWAYS: "150:1"})(each_of(*SMALL, *TALL))
side_bet("hard all day", Made.AFTER_SEVEN, {ALWAYS: "164:1"}, needs_faces=True)(
    each_of(4, 6, 8, 10, hard=True)
)


@side_bet(
    "repeater",
    Made.AFTER_SEVEN,
    either_side({2: "39:1", 3: "49:1", 4: "64:1", 5: "79:1", 6: "89:1"}),
    numbers=SMALL + TALL,
)
def repeater(bet: BetState, roll: Roll) -> Fate:
    if roll.total != bet.number:
        return LOSE if roll.total == 7 else None
    needed = min(bet.number, 14 - bet.number)
    return bet.price if bet.progress + 1 == needed else Advance(bet.progress + 1)
