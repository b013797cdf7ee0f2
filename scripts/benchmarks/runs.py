"""Start-up, stored runs, reading them back, and the services."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np

import craps_sql as craps
from benchmarks import peer
from benchmarks.measuring import (
    THREE,
    afresh,
    at_least,
    at_most,
    best,
    craps_sql,
    python,
    seconds,
    time_ratio,
    untargeted,
)
from craps_sql import place_bet, resolve_game, roll_dice

ROUNDS = 1_000_000
TABLES = "simulations", "players", "rounds", "dice_rolls", "bets"


def start():
    """Start-up"""
    imports = best(python, "-c", "import sqlalchemy.orm, typer, numpy", times=5).seconds
    yield time_ratio(
        "First `run` ever, against importing the libraries", best(_first_run), imports, 4
    )
    yield time_ratio("`--help`, against the same", best(craps_sql, "--help").seconds, imports, 1)


def _first_run():
    """On a copy of the package with no bytecode, no compiled kernel and no database."""
    checkout = Path(craps.__file__).parents[1]
    for folder in "craps_sql", "migrations":
        shutil.rmtree(folder, ignore_errors=True)
        shutil.copytree(checkout / folder, folder, ignore=shutil.ignore_patterns("__pycache__"))
    took = afresh("run").seconds
    shutil.rmtree("craps_sql")
    return took


def stored_runs():
    """1,000,000 rounds of three players"""
    run = best(afresh, f"run --rounds {ROUNDS} --seed 7 {THREE}")
    yield time_ratio("`run`, against SQLite copying its rows", run.seconds, best(_copy), 1.5)
    bare = best(_copy, "PRAGMA journal_mode = OFF", "PRAGMA synchronous = OFF")
    yield untargeted(
        time_ratio("The same, if SQLite copies with no journal or sync", run.seconds, bare, 1.5)
    )
    ours, theirs = ROUNDS / run.seconds, peer.three_player_rounds_a_second()
    yield at_least(
        "Rounds a second, against crapssim", f"{ours:,.0f} against {theirs:,.0f}", ours / theirs, 10
    )
    size = Path("craps.db").stat().st_size
    yield at_most("Size of a round", f"{size / 1e6:.0f} MB in all", size / ROUNDS, 450, " bytes")
    yield at_most("Peak memory", "", run.megabytes, 400, " MB")
    for command, target in (
        ("report", 0.25),
        ("verify", 1),
        ("report --details", 1),
        ("report --plot a.png", 1),
    ):
        yield time_ratio(
            f"`{command}`, against the run", best(craps_sql, command).seconds, run.seconds, target
        )

    craps_sql(f"run --seed 7 {THREE}")
    afresh(f"run --seed 7 {THREE}", "small.db")
    for measure, large, small in (
        ("Replaying its last ten rounds", f"replay 1 --from {ROUNDS - 9}", "replay --from 91"),
        ("`report` on a small simulation beside it", "report 2", "report"),
    ):
        pair = large, f"{small} --db small.db"  # in turns, so that a slow spell falls on both
        turns = [[craps_sql(each).seconds for each in pair] for _ in range(5)]
        times = map(min, zip(*turns, strict=True))
        yield time_ratio(f"{measure}, against a small file", *times, 1.1)
    small, large = (best(_by_hand, db) for db in ("small.db", "craps.db"))
    yield at_least("The services, committing each round", "rounds a second", 1000 / small, 300, "")
    yield time_ratio("The same, going on with the million-round simulation", large, small, 1.1)

    np.savetxt("dice.csv", np.random.default_rng(1).integers(1, 7, (3_000_000, 2)), "%d", ",")
    recorded = best(afresh, f"run --dice dice.csv {THREE}", times=2).seconds
    seeded = best(afresh, f"run --rounds {3_000_000 * 165 // 557} {THREE}", times=2).seconds
    yield time_ratio("A file of 3,000,000 rolls, against a seed", recorded, seeded, 1.5)


def _copy(*pragmas):
    """INSERT ... SELECT in one transaction, into a new file as `init` makes it."""
    afresh("init", "copy.db")

    def copy():
        with closing(sqlite3.connect("copy.db")) as db:
            db.executescript(";".join([*pragmas, "ATTACH 'craps.db' AS source"]))
            for table in TABLES:
                columns = ", ".join(row[1] for row in db.execute(f"PRAGMA table_info({table})"))
                db.execute(f"INSERT INTO {table} ({columns}) SELECT {columns} FROM source.{table}")
            db.commit()

    return seconds(copy)


def services():
    """Three players by hand, through the services"""
    afresh(f"run --seed 7 {THREE}", "hand.db")
    turns = [  # so that a slow spell falls on both
        (1000 / _by_hand("hand.db", commit_each=False), peer.three_player_rounds_a_second())
        for _ in range(3)
    ]
    ours, theirs = map(max, zip(*turns, strict=True))
    measured = f"{ours:,.0f} against {theirs:,.0f} rounds a second"
    yield at_most(
        "Time for a round in one transaction, against crapssim", measured, theirs / ours, 9
    )


def _by_hand(path, commit_each=True):
    """1,000 more rounds of simulation 1, whose players have the first three ids."""

    def play(db):
        for _ in range(1000):
            for player_id, bet in enumerate(("pass line", "pass line", "don't pass line"), 1):
                place_bet(db, player_id, bet, 10)
            roll_dice(db, 1)
            resolve_game(db, 1)
            if commit_each:
                db.commit()
        db.commit()

    with craps.connect(path) as db:
        return seconds(play, db)
