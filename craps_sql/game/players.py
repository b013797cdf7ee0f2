"""A player as the caller describes one, checked and seated."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from craps_sql import limits
from craps_sql.errors import CrapsError, InvalidInput, StrategyError, quoted
from craps_sql.game import money, tomlfile
from craps_sql.game.engine import MOST_MONEY
from craps_sql.game.layout import Layout
from craps_sql.game.state import NEVER, Fault, Seat, Stops, new_seat
from craps_sql.game.strategy.compiler import compile_strategy
from craps_sql.game.strategy.function import FunctionPlan, StrategyFunction
from craps_sql.game.strategy.machine import LARGEST
from craps_sql.game.strategy.plan import Plan
from craps_sql.game.strategy.source import Strategy, load_strategy

StrategyLike = str | PathLike[str] | Strategy | StrategyFunction


class Entrant(NamedTuple):
    """A player to seat in a run. Money is in dollars; the stop rules are relative to the start."""

    name: str
    bankroll: money.Amount = 200
    strategy: StrategyLike = "pass"
    unit: money.Amount = 10
    stop_loss: money.Amount | None = None
    win_goal: money.Amount | None = None


PlayerLike = Entrant | str | Mapping[str, Any]
PlayersLike = Iterable[PlayerLike] | PlayerLike


@dataclass(frozen=True)
class PlayerSpec:
    """An entrant, checked, with money in cents. One with no strategy bets through the services."""

    name: str
    bankroll: int
    strategy: Strategy | StrategyFunction | None = None
    unit: int = 0
    stops: Stops = field(default_factory=Stops)

    @property
    def stops_in_time(self) -> bool:
        """Whether there is a limit on rolls, rounds or shooters."""
        return min(self.stops.rolls, self.stops.rounds, self.stops.shooters) < NEVER

    @property
    def strategy_name(self) -> str:
        if isinstance(self.strategy, Strategy):
            return self.strategy.name
        name = getattr(self.strategy, "__name__", type(self.strategy).__name__)
        return name[: limits.NAME_LENGTH]


def parse_entrant(text: str) -> Entrant:
    """NAME:BANKROLL:STRATEGY:UNIT, of which all but the name may be left off the end."""
    name, *rest = text.split(":")
    if len(rest) > 3:  # a Windows path has a colon of its own
        rest = [rest[0], ":".join(rest[1:-1]), rest[-1]]
    return Entrant(name, *rest)


def as_entrants(given: Any) -> list[Entrant]:
    """One player or several. A dict, or a row of a pandas table, has the fields of `Entrant`."""
    if hasattr(given, "columns") and hasattr(given, "iterrows"):
        given = [row for _, row in given.astype(object).iterrows()]
    elif isinstance(given, str | Entrant) or _has_fields(given) or not isinstance(given, Iterable):
        given = [given]
    if not (entrants := [_as_entrant(each) for each in given]):
        raise InvalidInput("a run needs at least one player")
    return entrants


def _has_fields(given: Any) -> bool:
    """A pandas Series may be a row, or only a list."""
    if isinstance(given, Mapping) or not hasattr(given, "keys"):
        return isinstance(given, Mapping)
    return any(isinstance(key, str) for key in given.keys())  # noqa: SIM118 - it yields values


def _as_entrant(given: Any) -> Entrant:
    if isinstance(given, str):
        return parse_entrant(given)
    if hasattr(given, "dropna") and _has_fields(given):  # an empty cell is no stop rule
        empty = [key for key in ("stop_loss", "win_goal") if key not in given.dropna()]
        given = given.drop(empty, errors="ignore").to_dict()
    elif hasattr(given, "_asdict"):
        given = given._asdict()
    if isinstance(given, Mapping):
        if "name" in tomlfile.entries(given, "a player"):
            with tomlfile.located("a player"):
                return Entrant(**tomlfile.settings(given, Entrant._fields))
    elif isinstance(given, Iterable) and 0 < len(values := [*given]) <= len(Entrant._fields):
        return Entrant(*values)
    raise InvalidInput(
        "give each player as Entrant('Mary', 500), 'Mary:500' or"
        f" {{'name': 'Mary', 'bankroll': 500}}, not {quoted(given)}"
    )


def check_entrant(entrant: Entrant, folder: Path = Path()) -> PlayerSpec:
    name = limits.name(entrant.name, "a player's name")
    with tomlfile.located(f"player {name}"):
        return specify(entrant._replace(name=name), folder)


def specify(entrant: Entrant, folder: Path = Path()) -> PlayerSpec:
    bankroll = money.to_cents(entrant.bankroll, "the bankroll")
    stops = Stops()
    if entrant.stop_loss is not None:
        stops.floor = bankroll - money.to_cents(entrant.stop_loss, "the stop-loss")
    if entrant.win_goal is not None:
        stops.goal = bankroll + money.to_cents(entrant.win_goal, "the win goal")
    strategy = entrant.strategy
    if isinstance(strategy, str | PathLike):
        strategy = load_strategy(strategy, folder)
    elif not (isinstance(strategy, Strategy) or callable(strategy)):
        raise InvalidInput(f"a strategy is a name, a file or a function, not {quoted(strategy)}")
    unit = money.to_cents(entrant.unit, "the unit")
    if unit > limits.BET_CENTS:
        raise InvalidInput(f"the unit must be at most {money.show(limits.BET_CENTS)}")
    return PlayerSpec(entrant.name, bankroll, strategy, unit, stops)


def sit_down(spec: PlayerSpec, number: int, layout: Layout) -> tuple[Seat, Plan]:
    seat = new_seat(number, spec.bankroll, spec.stops)
    return seat, plan_for(spec, seat, layout)


def plan_for(spec: PlayerSpec, seat: Seat, layout: Layout) -> Plan:
    if spec.strategy is None:
        return Plan()
    if isinstance(spec.strategy, Strategy):
        return compile_strategy(spec.strategy, layout, seat, spec.unit)
    return FunctionPlan(function=spec.strategy, layout=layout, unit=spec.unit)


def check_money(seat: Seat) -> None:
    if seat.fault == Fault.TOO_MUCH_MONEY:
        raise CrapsError(
            f"overflow: a player's money has passed the limit of {money.show(MOST_MONEY)}"
        )


def check_fault(spec: PlayerSpec, seat: Seat, plan: Plan, when: str) -> None:
    check_money(seat)
    if seat.fault != Fault.NONE:
        cause = {
            Fault.DIVISION_BY_ZERO: "division by zero",
            Fault.OVERFLOW: f"overflow: a result is not a number within {LARGEST:,.0f}",
            Fault.NEGATIVE_AMOUNT: "the amount is below zero",
        }[Fault(seat.fault)]
        raise StrategyError(f"{spec.strategy_name}: rule {plan.fault_rule + 1}: {cause} ({when})")
