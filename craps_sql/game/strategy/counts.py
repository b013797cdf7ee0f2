"""The counts that a strategy reads, such as rolls or wins, and how much of each it can tell."""

import math
from collections import defaultdict
from itertools import islice, takewhile
from typing import NamedTuple

from craps_sql.game.engine.state import NEVER
from craps_sql.game.house.book import WORD_BITS
from craps_sql.game.strategy.arithmetic import CLOSE, COMPARISONS, Operator
from craps_sql.game.strategy.plan import MEMORY, SCRATCH, Instruction, Op, Plan
from craps_sql.game.strategy.readings import BET_COUNTS, COUNTS, BetReading, Reading

_MODEST = 10_000  # no count overflows by one step with a constant under this


class Count(NamedTuple):
    """The arguments of `read_count`."""

    reading: int
    of: int = 0
    bits: int = 0


def counts_read(plan: Plan, slots: list[int]) -> dict[Count, int]:
    """Each count, and its cap: the value past which the strategy can tell no difference."""
    pools, caps = _pools(plan, slots), dict[Count, int]()
    for at, step in enumerate(plan.code):
        if _counts_wins(step):
            # A sum is past its cap if any part of it is.
            counts = [
                each for each in pools if _overlap(each, Count(step.what, step.slot, step.bits))
            ]
        elif step.is_reading(Reading.HITS):
            known = step.a >= MEMORY + SCRATCH
            totals = (n for n in range(2, 13) if not known or n == int(plan.registers[step.a]))
            counts = [Count(step.what, total) for total in totals]
        elif step.is_reading(*COUNTS):
            counts = [Count(step.what)]
        else:
            continue
        cap = _cap(plan, at)
        caps |= {count: max(cap, caps.get(count, 0)) for count in counts}
    return caps


def _pools(plan: Plan, slots: list[int]) -> list[Count]:
    """Wins in a hand are cleared all at once, so those that are always added up make one count."""
    pools: dict[object, Count] = {}
    readings = {Count(each.what, each.slot, each.bits) for each in plan.code if _counts_wins(each)}
    for reading in BET_COUNTS:
        for slot in slots:
            count = Count(reading, slot // WORD_BITS, 1 << slot % WORD_BITS)
            readers = frozenset(each for each in readings if _overlap(each, count))
            key = readers if reading == BetReading.SHOOTER_WINS else count
            if readers:
                pools[key] = count._replace(bits=count.bits | pools.get(key, count).bits)
    return [*pools.values()]


def _counts_wins(step: Instruction) -> bool:
    return step.op == Op.READ_BETS and step.what in BET_COUNTS


def _overlap(this: Count, that: Count) -> bool:
    return (this.reading, this.of) == (that.reading, that.of) and bool(this.bits & that.bits)


def _cap(plan: Plan, at: int) -> int:
    """Of the reading at `at`, worked back from the end of its piece."""
    rest = [*takewhile(lambda each: each.op != Op.END, islice(plan.code, at + 1, None))]
    caps: dict[int, float] = defaultdict(float)  # by register
    for user in reversed(rest):
        for register in user.reads():
            caps[register] = max(caps[register], _tells_up_to(plan, user, register, caps[user.to]))
    return math.ceil(min(caps[plan.code[at].to], NEVER))


def _tells_up_to(plan: Plan, user: Instruction, register: int, result_cap: float) -> float:
    """Only a test against a constant makes a cap. It carries back through plain arithmetic."""
    if user.op in (Op.SKIP_IF, Op.SKIP_UNLESS) or user.is_operator(Operator.NOT):
        return 1
    other = user.b if user.a == register else user.a
    if user.op != Op.CALCULATE or other < MEMORY + SCRATCH:
        return math.inf
    constant = plan.registers[other]
    if user.is_operator(Operator.MIN, *COMPARISONS):
        return max(int(constant + CLOSE), 0) + 1
    if 0 < constant < _MODEST and user.is_operator(Operator.ADD):
        return result_cap - constant
    if 0 < constant < _MODEST and user.is_operator(Operator.SUBTRACT) and user.a == register:
        return result_cap + constant
    return math.inf
