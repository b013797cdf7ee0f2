"""Real processes, interrupted, killed, starved of disk and run side by side."""

import random
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pytest
from helpers import TO_BE_STOPPED, polls, query, rows_of, start, wait_for_rounds

from craps_sql import (
    InsufficientFunds,
    NotFound,
    Pace,
    StorageError,
    add_player,
    connect,
    create_simulation,
    place_bet,
    resume,
    run_simulation,
    verify,
)

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals and limits")

PLAYERS = ["Ann:100000:martingale:1", "Bo:100000:place-6-8:10"]
OPTIONS = {"players": PLAYERS, "rules": "casino", "seed": 21, "rounds": 1500}
ARGUMENTS = [
    "run",
    "--rules=casino",
    "--seed=21",
    "--rounds=1500",
    *(f"--player={p}" for p in PLAYERS),
]
# A run that does not finish until there is a file named "seen".
UNTIL_SEEN = [
    sys.executable,
    "-c",
    """
import os, time
from craps_sql.jobs import runs
from craps_sql.jobs.pace import Pace

def end_batch(pace, db, now, end_batch=Pace.end_batch):
    end_batch(pace, db, now)
    while now.done > 0.9 * now.total and not os.path.exists("seen"):
        assert time.monotonic() < deadline
        time.sleep(0.02)

Pace.end_batch, deadline = end_batch, time.monotonic() + 100
runs.BATCH_ROLLS = 160
import craps_sql.__main__
""",
]


@pytest.fixture(scope="module")
def unbroken():
    with connect(":memory:") as db:
        return rows_of(db, run_simulation(db, **OPTIONS).simulation_id)


def begin(target, program=TO_BE_STOPPED, **options):
    return start(*ARGUMENTS, "--db", target, program=program, **options)


@pytest.mark.parametrize("seed", [1, 2])
def test_a_killed_run_balances_and_resumes_to_the_unbroken_result(db, target, unbroken, seed):
    with begin(target) as process:
        wait_for_rounds(db, process, random.Random(seed).randint(1, 700))
        process.kill()
    assert query(db, "SELECT unfinished FROM simulations") == [(True,)]
    assert verify(db)
    assert rows_of(db, resume(db).simulation_id) == unbroken


def test_ctrl_c_says_how_to_go_on(db, target, unbroken):
    with begin(target) as process:
        wait_for_rounds(db, process, 200)
        process.send_signal(signal.SIGINT)
        (line,) = process.communicate()[1].splitlines()
    assert process.returncode == 130, line
    assert "craps-sql resume 1" in line
    assert verify(db)
    assert rows_of(db, resume(db).simulation_id) == unbroken


def test_a_full_disk_leaves_a_run_that_resumes(unbroken):
    import resource

    def fill_up():
        resource.setrlimit(resource.RLIMIT_FSIZE, (600_000, 600_000))

    with begin("craps.db", preexec_fn=fill_up) as process:
        (line,) = process.communicate()[1].splitlines()
    assert process.returncode == 1
    assert "full" in line
    assert "craps-sql resume 1" in line
    with connect("craps.db") as db:
        assert 0 < verify(db).rounds < 1500
        assert verify(db)
        assert rows_of(db, resume(db).simulation_id) == unbroken


def test_four_runs_share_a_new_database_while_a_client_checks_them(target, unbroken):
    processes, rounds_seen = [begin(target, UNTIL_SEEN) for _ in range(4)], []
    for _ in polls("the runs to finish", 0.3):
        if all(process.poll() is not None for process in processes):
            break
        try:
            with connect(target, read_only=True) as client:
                checked = verify(client)
        except (NotFound, StorageError) as error:
            assert "craps-sql run" in str(error)  # not there yet
            continue
        assert checked, checked.problem
        rounds_seen.append(checked.rounds)
        if 0 < checked.rounds < 1500:
            Path("seen").touch()
    for process in processes:
        complaint = process.communicate()[1]
        assert process.returncode == 0, complaint
    assert any(0 < rounds < 1500 for rounds in rounds_seen)
    with connect(target) as db:
        for simulation_id in range(1, 5):
            assert verify(db, simulation_id)
            assert rows_of(db, simulation_id) == unbroken


def test_two_resumes_never_play_a_round_twice(target, unbroken):
    """The second cuts in between two batches of the first."""

    def stop(_):
        raise KeyboardInterrupt

    def cut_in(progress):
        with pytest.raises(KeyboardInterrupt):
            resume(second, pace=Pace(commit=True, progress=stop, batch_size=333))

    with connect(target) as first, connect(target) as second:
        with pytest.raises(KeyboardInterrupt):
            run_simulation(first, pace=Pace(commit=True, progress=stop, batch_size=10), **OPTIONS)
        resume(first, pace=Pace(commit=True, progress=cut_in, batch_size=500))
        assert rows_of(first, 1) == unbroken


def test_bets_from_many_threads_never_overspend_one_bankroll(target):
    with connect(target) as db:
        player_id = add_player(db, create_simulation(db).simulation_id, "Mary", 30).player_id

    def bet_ten_times(_):
        made = 0
        with connect(target) as db:
            for _ in range(10):
                with suppress(InsufficientFunds):
                    made += bool(place_bet(db, player_id, "pass line", 1))
                db.commit()
        return made

    with ThreadPoolExecutor(4) as pool:
        assert sum(pool.map(bet_ten_times, range(4))) == 30
    with connect(target) as db:
        assert query(db, "SELECT bet_amount_cents FROM bets WHERE bet_result IS NULL") == [(3000,)]
        assert verify(db)
