import shutil
import sqlite3
import subprocess
import sys
from contextlib import closing
from pathlib import Path

import pytest
from alembic.config import Config
from alembic.script import ScriptDirectory
from helpers import ROOT, faces, query, sql
from sqlalchemy import CheckConstraint, event, inspect, text
from sqlalchemy.exc import IntegrityError

from craps_sql import Pace, StorageError, connect, run_simulation
from craps_sql.models import Base
from craps_sql.store import database, schema

VIEWS = ["roll_history", "bet_history", "bankroll_history", "probability_report"]
READERS = ["report", "replay", "verify", "list", "resume", "delete 1 --yes", "expand 1 1"]


def test_alembic_makes_the_schema_that_the_models_describe(target, cli):
    for arguments in ["upgrade", "head"], ["check"]:
        alembic = [sys.executable, "-m", "alembic", "-c", ROOT / "alembic.ini", *arguments]
        subprocess.run(alembic, check=True)
    assert cli("list").out == "Nothing is stored yet.\n"


def test_the_checks_that_alembic_cannot_compare_match_the_models(memory):
    for name, table in Base.metadata.tables.items():
        made = {
            each["sqltext"] for each in inspect(memory.connection()).get_check_constraints(name)
        }
        assert made == {str(c.sqltext) for c in table.constraints if isinstance(c, CheckConstraint)}


def test_the_revision_named_in_the_code_is_the_newest():
    assert ScriptDirectory.from_config(Config(ROOT / "alembic.ini")).get_heads() == [
        schema.REVISION
    ]


def test_init_never_drops_data(cli):
    assert cli("init").status == 0
    cli("run")
    assert cli("init").status == 0
    assert cli("verify").status == 0


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE dice_rolls SET die1 = 7",
        "UPDATE dice_rolls SET die2 = 0",
        "UPDATE dice_rolls SET die2 = NULL",
        "UPDATE dice_rolls SET called_total = 7",
        "UPDATE dice_rolls SET die1 = NULL, die2 = NULL, called_total = 13",
        "UPDATE players SET bankroll_cents = -1",
        "UPDATE bets SET bet_amount_cents = 0",
        "UPDATE bets SET bet_result = 'maybe'",
        "UPDATE bets SET player_id = 99",
        "UPDATE dice_rolls SET round_id = 99",
        "DELETE FROM players",
    ],
)
def test_the_database_itself_refuses_nonsense(db, statement):
    run_simulation(db, rounds=2, pace=Pace(commit=True))
    with pytest.raises(IntegrityError):
        db.execute(text(statement))
    db.rollback()


def test_the_database_computes_totals_and_dollars(db):
    run_simulation(db, ["Ann:100:pass:2.50"], dice=[(3, 4), 11])
    assert query(db, "SELECT die1, die2, total FROM dice_rolls ORDER BY roll_id") == [
        (3, 4, 7),
        (None, None, 11),
    ]
    assert query(db, "SELECT DISTINCT bet_amount, bankroll FROM bets, players") == [(2.5, 105)]


def test_the_views_tell_the_history(db):
    run_simulation(db, ["Ann:100:place-6-8:10"], rules="casino", dice=faces(4, 6, 4, 7, 5, 7, 9))
    assert query(db, "SELECT round_no, total, point, event FROM roll_history ORDER BY roll_id") == [
        (1, 4, None, "point set"),
        (1, 6, 4, None),
        (1, 4, 4, "point made"),
        (2, 7, None, "natural"),
        (3, 5, None, "point set"),
        (3, 7, 5, "seven out"),
        (4, 9, None, "point set"),
    ]
    bets = """SELECT round_no, bet_number, bet_amount, net, settled_round_no
              FROM bet_history ORDER BY bet_id"""
    assert query(db, bets) == [(1, 6, 12, 14, 1), (1, 8, 12, -12, 3), (1, 6, 12, -12, 3)]
    bankrolls = "SELECT round_no, bankroll, on_table, net FROM bankroll_history ORDER BY round_no"
    assert query(db, bankrolls) == [(1, 90, 24, 14), (2, 90, 24, 0), (3, 90, 0, -24)]


@pytest.mark.parametrize("view", VIEWS)
def test_a_view_filtered_to_one_simulation_scans_no_table(command, view):
    command("run")
    plan = sql("craps.db", f"EXPLAIN QUERY PLAN SELECT * FROM {view} WHERE simulation_id = 1")
    scanned = {step.split()[1] for *_, step in plan if step.startswith("SCAN")}
    assert not scanned & {"r", "s", "d", "b", "p"}
    assert any(step.startswith("SEARCH r") and "simulation_id=?" in step for *_, step in plan)


def a_stranger(path):
    sql(path, "CREATE TABLE players (name)")


def a_stranger_with_alembic(path):
    sql(
        path,
        "CREATE TABLE alembic_version (version_num)",
        "INSERT INTO alembic_version VALUES ('0001')",
    )


def no_database(path):
    path.write_text("die1,die2\n" * 100)


def from_the_future(path):
    with connect(path) as db:
        db.execute(text("UPDATE alembic_version SET version_num = '0999'"))


@pytest.mark.parametrize("arguments", ["init", "run", "compare pass --trials 2", *READERS])
@pytest.mark.parametrize(
    ("make", "words"),
    [
        (a_stranger, "did not make"),
        (a_stranger_with_alembic, "did not make"),
        (no_database, "not a database"),
        (from_the_future, "upgrade the program"),
    ],
)
def test_a_database_that_is_not_ours_is_refused_untouched(command, make, words, arguments):
    path = Path("craps.db")
    make(path)
    before = path.read_bytes()
    assert words in command(*arguments.split()).refusal()
    assert (path.read_bytes(), list(Path().iterdir())) == (before, [path])


@pytest.mark.parametrize("moment", [1, 2])
def test_a_database_that_another_run_makes_while_we_look_is_ours(target, moment):
    statements = []

    def cut_in(_connection, _cursor, statement, *_):
        statements.append(statement)
        if len(statements) == moment:
            with connect(target):
                pass

    with database.opened(target) as connection:
        event.listen(connection, "before_cursor_execute", cut_in)
        assert schema.examine(connection).revision == schema.REVISION


@pytest.mark.parametrize("arguments", READERS)
def test_reading_never_creates_a_file(command, arguments):
    assert "no database at craps.db" in command(*arguments.split()).refusal()
    assert not list(Path().iterdir())


@pytest.mark.parametrize("name", ["a?b#c.db", "100%.db", "two words.db", "file:x.db", "\u9ab0.db"])
def test_any_file_name_works(command, name):
    if sys.platform == "win32" and {*name} & {*"?:"}:
        pytest.skip("Windows allows no such name")
    command("run", "--db", name)
    assert command("verify", "--db", name).status == 0
    assert [path.name for path in Path().iterdir()] == [name]


@pytest.mark.parametrize(
    ("name", "words"), [("no/such.db", "folder does not exist"), (".", "cannot use"), ("", "empty")]
)
def test_an_impossible_path_is_refused(command, name, words):
    assert words in command("run", "--db", name).refusal()


def test_the_file_alone_holds_everything_though_a_client_is_connected(command):
    command("init")
    with closing(sqlite3.connect("craps.db")) as client:
        client.execute("SELECT * FROM rounds").fetchall()
        command("run")
        shutil.copy("craps.db", "copy.db")
    assert sql("copy.db", "SELECT COUNT(*) FROM rounds") == [(100,)]


def test_a_clients_open_read_is_mentioned_but_stops_nothing(command, caplog, monkeypatch):
    monkeypatch.setattr("craps_sql.store.dialects.sqlite.READER_WAIT_SECONDS", 0.1)
    command("run")
    with closing(sqlite3.connect("craps.db")) as client:
        half_read = client.execute("SELECT * FROM dice_rolls")
        half_read.fetchone()
        assert command("run").status == 0
    assert "still in the -wal file" in caplog.text
    assert command("verify", 2).status == 0


def test_a_database_in_a_read_only_folder_can_be_read(command, monkeypatch):
    command("run")
    monkeypatch.setattr("os.access", lambda *_: False)  # permissions would not stop root
    with connect(read_only=True) as db:
        assert query(db, "SELECT COUNT(*) FROM rounds") == [(100,)]
        assert [path.name for path in Path().iterdir()] == ["craps.db"]
    assert "read-only" in command("run").refusal()


def test_each_transaction_of_a_read_only_session_is_a_snapshot(cli, target, monkeypatch):
    monkeypatch.setattr("craps_sql.store.dialects.sqlite.READER_WAIT_SECONDS", 0)
    cli("init")
    with connect(target, read_only=True) as reader:
        for stored in 0, 1:
            assert query(reader, "SELECT COUNT(*) FROM simulations") == [(stored,)]
            cli("run", "--rounds=1")
            assert query(reader, "SELECT COUNT(*) FROM simulations") == [(stored,)]
            reader.commit()


def test_a_read_only_session_cannot_write(target):
    with connect(target):
        pass
    with pytest.raises(StorageError, match=r"read.?only"), connect(target, read_only=True) as db:
        run_simulation(db)


@pytest.mark.parametrize(
    "url",
    [
        "postgresql://ann:hunter2@/db?host=/no/such/folder",
        "postgresql://ann@/db?host=/no/such/folder&password=hunter2",
        "postgresql://ann:x@hunter2@127.0.0.1/db",
        "postgresql://ann:hunter2@127.0.0.1:port/db",
        "postgres:/ann:hunter2@127.0.0.1/db",
        "mysql://ann:hunter2@127.0.0.1/db",
        r"postgresql:\ann:hunter2@127.0.0.1\db",
        "host=127.0.0.1 password=hunter2",
    ],
)
@pytest.mark.parametrize("arguments", ["run --db", "run", "report", "list", "compare"])
def test_a_password_is_never_shown(command, url, arguments):
    assert "hunter2" not in command(*arguments.split(), url).refusal()
    assert not list(Path().iterdir())
