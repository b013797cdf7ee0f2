"""Translates one rule into instructions, for one `n` and one position of the puck."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial

from craps_sql.errors import StrategyError, quoted
from craps_sql.game.engine import dealer
from craps_sql.game.engine.state import Seat, Table
from craps_sql.game.house.bet_names import plain
from craps_sql.game.house.book import WORDS, Made, Mode
from craps_sql.game.house.layout import Layout
from craps_sql.game.strategy import actions
from craps_sql.game.strategy.arithmetic import COMPARISONS, Operator, cents
from craps_sql.game.strategy.compiler.expressions import Code, Scope, Value, is_true, only_if
from craps_sql.game.strategy.plan import KEEP_MODE, MEMORY, Instruction, Op
from craps_sql.game.strategy.readings import WORTH, BetReading
from craps_sql.game.strategy.script import Rule, Strategy

_CHOICES = (*COMPARISONS, Operator.NOT, Operator.MAX)


class Translator:
    def __init__(self, strategy: Strategy, layout: Layout, seat: Seat, unit: int) -> None:
        self.strategy, self.layout, self.seat, self.unit = strategy, layout, seat, unit
        self.spots = layout.book.spots
        self.constants: dict[float, int] = {}
        self._fit_unit()

    def _fit_unit(self) -> None:
        if self.strategy.fit_stakes:  # or two units could be no more than one
            self.unit = max(self.unit, self.layout.rules.table_min)
        if self.strategy.main_bet is not None:
            spot = self.spots[self.layout.slot(self.strategy.main_bet, 0)]
            if spot.flat or spot.made == Made.BY_TRAVEL:
                raise StrategyError(f"{quoted(self.strategy.main_bet)} cannot be bet by itself")
            if self.strategy.fit_stakes:
                self.unit = actions.fitted(spot, self.seat, self.unit)

    def scope(self, index: int, n: int | None, point: int) -> Scope:
        rules = self.layout.rules
        money = {"unit": self.unit, "start": self.seat.start}
        money |= {"table_min": rules.table_min, "table_max": rules.table_max}
        fixed = {name: cents / 100 for name, cents in money.items()}
        fixed |= {"point": point, "point_on": point > 0, "come_out": point == 0}
        fixed |= {"true": 1, "false": 0} | ({"n": n} if n else {})
        slots = partial(self._slots, n=n, point=point)
        return Scope(index, fixed, list(self.strategy.memory), slots, self.constants)

    def _slots(self, name: str, n: int | None, point: int) -> Sequence[int]:
        words = plain(name)
        if words == "main bet":
            if self.strategy.main_bet is None:
                raise StrategyError('"main bet" needs a line such as main_bet = "field" at the top')
            return self.layout.family(self.strategy.main_bet)
        if re.search(r"\bn\b", words):
            if n is None:
                raise StrategyError(f"{quoted(name)} needs a line such as for = [6, 8]")
            name = words = re.sub(r"\bn\b", str(n), words)
        if words.endswith(" point"):
            family = self.layout.family(words.removesuffix(" point"))
            return [slot for slot in family if point and self.layout.bets[slot].number == point]
        return self.layout.family(name)

    def numbers(self, rule: Rule) -> Sequence[int | None]:
        return [None] if rule.numbers is None else rule.numbers or self.layout.rules.points

    def targets(self, rule: Rule, n: int | None, point: int) -> list[list[int]]:
        """The slots that the action applies to, in order, as a list for each step of it."""
        return [slots for name in rule.bets for slots in self._targets(rule, name, n, point)]

    def _targets(self, rule: Rule, name: str, n: int | None, point: int) -> list[list[int]]:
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
            slots = [s for s in slots if dealer.is_open(self.spots[s], table)]
        return [slots] if together and slots else [[slot] for slot in slots]

    def code(self, scope: Scope, rule: Rule, targets: list[list[int]]) -> Code:
        """Tests once, acts on every target, and then sets memory once if any action was taken."""
        when = scope.compile(rule.when)
        if (rule.bets and not targets) or (when.known is not None and not is_true(when.known)):
            return ()
        body = self._sets(scope, rule)
        if rule.action:
            acted = Value(scope.scratch()) if body else None
            acting = tuple(self._act_on_all(scope, rule, targets or [[]], acted))
            body = acting + (only_if(acted, body) if acted else ())
        return only_if(when, body)

    def _act_on_all(
        self, scope: Scope, rule: Rule, targets: list[list[int]], acted: Value | None
    ) -> Iterator[Instruction]:
        free = scope.free
        for order, slots in enumerate(targets):
            scope.free = free
            action = self._action(scope, rule, slots)
            yield from action.code
            if acted:
                so_far = acted.register if order else action.register
                yield Instruction(
                    Op.CALCULATE, acted.register, so_far, action.register, Operator.MAX
                )

    def _sets(self, scope: Scope, rule: Rule) -> Code:
        """Every new value is worked out before any is stored."""
        values = [scope.compile(text) for text in rule.sets.values()]
        values = [scope.apply(Operator.COPY, v) if v.register < MEMORY else v for v in values]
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
            op = Op.BET_MOST if rule.takes_most_odds else Op[rule.action.upper()]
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
                done = scope.apply(Operator.MAX, done, acted) if done.code else acted
        return done

    def _staking(self, scope: Scope, rule: Rule, step: Instruction) -> Value:
        spot = self.spots[step.slot]
        step = replace(step, fit=self.strategy.fit_stakes)
        if not spot.flat and (step.op == Op.BET_MOST or rule.size_key == "multiple"):
            raise StrategyError(f"{rule.size_key} = {quoted(rule.size)} is only for odds")
        if step.op == Op.BET_MOST:
            return Value(step.to, (step,))
        amount = self.amount(scope, rule, step.slot)
        step = replace(step, a=amount.register, share=not spot.flat and _is_a_share(amount))
        if amount.known is not None and amount.known > 0 and not spot.flat:
            stake = cents(amount.known)
            step = replace(step, bits=actions.fitted(spot, self.seat, stake) if step.fit else stake)
        return Value(step.to, (*amount.code, step))

    def amount(self, scope: Scope, rule: Rule, slot: int) -> Value:
        """The stake that the rule wants in `slot`."""
        stake = scope.read(BetReading.STAKE, [slot])
        if not rule.size_key:
            double = scope.apply(Operator.MULTIPLY, stake, scope.constant(2))
            return double if rule.action == "press" else scope.compile("unit")
        size = scope.compile(rule.size)
        match rule.size_key:
            case "by":
                return scope.apply(
                    Operator.ADD if rule.action == "press" else Operator.SUBTRACT, stake, size
                )
            case "multiple":
                return scope.apply(
                    Operator.MULTIPLY, scope.read(BetReading.STAKE, [self.spots[slot].flat]), size
                )
            case "to_win":
                return scope.apply(Operator.DIVIDE, size, scope.constant(float(self._price(slot))))
        return size

    def _price(self, slot: int) -> Fraction:
        prices = self.layout.prices(slot)
        if len(prices) != 1:
            raise StrategyError(
                f"to_win needs a bet with one price, unlike {self.layout.bets[slot].name}"
            )
        return prices.pop()


def _is_a_share(amount: Value) -> bool:
    """Whether it is plain arithmetic on the player's money, with no choice in it."""
    skips = Op.SKIP_IF, Op.SKIP_UNLESS
    chooses = any(step.op in skips or step.is_operator(*_CHOICES) for step in amount.code)
    return not chooses and any(step.is_reading(*WORTH) for step in amount.code)
