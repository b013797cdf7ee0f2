"""The true distribution of a strategy's results, with no sampling."""

import math
from dataclasses import dataclass, replace

import numpy as np

from craps_sql import limits
from craps_sql.analysis.distribution import Distribution
from craps_sql.analysis.exact.chain import MOST_CUT_OFF, Chain, NetsByEnding
from craps_sql.analysis.figures import Figures, TrialResults, figures_of
from craps_sql.errors import TooLarge
from craps_sql.game.engine.state import Clock
from craps_sql.game.trials.lone_table import LoneTable
from craps_sql.game.trials.question import Question
from craps_sql.game.trials.state_space import work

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
    dice: str | None  # if they are weighted
    terms: str
    win_goal: float | None
    strategies: list[ExactSummary]


def solve_exactly(question: Question) -> ExactResult:
    if question.has_functions:
        raise TooLarge(
            "a Python function's memory is unknown, so it has no exact answer; sample it"
        )
    rules, terms = question.rules, question.describe(capped=False)
    goal = question.win_goal and question.win_goal / 100
    summaries = [_solve(question, number) for number in range(len(question.strategies))]
    about = rules.name, rules.describe(), question.caveat, question.dice.description
    return ExactResult(*about, terms, goal, summaries)


def _solve(question: Question, number: int) -> ExactSummary:
    entrant = question.entrants[number]

    def new_chain(room: int = limits.EXACT_STATES) -> Chain:
        table = question.rules, question.dice, entrant
        return Chain(LoneTable(*table, work, limits.EXACT_POSITIONS, tables=2), room)

    if question.limit is None:
        endings = (solved := new_chain(MOST_STATES_TO_SOLVE)).absorb()
        endings = endings or (solved := new_chain()).drain()
        lone = solved.lone
        del solved
        # That tells how trials end but not when, so play is followed for a while as well.
        chain = new_chain()
        enough = chain.moves + limits.EXACT_MOVES // 50
        while chain.still_playing() > 1e-3 and chain.moves < enough:
            chain.tick(MOST_CUT_OFF)
    else:
        endings = _push_to_limit(chain := new_chain(), question.limit)
        lone = chain.lone
    stops_at = np.diff(chain.stopped_so_far, prepend=0.0)
    stop_time = Distribution(np.flatnonzero(stops_at), stops_at[stops_at != 0])
    outcomes = TrialResults(
        endings.nets, stop_time, question.clock.name.lower(), max(len(stops_at) - 1, 0)
    )
    notes = lone.notes()
    return ExactSummary(
        **figures_of(question, number, outcomes, endings.rolls, endings.exposure),
        never_bet=not lone.seat.wagered,
        sd_net=math.sqrt(outcomes.net.variance()) / 100,
        refused=[replace(each, times=None) for each in notes.refused()],
        rules_never_fired=sorted(notes.idle),
        stake_notes=notes.stakes(),
        p_cut_off=endings.cut_off,
        states=chain.size - 1,
    )


def _push_to_limit(chain: Chain, ticks: int) -> NetsByEnding:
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
            chain.refuse(f"more than {limits.EXACT_MOVES:,} steps of work")
    # A last round or hand, unlike a last roll, can go on until money has its say.
    in_families = chain.finish_in_families() if chain.clock == Clock.ROLLS else NetsByEnding()
    return in_families + chain.finish(MOST_CUT_OFF * 0.9)
