"""A session outside a `with` block, and what is passed in place of one."""

import gc
import inspect
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import text, update
from sqlalchemy.exc import DBAPIError

import craps_sql
from craps_sql import (
    BetRefused,
    InvalidInput,
    Pace,
    Player,
    StorageError,
    add_player,
    connect,
    create_simulation,
    list_stored,
    place_bet,
    roll_dice,
    run_simulation,
)


@pytest.fixture
def table(_empty_database):
    Path("craps.db").write_bytes(_empty_database)
    with closing(connect()) as db:
        simulation = create_simulation(db, dice=[7, 7])
        yield db, add_player(db, simulation.simulation_id, "Ann", 100)


def seen(query="SELECT bankroll_cents FROM players", file="craps.db"):
    """By a client that will not wait for the write lock."""
    with closing(sqlite3.connect(file, timeout=0)) as client:
        client.execute("BEGIN IMMEDIATE")
        return client.execute(query).fetchone()[0]


def test_each_call_is_saved_in_the_file_itself_and_leaves_no_lock(table):
    db, ann = table
    place_bet(db, ann.player_id, "pass line", 10)
    assert seen() == 9000
    roll_dice(db, ann.player_id)
    assert ann.bankroll == 110
    assert seen() == seen(file=shutil.copy("craps.db", "copy.db")) == 11000


def test_a_refusal_leaves_no_lock_and_keeps_the_callers_changes(table):
    db, ann = table
    ann.player_name = "Anne"
    with pytest.raises(BetRefused):
        place_bet(db, ann.player_id, "pass line", 500)
    assert (seen(), seen("SELECT player_name FROM players")) == (10000, "Anne")


def test_an_interrupted_job_stores_nothing_and_the_session_goes_on(table):
    def interrupt(_):
        raise KeyboardInterrupt

    db, _ = table
    with pytest.raises(KeyboardInterrupt):
        run_simulation(db, ["Bob:100:pass"], rounds=5, pace=Pace(progress=interrupt))
    assert seen("SELECT COUNT(*) FROM simulations") == len(list_stored(db).simulations) == 1


def test_the_callers_sql_commits_at_once_unless_the_caller_began_a_transaction(table):
    db, ann = table
    db.execute(text("UPDATE players SET player_name = 'Anne'"))
    assert seen("SELECT player_name FROM players") == ann.player_name == "Anne"
    with pytest.raises(DBAPIError):
        db.execute(text("UPDATE players SET player_name = NULL"))
    with db.begin() as transaction:
        place_bet(db, ann.player_id, "pass line", 10)
        transaction.rollback()
    assert seen() == 10000


def test_another_session_can_play_between_calls_and_after_failures(target):
    with closing(connect(target)) as db:
        simulation_id = create_simulation(db, dice=[7, 7]).simulation_id
        ann = add_player(db, simulation_id, "Ann", 100).player_id
        with pytest.raises(DBAPIError):
            db.execute(text("SELECT nothing FROM players"))
        place_bet(db, ann, "pass line", 10)
        with pytest.raises(BetRefused):
            place_bet(db, ann, "pass line", 500)
        assert craps_sql.verify(db, simulation_id).ok
        with connect(target) as other:
            roll_dice(other, ann)
        assert craps_sql.report_details(db, simulation_id).players[0].net == 10


def test_a_bulk_update_commits_at_once(table):
    db, ann = table
    db.execute(update(Player), [{"player_id": ann.player_id, "player_name": "Bo"}])
    assert seen("SELECT player_name FROM players") == "Bo"


def test_a_query_on_the_bind_does_not_stop_the_commits(table):
    db, ann = table
    db.get_bind().execute(text("SELECT 1")).all()
    place_bet(db, ann.player_id, "pass line", 10)
    assert seen() == 9000


def test_a_reader_sees_new_rows_at_each_call_and_a_failure_is_explained(table):
    with closing(connect(read_only=True)) as reader:
        assert len(list_stored(reader).simulations) == 1
        create_simulation(table[0])
        assert len(list_stored(reader).simulations) == 2
        with pytest.raises(StorageError, match=r"cannot use craps\.db"):
            create_simulation(reader)


def test_closing_commits_and_a_dropped_session_lets_go(table):
    db, ann = table
    ann.player_name = "Anne"
    db.close()
    assert seen("SELECT player_name FROM players") == ann.player_name == "Anne"
    with pytest.raises(InvalidInput, match="closed"):
        list_stored(db)
    bob = add_player(connect(), ann.simulation_id, "Bob", 5)
    gc.collect()
    assert bob.bankroll == 5
    assert not Path("craps.db-wal").exists()


@pytest.mark.parametrize("given", [["a.db"], [Path("a.db")], ["postgresql://a:pw@b/c"], [[]], []])
def test_every_function_that_needs_a_session_says_so(given):
    public = [getattr(craps_sql, name) for name in craps_sql.__all__ if name != "serve"]
    takers = [
        f for f in public if inspect.isfunction(f) and "db" in inspect.signature(f).parameters
    ]
    assert {craps_sql.compare, craps_sql.replay, place_bet} < {*takers}
    for function in takers:
        with pytest.raises(InvalidInput, match=rf"^{function.__name__} takes a session") as refusal:
            function(*given)
        assert "pw" not in str(refusal.value)
    assert not [*Path().iterdir()]


def test_a_session_is_not_a_path(memory):
    with pytest.raises(InvalidInput, match="path or URL, not by a session"):
        craps_sql.serve(memory, port=0, browser=False)
