"""crapssim 0.4.1, timed without its start-up. It stores nothing."""

import time

from crapssim import Table
from crapssim.strategy import BetDontPass, BetPassLine
from crapssim.strategy.examples import IronCross, ThreePointMolly
from crapssim.strategy.odds import PassLineOddsMultiplier

MOST_ODDS = {4: 3, 5: 4, 6: 5, 8: 5, 9: 4, 10: 3}
STRATEGIES = {
    "pass": lambda: BetPassLine(10),
    "pass-odds": lambda: BetPassLine(10) + PassLineOddsMultiplier(MOST_ODDS),
    "iron-cross": lambda: IronCross(10),
    "three-point-molly": lambda: ThreePointMolly(10, 3),
}


def rolls_a_second(name, bankroll):
    started, rolls, seed = time.perf_counter(), 0, 0
    while (elapsed := time.perf_counter() - started) < 3:
        table = Table(seed=(seed := seed + 1))
        table.add_player(bankroll, STRATEGIES[name]())
        table.run(max_rolls=200, verbose=False)
        rolls += table.dice.n_rolls
    return rolls / elapsed


def three_player_rounds_a_second():
    table, rolls = Table(seed=1), 200_000
    for strategy in BetPassLine(10), BetPassLine(10), BetDontPass(10):
        table.add_player(10**9, strategy)
    started = time.perf_counter()
    table.run(max_rolls=rolls, verbose=False)
    return rolls / (557 / 165) / (time.perf_counter() - started)
