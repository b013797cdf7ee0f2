"""Plays stored dice and stored decisions through the engine again, for `verify` to compare."""

from collections.abc import Sequence

from craps_sql.game import engine
from craps_sql.game.kernel import kernel, lowest_bit
from craps_sql.game.ledger import NO_ROW, Ledger, Records
from craps_sql.game.state import (
    NEVER,
    NO_SLOT,
    WORD_BITS,
    WORDS,
    Book,
    Refusal,
    Result,
    Seat,
    Table,
)


@kernel
def redo(
    book: Book,
    table: Table,
    seats: Sequence[Seat],
    rolls: Records,
    bets: Records,
    to_the_end: bool,
    ledger: Ledger,
) -> Refusal:
    """Row for row, `ledger` should come out as `bets`. Stops at the first bet that is refused."""
    for at in range(len(rolls) + to_the_end):
        reason = _between_rolls(book, table, seats, bets, ledger)
        if reason != Refusal.NONE or ledger.used[0]["bets"] > len(bets):
            return reason
        if at < len(rolls):
            table.shooter = int(rolls[at]["shooter"])
            engine.roll(book, table, seats, int(rolls[at]["dice"]), ledger)
            if ledger.used[0]["bets"] > len(bets):
                break
    return Refusal.NONE


@kernel
def _between_rolls(
    book: Book, table: Table, seats: Sequence[Seat], bets: Records, ledger: Ledger
) -> Refusal:
    """Rows give the order of new bets, but not where take-downs fell among them.

    So a bet comes down as early as it could have, and a flat bet that may carry odds as late. The
    money that this holds back is lent, and must be repaid before the roll.
    """
    for number in range(len(seats)):
        seats[number].cash += NEVER
        _take_downs(book, table, seats[number], bets, False, ledger)
    reason = Refusal.NONE
    while reason == Refusal.NONE and ledger.used[0]["bets"] < len(bets):
        bet = bets[ledger.used[0]["bets"]]
        if bet["round"] != table.rounds + 1 or bet["roll"] != table.rolls - table.round_start:
            break
        seat, slot = seats[bet["seat"]], book.spots[bet["slot"]].origin
        if bet["previous"] != NO_ROW:
            slot = int(ledger.all_bets[bet["previous"]]["slot"])
        reason = engine.place(book, table, seat, slot, int(bet["stake"]), int(bet["mode"]), ledger)
        if bet["result"] == Result.TAKEN_DOWN:
            _take_downs(book, table, seat, bets, False, ledger)
    for number in range(len(seats)):
        _take_downs(book, table, seats[number], bets, True, ledger)
        seats[number].cash -= NEVER
        if seats[number].cash < 0:
            reason = Refusal.BANKROLL
    return reason


@kernel
def _take_downs(
    book: Book, table: Table, seat: Seat, bets: Records, flat_bets: bool, ledger: Ledger
) -> None:
    for word in range(WORDS):
        up = seat.up[word]
        while up:
            slot = word * WORD_BITS + lowest_bit(up)
            up &= up - 1
            bet = bets[seat.wagers[slot].row]
            if (
                bet["result"] == Result.TAKEN_DOWN
                and bet["settled_round"] == table.rounds + 1
                and bet["settled_roll"] == table.rolls - table.round_start
                and (book.spots[slot].odds != NO_SLOT) == flat_bets
                and seat.wagers[slot].stake > 0
            ):
                engine.take_down(book, table, seat, slot, ledger)
