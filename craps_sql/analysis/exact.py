"""The true distribution of a strategy's results, with no sampling."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from craps_sql import limits
from craps_sql.analysis.chain import MOST_CUT_OFF, Chain, Endings, Machinery
from craps_sql.analysis.distribution import Distribution, Outcomes
from craps_sql.errors import TooLarge
from craps_sql.game.flow import Clock
from craps_sql.game.players import PlayerSpec, StrategyLike
from craps_sql.game.study import Study, prepare_study

MOST_STATES_TO_SOLVE = 500_000  # as one matrix; a bigger chain is drained


@dataclass(frozen=True)
class ExactSummary:
    """Money is in dollars."""

    name: str
    mean_net: float
    sd_net: float
    percentiles: dict[str, float]
    p_ruin: float
    p_ahead: float
    p_goal: float
    p_cut_off: float  # the chance of the far tails that were not followed
    states: int
    outcomes: Outcomes = field(repr=False, compare=False)


@dataclass(frozen=True)
class ExactResult:
    rules: str
    rules_in_force: str
    terms: str
    strategies: list[ExactSummary]


def compare_exact(strategies: Iterable[StrategyLike] | StrategyLike, **options: Any) -> ExactResult:
    """What `compare` would tend to with endless trials. Takes the options of `prepare_study`."""
    return solve_study(prepare_study(strategies, **options))


def solve_study(study: Study) -> ExactResult:
    if study.has_functions:
        raise TooLarge(
            "a Python function's memory is unknown, so it has no exact answer; sample it"
        )
    summaries = [_solve(study, spec) for spec in study.players]
    return ExactResult(study.rules.name, study.rules.describe(), study.describe(), summaries)


def _solve(study: Study, spec: PlayerSpec) -> ExactSummary:
    stops = spec.stops
    lengths = {Clock.ROLLS: stops.rolls, Clock.ROUNDS: stops.rounds, Clock.SHOOTERS: stops.shooters}
    clock = min(lengths, key=lengths.__getitem__)

    def new_chain(room: int = limits.EXACT_STATES) -> Chain:
        return Chain(Machinery(study.rules, spec), clock, room)

    if study.is_open_ended:
        endings = new_chain(MOST_STATES_TO_SOLVE).absorb() or new_chain().drain()
        # That tells who is ruined but not when, so play is followed for a while as well.
        chain = new_chain()
        enough = chain.moves + limits.EXACT_MOVES // 50
        while chain.still_playing() > 1e-3 and chain.moves < enough:
            chain.tick(MOST_CUT_OFF)
    else:
        endings = _push_to_limit(chain := new_chain(), lengths[clock])
    ruin_time = np.diff(chain.ruined_so_far, prepend=0.0)
    outcomes = Outcomes(
        endings.survived,
        endings.ruined,
        Distribution(np.flatnonzero(ruin_time), ruin_time[ruin_time != 0]),
        clock.name.lower(),
        max(len(ruin_time) - 1, 0),
    )
    net = outcomes.net
    return ExactSummary(
        name=spec.strategy_name,
        mean_net=net.mean() / 100,
        sd_net=math.sqrt(net.variance()) / 100,
        percentiles=outcomes.percentiles(),
        p_ruin=endings.ruined.total / net.total,
        p_ahead=net.share_above(0),
        p_goal=endings.at_goal / net.total,
        p_cut_off=endings.cut_off,
        states=chain.size - 1,
        outcomes=outcomes,
    )


def _push_to_limit(chain: Chain, ticks: int) -> Endings:
    for tick in range(1, ticks):
        before = chain.moves
        chain.tick(MOST_CUT_OFF / 2 * tick / ticks)
        if not chain.still_playing():
            break
        in_all = chain.moves + (chain.moves - before) * (ticks - tick)
        if chain.moves > limits.EXACT_MOVES // 20 and in_all > limits.EXACT_MOVES:
            chain.machinery.refuse(f"more than {limits.EXACT_MOVES:,} steps of work")
    # A last round or hand, unlike a last roll, can go on until money has its say.
    in_families = chain.finish_in_families() if chain.clock == Clock.ROLLS else Endings()
    return in_families + chain.finish(MOST_CUT_OFF * 0.9)
