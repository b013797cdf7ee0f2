"""A replay from a checkpoint shows the money that the bets add up to, whoever stored them."""

import pytest
from alembic import command as alembic
from alembic.config import Config
from helpers import ROOT, query, sql

import craps_sql as craps
from craps_sql.store.database import opened
from craps_sql.store.simulations import checkpoints
from craps_sql.store.simulations.history import History

PLAYERS = ["Ann:90000:three-point-molly", "Bo:90000:iron-cross", "Cy:20:field"]
FROM_THE_BETS = """SELECT h.round_no, h.player_id,
        h.bankroll_cents + h.on_table_cents - p.starting_bankroll_cents
    FROM bankroll_history AS h JOIN players AS p USING (player_id)
    WHERE h.round_no % :every = 0 ORDER BY 1, 2"""
STORED = "SELECT round_no, player_id, net_cents FROM checkpoints ORDER BY 1, 2"


@pytest.fixture
def often(monkeypatch):
    monkeypatch.setattr(checkpoints, "EVERY", 5)


def check_every_start(db):
    whole = list(craps.replay(db, 1))
    for story in whole:
        assert list(craps.replay(db, 1, story.round_no, story.round_no)) == [story]


@pytest.mark.parametrize("batch_size", [1, 7, None])
def test_a_run_and_its_resumption_store_what_the_bets_add_up_to(db, often, batch_size):
    pace = craps.Pace(batch_size=batch_size)
    craps.run_simulation(db, PLAYERS, rules="casino", rounds=10, seed=5, pace=pace)
    craps.resume(db, 1, 7, pace)
    assert len(query(db, STORED)) == 9
    assert query(db, STORED) == query(db, FROM_THE_BETS, every=5)
    assert craps.verify(db, 1)
    check_every_start(db)
    db.commit()
    craps.delete_stored(db, 1)
    assert query(db, STORED) == []


def test_so_do_the_services_with_a_latecomer(db, often):
    craps.create_simulation(db, rules="casino", seed=8)
    seated = [craps.add_player(db, 1, "Ann", 900).player_id]
    for round_no in range(12):
        if round_no == 7:
            seated.append(craps.add_player(db, 1, "Bo", 900).player_id)
        for player_id in seated:
            craps.place_bet(db, player_id, "pass line", 10)
            craps.place_bet(db, player_id, "buy 4", 20)
        craps.resolve_game(db, seated[0])
    assert len(query(db, STORED)) == 4
    assert query(db, STORED) == query(db, FROM_THE_BETS, every=5)
    assert craps.verify(db, 1)
    check_every_start(db)


def test_a_replay_adds_up_only_the_rounds_since_a_checkpoint(memory, often, monkeypatch):
    craps.run_simulation(memory, rounds=40, seed=1)
    spans, net_by_seat = [], History.net_by_seat
    monkeypatch.setattr(
        History, "net_by_seat", lambda *call: spans.append(call[1:]) or net_by_seat(*call)
    )
    craps.replay(memory, 1, 24)
    assert spans == [(21, 23)]


@pytest.mark.parametrize(
    ("edit", "words"),
    [
        ("UPDATE checkpoints SET net_cents = net_cents + 1", "round_no 5, player_id 1: net_cents"),
        ("UPDATE checkpoints SET net_cents = 'x' WHERE round_no = 10", "is the text 'x'"),
        ("UPDATE checkpoints SET checksum = 0", "its checksum has been changed"),
        ("UPDATE checkpoints SET round_no = 99 WHERE round_no = 5", "has no such checkpoint"),
        ("DELETE FROM checkpoints WHERE player_id = 2", "verifies"),
    ],
)
def test_an_edited_checkpoint_is_passed_over_and_verify_names_it(command, db, often, edit, words):
    if db.get_bind().dialect.name != "sqlite":
        pytest.skip("the edits are SQLite's")
    craps.run_simulation(db, PLAYERS, rules="casino", rounds=12, seed=5)
    db.commit()
    sql("craps.db", edit)
    check_every_start(db)
    assert words in command("verify").out


def test_an_upgrade_gives_old_simulations_the_same_checkpoints(target):
    with craps.connect(target) as db:
        craps.run_simulation(
            db, ["Ann:90000:place-6-8", "Bo:20"], rules="casino", rounds=1001, seed=5
        )
        stored = query(db, "SELECT * FROM checkpoints ORDER BY 2, 3")
    with opened(target) as connection:
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(ROOT / "migrations"))
        alembic.downgrade(config, "0001")
    with craps.connect(target) as db:
        assert len(stored) == 4
        assert query(db, "SELECT * FROM checkpoints ORDER BY 2, 3") == stored
