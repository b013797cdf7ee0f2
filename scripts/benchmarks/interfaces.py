"""Features at one size and at ten times that, through the command line, Python and the page."""

import subprocess
import sys
import time
from pathlib import Path

import numpy as np

import craps_sql as craps
from benchmarks import pages
from benchmarks.measuring import THREE, afresh, craps_sql, seconds, time_ratio
from benchmarks.trials import SYSTEMS

ACROSS = SYSTEMS / "across-with-side-bets.toml"


def interfaces():
    """Ten times the work, through each interface"""
    for sizes in _commands, _functions, _pages:
        list(sizes(1))  # which imports and warms what it needs
        for (measure, small), (_, large) in zip(list(sizes(1)), list(sizes(10)), strict=True):
            yield time_ratio(measure, large, small, 12)


def _log(rolls):
    at, dice = np.arange(rolls), np.random.default_rng(1).integers(1, 7, (rolls, 2))
    rows = np.column_stack([at // 400, at // 9 % 8, dice])
    np.savetxt("log.csv", rows, "%d,S%d,%d,%d", header="session,shooter,die1,die2", comments="")
    return Path("log.csv")


def _commands(scale):
    _log(100_000 * scale)
    yield "`dice --by`, 100,000 throws up", craps_sql("dice log.csv --by shooter").seconds
    yield "`edges --weights` of that", craps_sql("edges --weights log.csv").seconds
    for measure, command in (
        ("`run --dice` of that", f"run --dice log.csv {THREE}"),
        ("`run --rng python`, 40,000 rounds up", f"run --rng python --rounds {40_000 * scale}"),
        ("`run --rng java`", f"run --rng java --rounds {40_000 * scale}"),
        ("`run --srr`", f"run --srr 6.3 --rounds {40_000 * scale}"),
        ("`compare` in parts, 50,000 trials up", f"compare {ACROSS} --trials {50_000 * scale}"),
        ("`compare --exact`, 200 rolls up", f"compare iron-cross --exact --rolls {200 * scale}"),
        ("`sweep`, 20 cells up", f"sweep pass-odds --vary bankroll=301..{300 + 20 * scale}"),
    ):
        yield measure, afresh(command).seconds
    yield (
        "`solve`, 200 chips up",
        craps_sql(f"solve --bankroll {100 * scale} --win-goal {100 * scale}").seconds,
    )
    play = (
        sys.executable,
        "-m",
        "craps_sql",
        "play",
        "--new",
        "--bankroll",
        "100000",
        "--db",
        "a.db",
    )
    orders = b"field 1\nroll\n" * 50 * scale
    yield (
        "`play`, 50 rolls up",
        seconds(subprocess.run, play, input=orders, capture_output=True, check=True),
    )


def _functions(scale):
    yield "`judge_dice`, 100,000 throws up", seconds(craps.judge_dice, _log(100_000 * scale))
    with craps.connect(":memory:") as db:
        yield "`run_simulation` of that", seconds(craps.run_simulation, db, dice="log.csv")
        yield "`report_details` of that", seconds(craps.report_details, db)
        yield "`export` of that", seconds(craps.export, db, "rolls", "rolls.csv")
        ratios = {"srr": [6 + at / 1000 for at in range(20 * scale)]}
        yield "`sweep` of `srr`, 20 cells up", seconds(craps.sweep, db, "place-6-8", vary=ratios)


def _pages(scale):
    log = _log(50_000 * scale)
    with pages.serving() as address, pages.browser() as browser:
        page = browser.new_page(bypass_csp=True)
        page.goto(address + "dice")
        page.get_by_label("Choose a file").set_input_files(log)
        started = time.perf_counter()
        page.get_by_role("button", name="Judge the dice").click()
        page.wait_for_function(
            f"() => document.body.innerText.includes('{50_000 * scale:,} rolls')"
        )
        yield "The dice page, 50,000 throws up", time.perf_counter() - started
        started = time.perf_counter()
        pages.compare(page, address, 100_000 * scale)
        page.wait_for_function(pages.FINISHED, timeout=0)
        yield "The lab, 100,000 nights up", time.perf_counter() - started
