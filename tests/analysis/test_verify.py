import random

import pytest
from helpers import faces, query, sql

from craps_sql import Pace, run_simulation, verify
from craps_sql.store.simulations import history


def tamper(db, statement):
    assert db.connection().exec_driver_sql(statement).rowcount


@pytest.fixture
def played(db):
    """Ann's bets are 1 (wins), 2 (wins on the point of 4), 3 (loses) and 4 (open)."""
    run_simulation(db, ["Ann:100:pass:10"], dice=faces(7, 4, 5, 4, 3, 6))


@pytest.mark.parametrize(
    ("statement", "named"),
    [
        ("UPDATE dice_rolls SET die1 = 2, die2 = 3 WHERE roll_id = 3", "dice_rolls row 3"),
        ("UPDATE dice_rolls SET roll_no = 9 WHERE roll_id = 3", "dice_rolls row 3"),
        ("DELETE FROM dice_rolls WHERE roll_id = 3", "dice_rolls row 4"),
        ("UPDATE rounds SET outcome = 'lose' WHERE round_no = 2", "round_no 2"),
        ("UPDATE rounds SET point = 5 WHERE round_no = 2", "round_no 2"),
        (
            "UPDATE bets SET net_cents = 2000 WHERE bet_id = 2",
            "bets row 2: net_cents is 2000, but should be 1000",
        ),
        ("UPDATE bets SET bet_result = 'win' WHERE bet_id = 3", "bets row 3: bet_result"),
        ("UPDATE bets SET bet_result = 'win' WHERE bet_id = 4", "bets row 4: bet_result"),
        ("UPDATE bets SET bet_amount_cents = 500 WHERE bet_id = 1", "bets row 1: net_cents"),
        (
            "UPDATE bets SET bet_amount_cents = 50000, net_cents = 50000 WHERE bet_id = 1",
            "could not have paid",
        ),
        ("UPDATE bets SET bet_type = 'field' WHERE bet_id = 2", "bets row 2"),
        ("UPDATE bets SET bet_number = 5 WHERE bet_id = 2", "bets row 2: bet_number"),
        (
            "UPDATE bets SET placed_roll_no = 1 WHERE bet_id = 2",
            "bets row 2: it cannot have been made",
        ),
        ("UPDATE bets SET previous_bet_id = 3 WHERE bet_id = 2", "bets row 2"),
        ("DELETE FROM bets WHERE bet_id = 3", "players row 1"),
        ("UPDATE players SET bankroll_cents = 10001", "players row 1 (Ann)"),
        ("UPDATE simulations SET rolls_played = 2", "simulations row 1"),
    ],
)
def test_a_changed_row_is_named(db, played, statement, named):
    assert all(verify(db, compiled=compiled) for compiled in (False, True))
    tamper(db, statement)
    assert all(named in verify(db, compiled=compiled).problem for compiled in (False, True))


def test_dice_are_checked_against_the_seed_even_where_the_total_is_right(cli, db):
    cli("run", "--seed", 3)
    ((roll_id,),) = query(db, "SELECT MAX(roll_id) FROM dice_rolls WHERE die1 <> die2")
    tamper(db, f"UPDATE dice_rolls SET die1 = die2, die2 = die1 WHERE roll_id = {roll_id}")
    db.commit()
    said = cli("verify")
    assert said.status == 1
    assert f"dice_rolls row {roll_id}:" in said.out
    assert "the seed gives" in said.out


@pytest.mark.parametrize("compiled", [False, True])
def test_any_change_to_a_bets_outcome_is_found_across_stretches(memory, monkeypatch, compiled):
    monkeypatch.setattr(history, "ROWS_PER_STRETCH", 100)
    players = ["A:5000:three-point-molly:10", "B:5000:hammerlock:10"]
    run_simulation(memory, players, rules="casino", seed=6, rounds=120, pace=Pace(commit=True))
    generator = random.Random(4)
    settled = query(memory, "SELECT bet_id FROM bets WHERE bet_result IN ('win', 'lose')")
    for (bet_id,) in generator.sample(settled, 12):
        column = generator.choice(["net_cents", "vig_cents", "settled_roll_no", "settled_round_no"])
        tamper(memory, f"UPDATE bets SET {column} = {column} + 1 WHERE bet_id = {bet_id}")
        assert f"bets row {bet_id}: {column}" in verify(memory, compiled=compiled).problem
        memory.rollback()
    assert verify(memory, compiled=compiled)


@pytest.mark.parametrize(
    ("statement", "named"),
    [
        ("UPDATE simulations SET rules = '{}'", "simulations row 1: rules"),
        ("UPDATE simulations SET table_state = '[]'", "simulations row 1: table_state"),
        ("UPDATE simulations SET rng = 'os.system', seed = 1", "simulations row 1: rng"),
        ("UPDATE bets SET net_cents = 'x'", "bets row 1: net_cents"),
        ("UPDATE bets SET bet_amount_cents = 10.5", "bets row 1: bet_amount_cents"),
    ],
)
def test_a_damaged_database_gets_a_message(command, statement, named):
    command("run", "--rounds", 3)
    sql("craps.db", statement)
    said = command("verify")
    (line,) = (said.out + said.err).splitlines()
    assert said.status == 1
    assert named in line
