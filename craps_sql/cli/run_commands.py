"""The commands that play and store a simulation: run, resume and expand."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from craps_sql.cli import interrupts, output
from craps_sql.cli.history_commands import ACTUAL, WithDetails, game_sizes
from craps_sql.cli.options import (
    Db,
    DiceColumns,
    DiceFormat,
    Json,
    Odds,
    Seed,
    Set,
    SimulationId,
    Srr,
    StopLoss,
    TableMax,
    TableMin,
    Weights,
    Where,
    WinGoal,
    count,
    given,
    number,
    text,
)
from craps_sql.errors import InvalidInput, quoted

if TYPE_CHECKING:
    from sqlalchemy.orm import Session

    from craps_sql.jobs.runs import RunResult

_RESUME = "What is stored balances, and `craps-sql resume {item_id}` plays the rest."


def run(
    scenario: Annotated[
        str | None, typer.Argument(metavar="SCENARIO.toml", help="Options override the file.")
    ] = None,
    rounds: Annotated[int | None, number("Default: 100, or all of the given dice.")] = None,
    rolls: Annotated[int | None, number("Play this many rolls, in place of --rounds.")] = None,
    games: Annotated[
        str | None, text("N,N,...", "Play enough to report on the first N games, for each N.")
    ] = None,
    actual: Annotated[str | None, ACTUAL] = None,
    details: WithDetails = False,
    player: Annotated[
        list[str] | None,
        text("NAME:BANKROLL:STRATEGY:UNIT", "Repeatable. Default: Mary, Don and Charlie."),
    ] = None,
    shooter: Annotated[
        str | None, text("NAME", "Who rolls first. Default: the first player.")
    ] = None,
    rules: Annotated[
        str | None, text("NAME_OR_FILE", "simplified (the default), casino, crapless or a file.")
    ] = None,
    table_min: TableMin = None,
    table_max: TableMax = None,
    odds: Odds = None,
    srr: Srr = None,
    weights: Weights = None,
    settings: Set = None,
    seed: Seed = None,
    rng: Annotated[
        str | None, text("NAME", "pcg64 (the default), python, java, glibc or msvc.")
    ] = None,
    dice: Annotated[str | None, text("FILE", "Recorded rolls; - is standard input.")] = None,
    dice_format: DiceFormat = None,
    dice_columns: DiceColumns = None,
    where: Where = None,
    dice_from: Annotated[
        int | None, number("Play a stored simulation's dice.", metavar="ID")
    ] = None,
    stop_loss: StopLoss = None,
    win_goal: WinGoal = None,
    name: Annotated[str | None, text("TEXT", "A label for the simulation.")] = None,
    db: Db = None,
    json: Json = False,
) -> None:
    """Play a simulation and store every roll and bet.

    Example: craps-sql run --rules casino --player Ann:300:iron-cross:10
    """
    from craps_sql.files.parameters import from_options
    from craps_sql.files.paths import names_a_file
    from craps_sql.files.scenario_file import overridden, read_scenario
    from craps_sql.jobs import runs
    from craps_sql.jobs.run_options import prepare_run
    from craps_sql.store.database import connect

    if scenario is not None and not names_a_file(scenario, Path()):
        raise InvalidInput(
            f"{quoted(scenario)} is neither an option nor a scenario file; name each option, as in"
            " --rounds 100, and put a value that has spaces in double quotes"
        )
    written = {} if scenario is None else read_scenario(scenario)
    options = given(players=player or None, rounds=rounds, shooter=shooter, rules=rules, name=name)
    options |= given(rolls=rolls, games=game_sizes(games), actual=actual)
    options |= given(seed=seed, rng=rng, dice=dice, dice_format=dice_format)
    options |= given(dice_columns=dice_columns, where=where or None)
    options |= given(stop_loss=stop_loss, win_goal=win_goal, set=from_options(settings or []))
    options |= given(table_min=table_min, table_max=table_max, odds=odds, srr=srr, weights=weights)
    if dice_from is not None:
        with interrupts.session(db, read_only=True) as session:
            options["source"] = runs.stored_dice(session, dice_from)
    request = prepare_run(**overridden(written, options))
    with interrupts.long_job(_RESUME) as pace, connect(db) as session:
        lines = _result(
            session, runs.run_request(session, request, pace), json, details, bool(request.games)
        )
    output.say(lines)


def resume(
    simulation: SimulationId = None,
    rounds: Annotated[int | None, number("Play this many more rounds.")] = None,
    db: Db = None,
    json: Json = False,
) -> None:
    """Finish an interrupted run, or play more rounds.

    Example: craps-sql resume 3 --rounds 500
    """
    from craps_sql.jobs import runs
    from craps_sql.store.database import connect

    with interrupts.long_job(_RESUME) as pace, connect(db, create=False) as session:
        lines = _result(session, runs.resume(session, simulation, rounds, pace), json)
    output.say(lines)


def expand(
    comparison: Annotated[
        int, typer.Argument(metavar="COMPARISON", parser=count, help="A comparison's id.")
    ],
    trial: Annotated[int, typer.Argument(metavar="TRIAL", parser=count, help="A trial, from 1.")],
    strategy: Annotated[str | None, text("NAME", "Seat only this one. Default: all.")] = None,
    db: Db = None,
    json: Json = False,
) -> None:
    """Store one trial of a comparison as a full simulation.

    Example: craps-sql expand 2 4711
    """
    from craps_sql.jobs import expansion
    from craps_sql.store.database import connect

    with interrupts.long_job(_RESUME) as pace, connect(db, create=False) as session:
        lines = _result(session, expansion.expand(session, comparison, trial, strategy, pace), json)
    output.say(lines)


def _result(
    db: "Session", result: "RunResult", json: bool, details: bool = False, by_games: bool = False
) -> list[str]:
    from craps_sql.analysis.history.report import probability_report
    from craps_sql.present.json_text import json_lines, plain
    from craps_sql.present.report_text import report_lines
    from craps_sql.present.run_text import run_lines
    from craps_sql.present.text import wrapped

    more, extra = {}, []
    if details:
        from craps_sql.analysis.history.details import report_details
        from craps_sql.present.details_text import detail_lines

        sizes = [each.games for each in result.reports if each.games and by_games]
        more["details"] = report_details(db, result.simulation_id, sizes)
        extra = ["", *wrapped(detail_lines(more["details"]))][:-1]
    if json:
        return json_lines(plain(result) | more)
    lines = [*wrapped(run_lines(result))]
    for report in result.reports or probability_report(db, result.simulation_id).reports:
        lines += "", *report_lines(report)
    return lines + extra
