"""A chart of the engine's own steps, so that each is worked out only once.

A position is all that a solitary player's future depends on, except money: the puck, the bets, the
strategy's memory and the counts that it reads. What `play.step` does from a position on a roll is a
move. Most moves are the same over a wide range of worths, and go on the chart with that range.
These kernels run only compiled.
"""

from itertools import islice, takewhile
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from craps_sql.game import dice, engine
from craps_sql.game.kernel import kernel
from craps_sql.game.layout import Layout
from craps_sql.game.ledger import Records
from craps_sql.game.play import step
from craps_sql.game.state import NEVER, WORDS, Book, Seat, Table
from craps_sql.game.strategy.machine import CLOSE
from craps_sql.game.strategy.plan import MEMORY, SCRATCH, Instruction, Op, Plan

NOWHERE = 0  # off the chart
_MOST_WORDS = 2**26  # half a gigabyte of keys
LARGEST_MOVE = 2**31 - 1
MOVE = np.dtype(
    [
        ("poorest", "i8"),  # the move is the same from any worth between these two
        ("richest", "i8"),
        ("net", "i4"),
        ("wagered", "i4"),
        ("needs", "i4"),  # the most of that worth that is out of the player's hands at once
        ("rounds", "u2"),
        ("shooters", "u2"),
    ]
)
# A count is one of the `Op`s that read the table, or `Op.HITS` plus a total.
_COUNT = np.dtype([("which", "i8"), ("cap", "i8")])


class Chart(NamedTuple):
    slots: NDArray[np.uint16]  # where the strategy can have bets
    counts: Records
    kind_of_roll: NDArray[np.uint8]  # rolls that no bet here tells apart are of one kind
    kinds: int
    keys: NDArray[np.int64]  # a row for each position; row 0 is scratch
    memory_keys: NDArray[np.float64]  # the same rows, seen as floats
    buckets: NDArray[np.uint32]  # a hash table of positions
    size: NDArray[np.int64]
    leads_to: NDArray[np.uint32]  # at position * kinds + kind of roll, as are the moves
    moves: Records


def new_chart(layout: Layout, plan: Plan, positions: int, tables: int = 1) -> Chart:
    """An empty chart with room for `positions`, and for `tables` sets of moves from each."""
    made = {each.slot for each in plan.code if each.op in (Op.BET, Op.BET_MOST)}
    slots = [slot for slot in layout.bets if layout.book.spots[slot].origin in made]
    faces = any(layout.bets[slot].kind.needs_faces for slot in made)
    seen = [10 * min(pair) + max(pair) if faces else sum(pair) for pair in dice.FACES]
    distinct, kind_of_roll = np.unique(seen, return_inverse=True)
    counts = np.array(list(_counts_read(plan).items()), _COUNT)
    width = 1 + len(counts) + plan.memories + len(slots)
    keys = np.zeros((min(positions, _MOST_WORDS // width) + 1, width), np.int64)
    moves = tables * len(keys) * len(distinct)
    return Chart(
        np.array(slots, np.uint16),
        counts,
        kind_of_roll.astype(np.uint8),
        len(distinct),
        keys,
        keys.view(np.float64),
        np.zeros(2 << positions.bit_length(), np.uint32),
        np.zeros(1, np.int64),
        np.zeros(moves, np.uint32),
        np.zeros(moves, MOVE),
    )


def _counts_read(plan: Plan) -> dict[int, int]:
    """Each count that the strategy reads, and the value past which it can tell no difference."""
    caps: dict[int, int] = {}
    for at, reading in enumerate(plan.code):
        if Op.ROLLS <= reading.op <= Op.HITS:
            piece = takewhile(lambda each: each.op != Op.END, islice(plan.code, at + 1, None))
            users = [each for each in piece if reading.to in each.reads()]
            cap = max((_cap(plan, reading.to, user) for user in users), default=0)
            totals = [0] if reading.op != Op.HITS else range(2, 13)
            if reading.op == Op.HITS and reading.a >= MEMORY + SCRATCH:
                totals = [total for total in totals if total == int(plan.registers[reading.a])]
            for total in totals:
                caps[reading.op + total] = max(cap, caps.get(reading.op + total, 0))
    return caps


def _cap(plan: Plan, register: int, user: Instruction) -> int:
    """Only a test against a constant puts a cap on a count."""
    if user.op in (Op.NOT, Op.SKIP_IF, Op.SKIP_UNLESS):
        return 1
    other = user.b if user.a == register else user.a
    if (user.op == Op.MIN or Op.EQUAL <= user.op <= Op.AT_MOST) and other >= MEMORY + SCRATCH:
        return max(int(plan.registers[other] + CLOSE), 0) + 1
    return NEVER


@kernel
def locate(chart: Chart, table: Table, seat: Seat, plan: Plan) -> int:
    """The position as it stands, added to the chart if it is new and there is room."""
    keys, at = chart.keys, 1
    keys[0, 0] = table.point | seat.ending << 4 | seat.done << 8
    for count in chart.counts:
        keys[0, at] = min(_count(table, count["which"]), count["cap"])
        at += 1
    for memory in range(plan.memories):
        chart.memory_keys[0, at] = 0.0 if seat.done else plan.registers[memory]
        at += 1
    for slot in chart.slots:
        wager = seat.wagers[slot]
        details = wager.state << 3 | wager.mode << 1 | wager.adjusted
        keys[0, at] = (wager.stake << 16 | details) * (wager.stake > 0)
        at += 1
    digest = 0
    for word in range(at):
        digest += keys[0, word] * scramble(word + 1)
    digest = scramble(scramble(digest))
    while True:
        place = digest & (len(chart.buckets) - 1)
        position = int(chart.buckets[place])
        if position == NOWHERE:
            return _add(chart, place)
        differs = 0
        for word in range(at):
            differs |= keys[position, word] ^ keys[0, word]
        if not differs:
            return position
        digest += 1


@kernel
def scramble(bits: int) -> int:
    bits = (bits ^ bits >> 32) * 0x2545F4914F6CDD1D
    return bits ^ bits >> 29


@kernel
def has_room(chart: Chart) -> bool:
    return bool(chart.size[0] + 1 < len(chart.keys))


@kernel
def _add(chart: Chart, place: int) -> int:
    if not has_room(chart):
        return NOWHERE
    position = int(chart.size[0]) + 1
    chart.size[0] = chart.buckets[place] = position
    for word in range(chart.keys.shape[1]):
        chart.keys[position, word] = chart.keys[0, word]
    return position


@kernel
def _count(table: Table, which: int) -> int:
    if which > Op.HITS:
        return table.hits[which - Op.HITS]
    if which == Op.SHOOTER_ROLLS:
        return table.rolls - table.hand_start
    if which == Op.SHOOTER_POINTS:
        return table.shooter_points
    return (
        table.rolls if which == Op.ROLLS else table.rounds if which == Op.ROUNDS else table.shooters
    )


@kernel
def set_clock(chart: Chart, position: int, table: Table) -> None:
    """Sets the counts of rolls, rounds and shooters to ones that would give this position."""
    table.rolls = table.rounds = table.shooters = 0
    for at in range(len(chart.counts)):
        which, count = chart.counts[at]["which"], chart.keys[position, 1 + at]
        if which == Op.ROLLS:
            table.rolls = count
        elif which == Op.ROUNDS:
            table.rounds = count
        elif which == Op.SHOOTERS:
            table.shooters = count


@kernel
def restore(book: Book, chart: Chart, position: int, table: Table, seat: Seat, plan: Plan) -> None:
    """Lays out a position for the engine. The clock and the player's worth are left as they are."""
    keys, at = chart.keys, 1
    table.point = point_at(chart, position)
    seat.ending, seat.done = ending_at(chart, position), is_finished(chart, position)
    seat.awake = seat.settled_at = -1
    table.hand_start = table.rolls
    for count in chart.counts:
        if count["which"] > Op.HITS:
            table.hits[count["which"] - Op.HITS] = keys[position, at]
        elif count["which"] == Op.SHOOTER_ROLLS:
            table.hand_start -= keys[position, at]
        elif count["which"] == Op.SHOOTER_POINTS:
            table.shooter_points = keys[position, at]
        at += 1
    for memory in range(plan.memories):
        plan.registers[memory] = chart.memory_keys[position, at]
        at += 1
    seat.cash = seat.worth
    for word in range(WORDS):
        seat.up[word] = 0
    for slot in chart.slots:
        spot, wager, key = book.spots[slot], seat.wagers[slot], keys[position, at]
        wager.stake, wager.state, wager.mode = key >> 16, (key & 0xFFFF) >> 3, key >> 1 & 3
        wager.adjusted = key & 1 == 1
        wager.vig = engine.vig(book, spot, wager.stake, True) * (key > 0)
        seat.cash -= wager.stake + wager.vig
        seat.up[spot.word] |= spot.bit * (key > 0)
        at += 1


@kernel
def point_at(chart: Chart, position: int) -> int:
    return int(chart.keys[position, 0] & 15)


@kernel
def ending_at(chart: Chart, position: Any) -> Any:
    """For a position, or for each in an array."""
    return chart.keys[position, 0] >> 4 & 15


@kernel
def is_finished(chart: Chart, position: int) -> bool:
    return bool(chart.keys[position, 0] >> 8 & 1)


@kernel
def measure_step(
    book: Book, table: Table, seat: Seat, plan: Plan, roll: int, move: np.void
) -> bool:
    """The engine takes a step. If it would be the same at other worths too, notes it in `move`."""
    worth, wagered, lowest = seat.worth, seat.wagered, seat.lowest_cash
    rounds, shooters = table.rounds, table.shooters
    seat.lowest_cash, seat.poorer, seat.richer, seat.unusual = seat.cash, NEVER, NEVER, False
    step(book, table, seat, plan, roll)
    # Strictly between these, no stop rule, ruin or overflow can apply.
    floor = max(seat.stops.floor, book.table_min - 1)
    ceiling = min(seat.stops.goal, engine.MOST_MONEY)
    poorer = min(seat.poorer, seat.lowest_cash, seat.worth - floor - 1)
    richer = min(seat.richer, ceiling - seat.worth - 1)
    net, wagered, needs = seat.worth - worth, seat.wagered - wagered, worth - seat.lowest_cash
    seat.lowest_cash = min(seat.lowest_cash, lowest)
    if seat.unusual or min(poorer, richer) < 0 or max(needs, net, wagered) > LARGEST_MOVE:
        return False
    move["poorest"], move["richest"] = worth - poorer, worth + richer
    move["net"], move["wagered"], move["needs"] = net, wagered, needs
    move["rounds"], move["shooters"] = table.rounds - rounds, table.shooters - shooters
    return True
