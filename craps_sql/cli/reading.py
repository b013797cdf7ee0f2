"""The commands that read a stored simulation: report, replay and verify."""

import re
import textwrap
from collections.abc import Iterator
from typing import TYPE_CHECKING, Annotated

import typer

from craps_sql.cli import jobs, output
from craps_sql.cli.options import Db, Json, Plot, SimulationId, count, number, text
from craps_sql.errors import InvalidInput, plural

if TYPE_CHECKING:
    from craps_sql.analysis.report import GamesReport


def report(
    simulation: SimulationId = None,
    games: Annotated[
        str | None, text("N,N,...", "Report on the first N games, for each N. Default: all.")
    ] = None,
    actual: Annotated[
        str, text("exact|handout", "The true chances (the default), or a class handout's.")
    ] = "exact",
    details: Annotated[
        bool, typer.Option("--details", help="Add intervals, hands, money and a test of the dice.")
    ] = False,
    plot: Plot = None,
    db: Db = None,
    json: Json = False,
) -> None:
    """Compare the stored rolls with the true chances.

    Example: craps-sql report --games 100,1000 --details --plot run.png
    """
    from craps_sql.analysis.report import probability_report

    if details or plot is not None:
        from craps_sql.analysis.details import report_details
        from craps_sql.cli import plots
        from craps_sql.cli.detailing import detail_lines

    if games and re.search(r",\s*0\d", games):
        raise InvalidInput("--games takes a list; write each number without commas, as in 100,1000")
    sizes = None if games is None else [count(size) for size in games.split(",")]
    picture = None if plot is None else plots.check_target(plot)
    with jobs.session(db, read_only=True) as session:
        result = probability_report(session, simulation, sizes, actual)
        more = report_details(session, result.simulation_id, sizes) if details or picture else None
    name = f"Simulation {result.simulation_id}"
    origin = output.origin(result.rules_in_force, result.rng, result.seed)
    if more and picture:
        plots.plot_report(more, picture)
    if json:
        return output.say_json(output.plain(result) | ({"details": more} if details else {}))
    lines = [line for each in result.reports for line in (*report_lines(each), "")]
    if more and details:
        lines += detail_lines(more)
    return output.say([*lines, name, *origin, *textwrap.wrap(result.caveat or "", 80)])


def report_lines(report: "GamesReport") -> Iterator[str]:
    def places(value: float | None, lead: str = "") -> str:
        return "-" if value is None else f"{value:.3f}".removeprefix(lead)

    yield from ("Craps Simulation", "", f"Number of games in simulation: {report.games}", "")
    yield f"{'Actual':>28}{'Simulated':>12}{'% Difference':>15}"
    for label, figure in (
        ("Win on first roll", report.win_first_roll),
        ("Lose on first roll", report.lose_first_roll),
        ("Total Win", report.total_win),
        ("Total Lose", report.total_lose),
    ):
        actual, simulated = places(figure.actual, "0"), places(figure.simulated, "0")
        yield f"{label:<18}{actual:>10}{simulated:>12}{places(figure.percent_difference):>15}"


def replay(
    simulation: SimulationId = None,
    first: Annotated[int, number("The first round to tell.", "--from", metavar="ROUND")] = 1,
    last: Annotated[int | None, number("The last round to tell.", "--to", metavar="ROUND")] = None,
    player: Annotated[str | None, text("NAME", "Tell only this player's bets.")] = None,
    db: Db = None,
    json: Json = False,
) -> None:
    """Tell a stored simulation roll by roll.

    Example: craps-sql replay --from 10 --to 12 --player Mary
    """
    from craps_sql.analysis.replay import replay
    from craps_sql.cli import telling
    from craps_sql.store import catalog

    with jobs.session(db, read_only=True) as session:
        stored = catalog.find_simulation(session, simulation)
        stories = replay(session, stored.simulation_id, first, last, player)
        output.say((telling.as_json if json else telling.as_text)(stored, stories))


def verify(simulation: SimulationId = None, db: Db = None, json: Json = False) -> None:
    """Recompute a simulation from its dice. Exit 1 names the first row that differs.

    Example: craps-sql verify 3
    """
    from craps_sql.analysis.verify import verify

    with jobs.session(db, read_only=True) as session:
        result = verify(session, simulation)
    dice = "supplied dice" if result.seed is None else f"seed {result.seed}"
    which = f"Simulation {result.simulation_id} ({result.rules} rules, {dice})"
    if json:
        output.say_json(result)
    elif result.ok:
        counts = map(plural, (result.rounds, result.rolls, result.bets), ("round", "roll", "bet"))
        output.say([f"{which} verifies: {', '.join(counts)} and every bankroll."])
    else:
        output.say([f"{which} differs at {result.problem}"])
    raise typer.Exit(0 if result.ok else 1)
