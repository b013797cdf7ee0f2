from pathlib import Path

import pytest
from scipy import stats

from craps_sql import StrategyError, TooLarge, compare, compare_exact, limits, strategies
from craps_sql.analysis.exact import absorbing, chain
from craps_sql.game.strategy.script import StrategyText


def exactly(strategy, **options):
    (result,) = compare_exact(strategy, **options).strategies
    assert result.p_cut_off < 1e-10
    assert result.outcomes.net.total + result.p_cut_off == pytest.approx(1, abs=1e-11)
    return result


@pytest.mark.parametrize("factor", [True, False])
@pytest.mark.parametrize(
    ("dollars", "p_goal"), [(100, 0.4297559008099307), (200, 0.36223094043967774)]
)
def test_gamblers_ruin(monkeypatch, dollars, p_goal, factor):
    if not factor:
        monkeypatch.setattr(absorbing, "MOST_FILL", 0)
    result = exactly("pass", bankroll=dollars, win_goal=dollars)
    assert (result.p_goal, result.p_ruin) == pytest.approx((p_goal, 1 - p_goal), abs=1e-9)


def test_a_stop_loss_is_the_same_walk_without_the_ruin():
    result = exactly("pass", bankroll=1000, stop_loss=100, win_goal=100)
    assert (result.p_goal, result.p_ruin) == pytest.approx((0.4297559008099307, 0), abs=1e-9)


def test_leaving_when_ahead_is_the_same_walk_as_a_win_goal():
    text = '[[rule]]\nwhen = "profit >= 100"\nleave = true\n[[rule]]\nbet = "pass line"'
    result = exactly(StrategyText("quits", text), bankroll=100, rounds=2500)
    assert result.p_ahead == pytest.approx(0.4297559008099307, abs=1e-9)


def test_a_hundred_rounds_of_flat_pass_are_binomial():
    result, wins = exactly("pass", bankroll=2000, rounds=100), stats.binom(100, 244 / 495)
    assert result.mean_net == pytest.approx(-1000 * 7 / 495, abs=1e-7)
    assert result.p_ahead == pytest.approx(0.404509, abs=1e-6)
    assert result.p_ahead == pytest.approx(wins.sf(50), abs=1e-9)
    assert result.sd_net == pytest.approx(20 * wins.std())
    assert result.percentiles == {
        str(p): 20 * wins.ppf(p / 100) - 1000 for p in (5, 25, 50, 75, 95)
    }


def test_a_limit_on_shooters_costs_the_edge_on_each_round_of_a_hand():
    result = exactly("pass-odds", bankroll=100_000, shooters=3)
    assert result.mean_net == pytest.approx(-10 * 7 / 495 * 3 * 495 / 196, abs=1e-6)


def test_a_side_bet_is_played_out_to_its_published_edge():
    fire = StrategyText("fire", '[[rule]]\nbet = "fire"\namount = 1')
    assert exactly(fire, rolls=1).mean_net == pytest.approx(-0.2076275049817825, abs=1e-6)


def agree(exact, sampled, trials):
    assert sampled.mean_net == pytest.approx(
        exact.mean_net, abs=4.5 * exact.sd_net / trials**0.5 + 1e-9
    )
    for name in "p_ruin", "p_ahead", "p_goal":
        chance, seen = min(getattr(exact, name), 1), round(getattr(sampled, name) * trials)
        assert stats.binomtest(seen, trials, chance).pvalue > 1e-5, name


@pytest.mark.parametrize("name", strategies())
@pytest.mark.parametrize(
    "options",
    [
        {"rolls": 24},
        {"rounds": 8, "stop_loss": 120, "win_goal": 90},
        {"bankroll": 70, "win_goal": 40},
    ],
    ids=["rolls", "rounds", "goal"],
)
@pytest.mark.usefixtures("_no_bankroll_needed")
def test_sampling_agrees_for_every_built_in(memory, name, options):
    if name in ("collect-and-press", "labouchere"):  # which soon have millions of states
        options = {**options, "rounds": None, "rolls": 10}
    exact = exactly(name, **options)
    (sampled,) = compare(memory, name, trials=15_000, seed=1, **options).strategies
    agree(exact, sampled, 15_000)
    assert sampled.sd_net == pytest.approx(exact.sd_net, rel=0.05)


@pytest.mark.parametrize(
    "options",
    [
        {"rolls": 12},
        {"rolls": 9, "bankroll": 900, "win_goal": 600, "stop_loss": 400},
    ],
)
def test_finishing_states_in_families_changes_nothing(monkeypatch, options):
    results = []
    for family in 3, 10**9:
        monkeypatch.setattr(chain, "FAMILY", family)
        results.append(exactly("three-point-molly", **options))
    together, apart = ([r.mean_net, r.sd_net, r.p_ruin, r.p_ahead, r.p_goal] for r in results)
    assert together == pytest.approx(apart, abs=1e-7)
    assert results[0].states < results[1].states


def test_a_count_matters_only_as_far_as_the_strategy_reads_it():
    waits = StrategyText("waits", '[[rule]]\nwhen = "shooter_rolls >= 5"\nbet = "field"')
    assert exactly(waits, bankroll=50, win_goal=50).states < 1000


def test_too_many_states_are_refused_with_a_pointer_to_sampling(monkeypatch):
    monkeypatch.setattr(limits, "EXACT_STATES", 1000)
    with pytest.raises(TooLarge, match=r"1,000 states.*sample it"):
        compare_exact("three-point-molly")


def test_a_trial_that_can_never_end_is_refused(monkeypatch):
    monkeypatch.setattr(limits, "EXACT_MOVES", 10**7)
    with pytest.raises(TooLarge, match="too long"):
        compare_exact(StrategyText("idle", '[[rule]]\nwhen = "false"\nbet = "field"'), win_goal=10)


def test_a_reachable_division_by_zero_is_reported():
    with pytest.raises(StrategyError, match="division by zero"):
        compare_exact(
            StrategyText("bad", '[[rule]]\nbet = "field"\namount = "10 + 1 / (roll - 12)"')
        )


def test_the_command_stores_nothing_and_draws_the_plot(command):
    arguments = ["compare", "pass", "--exact", "--bankroll=100", "--win-goal=100"]
    assert "42.9756%" in command(*arguments, "--plot=exact.png").out
    assert [path.name for path in Path().iterdir()] == ["exact.png"]
    result = command(*arguments, "--json").json()
    assert "seed" not in result
    assert result["strategies"][0].keys() >= {
        "name",
        "mean_net",
        "sd_net",
        "p_ruin",
        "p_ahead",
        "p_goal",
    }
