"""Arguments as they come from NumPy and pandas."""

from dataclasses import fields, is_dataclass

import numpy as np
import pandas as pd
import pytest
from helpers import query

import craps_sql as craps
from craps_sql.models import Base


def numpy_values(result):
    if is_dataclass(result):
        result = [getattr(result, field.name) for field in fields(result) if field.repr]
    elif isinstance(result, Base):
        result = [getattr(result, column.key) for column in result.__table__.columns]
    elif isinstance(result, dict):
        result = [*result.items()]
    if isinstance(result, list | tuple):
        return [value for part in result for value in numpy_values(part)]
    return [result] if isinstance(result, np.generic | np.ndarray) else []


@pytest.mark.parametrize("n", [np.int64, np.uint8])
def test_every_number_may_be_one_of_numpys(db, n):
    ann = craps.Entrant("Ann", n(250), "pass", n(10), n(200), n(200))
    results = [
        craps.run_simulation(db, [ann], rounds=n(6), seed=n(5), pace=craps.Pace(batch_size=n(9))),
        craps.resume(db, n(1), n(2)),
        craps.run_simulation(db, dice_from=n(1)),
        craps.compare(db, "pass", trials=n(5), rolls=n(9), bankroll=n(50), seed=n(1), workers=n(1)),
        craps.expand(db, n(3), n(5)),
        craps.verify(db, n(1)),
        craps.probability_report(db, n(1), pd.Series([2, 8], dtype="Int64")),
        craps.report_details(db, n(1), n(8)),
        stories := list(craps.replay(db, n(1), n(2), n(3))),
        table := craps.create_simulation(db, dice=np.array([[2, 2], [3, 4]], n), rules="casino"),
        bo := craps.add_player(db, n(table.simulation_id), "Bo", n(100)),
        bet := craps.place_bet(db, n(bo.player_id), "place 6", n(6), working=np.True_),
        bet := craps.change_bet(db, n(bet.bet_id), n(12), called_off=np.False_),
        craps.take_down(db, n(bet.bet_id)),
        craps.roll_dice(db, n(bo.player_id)),
        craps.resolve_game(db, n(bo.player_id)),
        craps.delete_stored(db, n(2)),
        contents := craps.list_stored(db),
    ]
    assert numpy_values(results) == []
    assert [story.round_no for story in stories] == [2, 3]
    assert [each.simulation_id for each in contents.simulations] == [1, 4, 5]
    assert [(each.trials, each.partial) for each in contents.comparisons] == [(5, False)]
    for name in Base.metadata.tables.keys() - {"supplied_dice"}:
        rows = query(db, f"SELECT * FROM {name}")
        assert not any(isinstance(value, bytes) for row in rows for value in row)


MARY = {"name": "Mary", "bankroll": 500}


@pytest.mark.parametrize(
    "players",
    [
        MARY,
        [MARY],
        pd.Series(MARY),
        pd.Series(["Mary:500"]),
        pd.DataFrame([MARY | {"stop_loss": np.nan}]),
        pd.DataFrame([MARY])[["bankroll", "name"]].itertuples(index=False),
        [("Mary", np.int64(500))],
    ],
)
def test_a_player_may_be_a_dict_or_a_row(memory, players):
    (mary,) = craps.run_simulation(memory, players, dice=pd.DataFrame([[3, 4]])).players
    assert (mary.name, mary.bankroll) == ("Mary", 510)


@pytest.mark.parametrize(
    ("players", "words"),
    [
        ({"Mary": 500}, "give each player as"),
        (pd.Series({"Mary": 500}), "give each player as"),
        (("Mary", 500), "give each player as"),
        ({}, "give each player as"),
        (3, "give each player as"),
        ({"name": "Mary", "bankrol": 500}, "did you mean 'bankroll'"),
        (pd.DataFrame([MARY, {"name": "Don"}]), "player Don: the bankroll must be dollars"),
        (pd.DataFrame(), "at least one player"),
    ],
)
def test_players_in_any_other_shape_are_refused(memory, players, words):
    with pytest.raises(craps.InvalidInput, match=words):
        craps.run_simulation(memory, players)


@pytest.mark.parametrize("key", [True, pd.NA, np.float64(1), np.array([1, 2])])
def test_an_id_that_is_no_whole_number_is_refused(memory, key):
    craps.run_simulation(memory, rounds=1)
    for call in craps.delete_stored, craps.verify, craps.roll_dice, craps.take_down:
        with pytest.raises(craps.NotFound, match="id is a whole number"):
            call(memory, key)
