"""The results of a comparison, as a table with a column for each strategy."""

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations
from typing import Any

from craps_sql.analysis.exact.answer import ExactResult
from craps_sql.analysis.figures import PERCENTILES, Figures
from craps_sql.analysis.intervals import Interval
from craps_sql.analysis.sampled.summary import ComparisonResult, Difference, StrategySummary
from craps_sql.errors import plural
from craps_sql.game.trials.question import Question
from craps_sql.present import text
from craps_sql.present.run_text import never_fired, rule_and_bets, stake_lines
from craps_sql.present.text import money, percent

Row = tuple[str, Callable[[Any], str]]


_ENDINGS = {
    "p_goal": "  Reached the goal",
    "p_limit": "  Played to the limit",
    "p_left": "  Left by a rule",
    "p_stop_loss": "  Met the stop-loss",
    "p_stuck": "  Stuck, level or ahead",
    "p_ruin": "  Ruined",
}


def sampled(result: ComparisonResult, question: Question) -> Iterator[str]:
    yield f"Comparison {result.comparison_id}: {plural(result.trials, 'trial')} of {result.terms}"
    yield from text.origin(result.rules_in_force, "pcg64", result.seed)
    yield from _warnings(result)
    mean, *spread = _shared_rows(question, result.strategies, places=2)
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
        ("Bankroll for 95% of trials", _needed),
        ("Worst trial", lambda each: str(each.worst_trial)),
    ]
    yield from _table(rows, result.strategies)
    yield ""
    widest = 100 * 1.96 * math.sqrt(0.5 * 0.5 / result.trials)
    yield f"Each chance is right to within {widest:.2g} percentage points, 19 times in 20."
    for each in result.strategies:
        yield from (f"{each.title}: {doubt}." for doubt in _doubts(each, result, question))
        yield from _notes(each)
    if result.differences:
        yield from ("", "On the same dice, with 95% intervals that hold together:")
        pairs = zip(result.differences, combinations(result.strategies, 2), strict=True)
        rows_of_pairs = [
            (
                f"{pair[0].title} less {pair[1].title}",
                _gain(d.mean),
                _span(d.ci, _gain),
                _verdict(d, pair),
            )
            for d, pair in pairs
        ]
        yield from text.table(rows_of_pairs, "<>><")


def exact(result: ExactResult, question: Question) -> Iterator[str]:
    yield f"Exact results for {result.terms}"
    yield f"Rules: {result.rules_in_force}"
    yield from _warnings(result)
    rows: list[Row] = [
        *_shared_rows(question, result.strategies, places=4),
        ("Chance left out", lambda each: f"{each.p_cut_off:.0e}" if each.p_cut_off else "none"),
        ("States", lambda each: f"{each.states:,}"),
    ]
    yield from _table(rows, result.strategies)
    notes = [note for each in result.strategies for note in _notes(each)]
    yield from ["", *notes] if notes else []


def _warnings(result: ComparisonResult | ExactResult) -> Iterator[str]:
    """What must be known before any figure is read."""
    yield from filter(None, [result.caveat])
    for each in result.strategies:
        if each.never_bet:
            yield f"{each.title} never got a bet down, so its figures say nothing of the system."


def _doubts(each: StrategySummary, result: ComparisonResult, question: Question) -> Iterator[str]:
    if each.mean_net > 0 and result.gains_are_luck:
        yield "the mean is above zero by luck, as no bet here favours the player"
    elif each.mean_net > 0 and each.mean_net_ci and each.mean_net_ci[0] <= 0:
        yield "the mean is above zero by no more than noise"
    if each.missed_losses:
        yield "these trials missed its rare losses, so do not trust the mean; use --exact"
    elif not each.enough_trials:
        yield "too few trials to trust the mean; use more, or --exact"
    if question.limit is None and each.p_limit:
        yield f"{percent(each.p_limit, 3)} of trials hit the cap on rolls"
    if each.bankroll_needed_95 is None:
        yield "its bets depend on the bankroll, so there is no one bankroll that it needs"


def _notes(each: Figures) -> Iterator[str]:
    """The commonest refusals, and the rules that did nothing."""
    shown = sorted(each.refused, key=lambda refusal: -(refusal.share or 0))[:2]
    for refusal in shown:
        how_often = "can be refused"
        if refusal.share is not None:
            share = "under 0.1%" if refusal.share < 0.001 else percent(refusal.share, 1)
            how_often = f"was refused in {share} of trials"
        line = f"{each.title}: {rule_and_bets(refusal)} {how_often}: {refusal.reason}."
        rest = sorted({other.rule for other in each.refused if other not in shown})
        if rest and refusal is shown[-1]:
            line += (
                f" See --json for more, of rule{'s' * (len(rest) > 1)} {', '.join(map(str, rest))}."
            )
        yield line
    yield from stake_lines(each.title, each.stake_notes)
    yield from never_fired(each.title, each.rules_never_fired)


def _shared_rows(question: Question, strategies: Sequence[Figures], places: int) -> list[Row]:
    def percentile(rank: int) -> Row:
        label = "Median" if rank == 50 else f"{rank}th percentile"
        return label, lambda each: _gain(each.percentiles[str(rank)])

    def chance(label: str, name: str) -> Row:
        return label, lambda each: percent(getattr(each, name), places)

    asked = {"p_ruin": True, "p_goal": question.win_goal is not None}
    asked |= {"p_stop_loss": question.stops.floor >= 0, "p_limit": question.limit is not None}
    rows: list[Row] = [
        ("Mean result", lambda each: _gain(each.mean_net)),
        ("Standard deviation", lambda each: money(each.sd_net)),
        ("Worst result", lambda each: _gain(each.worst_net)),
        *map(percentile, PERCENTILES),
        chance("Chance of ending ahead", "p_ahead"),
        ("How it ends", lambda _: ""),
    ]
    for name, label in _ENDINGS.items():
        if asked.get(name) or any(getattr(each, name) for each in strategies):
            rows.append(chance(label, name))
    return [*rows, ("    with a mean of", lambda each: _left(each.mean_left_when_ruined))]


def _needed(each: StrategySummary) -> str:
    return "none" if each.bankroll_needed_95 is None else money(each.bankroll_needed_95)


def _left(amount: float | None) -> str:
    return "-" if amount is None else f"{money(amount)} left"


def _table(rows: list[Row], strategies: Sequence[Any]) -> Iterator[str]:
    """Four strategies abreast, so that it fits a terminal."""
    for first in range(0, len(strategies), 4):
        some = strategies[first : first + 4]
        body = [(label, *map(cell, some)) for label, cell in rows]
        yield ""
        yield from text.table([("", *(each.title for each in some)), *body])


def _gain(amount: float) -> str:
    return money(amount, signed=True)


def _span(interval: Interval, show: Callable[[float], str]) -> str:
    return "-" if interval is None else f"{show(interval[0])} to {show(interval[1])}"


def _verdict(difference: Difference, pair: Sequence[StrategySummary]) -> str:
    if any(each.never_bet or each.missed_losses for each in pair):
        return "not ranked"
    if not difference.clear:
        return "too close to call"
    return f"{pair[difference.mean <= 0].title} does better"
