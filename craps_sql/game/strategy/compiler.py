"""Compiles a strategy's rules into a `Plan`, for one rule set, bankroll and unit."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import product

from craps_sql import limits
from craps_sql.errors import StrategyError, quoted
from craps_sql.game import engine, tomlfile
from craps_sql.game.kinds import plain
from craps_sql.game.layout import Layout
from craps_sql.game.state import WORD_BITS, WORDS, Made, Mode, Seat, Table
from craps_sql.game.strategy import actions, machine
from craps_sql.game.strategy.expressions import Scope, Value, is_true
from craps_sql.game.strategy.plan import (
    INSTRUCTIONS,
    KEEP_MODE,
    MEMORY,
    REASONS,
    SCRATCH,
    Instruction,
    Op,
    Plan,
)
from craps_sql.game.strategy.source import Rule, Strategy, read_script

Code = tuple[Instruction, ...]
_TOO_LONG = "the strategy is too long once its lists are written out"
_ON_ONE_SLOT = (Op.BET, Op.BET_MOST, Op.PRESS, Op.REGRESS)
_ON_SLOT_SETS = (Op.STAKE, Op.COUNT, Op.WON, Op.LOST, Op.NET, Op.TAKE_DOWN, Op.CALL)


def compile_strategy(strategy: Strategy, layout: Layout, seat: Seat, unit: int) -> Plan:
    """The plan for `seat`, whose slots are told which of its pieces to wake."""
    compiler = _Compiler(strategy, layout, seat, unit)
    with tomlfile.located(strategy.name):
        return compiler.plan()


class _Compiler:
    def __init__(self, strategy: Strategy, layout: Layout, seat: Seat, unit: int) -> None:
        self.script = read_script(strategy)
        self.layout, self.seat, self.unit = layout, seat, unit
        self.spots = layout.book.spots
        self.constants: dict[float, int] = {}
        self.written_out = 0  # rules, counting one for each number and bet in their lists

    def plan(self) -> Plan:
        self._fit_unit()
        count = len(self.script.rules)
        plan = Plan(rules=count, fired=[False] * count, refused=[0] * count * REASONS)
        plan.first_memory = [self._first_value(*item) for item in self.script.memory.items()]
        plan.memories = len(plan.first_memory)
        pieces: list[tuple[Code, list[int]]] = []
        for index, rule in enumerate(self.script.rules):
            with tomlfile.located(f"rule {index + 1}"):
                pieces += self._pieces(index, rule)
        # When there are more pieces than bits, neighbours share one and wake together.
        share = -(-len(pieces) // WORD_BITS) or 1
        for bit, first in enumerate(range(0, len(pieces), share)):
            self._link(plan, bit, pieces[first : first + share])
        plan.registers = plan.first_memory + [0.0] * (MEMORY + SCRATCH - plan.memories)
        plan.registers += self.constants
        return plan

    def _fit_unit(self) -> None:
        if self.script.fit_stakes:  # or two units could be no more than one
            self.unit = max(self.unit, self.layout.rules.table_min)
        if self.script.main_bet is not None:
            spot = self.spots[self.layout.slot(self.script.main_bet, 0)]
            if spot.flat or spot.made == Made.BY_TRAVEL:
                raise StrategyError(f"{quoted(self.script.main_bet)} cannot be bet by itself")
            if self.script.fit_stakes:
                self.unit = actions.fitted(spot, self.seat, self.unit)

    def _first_value(self, name: str, text: str) -> float:
        with tomlfile.located(f"memory: {name}"):
            value = self._scope(0, None, 0).compile(text).known
            if value is None:
                raise StrategyError(
                    "a first value may use only numbers, unit, start and the limits"
                )
            return value

    def _scope(self, index: int, n: int | None, point: int) -> Scope:
        rules = self.layout.rules
        money = {"unit": self.unit, "start": self.seat.start}
        money |= {"table_min": rules.table_min, "table_max": rules.table_max}
        fixed = {name: cents / 100 for name, cents in money.items()}
        fixed |= {"point": point, "point_on": point > 0, "come_out": point == 0}
        fixed |= {"true": 1, "false": 0} | ({"n": n} if n else {})
        slots = partial(self._slots, n=n, point=point)
        return Scope(index, fixed, list(self.script.memory), slots, self.constants)

    def _slots(self, name: str, n: int | None, point: int) -> Sequence[int]:
        words = plain(name)
        if words == "main bet":
            if self.script.main_bet is None:
                raise StrategyError('"main bet" needs a line such as main_bet = "field" at the top')
            return self.layout.family(self.script.main_bet)
        if re.search(r"\bn\b", words):
            if n is None:
                raise StrategyError(f"{quoted(name)} needs a line such as for = [6, 8]")
            name = words = re.sub(r"\bn\b", str(n), words)
        if words.endswith(" point"):
            family = self.layout.family(words.removesuffix(" point"))
            return [slot for slot in family if point and self.layout.bets[slot].number == point]
        return self.layout.family(name)

    def _pieces(self, index: int, rule: Rule) -> Iterator[tuple[Code, list[int]]]:
        """Each distinct form of a rule, with the positions of the puck at which it applies."""
        points = self.layout.rules.points
        numbers = [None] if rule.numbers is None else rule.numbers or points
        self.written_out += len(numbers) * max(len(rule.bets), 1)
        if self.written_out > limits.STRATEGY_RULES_WRITTEN_OUT:
            raise StrategyError(_TOO_LONG)
        for n, name in product(numbers, rule.bets or [""]):
            forms: dict[tuple[int, Code], list[int]] = {}
            for point in (0, *points):
                self._check(self._scope(index, n, point), rule)
                for order, slots in enumerate(self._targets(rule, name, n, point)):
                    if code := self._code(self._scope(index, n, point), rule, slots):
                        forms.setdefault((order, code), []).append(point)
            for (_, code), applies in sorted(forms.items(), key=lambda form: form[0][0]):
                yield code, applies

    def _check(self, scope: Scope, rule: Rule) -> None:
        """Finds mistakes even in a rule that can never apply."""
        for text in (rule.when, *rule.sets.values(), "0" if _is_most(rule) else rule.size or "0"):
            scope.compile(text)

    def _targets(self, rule: Rule, name: str, n: int | None, point: int) -> list[list[int]]:
        """The slots that the action applies to, as a list for each piece."""
        if not rule.bets:
            return [[]]
        together = rule.action in ("take_down", "call_on", "call_off")
        if together and plain(name) == "everything":
            spots = [(slot, self.spots[slot]) for slot in self.layout.bets]
            if rule.action == "take_down":
                return [[slot for slot, spot in spots if not spot.contract]]
            return [[slot for slot, spot in spots if spot.can_be_off]]
        slots = self._slots(name, n, point)
        if rule.action == "bet":
            slots = self.layout.makeable(tuple(slots))
        bets = self.layout.bets
        slots = [s for s in slots if not bets[s].kind.on_the_point or bets[s].number == point]
        if rule.action == "bet":  # what waits only for the puck is left out here
            table = Table(point)
            slots = [s for s in slots if engine.is_open(self.spots[s], table)]
        return [slots] if together and slots else [[slot] for slot in slots]

    def _code(self, scope: Scope, rule: Rule, slots: list[int]) -> Code:
        when = scope.compile(rule.when)
        if when.known is not None and not is_true(when.known):
            return ()
        body = self._sets(scope, rule)
        if rule.action:
            action = self._action(scope, rule, slots)
            body = action.code + _only_if(action, body)
        return when.code + (body if when.known is not None else _only_if(when, body))

    def _sets(self, scope: Scope, rule: Rule) -> Code:
        """Every new value is worked out before any is stored."""
        values = [scope.compile(text) for text in rule.sets.values()]
        values = [scope.apply(Op.COPY, v) if v.register < MEMORY else v for v in values]
        stores = [
            Instruction(Op.SET, scope.memory.index(name), value.register, rule=scope.rule)
            for name, value in zip(rule.sets, values, strict=True)
        ]
        return (*(step for value in values for step in value.code), *stores)

    def _action(self, scope: Scope, rule: Rule, slots: list[int]) -> Value:
        """Code that acts, and leaves whether it did anything."""
        mode = {None: KEEP_MODE, True: Mode.WORKING, False: Mode.OFF_ON_COME_OUT}[rule.working]
        step = Instruction(Op.LEAVE, scope.scratch(), mode=mode, rule=scope.rule)
        if rule.action == "leave":
            return Value(step.to, (step,))
        if rule.action in ("bet", "press", "regress"):
            op = Op.BET_MOST if _is_most(rule) else Op[rule.action.upper()]
            return self._staking(scope, rule, replace(step, op=op, slot=slots[0]))
        if rule.action == "call_off":
            mode = Mode.CALLED_OFF
        elif rule.action == "call_on" and rule.working is None:
            mode = Mode.WORKING
        step = replace(step, op=Op.TAKE_DOWN if rule.action == "take_down" else Op.CALL, mode=mode)
        done = scope.constant(0)
        for word in range(WORDS):
            if bits := sum(self.spots[s].bit for s in slots if self.spots[s].word == word):
                part = replace(step, to=scope.scratch(), slot=word, bits=bits)
                acted = Value(part.to, (part,))
                done = scope.apply(Op.MAX, done, acted) if done.code else acted
        return done

    def _staking(self, scope: Scope, rule: Rule, step: Instruction) -> Value:
        spot = self.spots[step.slot]
        step = replace(step, fit=self.script.fit_stakes)
        if not spot.flat and (step.op == Op.BET_MOST or rule.size_key == "multiple"):
            raise StrategyError(f"{rule.size_key} = {quoted(rule.size)} is only for odds")
        if step.op == Op.BET_MOST:
            return Value(step.to, (step,))
        amount = self._amount(scope, rule, step.slot)
        step = replace(step, a=amount.register)
        if amount.known is not None and amount.known > 0 and not spot.flat:
            stake = machine.cents(amount.known)
            step = replace(step, bits=actions.fitted(spot, self.seat, stake) if step.fit else stake)
        return Value(step.to, (*amount.code, step))

    def _amount(self, scope: Scope, rule: Rule, slot: int) -> Value:
        """The stake that the rule wants in `slot`."""
        stake = scope.read(Op.STAKE, [slot])
        if not rule.size_key:
            double = scope.apply(Op.MULTIPLY, stake, scope.constant(2))
            return double if rule.action == "press" else scope.compile("unit")
        size = scope.compile(rule.size)
        match rule.size_key:
            case "by":
                return scope.apply(Op.ADD if rule.action == "press" else Op.SUBTRACT, stake, size)
            case "multiple":
                return scope.apply(Op.MULTIPLY, scope.read(Op.STAKE, [self.spots[slot].flat]), size)
            case "to_win":
                return scope.apply(Op.DIVIDE, size, scope.constant(float(self._price(slot))))
        return size

    def _price(self, slot: int) -> Fraction:
        prices = self.layout.prices(slot)
        if len(prices) != 1:
            raise StrategyError(
                f"to_win needs a bet with one price, unlike {self.layout.bets[slot].name}"
            )
        return prices.pop()

    def _link(self, plan: Plan, bit: int, pieces: list[tuple[Code, list[int]]]) -> None:
        starts: dict[Code, int] = {}
        for point in sorted({point for _, points in pieces for point in points}):
            code = tuple(step for code, points in pieces if point in points for step in code)
            if code not in starts:
                starts[code] = len(plan.code)
                plan.code += (*code, Instruction(Op.END))
            plan.live[point] |= 1 << bit
            plan.starts[point * WORD_BITS + bit] = starts[code]
        plan.shifting |= (len(starts) > 1) << bit
        if len(plan.code) > INSTRUCTIONS:
            raise StrategyError(_TOO_LONG)
        steps = [step for code, _ in pieces for step in code]
        for step in steps:
            for slot in self._slots_used(step):
                self.seat.wagers[slot].wakes |= 1 << bit
            for register in (*step.reads(), *([step.to] if step.op == Op.SET else [])):
                if register < plan.memories:
                    plan.memory_wakes[register] |= 1 << bit
        # A bet of a fixed size, once made, is there: running the rule again could do nothing.
        *_, last = steps
        fixed_size = last.op == Op.BET_MOST or (last.op == Op.BET and last.bits)
        if len(pieces) == 1 and fixed_size:
            plan.steady |= 1 << bit

    def _slots_used(self, step: Instruction) -> list[int]:
        if step.op in _ON_ONE_SLOT:
            return [step.slot, self.spots[step.slot].flat]
        if step.op in _ON_SLOT_SETS:
            return [step.slot * WORD_BITS + bit for bit in range(WORD_BITS) if step.bits >> bit & 1]
        return []


def _is_most(rule: Rule) -> bool:
    return rule.size_key == "amount" and rule.size.strip().lower() == "max"


def _only_if(test: Value, code: Code) -> Code:
    return (Instruction(Op.SKIP_UNLESS, a=test.register, b=len(code)), *code) if code else ()
