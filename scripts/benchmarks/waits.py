"""The wait for Numba after an install."""

from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measuring import best, craps_sql, time_ratio

FOUR = "pass pass-odds iron-cross martingale"
TARGETS = {
    f"compare {FOUR} --seed 1": 4.5,
    f"compare {FOUR} --exact": 7.8,
    "run --rounds 150000 --seed 1": 3.9,
}


def _seconds(command, cache):
    Path("craps.db").unlink(missing_ok=True)
    return craps_sql(command, NUMBA_CACHE_DIR=cache).seconds


def first_wait():
    """A command with no kernel compiled yet, against the same command later"""
    for command, target in TARGETS.items():
        with TemporaryDirectory() as cache:
            first = _seconds(command, cache)
            yield time_ratio(f"`{command}`", first, best(_seconds, command, cache), target)
