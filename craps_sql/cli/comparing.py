"""The commands that weigh up bets and systems: edges, strategies and compare."""

from typing import TYPE_CHECKING, Annotated

import typer

from craps_sql.cli import jobs, output
from craps_sql.cli.options import Db, Json, Plot, Seed, StopLoss, WinGoal, given, number, text
from craps_sql.cli.output import percent

if TYPE_CHECKING:
    from craps_sql.analysis.summary import ComparisonResult
    from craps_sql.game.study import Study

Rules = Annotated[
    str, text("NAME_OR_FILE", "casino (the default), crapless, simplified or a file.")
]
_PARTIAL = "Comparison {item_id} keeps its finished trials, and is marked partial."


def edges(rules: Rules = "casino", json: Json = False) -> None:
    """Show the exact house edge of every bet.

    Example: craps-sql edges --rules crapless
    """
    from craps_sql.analysis.edges import edges

    result = edges(rules)
    if json:
        return output.say_json(result)
    rows = [("Bet", "Wins", "House edge", "Exactly", "Edge per roll", "Standard deviation")]
    for each in result.bets:
        exactly = str(each.edge) if each.edge.denominator < 10**7 else "(see --json)"
        edge, per_roll = percent(each.edge, 3), percent(each.edge_per_roll, 3)
        rows.append((each.bet, percent(each.p_win, 3), edge, exactly, per_roll, f"{each.sd:.3f}"))
    return output.say([f"Rules: {result.rules_in_force}", "", *output.table(rows)])


def strategies(
    name: Annotated[str | None, typer.Argument(metavar="NAME", help="One to print.")] = None,
    json: Json = False,
) -> None:
    """List the built-in strategies, or print one's file.

    Example: craps-sql strategies iron-cross > mine.toml
    """
    from craps_sql.game.strategy.source import built_ins, load_strategy, read_script

    found = [load_strategy(each) for each in (built_ins() if name is None else [name])]
    about = [
        {"name": s.name, "description": read_script(s).description, "text": s.text} for s in found
    ]
    if json:
        return output.say_json({"strategies": about})
    if name is not None:
        return output.say(found[0].text.splitlines())
    return output.say(output.table([(each["name"], each["description"]) for each in about], "<<"))


def compare(
    strategies: Annotated[
        list[str], typer.Argument(metavar="STRATEGY", help="Built-in names or TOML files.")
    ],
    trials: Annotated[int | None, number("Trials of each strategy. Default: 100,000.")] = None,
    rolls: Annotated[
        int | None, number("End a trial after N rolls. Default: 200; 1,000,000 with a goal.")
    ] = None,
    rounds: Annotated[int | None, number("End a trial after N rounds instead.")] = None,
    shooters: Annotated[int | None, number("End a trial after N shooters instead.")] = None,
    bankroll: Annotated[str | None, text("DOLLARS", "At the start. Default: 300.")] = None,
    unit: Annotated[str | None, text("DOLLARS", "The basic bet. Default: 10.")] = None,
    stop_loss: StopLoss = None,
    win_goal: WinGoal = None,
    rules: Rules = "casino",
    seed: Seed = None,
    workers: Annotated[int | None, number("Cores to use. Default: all.")] = None,
    scheduler: Annotated[str | None, text("ADDRESS", "Play on this Dask cluster.")] = None,
    exact: Annotated[
        bool, typer.Option("--exact", help="Compute the true chances. Samples and stores nothing.")
    ] = False,
    plot: Plot = None,
    db: Db = None,
    json: Json = False,
) -> None:
    """Play many trials of each strategy on the same dice.

    Example: craps-sql compare pass-odds martingale@field --bankroll 500
    """
    from craps_sql.analysis.exact import ExactResult, solve_study
    from craps_sql.cli import plots, verdicts
    from craps_sql.game.study import prepare_study

    options = given(rolls=rolls, rounds=rounds, shooters=shooters, bankroll=bankroll, unit=unit)
    options |= given(stop_loss=stop_loss, win_goal=win_goal, rules=rules, seed=seed)
    study = prepare_study(strategies, **options)
    if exact and (
        sampling := given(trials=trials, seed=seed, workers=workers, scheduler=scheduler)
    ):
        output.note(f"--exact samples nothing, so it ignores --{', --'.join(sampling)}.")
    picture = None if plot is None else plots.check_target(plot)
    result: ComparisonResult | ExactResult
    if exact:
        result = solve_study(study)
        lines = verdicts.exact(result, study)
    else:
        result = _sample(study, trials, workers, scheduler, db)
        lines = verdicts.sampled(result, study)
    output.say(output.json_lines(result) if json else lines)
    if picture:
        plots.plot_comparison(result, picture)


def _sample(
    study: "Study", trials: int | None, workers: int | None, scheduler: str | None, db: str | None
) -> "ComparisonResult":
    from craps_sql import comparisons
    from craps_sql.store.database import connect

    trials = comparisons.DEFAULT_TRIALS if trials is None else trials
    with (
        jobs.long_job(_PARTIAL) as pace,
        comparisons.workers_for(study, trials, workers, scheduler) as pool,
        connect(db) as session,
    ):
        return comparisons.play_study(session, study, trials, pool, pace)
