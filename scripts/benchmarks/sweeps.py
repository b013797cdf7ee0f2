"""Sweeps, and the solver."""

import json
from pathlib import Path

from benchmarks.measuring import afresh, at_least, at_most, craps_sql, time_ratio

EIGHT = "pass dont-pass pass-odds iron-cross three-point-molly place-6-8 martingale paroli"
SWEEP = f"sweep {EIGHT} --vary unit=5..30:5 --vary bankroll=200..1200:100 --trials 20000 --seed 1"


def _rate(done, key):
    return sum(each["rolls"] for each in json.loads(done.output)[key]) / done.seconds


def sweeps():
    """A sweep of 528 cells of 20,000 trials, and `solve`"""
    afresh("compare pass --trials 10000")  # so that nothing below waits for the compiler
    afresh("init")
    empty = Path("craps.db").stat().st_size
    one, two = (afresh(f"{SWEEP} --json --workers {workers}") for workers in (1, 2))
    growth = (Path("craps.db").stat().st_size - empty) / 1e6
    ours = _rate(two, "cells")
    theirs = _rate(
        afresh(f"compare {EIGHT} --bankroll 700 --unit 15 --trials 1320000 --json"), "strategies"
    )
    rates = f"{ours / 1e6:.3g} M against {theirs / 1e6:.3g} M rolls/s"
    yield at_least("Against `compare` of the same strategies", rates, ours / theirs, 1)
    times = f"{two.seconds:.3g} s against {one.seconds:.3g} s"
    yield at_least("Two workers against one", times, one.seconds / two.seconds, 1.7)
    yield at_most("Peak memory", "", two.megabytes, 500, " MB")
    yield at_most("Growth of the database", "", growth, 1, " MB")
    craps_sql("solve --win-goal 10")
    solved = craps_sql("solve --bankroll 1000 --win-goal 1000").seconds
    sampled = afresh("compare three-point-molly --trials 2000000").seconds
    yield time_ratio(
        "`solve` for $1,000 to $2,000, against 2,000,000 trials of `three-point-molly`",
        solved,
        sampled,
        5,
    )
