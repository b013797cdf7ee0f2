"""The true distribution of a strategy's results, with no sampling."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from craps_sql import limits
from craps_sql.analysis.chain import MOST_CUT_OFF, Chain, Endings, Machinery
from craps_sql.analysis.distribution import Distribution, Outcomes
from craps_sql.analysis.figures import Figures, figures_of
from craps_sql.errors import TooLarge
from craps_sql.game.flow import Clock
from craps_sql.game.layout import layout_for
from craps_sql.game.players import StrategyLike
from craps_sql.game.strategy.notes import notes_on
from craps_sql.game.study import Study, prepare_study

MOST_STATES_TO_SOLVE = 500_000  # as one matrix; a bigger chain is drained


@dataclass(frozen=True)
class ExactSummary(Figures):
    p_cut_off: float  # the chance of the far tails that were not followed
    states: int


@dataclass(frozen=True)
class ExactResult:
    rules: str
    rules_in_force: str
    caveat: str | None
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
    rules, terms = study.rules, study.describe(capped=False)
    summaries = [_solve(study, number) for number in range(len(study.players))]
    return ExactResult(rules.name, rules.describe(), rules.caveat, terms, summaries)


def _solve(study: Study, number: int) -> ExactSummary:
    spec, stops = study.players[number], study.stops
    lengths = {Clock.ROLLS: stops.rolls, Clock.ROUNDS: stops.rounds, Clock.SHOOTERS: stops.shooters}
    clock = min(lengths, key=lengths.__getitem__)

    def new_chain(room: int = limits.EXACT_STATES) -> Chain:
        return Chain(Machinery(study.rules, spec), clock, room)

    if study.is_open_ended:
        endings = (solved := new_chain(MOST_STATES_TO_SOLVE)).absorb()
        endings = endings or (solved := new_chain()).drain()
        machinery = solved.machinery
        del solved
        # That tells how trials end but not when, so play is followed for a while as well.
        chain = new_chain()
        enough = chain.moves + limits.EXACT_MOVES // 50
        while chain.still_playing() > 1e-3 and chain.moves < enough:
            chain.tick(MOST_CUT_OFF)
    else:
        endings = _push_to_limit(chain := new_chain(), lengths[clock])
        machinery = chain.machinery
    stops_at = np.diff(chain.stopped_so_far, prepend=0.0)
    stop_time = Distribution(np.flatnonzero(stops_at), stops_at[stops_at != 0])
    outcomes = Outcomes(endings.nets, stop_time, clock.name.lower(), max(len(stops_at) - 1, 0))
    notes = notes_on(machinery.plan, layout_for(study.rules))
    return ExactSummary(
        **figures_of(study, number, outcomes),
        never_bet=not machinery.seat.wagered,
        sd_net=math.sqrt(outcomes.net.variance()) / 100,
        refused=[replace(each, times=None) for each in notes.refused()],
        rules_never_fired=sorted(notes.idle),
        p_cut_off=endings.cut_off,
        states=chain.size - 1,
    )


def _push_to_limit(chain: Chain, ticks: int) -> Endings:
    playing = 1.0
    for tick in range(1, ticks):
        moves, was_playing = chain.moves, playing
        chain.tick(MOST_CUT_OFF / 2 * tick / ticks)
        if not (playing := chain.still_playing()):
            break
        ticks_left = float(ticks - tick)
        if playing < was_playing:  # at this rate, all may be over before the limit
            rate = math.log(was_playing / playing)
            ticks_left = min(ticks_left, math.log(playing / MOST_CUT_OFF**2) / rate)
        in_all = chain.moves + (chain.moves - moves) * ticks_left
        if chain.moves > limits.EXACT_MOVES // 20 and in_all > limits.EXACT_MOVES:
            chain.machinery.refuse(f"more than {limits.EXACT_MOVES:,} steps of work")
    # A last round or hand, unlike a last roll, can go on until money has its say.
    in_families = chain.finish_in_families() if chain.clock == Clock.ROLLS else Endings()
    return in_families + chain.finish(MOST_CUT_OFF * 0.9)
