"""Stopping a job: by an event from Python, or by a signal to the command."""

import os
import random
import shutil
import signal
import sqlite3
import sys
import threading
import time
from contextlib import closing
from pathlib import Path

import pytest
from helpers import IN_SMALL_BATCHES, query, sql, start, wait_for_rounds

from craps_sql import (
    Cancelled,
    Pace,
    cancellable,
    compare,
    compare_exact,
    connect,
    list_stored,
    run_simulation,
    verify,
)
from craps_sql.cancelling import in_background

STOPS = int(os.environ.get("CRAPS_SQL_RANDOM_STOPS", "1"))
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX signals")


@pytest.mark.parametrize("commit", [False, True])
def test_a_cancelled_job_keeps_only_what_it_had_committed(db, commit):
    event = threading.Event()
    pace = Pace(commit=commit, batch_size=10, progress=lambda _: event.set())
    for job in (
        lambda: run_simulation(db, pace=pace),
        lambda: compare(db, "pass", trials=50, rolls=5, pace=pace),
    ):
        event.clear()
        with pytest.raises(Cancelled), cancellable(event):
            job()
    stored = list_stored(db)
    assert [each.rolls for each in stored.simulations] == [10] * commit
    assert [each.trials for each in stored.comparisons] == [10] * commit


def test_work_that_stores_nothing_can_be_cancelled_too():
    event, never = threading.Event(), threading.Event()
    event.set()
    for job in lambda: compare_exact("pass"), lambda: in_background(never.wait):
        with pytest.raises(Cancelled), cancellable(event):
            job()
    never.set()


@posix
@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM", "SIGHUP"])
@pytest.mark.parametrize("seed", range(STOPS))
def test_after_a_signal_the_file_alone_is_whole(name, seed):
    generator = random.Random(f"{name} {seed}")
    program = {"program": IN_SMALL_BATCHES} if seed % 2 == 0 else {}
    arguments = "run", f"--rounds={1_000_000 if seed % 2 else 50_000}", "--player=Ann:99999:pass:1"
    with connect("craps.db"):
        pass
    with start(*arguments, **program) as process:
        with connect("craps.db", read_only=True) as db:
            wait_for_rounds(db, process, 1)
        time.sleep(generator.uniform(0, 0.3))
        process.send_signal(getattr(signal, name))
        (line,) = process.communicate(timeout=60)[1].splitlines()
    assert (process.returncode, "craps-sql resume 1" in line) == (130, True), line
    assert [path.name for path in Path().iterdir()] == ["craps.db"]
    shutil.move("craps.db", "alone.db")
    assert sql("alone.db", "PRAGMA integrity_check") == [("ok",)]
    with connect("alone.db") as db:
        assert verify(db)
    Path("alone.db").unlink()


@posix
def test_a_wait_for_a_clients_lock_is_explained_and_can_be_interrupted(command):
    command("init")
    with closing(sqlite3.connect("craps.db")) as client:
        client.execute("BEGIN IMMEDIATE")
        with start("run") as process:
            assert process.stderr.readline().startswith("Waiting for another program")
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=20) == ("", "Interrupted. Nothing was stored.\n")
    assert process.returncode == 130
    with connect() as db:
        assert query(db, "SELECT COUNT(*) FROM simulations") == [(0,)]


@posix
def test_with_no_database_open_a_signal_ends_the_command_at_once():
    os.mkfifo("dice")
    with (
        start("run", "--dice=dice") as process,
        Path("dice").open("w"),  # returns once the command is reading
    ):
        process.send_signal(signal.SIGTERM)
        assert (*process.communicate(timeout=20), process.returncode) == ("", "", 130)
