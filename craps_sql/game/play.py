"""The order of play: each player takes a turn, then the dice roll."""

from collections.abc import Sequence

from craps_sql.game import engine
from craps_sql.game.dice import Rolls
from craps_sql.game.kernel import kernel, rare_kernel
from craps_sql.game.ledger import Ledger
from craps_sql.game.state import Book, Ending, Fault, Seat, Table, Wanted
from craps_sql.game.strategy import actions, machine
from craps_sql.game.strategy.function import FunctionPlan
from craps_sql.game.strategy.plan import EVER, Plan


def decide(book: Book, table: Table, seat: Seat, plan: Plan, ledger: Ledger | None) -> None:
    """Compiled code has only strategy files, and calls `machine.follow` in place of this."""
    if isinstance(plan, FunctionPlan):
        plan.call(table, seat, ledger)
    else:
        machine.follow(book, table, seat, plan, ledger)


@kernel
def take_turn(book: Book, table: Table, seat: Seat, plan: Plan, ledger: Ledger | None) -> None:
    """All that one player does between two rolls. Sets `seat.done` when no more will come."""
    stops, seat.wanted = seat.stops, Wanted.NOTHING
    at_limit = (table.rolls >= stops.rolls) | (table.rounds >= stops.rounds)
    at_limit |= table.shooters >= stops.shooters
    may_stop = at_limit | (seat.worth <= stops.floor) | (seat.worth >= stops.goal)
    if may_stop and seat.ending == Ending.PLAYING:
        _stop_if_due(book, table, seat, at_limit, ledger)
    decide(book, table, seat, plan, ledger)
    if seat.cash == seat.worth and (
        seat.ending != Ending.PLAYING or seat.wanted or seat.cash < book.table_min
    ):
        _end_if_over(book, table, seat, plan)


@rare_kernel
def _stop_if_due(
    book: Book, table: Table, seat: Seat, at_limit: bool, ledger: Ledger | None
) -> None:
    if actions.walk_away_money(book, seat) >= seat.stops.goal:
        actions.stop_betting(book, table, seat, Ending.GOAL, ledger)
    elif seat.worth <= seat.stops.floor:
        actions.stop_betting(book, table, seat, Ending.STOP_LOSS, ledger)
    elif at_limit:
        actions.stop_betting(book, table, seat, Ending.LIMIT, ledger)


@rare_kernel
def _end_if_over(book: Book, table: Table, seat: Seat, plan: Plan) -> None:
    """With nothing on the table, the money is final, and so is the ending if there is one."""
    if seat.worth >= seat.stops.goal:
        seat.ending = Ending.GOAL
    elif seat.stops.ruin and _cannot_go_on(book, table, seat, plan):
        seat.ending = Ending.RUIN if seat.worth < seat.start else Ending.STUCK
        if book.table_min <= seat.worth <= seat.stops.floor:  # by a bet that was played out
            seat.ending = Ending.STOP_LOSS
        seat.unusual = True
    seat.done |= seat.ending != Ending.PLAYING


@kernel
def _cannot_go_on(book: Book, table: Table, seat: Seat, plan: Plan) -> bool:
    """A player who left or met the stop-loss wants no more bets, and can only be broke."""
    if seat.cash < book.table_min:
        seat.ran_short = True
        return True
    if seat.ending != Ending.PLAYING and seat.ending != Ending.LIMIT:
        return False
    if seat.ending == Ending.LIMIT and seat.wanted == Wanted.NOTHING:
        _ask(book, table, seat, plan, 0 if table.point else 4)  # and once the puck had moved?
    if seat.wanted & (Wanted.TOO_DEAR | Wanted.POSSIBLE) == Wanted.TOO_DEAR:
        seat.ran_short = True
        return True
    if seat.wanted == Wanted.OUT_OF_LIMITS:
        _ask(book, table, seat, plan, EVER)
    return seat.wanted == Wanted.OUT_OF_LIMITS


@rare_kernel
def _ask(book: Book, table: Table, seat: Seat, plan: Plan, point: int) -> None:
    """Has the strategy say what it would want with the puck on `point`, and make no bet."""
    before = table.point, seat.ending, seat.awake, seat.settled_at
    table.point, seat.ending, seat.awake, seat.settled_at = point, Ending.LIMIT, -1, -1
    decide(book, table, seat, plan, None)
    table.point, seat.ending, seat.awake, seat.settled_at = before


@kernel
def step(book: Book, table: Table, seat: Seat, plan: Plan, dice: int) -> None:
    """One roll and the turn after it, for a player alone, with nothing written down."""
    throw = engine.throw_dice(book, table, dice)
    engine.settle(book, table, seat, throw, None)
    engine.move_puck(table, throw)
    take_turn(book, table, seat, plan, None)


@kernel
def play(
    book: Book,
    table: Table,
    seats: Sequence[Seat],
    plans: Sequence[Plan],
    dice: Rolls,
    last_round: int,
    last_row: int,
    ledger: Ledger,
) -> bool:
    """Plays until the dice, the rounds or the ledger's rows run out. False once nobody is left.

    A player whose last bet has just been played out does not wait for the next call to finish.
    """
    for at in range(len(dice) + 1):
        pausing = at == len(dice) or table.rounds >= last_round or ledger.used[0]["bets"] > last_row
        playing = False
        for number in range(len(seats)):
            seat = seats[number]
            if not seat.done and (not pausing or is_finished(seat)):
                take_turn(book, table, seat, plans[number], ledger)
            if seat.fault != Fault.NONE:
                return False
            playing |= not seat.done
        if pausing or not playing:
            return playing
        engine.roll(book, table, seats, int(dice[at]), ledger)
    return True


@kernel
def is_finished(seat: Seat) -> bool:
    return seat.ending != Ending.PLAYING and seat.cash == seat.worth
