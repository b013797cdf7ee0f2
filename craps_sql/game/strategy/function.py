"""Strategies written as Python functions. They drive the same engine, uncompiled."""

from collections.abc import Callable
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, NoReturn, cast

from craps_sql import limits
from craps_sql.errors import StrategyError
from craps_sql.game import money
from craps_sql.game.layout import Layout
from craps_sql.game.ledger import Ledger
from craps_sql.game.state import Ending, Event, Mode, Seat, Table, Wanted
from craps_sql.game.strategy import actions
from craps_sql.game.strategy.plan import EVER, KEEP_MODE, REASONS, Plan, Tally


@dataclass(slots=True)
class Turn:
    """What a strategy function sees and can do before a roll.

    Money is `Decimal` dollars. An action returns whether it changed anything.
    """

    _layout: Layout
    _table: Table
    _seat: Seat
    _plan: "FunctionPlan"
    _ledger: Ledger | None
    _actions: int = 0

    @property
    def memory(self) -> dict[str, Any]:
        """Whatever the function wants to keep. It starts empty in every trial."""
        return self._plan.memory

    @property
    def unit(self) -> Decimal:
        return money.to_dollars(self._plan.unit)

    @property
    def start(self) -> Decimal:
        self._plan.reads_bankroll = True
        return money.to_dollars(self._seat.start)

    @property
    def table_min(self) -> Decimal:
        return money.to_dollars(self._layout.rules.table_min)

    @property
    def table_max(self) -> Decimal:
        return money.to_dollars(self._layout.rules.table_max)

    @property
    def point(self) -> int:
        return self._table.point

    @property
    def point_on(self) -> bool:
        return self._table.point != 0

    @property
    def come_out(self) -> bool:
        return self._table.point == 0

    @property
    def roll(self) -> int:
        return self._table.last_total

    @property
    def natural(self) -> bool:
        return self._table.last_event == Event.NATURAL

    @property
    def craps(self) -> bool:
        return self._table.last_event == Event.CRAPS

    @property
    def point_set(self) -> bool:
        return self._table.last_event == Event.POINT_SET

    @property
    def point_made(self) -> bool:
        return self._table.last_event == Event.POINT_MADE

    @property
    def seven_out(self) -> bool:
        return self._table.last_event == Event.SEVEN_OUT

    @property
    def rolls(self) -> int:
        return self._table.rolls

    @property
    def rounds(self) -> int:
        return self._table.rounds

    @property
    def shooters(self) -> int:
        return self._table.shooters

    @property
    def new_shooter(self) -> bool:
        return self.shooter_rolls == 0

    @property
    def shooter_rolls(self) -> int:
        return self._table.rolls - self._table.hand_start

    @property
    def shooter_points(self) -> int:
        return self._table.shooter_points

    @property
    def bankroll(self) -> Decimal:
        self._plan.reads_bankroll = True
        return money.to_dollars(self._seat.cash)

    @property
    def on_table(self) -> Decimal:
        return money.to_dollars(self._seat.worth - self._seat.cash)

    @property
    def profit(self) -> Decimal:
        return money.to_dollars(self._seat.worth - self._seat.start)

    def hits(self, total: int) -> int:
        return self._table.hits[total] if 2 <= total <= 12 else 0

    def stake(self, bet: str) -> Decimal:
        return money.to_dollars(
            sum(self._seat.wagers[s].stake for s in self._among(bet, self._seat.up))
        )

    def count(self, bet: str) -> int:
        return len(self._among(bet, self._seat.up))

    def won(self, bet: str) -> bool:
        return bool(self._just(bet, self._seat.won))

    def lost(self, bet: str) -> bool:
        return bool(self._just(bet, self._seat.lost))

    def net(self, bet: str) -> Decimal:
        decided = {*self._just(bet, self._seat.won), *self._just(bet, self._seat.lost)}
        return money.to_dollars(sum(self._seat.wagers[slot].net for slot in decided))

    def bet(self, bet: str, amount: money.Amount, *, working: bool | None = None) -> bool:
        """Keeps `amount` on a bet, once its time has come. 0 is no bet; odds also take "max"."""
        seat, done = self._seat, False
        mode = KEEP_MODE if working is None else Mode.WORKING if working else Mode.OFF_ON_COME_OUT
        for slot in self._layout.makeable(self._layout.family(bet)):
            spot = self._layout.book.spots[slot]
            if actions.may_bet(spot, self._table, seat):
                if spot.flat and amount == "max":
                    stake, _ = actions.most_odds(spot, seat, seat.wagers[slot].stake, False)
                else:
                    stake = money.to_cents(amount, "a bet", or_nothing=True)
                    is_a_share = self._plan.reads_bankroll and isinstance(amount, Decimal)
                    if is_a_share and not stake and not spot.flat:
                        seat.wanted |= Wanted.OUT_OF_LIMITS
                done |= self._do(actions.keep_at, slot, stake, mode)
        return done

    def take_down(self, bet: str) -> bool:
        slots = self._among(bet, self._seat.up)
        return sum(self._do(actions.keep_at, slot, 0, KEEP_MODE) for slot in slots) > 0

    def call_on(self, bet: str) -> bool:
        slots = self._among(bet, self._seat.up)
        return sum(self._do(actions.call, slot, Mode.WORKING) for slot in slots) > 0

    def call_off(self, bet: str) -> bool:
        slots = self._among(bet, self._seat.up)
        return sum(self._do(actions.call, slot, Mode.CALLED_OFF) for slot in slots) > 0

    def leave(self) -> None:
        if self._seat.ending == Ending.PLAYING:
            book = self._layout.book
            actions.stop_betting(book, self._table, self._seat, Ending.LEFT, self._ledger)

    def _just(self, bet: str, bits: list[int]) -> list[int]:
        slots = self._among(bet, bits)
        return slots if self._seat.settled_at == self._table.rolls else []

    def _among(self, bet: str, bits: list[int]) -> list[int]:
        spots = self._layout.book.spots
        return [
            slot for slot in self._layout.family(bet) if bits[spots[slot].word] & spots[slot].bit
        ]

    def _do(self, action: Callable[..., tuple[bool, bool]], *details: int) -> bool:
        self._actions += 1
        if self._actions > limits.ACTIONS_PER_ROLL:
            raise StrategyError(f"over {limits.ACTIONS_PER_ROLL:,} actions before one roll")
        book = self._layout.book
        return action(book, self._table, self._seat, self._plan, 0, *details, self._ledger)[0]


class _MightBet(BaseException):
    """No `Exception`, so that a function's own handlers let it pass."""


@dataclass
class _Puck:
    point: int

    def __getattr__(self, _: str) -> NoReturn:
        raise _MightBet


class _AnyTurn(Turn):
    """Any later turn with an empty table. A function that reads dice or memory might bet."""

    @property
    def memory(self) -> NoReturn:
        raise _MightBet

    def bet(self, bet: str, amount: money.Amount, *, working: bool | None = None) -> bool:
        for slot in self._layout.makeable(self._layout.family(bet)):
            spot = self._layout.book.spots[slot]
            stake = 0 if spot.flat else money.to_cents(amount, "a bet", or_nothing=True)
            if spot.minimum <= stake <= spot.maximum:
                raise _MightBet
        return False

    def _just(self, bet: str, bits: list[int]) -> list[int]:
        return []


StrategyFunction = Callable[[Turn], object]


@dataclass(kw_only=True)
class FunctionPlan(Plan):
    function: StrategyFunction
    layout: Layout
    memory: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.rules, self.fired, self.refused = 1, [True], [Tally() for _ in range(REASONS)]

    def call(self, table: Table, seat: Seat, ledger: Ledger | None) -> None:
        if table.point == EVER:
            return self._ask_for_prospects(seat)
        if table.rolls == 0:
            self.memory, self.reads_bankroll = {}, False
        self.function(Turn(self.layout, table, seat, self, ledger))
        return None

    def _ask_for_prospects(self, seat: Seat) -> None:
        try:
            for point in 0, *self.layout.rules.points:
                self.function(_AnyTurn(self.layout, cast(Table, _Puck(point)), seat, self, None))
        except _MightBet:
            seat.wanted |= Wanted.POSSIBLE
