"""A run of so many rolls or games, and the reports that come with it."""

import random
from pathlib import Path

import pytest
from dice_logs import log
from helpers import query
from sqlalchemy import text

from craps_sql import (
    InvalidInput,
    Pace,
    StorageError,
    read_scenario,
    resume,
    run_simulation,
    verify,
)


def students_wins(seed, games):
    dice, wins = random.Random(seed), 0
    for _ in range(games):
        point = dice.randint(1, 6) + dice.randint(1, 6)
        if point in (2, 3, 7, 11, 12):
            wins += point in (7, 11)
            continue
        while (total := dice.randint(1, 6) + dice.randint(1, 6)) not in (7, point):
            pass
        wins += total == point
    return wins


def test_the_assignment_is_one_command_even_when_everyone_goes_broke(cli):
    options = "run", "--rng", "python", "--seed", -7, "--games", "10,300,100", "--player", "Al:10"
    result = cli(*options, "--actual", "handout", "--details", "--json").json()
    assert (result["rounds"], result["players"][0]["bankroll"]) == (300, 0)
    wins = [(each["total_win"]["count"], each["total_win"]["actual"]) for each in result["reports"]]
    assert wins == [(students_wins(-7, games), 0.497) for games in (10, 300, 100)]
    assert result["details"]["games"] == 300
    shown = cli(*options, "--details").out
    assert shown.count("Number of games in simulation") == 3
    assert "The dice roll on" in shown
    assert "Longest game: " in shown


@pytest.mark.parametrize("rng", ["python", "java"])
def test_a_run_of_rolls_with_a_negative_seed_resumes_and_verifies(db, rng):
    run = run_simulation(db, rolls=50, rng=rng, seed=-(2**63), pace=Pace(batch_size=7))
    assert (run.rolls, run.reports, resume(db).rolls) == (50, [], 50)
    assert resume(db, rounds=5).rounds == run.rounds + 5
    assert verify(db).ok
    db.execute(text("UPDATE simulations SET rng = 'pcg64'"))
    db.expire_all()
    with pytest.raises(StorageError, match="does not go with seed"):
        verify(db)


@pytest.mark.parametrize(
    ("options", "reported", "missed"),
    [
        ({"dice": [7, 7, 2, 4], "games": [2, 5]}, [2, 3], [5]),
        ({"dice": [7, 7, 2, 4], "games": [3, 5]}, [3], [5]),
        ({"dice": [4], "games": 1}, [0], [1]),
        ({"dice": [2, 2, 7, 7], "games": [1, 4], "players": "Al", "stop_loss": 20}, [1, 2], [4]),
        ({"dice": log([4, 7, 7], sessions="abb"), "games": 2}, [2], []),
        ({"seed": 1, "rounds": 9, "games": 4}, [4], []),
        ({"seed": 1, "rounds": 9, "actual": "handout"}, [9], []),
    ],
)
def test_reports_cover_the_games_that_were_played(memory, options, reported, missed):
    run = run_simulation(memory, **options)
    assert ([each.games for each in run.reports], run.games_not_reached) == (reported, missed)


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"rounds": 5, "rolls": 5}, "not both"),
        ({"rolls": 0}, "rolls must be from 1"),
        ({"rolls": 3, "dice": [7, 7]}, "hold 2 rolls, not 3"),
        ({"games": [5, 0]}, "a number of games must be from 1"),
        ({"games": "100"}, "not the text '100'"),
        ({"games": 10, "rounds": 9}, "10 games need more rounds than 9"),
        ({"actual": "handot"}, "did you mean 'handout'"),
        ({"actual": "handout", "rules": "crapless", "players": "Al"}, "not for crapless"),
        ({"actual": "handout", "srr": 7}, "not for weighted"),
    ],
)
def test_a_length_or_report_that_cannot_be_had_stores_nothing(memory, options, words):
    with pytest.raises(InvalidInput, match=words):
        run_simulation(memory, **options)
    assert not query(memory, "SELECT * FROM simulations")


def test_a_scenario_has_the_same_keys_and_an_option_replaces_its_length(memory, command):
    Path("s.toml").write_text('games = [2, 6]\nactual = "handout"\n')
    run = run_simulation(memory, **read_scenario("s.toml"))
    assert [(r.games, r.total_win.actual) for r in run.reports] == [(2, 0.497), (6, 0.497)]
    assert command("run", "s.toml", "--rolls", 4, "--json").json()["rolls"] == 4
    assert "without commas" in command("run", "--games", "1,000").refusal()
    Path("s.toml").write_text("games = [2.5]")
    assert "s.toml: a number of games" in command("run", "s.toml").refusal()


@pytest.mark.parametrize("words", ["--games 10, 20, 30", "--games=10, 20,30"])
def test_a_list_may_be_typed_with_spaces(command, words):
    reports = command("run", *words.split(), "--json").json()["reports"]
    assert [each["games"] for each in reports] == [10, 20, 30]


def test_only_a_list_goes_on_after_a_comma(command):
    Path("night.toml").write_text("seed = 3")
    said = command("run", "--games=2", "--name=Hello,", "night.toml", "--json").json()
    assert said["seed"] == 3
