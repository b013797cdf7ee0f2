"""Ctrl-C at the moments that a real signal hits only now and then."""

import sys
from contextlib import suppress

import pytest
from helpers import query, start

from craps_sql import Pace, StorageError, connect, run_simulation, runs, verify
from craps_sql.cli import jobs


@pytest.fixture(autouse=True)
def _not_interrupted_yet(monkeypatch):
    monkeypatch.setattr(jobs, "_interrupted", False)


@pytest.fixture
def cut_in_copy(postgres_url, monkeypatch):
    """Ctrl-C once the server has begun the fifth COPY, before the driver can clean up after it."""
    import psycopg

    enter, copies = psycopg.Copy.__enter__, []

    def cut_in(copy):
        copies.append(copy)
        return jobs.interrupt() if len(copies) == 5 else enter(copy)

    monkeypatch.setattr(psycopg.Copy, "__enter__", cut_in)
    monkeypatch.setattr(runs, "BATCH_ROLLS", 100)
    return postgres_url


def test_a_run_cut_inside_the_driver_says_how_to_go_on(command, cut_in_copy, monkeypatch):
    said = command("run", "--db", cut_in_copy)
    assert said.status == 130, said.err
    assert said.err.startswith("Interrupted. What is stored balances")
    monkeypatch.setattr(jobs, "_interrupted", False)  # as in a new process
    assert command("resume", "--json", "--db", cut_in_copy).json()["rounds"] == 100
    assert command("verify", "--db", cut_in_copy).status == 0


@pytest.mark.parametrize("commit", [False, True])
def test_in_python_it_is_still_a_keyboard_interrupt(cut_in_copy, commit):
    with pytest.raises(KeyboardInterrupt), connect(cut_in_copy) as db:
        run_simulation(db, pace=Pace(commit=commit))
    with connect(cut_in_copy) as db:
        assert query(db, "SELECT rolls_played FROM simulations") == [(100,)] * commit
        assert not commit or verify(db)


def test_a_failure_after_a_ctrl_c_was_caught_is_told_as_itself():
    try:
        raise KeyboardInterrupt
    except KeyboardInterrupt:
        with pytest.raises(StorageError, match="no such table"), connect(":memory:") as db:
            query(db, "SELECT * FROM nowhere")


def test_a_ctrl_c_that_a_library_swallows_still_stops_the_run(command):
    with suppress(KeyboardInterrupt):
        jobs.interrupt()
    assert command("run").status == 130


@pytest.mark.parametrize("name", ["run", "list"])
def test_a_ctrl_c_that_a_library_turns_into_its_own_error_is_a_ctrl_c(command, monkeypatch, name):
    def fail(*_, **__):
        with suppress(KeyboardInterrupt):
            jobs.interrupt()
        raise ImportError("initialization failed")

    monkeypatch.setattr("craps_sql.store.database.connect", fail)
    said = command(name)
    assert said.status == 130
    assert "error" not in said.err


def test_a_ctrl_c_that_python_drops_in_a_finalizer_still_stops_the_command():
    endless = """
import signal, time, weakref
from craps_sql.store import database

def connect(*_, **__):
    weakref.finalize(set(), signal.raise_signal, signal.SIGINT)
    for _ in range(600):
        time.sleep(0.1)
    print("it went on")

database.connect = connect
signal.signal(signal.SIGINT, signal.default_int_handler)
import craps_sql.__main__
"""
    process = start("list", program=[sys.executable, "-c", endless])
    assert (*process.communicate(), process.returncode) == ("", "", 130)
