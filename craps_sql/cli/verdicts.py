"""The results of a comparison, as a table with a column for each strategy."""

import math
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from craps_sql.analysis.distribution import PERCENTILES
from craps_sql.analysis.exact import ExactResult
from craps_sql.analysis.summary import (
    ComparisonResult,
    Difference,
    Interval,
    StrategySummary,
)
from craps_sql.cli import output
from craps_sql.cli.output import dollars, money, percent, plural
from craps_sql.cli.playing import strategy_notes
from craps_sql.game.state import NEVER
from craps_sql.game.study import Study

Row = tuple[str, Callable[[Any], str]]


def sampled(result: ComparisonResult, study: Study) -> Iterator[str]:
    def needed(each: StrategySummary) -> str:
        amount = each.bankroll_needed_95
        return f"more than {dollars(result.bankroll)}" if amount is None else money(amount)

    yield f"Comparison {result.comparison_id}: {plural(result.trials, 'trial')} of {result.terms}"
    yield from output.origin(result.rules_in_force, "pcg64", result.seed)
    mean, *spread = _shared_rows(study, places=2)
    rows: list[Row] = [
        mean,
        ("  95% interval", lambda each: _span(each.mean_net_ci, _gain)),
        *spread,
        ("Drawdown, mean", lambda each: money(each.mean_drawdown)),
        ("  95th percentile", lambda each: money(each.drawdown_95)),
        ("Rolls lasted, mean", lambda each: f"{each.mean_rolls:,.1f}"),
        ("Wagered, mean", lambda each: money(each.mean_wagered)),
        ("Realised house edge", lambda each: percent(each.realised_edge, 3)),
        (
            "  95% interval",
            lambda each: _span(each.realised_edge_ci, lambda edge: percent(edge, 3)),
        ),
        ("Bankroll for 95% of trials", needed),
        ("Worst trial", lambda each: str(each.worst_trial)),
    ]
    yield from _table(rows, result.strategies)
    yield ""
    widest = 100 * 1.96 * math.sqrt(0.5 * 0.5 / result.trials)
    yield f"Each chance is right to within {widest:.2g} percentage points, 19 times in 20."
    for each in result.strategies:
        if not each.enough_trials:
            yield f"{each.name}: too few trials to trust the mean; use more, or --exact."
        if each.mean_net > 0 and result.gains_are_luck:
            yield f"{each.name}: the mean is above zero by luck, as no bet here favours the player."
        elif each.mean_net > 0 and each.mean_net_ci and each.mean_net_ci[0] <= 0:
            yield f"{each.name}: the mean is above zero by no more than noise."
        if study.is_open_ended and each.p_limit:
            yield f"{each.name}: {percent(each.p_limit, 3)} of trials hit the cap on rolls."
        yield from strategy_notes(each.name, each.refused, each.rules_never_fired)
    if result.differences:
        yield from ("", "On the same dice, with 95% intervals that hold together:")
        rows_of_pairs = [
            (f"{d.first} less {d.second}", _gain(d.mean), _span(d.ci, _gain), _verdict(d))
            for d in result.differences
        ]
        yield from output.table(rows_of_pairs, "<>><")


def exact(result: ExactResult, study: Study) -> Iterator[str]:
    yield f"Exact results for {result.terms}"
    yield f"Rules: {result.rules_in_force}"
    rows: list[Row] = [
        *_shared_rows(study, places=4),
        ("Chance left out", lambda each: f"{each.p_cut_off:.0e}" if each.p_cut_off else "none"),
        ("States", lambda each: f"{each.states:,}"),
    ]
    yield from _table(rows, result.strategies)


def _shared_rows(study: Study, places: int) -> list[Row]:
    def percentile(rank: int) -> Row:
        label = "Median" if rank == 50 else f"{rank}th percentile"
        return label, lambda each: _gain(each.percentiles[str(rank)])

    rows: list[Row] = [
        ("Mean result", lambda each: _gain(each.mean_net)),
        ("Standard deviation", lambda each: money(each.sd_net)),
        *map(percentile, PERCENTILES),
        ("Chance of ruin", lambda each: percent(each.p_ruin, places)),
        ("Chance of ending ahead", lambda each: percent(each.p_ahead, places)),
    ]
    if study.stops.goal != NEVER:
        rows.append(("Chance of reaching the goal", lambda each: percent(each.p_goal, places)))
    return rows


def _table(rows: list[Row], strategies: Sequence[Any]) -> Iterator[str]:
    """Four strategies abreast, so that it fits a terminal."""
    for first in range(0, len(strategies), 4):
        some = strategies[first : first + 4]
        body = [(label, *map(cell, some)) for label, cell in rows]
        yield ""
        yield from output.table([("", *(each.name for each in some)), *body])


def _gain(amount: float) -> str:
    return money(amount, signed=True)


def _span(interval: Interval, show: Callable[[float], str]) -> str:
    return "-" if interval is None else f"{show(interval[0])} to {show(interval[1])}"


def _verdict(difference: Difference) -> str:
    if not difference.clear:
        return "too close to call"
    return f"{difference.first if difference.mean > 0 else difference.second} does better"
