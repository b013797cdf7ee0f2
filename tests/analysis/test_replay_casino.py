"""Replay tells what happened to each bet, wherever it starts."""

import pytest
from helpers import faces

from craps_sql import (
    add_player,
    change_bet,
    connect,
    create_simulation,
    place_bet,
    replay,
    roll_dice,
    take_down,
)

DOWN = "down"


def play(db, *steps):
    """A step is a roll, or a bet's name with a sum to add, `DOWN` or `change_bet`'s options."""
    dice = [step for step in steps if isinstance(step, int)]
    simulation = create_simulation(db, dice=faces(*dice), rules="casino")
    mary = add_player(db, simulation.simulation_id, "Mary", 1000)
    for step in steps:
        match step:
            case int():
                roll_dice(db, mary.player_id)
            case name, int(amount):
                place_bet(db, mary.player_id, name, amount)
            case name, how:
                db.expire(mary)
                (bet,) = (
                    bet
                    for bet in mary.bets
                    if bet.bet_result is None
                    and name in (bet.bet_type, f"{bet.bet_type} {bet.bet_number}")
                )
                take_down(db, bet.bet_id) if how == DOWN else change_bet(db, bet.bet_id, **how)


def told(db, **options):
    """Each event in a few words, and after each round the bankroll and the money on the table."""
    lines = []
    for story in replay(db, **options):
        for event in story.events:
            if event.event == "roll":
                lines.append(event.total)
            else:
                net = f" {event.net:+.0f}" if event.net else ""
                status = f" ({event.status})" if event.status else ""
                lines.append(f"{event.event}: {event.bet} ${event.amount:.0f}{net}{status}")
        lines.append((story.players[0].bankroll, story.players[0].on_table))
    return lines


def test_a_come_bet_travels_and_its_odds_are_handed_back(memory):
    play(memory, 4, ("come", 10), 5, ("come odds 5", 20), 4, 7)
    assert told(memory) == [
        *(4, "bet: come $10", 5, "travels: come 5 $10", "bet: come odds 5 $20", 4, (970, 30)),
        *(7, "lose: come 5 $10 -10", "returned: come odds 5 $20", (990, 0)),
    ]


def test_one_come_bet_is_paid_as_the_next_takes_its_place(memory):
    play(memory, 4, ("come", 10), 5, ("come", 25), 5, 7)
    assert told(memory)[4:] == [
        *("bet: come $25", 5, "win: come 5 $10 +10", "travels: come 5 $25"),
        *(7, "lose: come 5 $25 -25", (985, 0)),
    ]


def test_a_place_bet_is_off_then_wins_and_stays_up(memory):
    play(memory, ("place 6", 12), 7, 11, 6, 6)
    assert told(memory) == [
        *("bet: place 6 $12", 7, "off: place 6 $12", (988, 12)),
        *(11, (988, 12)),
        *(6, "off: place 6 $12", 6, "win: place 6 $12 +14", "stays up: place 6 $12", (1002, 12)),
    ]


def test_a_winner_is_pressed_called_off_and_taken_down(memory):
    off = {"called_off": True}
    play(memory, 4, ("place 6", 12), 6, ("place 6", 12), ("place 6", off), 6, ("place 6", DOWN), 7)
    assert told(memory)[2:] == [
        *(6, "win: place 6 $12 +14", "stays up: place 6 $12", "changed: place 6 $24"),
        *("changed: place 6 $24 (called off)", 6, "off: place 6 $24 (called off)"),
        *("taken down: place 6 $24 (called off)", 7, (1014, 0)),
    ]


def test_a_bet_taken_down_after_the_last_roll_opens_the_next_round(memory):
    play(memory, ("buy 4", 20), 7, ("buy 4", DOWN))
    assert told(memory)[3:] == [(979, 21), "taken down: buy 4 $20", (1000, 0)]


def test_odds_come_down_with_their_flat_bet(memory):
    play(memory, ("don't pass line", 10), 4, ("don't pass odds", 30), 5, ("don't pass line", DOWN))
    *_, first, second, money = told(memory)
    assert {first, second} == {"taken down: don't pass line $10", "taken down: don't pass odds $30"}
    assert money == (1000, 0)


def test_odds_are_never_laid_behind_a_bet_that_has_come_down(memory):
    play(memory, ("don't pass line", 10), 4, ("don't pass odds", 30), ("don't pass line", DOWN))
    lines = told(memory)
    assert lines.index("bet: don't pass odds $30") < lines.index("taken down: don't pass line $10")


def test_adding_to_a_new_bet_where_one_has_just_won_is_a_change(memory):
    play(memory, 6, ("field", 10), 3, ("field", 10), ("field", 5), 7)
    assert told(memory)[2:] == [
        *(3, "win: field $10 +10", "bet: field $10", "changed: field $15"),
        *(7, "lose: field $15 -15", (995, 0)),
    ]


def test_raising_a_come_bet_that_took_a_winners_place_is_a_change(memory):
    play(memory, 4, ("come", 10), 5, ("come", 10), 5, ("come 5", 5), 7)
    assert told(memory)[-4:] == ["changed: come 5 $15", 7, "lose: come 5 $15 -15", (995, 0)]


def test_a_new_come_bet_is_not_mistaken_for_the_one_whose_number_it_will_take(memory):
    play(memory, 4, ("come", 10), 5, ("come", 20), ("come", 1), ("come 5", 2), 5)
    assert told(memory)[4:] == [
        *("bet: come $20", "changed: come $21", "changed: come 5 $12"),
        *(5, "win: come 5 $12 +12", "travels: come 5 $21", (991, 21)),
    ]


LONG_GAME = [
    *(("fire", 1), ("buy 10", 20), 4, ("come", 10), 5, ("come odds 5", 20)),
    *(("don't come", 10), 9, ("don't come odds 9", 30), ("place 6", 12), 4),
    *(11, 2, ("place 6", {"working": True}), 6, 10, 6),
    *(("buy 10", DOWN), 7, 8, 7),
]
ROUNDS = [
    [11, (896, 104)],
    [2, (896, 104)],
    [
        "changed: place 6 $12 (working on the come-out)",
        *(6, "win: place 6 $12 +14 (working on the come-out)"),
        "stays up: place 6 $12 (working on the come-out)",
        *(10, "win: buy 10 $20 +39", "stays up: buy 10 $20"),
        *(6, "win: place 6 $12 +14 (working on the come-out)"),
        *("stays up: place 6 $12 (working on the come-out)", (963, 104)),
    ],
    [
        *("taken down: buy 10 $20", 7, "lose: come 5 $10 -10", "win: don't come 9 $10 +10"),
        *("returned: come odds 5 $20", "win: don't come odds 9 $30 +20"),
        *("lose: place 6 $12 -12 (working on the come-out)", (1074, 1)),
    ],
    [8, 7, "lose: fire $1 -1", (1074, 0)],
]


@pytest.mark.parametrize("first", range(2, 7))
def test_a_replay_from_the_middle_knows_the_bets_that_were_already_up(memory, first):
    play(memory, *LONG_GAME)
    assert told(memory, first=first, last=first) == ROUNDS[first - 2]
    assert told(memory, first=first) == [line for lines in ROUNDS[first - 2 :] for line in lines]


def test_the_command_puts_it_all_in_words(command):
    with connect("craps.db") as db:
        play(db, *LONG_GAME, ("place 8", 6), 7)
    whole, end = command("replay").out, command("replay", "--from", 5).out
    for words in "$10 travels to come 5", "$20 on buy 10 stays up, paying $1 vig", "now has $12":
        assert words in whole
        assert words not in end
    assert "Mary takes down $20 from buy 10" in end
    assert "Mary gets back $20 of come odds 5, which were off" in end
    assert "Mary's $6 on place 8 is off" in end


def test_a_winner_stays_up_before_anything_is_taken_down(memory):
    play(memory, ("place 6", 12), ("place 8", 12), 4, 8, ("place 6", DOWN), ("place 8", DOWN))
    events = [(each.event, each.bet) for each in next(replay(memory, 1)).events[-4:]]
    assert events == [
        *[("win", "place 8"), ("stays up", "place 8")],
        *[("taken down", "place 6"), ("taken down", "place 8")],
    ]
