"""The limits of a table, and what results say of stakes that were changed to fit them."""

import pytest
from helpers import faces, query, rules

from craps_sql import compare_exact, run_simulation

FIT = "fit_stakes = true"


def play(db, strategy, house="casino", **options):
    players = [("Ann", 1000, strategy, 15)]
    return run_simulation(db, players, rules=house, dice=faces(4, 7), **options).players[0]


@pytest.mark.parametrize(
    ("bet", "house", "is_taken"),
    [
        *((bet, {}, True) for bet in ("hard 8", "yo", "hop 2-3", "fire", "hard all day")),
        *((bet, {}, False) for bet in ("field", "place 4", "pass", "big 6")),
        ("hard 8", {"prop_min": 5}, False),
    ],
)
def test_a_dollar_is_enough_for_a_prop_at_a_15_dollar_table(memory, bet, house, is_taken):
    player = play(memory, rules(f'bet = "{bet}"\namount = 1'), house or "casino", table_min=15)
    assert bool(query(memory, "SELECT * FROM bets")) == is_taken == (not player.refused)


def test_props_are_no_dearer_than_the_table(memory):
    assert not play(memory, rules('bet = "yo"\namount = 0.25'), table_min="0.25").refused


@pytest.mark.parametrize(
    ("strategy", "note"),
    [
        (rules('bet = "field"\namount = 5', top=FIT), "raised a stake to the minimum"),
        (rules('bet = "place 6"\namount = 15'), "does not pay in whole dollars"),
    ],
)
def test_results_say_when_a_stake_is_not_as_it_should_be(memory, strategy, note):
    (exact,) = compare_exact(strategy, rolls=2, unit=15, table_min=15).strategies
    for result in exact, play(memory, strategy, table_min=15):
        (said,) = result.stake_notes
        assert said.rule == 1
        assert note in said.note


def test_a_stake_that_is_only_rounded_to_pay_evenly_needs_no_note(memory):
    assert play(memory, rules('bet = "place 6"', top=FIT), table_min=15).stake_notes == []


def test_a_craps_check_costs_what_the_rules_say():
    check = rules('bet = "pass line"', 'when = "come_out"\nbet = "any craps"\namount = 1')
    (exact,) = compare_exact(check, shooters=1, unit=10, table_min=10).strategies
    # A shooter has 495/196 come-outs, and each costs 10 * 7/495 + 1/9.
    assert exact.mean_net == pytest.approx(-125 / 196)


def test_the_dice_skip_a_player_who_cannot_bet(memory):
    players = [("Ann", 100, "pass", 10), ("Bob", 10, "pass", 10), ("Cy", 100, "pass", 10)]
    run_simulation(memory, players, rules="casino", dice=faces(*[4, 7] * 3))
    sql = "SELECT shooter_name FROM roll_history WHERE roll_no = 1 ORDER BY roll_id"
    assert query(memory, sql) == [("Ann",), ("Cy",), ("Ann",)]
