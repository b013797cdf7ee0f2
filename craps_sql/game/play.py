"""The order of play: each player takes a turn, then the dice roll."""

from collections.abc import Sequence

from craps_sql.game import engine
from craps_sql.game.dice import Rolls
from craps_sql.game.kernel import kernel, rare_kernel
from craps_sql.game.ledger import Ledger
from craps_sql.game.state import Book, Ending, Fault, Seat, Table
from craps_sql.game.strategy import actions, machine
from craps_sql.game.strategy.function import FunctionPlan
from craps_sql.game.strategy.plan import Plan


def decide(book: Book, table: Table, seat: Seat, plan: Plan, ledger: Ledger | None) -> None:
    """Compiled code has only strategy files, and calls `machine.follow` in place of this."""
    if isinstance(plan, FunctionPlan):
        plan.call(table, seat, ledger)
    else:
        machine.follow(book, table, seat, plan, ledger)


@kernel
def take_turn(book: Book, table: Table, seat: Seat, plan: Plan, ledger: Ledger | None) -> None:
    """All that one player does between two rolls. Sets `seat.done` when no more will come."""
    stops = seat.stops
    at_limit = (table.rolls >= stops.rolls) | (table.rounds >= stops.rounds)
    at_limit |= table.shooters >= stops.shooters
    must_stop = at_limit | (seat.worth <= stops.floor) | (seat.worth >= stops.goal)
    if must_stop and seat.ending == Ending.PLAYING:
        actions.stop_betting(book, table, seat, _why_stop(seat), ledger)
    decide(book, table, seat, plan, ledger)
    if seat.cash == seat.worth:
        if seat.ending != Ending.PLAYING:
            _leave(book, table, seat, plan, ledger)
        elif stops.ruin and _is_ruined(book, table, seat):
            seat.ending, seat.done = Ending.RUIN, True


@kernel
def _why_stop(seat: Seat) -> Ending:
    if seat.worth >= seat.stops.goal:
        return Ending.GOAL
    return Ending.STOP_LOSS if seat.worth <= seat.stops.floor else Ending.LIMIT


@kernel
def _is_ruined(book: Book, table: Table, seat: Seat) -> bool:
    """With nothing on the table: is every bet that is wanted more than can be paid?

    A player who chose to leave wants none.
    """
    cannot_pay = seat.able_at < seat.short_at == table.rolls and seat.ending != Ending.LEFT
    return cannot_pay or seat.cash < book.table_min


@rare_kernel
def _leave(book: Book, table: Table, seat: Seat, plan: Plan, ledger: Ledger | None) -> None:
    seat.done = True
    if not seat.stops.ruin:
        return
    if max(seat.able_at, seat.short_at) < table.rolls:
        # No bet is wanted just now, so ask what would be once the puck had moved.
        point, table.point = table.point, 0 if table.point else 4
        seat.settled_at = -1
        decide(book, table, seat, plan, ledger)
        table.point = point
    if _is_ruined(book, table, seat):
        seat.ending = Ending.RUIN


@kernel
def step(book: Book, table: Table, seat: Seat, plan: Plan, dice: int) -> None:
    """One roll and the turn after it, for a player alone, with nothing written down."""
    throw = engine.throw_dice(book, table, dice)
    touched = engine.settle(book, table, seat, throw, None)
    engine.move_puck(table, throw)
    quiet = not touched and table.point > 0 and table.rolls < seat.stops.rolls
    if not quiet or seat.awake & plan.live[table.point]:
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
    """Plays until the dice, the rounds or the ledger's rows run out. False once nobody is left."""
    for roll in dice:
        if table.rounds >= last_round or ledger.used[0]["bets"] > last_row:
            break
        playing = False
        for number in range(len(seats)):
            seat = seats[number]
            if not seat.done:
                take_turn(book, table, seat, plans[number], ledger)
            if seat.fault != Fault.NONE:
                return False
            playing |= not seat.done
        if not playing:
            return False
        engine.roll(book, table, seats, int(roll), ledger)
    return True
