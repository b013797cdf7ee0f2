"""A comparison's options, checked before anything is stored."""

from collections.abc import Iterable
from typing import Any

from craps_sql import checks, limits
from craps_sql.errors import InvalidInput
from craps_sql.files.entrants import StrategyLike, check_amounts, check_strategy, check_unit
from craps_sql.files.parameters import Settings, with_settings
from craps_sql.files.rules_file import RulesLike, load_rules
from craps_sql.game.engine.state import Clock
from craps_sql.game.house.money import Amount
from craps_sql.game.trials.question import Question

DEFAULT_ROLLS, DEFAULT_BANKROLL, DEFAULT_UNIT = 200, 300, 10

Strategies = Iterable[StrategyLike] | StrategyLike


def ask(
    strategies: Strategies,
    rolls: int | None = None,
    rounds: int | None = None,
    shooters: int | None = None,
    bankroll: Amount = DEFAULT_BANKROLL,
    unit: Amount = DEFAULT_UNIT,
    stop_loss: Amount | None = None,
    win_goal: Amount | None = None,
    rules: RulesLike = "casino",
    set: Settings | None = None,
) -> Question:
    """The stop-loss and win goal are relative to the bankroll."""
    several = isinstance(strategies, Iterable) and not isinstance(strategies, str)
    named: list[Any] = list(strategies) if several else [strategies]  # type: ignore[arg-type]
    if not 0 < len(named) <= limits.STRATEGIES_COMPARED:
        raise InvalidInput(f"compare from 1 to {limits.STRATEGIES_COMPARED} strategies")
    lengths = {"rolls": rolls, "rounds": rounds, "shooters": shooters}
    given = {
        what: checks.whole_number(length, what, limits.TRIAL_ROLLS // 10 ** (what != "rolls"))
        for what, length in lengths.items()
        if length is not None
    }
    if len(given) > 1:
        raise InvalidInput(f"give only one of {' and '.join(given)}")
    what, limit = next(iter(given.items()), ("rolls", DEFAULT_ROLLS if win_goal is None else None))
    cents, floor, goal = check_amounts(bankroll, stop_loss, win_goal)
    tuned = with_settings([*map(check_strategy, named)], set)
    checked = load_rules(rules), tuple(tuned), cents, check_unit(unit)
    question = Question(*checked, floor, goal, Clock[what.upper()], limit)
    _ = question.units  # which finds any strategy that cannot be played at this table
    return question
