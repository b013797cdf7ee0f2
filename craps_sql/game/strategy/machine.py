"""Runs a `Plan`. Values are floats and money is in dollars, as a strategy's author writes it."""

import math

from craps_sql import limits
from craps_sql.game.kernel import count_bits, kernel, lowest_bit, rare_kernel
from craps_sql.game.ledger import Ledger
from craps_sql.game.state import NO_SLOT, WORD_BITS, Book, Ending, Event, Fault, Seat, Table, Wanted
from craps_sql.game.strategy import actions
from craps_sql.game.strategy.plan import Instruction, Op, Plan

CLOSE = 1e-6  # values nearer than this are equal, so that 0.1 + 0.2 is 0.3
LARGEST = limits.BANKROLL_CENTS / 10


@kernel
def follow(book: Book, table: Table, seat: Seat, plan: Plan, ledger: Ledger | None) -> None:
    """Runs, in order, the pieces that apply and are awake."""
    seat.awake |= plan.shifting * (table.last_event != Event.NOTHING)
    later = plan.live[table.point]
    while seat.awake & later:
        piece = lowest_bit(seat.awake & later)
        bit = 1 << piece
        later &= -bit ^ bit
        seat.awake ^= bit
        if _run(book, table, seat, plan, plan.starts[table.point * WORD_BITS + piece], ledger):
            seat.awake |= bit
        else:
            seat.awake &= ~(bit & plan.steady)


@kernel
def _run(book: Book, table: Table, seat: Seat, plan: Plan, at: int, ledger: Ledger | None) -> bool:
    """Runs one piece. Returns whether it must run again even if nothing wakes it."""
    restless = False
    while True:
        step = plan.code[at]
        op = step.op
        at += 1
        if op == Op.END:
            return restless
        if op <= Op.BET_MOST:
            done, again = _bet(book, table, seat, plan, step, ledger)
            plan.registers[step.to] = done
            restless |= again
        elif op <= Op.SKIP_IF:
            if op == Op.SKIP or (abs(plan.registers[step.a]) > CLOSE) == (op == Op.SKIP_IF):
                at += step.b
        elif op <= Op.AT_MOST:
            value, fault = calculate(op, plan.registers[step.a], plan.registers[step.b])
            plan.registers[step.to] = value
            if fault != Fault.NONE:
                _fail(seat, plan, step, fault)
        elif op <= Op.NET:
            value, fleeting = _read_slots(table, seat, step)
            plan.registers[step.to] = value
            restless |= fleeting
        elif op <= Op.HITS:
            plan.registers[step.to] = _read_table(table, seat, plan, step)
            restless = True
        elif op == Op.SET:
            _remember(seat, plan, step)
        elif op == Op.POSSIBLE:
            seat.wanted |= Wanted.POSSIBLE
        else:
            done, again = _other_action(book, table, seat, plan, step, ledger)
            plan.registers[step.to] = done
            restless |= again


@kernel
def calculate(op: int, a: float, b: float) -> tuple[float, Fault]:
    if op == Op.COPY:
        value = a
    elif op == Op.NOT:
        value = 1.0 * (abs(a) <= CLOSE)
    elif op == Op.ADD:
        value = a + b
    elif op == Op.SUBTRACT:
        value = a - b
    elif op == Op.MULTIPLY:
        value = a * b
    elif op == Op.MIN:
        value = min(a, b)
    elif op == Op.MAX:
        value = max(a, b)
    elif op == Op.EQUAL:
        value = 1.0 * (abs(a - b) <= CLOSE)
    elif op == Op.UNEQUAL:
        value = 1.0 * (abs(a - b) > CLOSE)
    elif op == Op.LESS:
        value = 1.0 * (a < b - CLOSE)
    elif op == Op.AT_MOST:
        value = 1.0 * (a <= b + CLOSE)
    elif op == Op.POWER:
        return _power(a, b)
    elif abs(b) <= CLOSE * CLOSE:
        return 0.0, Fault.DIVISION_BY_ZERO
    else:
        value = a / b
        if op != Op.DIVIDE and abs(value) <= LARGEST:
            whole = 1.0 * math.floor(value + CLOSE * 1e-3)
            value = whole if op == Op.FLOOR_DIVIDE else a - whole * b
    return (value, Fault.NONE) if abs(value) <= LARGEST else (0.0, Fault.OVERFLOW)


@rare_kernel
def _power(a: float, b: float) -> tuple[float, Fault]:
    if a == 2 and 0 <= b <= 30 and b == int(b):  # doubling is the usual case, and `pow` is slow
        return 1.0 * (1 << int(b)), Fault.NONE
    if a == 0:
        return 1.0 * (b == 0), Fault.DIVISION_BY_ZERO if b < 0 else Fault.NONE
    if b * math.log(abs(a)) > math.log(LARGEST) or (a < 0 and b != math.floor(b)):
        return 0.0, Fault.OVERFLOW
    return math.pow(a, b), Fault.NONE


@kernel
def cents(dollars: float) -> int:
    """Any part of a cent is dropped. A stake past every limit is held just past it."""
    return int(min(dollars * 100 + CLOSE * 100, limits.BET_CENTS + 1.0))


@kernel
def _read_slots(table: Table, seat: Seat, step: Instruction) -> tuple[float, bool]:
    """The reading, and whether the next roll will wipe it."""
    word = step.slot
    if step.op == Op.COUNT:
        return 1.0 * count_bits(seat.up[word] & step.bits), False
    fresh = step.bits * (seat.settled_at == table.rolls)
    if step.op == Op.WON or step.op == Op.LOST:
        happened = (seat.won[word] if step.op == Op.WON else seat.lost[word]) & fresh != 0
        return 1.0 * happened, happened
    if step.op == Op.STAKE:
        slots = step.bits & seat.up[word]
    else:
        slots = fresh & (seat.won[word] | seat.lost[word])
    total, fleeting = 0, step.op == Op.NET and slots != 0
    while slots:
        wager = seat.wagers[word * WORD_BITS + lowest_bit(slots)]
        total += wager.stake if step.op == Op.STAKE else wager.net
        slots &= slots - 1
    return total / 100, fleeting


@kernel
def _read_table(table: Table, seat: Seat, plan: Plan, step: Instruction) -> float:
    op = step.op
    if op == Op.EVENT:
        return table.last_event
    if op == Op.BANKROLL or op == Op.PROFIT:
        return _read_money(seat, plan, step)
    if op == Op.ON_TABLE:
        return (seat.worth - seat.cash) / 100
    if op == Op.ROLL:
        return table.last_total
    if op == Op.ROLLS:
        return table.rolls
    if op == Op.ROUNDS:
        return table.rounds
    if op == Op.SHOOTERS:
        return table.shooters
    if op == Op.SHOOTER_ROLLS:
        return table.rolls - table.hand_start
    if op == Op.SHOOTER_POINTS:
        return table.shooter_points
    total = plan.registers[step.a]
    return table.hits[int(total)] if 2 <= total <= 12 else 0


@kernel
def _read_money(seat: Seat, plan: Plan, step: Instruction) -> float:
    """A comparison comes out the same for any sum on the same side of its mark."""
    money = seat.cash if step.op == Op.BANKROLL else seat.worth - seat.start
    gap = int(plan.registers[step.a] * 100 - money) if step.compared else 0
    if gap >= 0:
        seat.richer = min(seat.richer, gap - 1)
    if gap <= 0:
        seat.poorer = min(seat.poorer, -gap - 1)
    return money / 100


@kernel
def _stake(book: Book, seat: Seat, plan: Plan, step: Instruction) -> int:
    if step.bits:
        return step.bits
    dollars = plan.registers[step.a]
    if dollars < -CLOSE and step.op != Op.REGRESS:
        _fail(seat, plan, step, Fault.NEGATIVE_AMOUNT)
    stake = max(cents(dollars), 0)
    return actions.fitted(book.spots[step.slot], seat, stake) if step.fit and stake else stake


@kernel
def _bet(
    book: Book, table: Table, seat: Seat, plan: Plan, step: Instruction, ledger: Ledger | None
) -> tuple[bool, bool]:
    spot, wager = book.spots[step.slot], seat.wagers[step.slot]
    if not actions.may_bet(spot, table, seat):
        return False, spot.flat == NO_SLOT
    if wager.stake and wager.adjusted:
        return False, False
    if step.op == Op.BET:
        stake, shrunk = _stake(book, seat, plan, step), False
        if step.share and stake == 0:
            seat.wanted |= Wanted.OUT_OF_LIMITS
    else:
        stake, shrunk = actions.most_odds(spot, seat, wager.stake, step.fit)
    done, again = actions.keep_at(
        book, table, seat, plan, step.rule, step.slot, stake, step.mode, ledger
    )
    return done, again or shrunk


@kernel
def _remember(seat: Seat, plan: Plan, step: Instruction) -> None:
    plan.fired[step.rule] |= seat.ending == Ending.PLAYING
    if plan.registers[step.to] != plan.registers[step.a]:
        plan.registers[step.to] = plan.registers[step.a]
        seat.awake |= plan.memory_wakes[step.to]


@rare_kernel
def _other_action(
    book: Book, table: Table, seat: Seat, plan: Plan, step: Instruction, ledger: Ledger | None
) -> tuple[bool, bool]:
    if seat.ending != Ending.PLAYING:
        return False, False
    if step.op == Op.LEAVE:
        plan.fired[step.rule] = True
        actions.stop_betting(book, table, seat, Ending.LEFT, ledger)
        return True, False
    if step.op == Op.PRESS or step.op == Op.REGRESS:
        wager, stake = seat.wagers[step.slot], _stake(book, seat, plan, step)
        if wager.stake == 0 or (stake > wager.stake) != (step.op == Op.PRESS):
            return False, False
        done, again = actions.keep_at(
            book, table, seat, plan, step.rule, step.slot, stake, step.mode, ledger
        )
        wager.adjusted |= done
        return done, again
    any_done = any_again = False
    slots = step.bits
    while slots & seat.up[step.slot]:
        slot = step.slot * WORD_BITS + lowest_bit(slots & seat.up[step.slot])
        slots &= ~book.spots[slot].bit
        if step.op == Op.CALL:
            done, again = actions.call(book, table, seat, plan, step.rule, slot, step.mode, ledger)
        else:
            done, again = actions.keep_at(
                book, table, seat, plan, step.rule, slot, 0, step.mode, ledger
            )
        any_done, any_again = any_done or done, any_again or again
    return any_done, any_again


@rare_kernel
def _fail(seat: Seat, plan: Plan, step: Instruction, fault: Fault) -> None:
    """Only the first fault counts; none does once the player has stopped betting."""
    if seat.fault == Fault.NONE and seat.ending == Ending.PLAYING:
        seat.fault, seat.done, plan.fault_rule = fault, True, step.rule
