"""Runs each section in an empty folder, and prints its table as Markdown."""

import sys
from contextlib import chdir
from tempfile import TemporaryDirectory

from benchmarks import growth, interfaces, pages, remote, runs, sweeps, trials, waits
from benchmarks.measuring import craps_sql

SECTIONS = {
    "start": runs.start,
    "first_wait": waits.first_wait,
    "services": runs.services,
    "runs": runs.stored_runs,
    "trials": trials.trials,
    "systems": trials.systems,
    "weighted": trials.weighted,
    "exact": trials.exact,
    "sweeps": sweeps.sweeps,
    "pages": pages.pages,
    "postgres": remote.postgres,
    "dask": remote.dask,
    "interfaces": interfaces.interfaces,
    "growth": growth.growth,
}

if unknown := set(sys.argv[1:]) - set(SECTIONS):
    sys.exit(f"error: no section {unknown.pop()!r}; choose from {', '.join(SECTIONS)}")

with TemporaryDirectory() as folder, chdir(folder):  # so that no measurement includes compiling
    for warm_up in "run --rounds 50000", "verify", "compare pass", "compare pass --exact":
        craps_sql(warm_up)

for name in sys.argv[1:] or SECTIONS:
    print(f"\n### {SECTIONS[name].__doc__}\n")
    print("| Measure | Measured | Result | Target |\n|---|---|---|---|")
    with TemporaryDirectory() as folder, chdir(folder):
        for row in SECTIONS[name]():
            print(f"| {' | '.join(row)} |", flush=True)
