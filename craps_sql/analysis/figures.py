"""The figures that a strategy has whether it was sampled or solved exactly."""

from dataclasses import dataclass, field
from typing import Any

from craps_sql.analysis.distribution import Outcomes
from craps_sql.game.state import Ending
from craps_sql.game.strategy.notes import Refused
from craps_sql.game.study import Study


@dataclass(frozen=True)
class Figures:
    """Money is in dollars. The chances of the six endings add up to 1."""

    name: str
    unit: float | None  # as it was really bet; None for a strategy with stakes of its own
    never_bet: bool  # the dice decided no bet of this strategy's
    mean_net: float
    sd_net: float
    worst_net: float
    percentiles: dict[str, float]
    p_ahead: float
    p_goal: float
    p_limit: float
    p_left: float
    p_stop_loss: float
    p_stuck: float
    p_ruin: float
    mean_left_when_ruined: float | None
    refused: list[Refused]
    rules_never_fired: list[int]
    outcomes: Outcomes = field(repr=False, compare=False)


def figures_of(study: Study, number: int, outcomes: Outcomes) -> dict[str, Any]:
    """The fields of `Figures` that follow from the results alone."""
    spec, net, left = study.players[number], outcomes.net, None
    if outcomes.chance(Ending.RUIN):
        left = max(spec.bankroll + outcomes.by_ending[Ending.RUIN].mean(), 0) / 100
    return {
        "name": spec.strategy_name,
        "unit": study.units[number] / 100 or None,
        "mean_net": net.mean() / 100,
        "worst_net": int(net.values[0]) / 100,
        "percentiles": outcomes.percentiles(),
        "p_ahead": net.share_above(0),
        **{f"p_{ending.name.lower()}": outcomes.chance(ending) for ending in Ending if ending},
        "mean_left_when_ruined": left,
        "outcomes": outcomes,
    }
