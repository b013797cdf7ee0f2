"""The commands that play and store a simulation: run, resume and expand."""

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Annotated, Any

import typer

from craps_sql.cli import jobs, output
from craps_sql.cli.options import (
    Db,
    Json,
    Seed,
    SimulationId,
    StopLoss,
    WinGoal,
    count,
    given,
    number,
    text,
)
from craps_sql.cli.output import money
from craps_sql.cli.reading import report_lines
from craps_sql.errors import plural

if TYPE_CHECKING:
    from sqlalchemy.orm import Session

    from craps_sql.game.strategy.notes import Refused
    from craps_sql.runs import RunResult

_RESUME = "What is stored balances, and `craps-sql resume {item_id}` plays the rest."
_ENDINGS = {
    "limit": "played to the limit",
    "stop loss": "stopped at the stop-loss",
    "goal": "reached the win goal",
    "left": "left the table",
    "ruin": "was ruined: behind, and unable to make the next bet",
    "stuck": "was stuck: not behind, but unable to make the next bet",
}


def run(
    scenario: Annotated[
        str | None, typer.Argument(metavar="SCENARIO.toml", help="Options override the file.")
    ] = None,
    rounds: Annotated[int | None, number("Default: 100, or all of the given dice.")] = None,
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
    seed: Seed = None,
    rng: Annotated[str | None, text("NAME", "pcg64 (the default), glibc or msvc.")] = None,
    dice: Annotated[str | None, text("FILE", "Recorded rolls; - is standard input.")] = None,
    dice_format: Annotated[
        str | None, text("FORMAT", "totals or pairs, for a file with many rolls to a line.")
    ] = None,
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
    from craps_sql import runs
    from craps_sql.game.scenario import read_scenario
    from craps_sql.game.setup import prepare_run
    from craps_sql.store.database import connect

    options = {} if scenario is None else read_scenario(scenario)
    if (dice, dice_from) != (None, None):  # other dice override all that the file says of its own
        options = _without(options, "seed", "rng", "dice", "dice_format")
    elif (seed, rng) != (None, None):
        options = _without(options, "dice", "dice_format")
    if player:
        options = _without(options, "shooter") | {"players": player}
    options |= given(rounds=rounds, shooter=shooter, rules=rules, name=name)
    options |= given(seed=seed, rng=rng, dice=dice, dice_format=dice_format)
    options |= given(stop_loss=stop_loss, win_goal=win_goal)
    if dice_from is not None:
        with jobs.session(db, read_only=True) as session:
            options["source"] = runs.stored_dice(session, dice_from)
    setup = prepare_run(**options)
    with jobs.long_job(_RESUME) as pace, connect(db) as session:
        lines = _result(session, runs.start_run(session, setup, pace), json)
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
    from craps_sql import runs
    from craps_sql.store.database import connect

    with jobs.long_job(_RESUME) as pace, connect(db, create=False) as session:
        lines = _result(session, runs.resume(session, simulation, rounds, pace), json)
    output.say(lines)


def expand(
    comparison: Annotated[int, typer.Argument(metavar="COMPARISON", help="A comparison's id.")],
    trial: Annotated[int, typer.Argument(metavar="TRIAL", parser=count, help="A trial, from 1.")],
    strategy: Annotated[str | None, text("NAME", "Seat only this one. Default: all.")] = None,
    db: Db = None,
    json: Json = False,
) -> None:
    """Store one trial of a comparison as a full simulation.

    Example: craps-sql expand 2 4711
    """
    from craps_sql import comparisons
    from craps_sql.store.database import connect

    with jobs.long_job(_RESUME) as pace, connect(db, create=False) as session:
        lines = _result(
            session, comparisons.expand(session, comparison, trial, strategy, pace), json
        )
    output.say(lines)


def _result(db: "Session", result: "RunResult", json: bool) -> list[str]:
    from craps_sql.analysis.report import probability_report

    if json:
        return output.json_lines(result)
    (report,) = probability_report(db, result.simulation_id).reports
    return [*_summary(result), "", *report_lines(report)]


def _summary(result: "RunResult") -> Iterator[str]:
    played = f"{plural(result.rounds, 'round')}, {plural(result.rolls, 'roll')}"
    yield f"Simulation {result.simulation_id}: {played}"
    yield from output.origin(result.rules_in_force, result.rng, result.seed)
    yield from filter(None, [result.caveat])
    yield ""
    rows = [("Player", "Strategy", "Bankroll", "On the table", "Net")]
    for each in result.players:
        amounts = money(each.bankroll), money(each.on_table), money(each.net, signed=True)
        rows.append((each.name, each.strategy or "by hand", *amounts))
    yield from output.table(rows, "<<")
    notes = ["The dice ran out before all the rounds were played."] * result.out_of_dice
    if result.round_open:
        notes.append(
            f"The dice ended during round {result.rounds + 1:,}, so it and its bets stay open."
        )
    for each in result.players:
        notes += [f"{each.name} {_ENDINGS[each.ending]}."] if each.ending else []
        for refusal in each.refused:
            rule, times = refused_bets(refusal), plural(refusal.times or 0, "time")
            notes.append(f"{each.name}: {rule} was refused {times}: {refusal.reason}.")
        notes += never_fired(each.name, each.rules_never_fired)
    yield from ["", *notes] if notes else []


def refused_bets(refusal: "Refused") -> str:
    bets = refusal.bets if len(refusal.bets) < 4 else [*refusal.bets[:2], "others"]
    return f"rule {refusal.rule}" + f" ({', '.join(bets)})" * bool(bets)


def never_fired(who: str, rules: Sequence[int]) -> Iterator[str]:
    if rules:
        yield f"{who}: rule{'s' * (len(rules) > 1)} {', '.join(map(str, rules))} never fired."


def _without(options: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name not in names}
