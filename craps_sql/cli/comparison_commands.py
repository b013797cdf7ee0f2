"""The commands that weigh up bets and systems: edges, strategies and compare."""

from typing import Annotated, Any

import typer

from craps_sql.cli import interrupts, output
from craps_sql.cli.options import (
    Db,
    Json,
    Odds,
    Plot,
    Seed,
    Set,
    StopLoss,
    TableMax,
    TableMin,
    WinGoal,
    given,
    number,
    text,
)

Rules = Annotated[
    str, text("NAME_OR_FILE", "casino (the default), crapless, simplified or a file.")
]
_PARTIAL = "Comparison {item_id} keeps its finished trials, and is marked partial."


def edges(
    rules: Rules = "casino",
    table_min: TableMin = None,
    table_max: TableMax = None,
    odds: Odds = None,
    json: Json = False,
) -> None:
    """Show the exact house edge of every bet.

    Example: craps-sql edges --rules crapless
    """
    from craps_sql.analysis.exact.edges import edges
    from craps_sql.present.listings import edges_lines

    result = edges(rules, table_min=table_min, table_max=table_max, odds=odds)
    output.show(result, json, edges_lines(result))


def strategies(
    name: Annotated[str | None, typer.Argument(metavar="NAME", help="One to print.")] = None,
    json: Json = False,
) -> None:
    """List the built-in strategies, or print one's file.

    Example: craps-sql strategies iron-cross > mine.toml
    """
    from craps_sql.files.strategy_file import built_ins, load_strategy
    from craps_sql.present.listings import strategies_lines

    found = [load_strategy(each) for each in (built_ins() if name is None else [name])]
    about = [{"name": s.name, "description": s.description, "text": s.source.text} for s in found]
    lines = strategies_lines(found) if name is None else found[0].source.text.splitlines()
    output.show({"strategies": about}, json, lines)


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
    table_min: TableMin = None,
    table_max: TableMax = None,
    odds: Odds = None,
    settings: Set = None,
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
    from craps_sql.analysis.exact.answer import solve_exactly
    from craps_sql.files.parameters import from_options
    from craps_sql.files.rules_file import at_table
    from craps_sql.game.dice.generators import choose_seed
    from craps_sql.jobs.comparison_options import ask
    from craps_sql.present import comparison_text, output_file
    from craps_sql.present.pictures.comparison_picture import plot_comparison

    money = given(bankroll=bankroll, unit=unit, stop_loss=stop_loss, win_goal=win_goal)
    table, tuning = at_table(rules, table_min, table_max, odds), from_options(settings or [])
    question = ask(strategies, rolls, rounds, shooters, rules=table, set=tuning, **money)
    sampling = given(trials=trials, seed=seed, workers=workers, scheduler=scheduler)
    if exact and sampling:
        output.note(f"--exact samples nothing, so it ignores --{', --'.join(sampling)}.")
    picture = None if plot is None else output_file.check_target(plot)
    result: Any
    if exact:
        result = solve_exactly(question)
    else:
        from craps_sql.jobs.comparisons import DEFAULT_TRIALS, sample_and_store
        from craps_sql.jobs.workers import workers_for
        from craps_sql.store.database import connect

        trials, seed = DEFAULT_TRIALS if trials is None else trials, choose_seed("pcg64", seed)
        with (
            interrupts.long_job(_PARTIAL) as pace,
            workers_for(question, trials, workers, scheduler) as pool,
            connect(db) as session,
        ):
            result = sample_and_store(session, question, seed, trials, pool, pace)
    lines = (comparison_text.exact if exact else comparison_text.sampled)(result, question)
    output.show(result, json, lines)
    if picture:
        with interrupts.interruptible():
            plot_comparison(result, picture)
