"""Timing, and the rows of a table."""

import os
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

THREE = (
    "--player A:1000000000:pass:10 --player B:1000000000:pass:10 --player C:1000000000:dont-pass:10"
)
# A child's peak memory starts at its parent's, so a small parent stands between.
_WATCHER = """
import resource, subprocess, sys, time
started = time.perf_counter()
status = subprocess.call(sys.argv[1:])
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
peak /= 2**20 if sys.platform == "darwin" else 2**10
print(time.perf_counter() - started, peak, file=sys.stderr)
sys.exit(status)
"""


class Process(NamedTuple):
    seconds: float
    megabytes: float
    output: str


def python(*arguments, keep_output=True, status=0, **environment):
    """A whole Python process."""
    done = subprocess.run(
        [sys.executable, "-S", "-c", _WATCHER, sys.executable, *arguments],
        stdout=subprocess.PIPE if keep_output else subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
        env={**os.environ, "CRAPS_SQL_DB": "", **environment},
    )
    if done.returncode != status:
        sys.exit(f"{' '.join(arguments)} failed:\n{done.stderr}")
    return Process(*map(float, done.stderr.split()[-2:]), done.stdout)


def craps_sql(command, **options):
    return python("-m", "craps_sql", *command.split(), **options)


def afresh(command, db="craps.db"):
    """A command on a new database."""
    Path(db).unlink(missing_ok=True)
    return craps_sql(f"{command} --db {db}")


@contextmanager
def one_core():
    """Holds this process, and any that it starts, to one core."""
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(cores)])
    yield
    os.sched_setaffinity(0, cores)


def best(measure, *arguments, times=3):
    return min(measure(*arguments) for _ in range(times))


def seconds(function, *arguments, **options):
    started = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - started


def at_most(measure, measured, value, target, unit="x"):
    return _row(measure, measured, value, f"at most {target:,}{unit}", unit, value <= target)


def at_least(measure, measured, value, target, unit="x"):
    return _row(measure, measured, value, f"at least {target:,}{unit}", unit, value >= target)


def time_ratio(measure, ours, theirs, target):
    return at_most(measure, f"{ours:.3g} s against {theirs:.3g} s", ours / theirs, target)


def untargeted(row):
    return *row[:2], row[2].strip("*"), "-"


def _row(measure, measured, value, target, unit, met):
    result = f"{value:,.0f}{unit}" if value >= 100 else f"{value:.2f}{unit}"
    return (
        (measure, measured, result, target)
        if met
        else (measure, measured, f"**{result}**", f"{target}: missed")
    )
