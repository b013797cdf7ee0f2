"""The commands that read a stored simulation: report, replay and verify."""

import re
from typing import Annotated

import typer

from craps_sql.cli import interrupts, output
from craps_sql.cli.options import Db, Json, Plot, SimulationId, count, number, text
from craps_sql.errors import InvalidInput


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
    from craps_sql.analysis.history.report import probability_report
    from craps_sql.present.json_text import plain
    from craps_sql.present.report_text import whole_report_lines

    if details or plot is not None:
        from craps_sql.analysis.history.details import report_details
        from craps_sql.present import output_file
        from craps_sql.present.details_text import detail_lines
        from craps_sql.present.pictures import report_picture

    if games and re.search(r",\s*0\d", games):
        raise InvalidInput("--games takes a list; write each number without commas, as in 100,1000")
    sizes = None if games is None else [count(size) for size in games.split(",")]
    picture = None if plot is None else output_file.check_target(plot)
    with interrupts.session(db, read_only=True) as session:
        result = probability_report(session, simulation, sizes, actual)
        more = report_details(session, result.simulation_id, sizes) if details or picture else None
    if more and picture:
        with interrupts.interruptible():
            report_picture.plot_report(more, picture)
    lines = whole_report_lines(result, detail_lines(more) if more and details else ())
    output.show(plain(result) | ({"details": more} if details else {}), json, lines)


def replay(
    simulation: SimulationId = None,
    first: Annotated[int, number("The first round to tell.", "--from", metavar="ROUND")] = 1,
    last: Annotated[int | None, number("The last round to tell.", "--to", metavar="ROUND")] = None,
    player: Annotated[str | None, text("NAME", "Tell only this player's bets.")] = None,
    why: Annotated[bool, typer.Option("--why", help="Say which rule made each bet.")] = False,
    db: Db = None,
    json: Json = False,
) -> None:
    """Tell a stored simulation roll by roll.

    Example: craps-sql replay --from 10 --to 12 --player Mary
    """
    from craps_sql.analysis.history.replay import replay
    from craps_sql.present import replay_text
    from craps_sql.store import catalog

    with interrupts.session(db, read_only=True) as session:
        stored = catalog.find_simulation(session, simulation)
        stories = replay(session, stored.simulation_id, first, last, player)
        output.say(
            replay_text.as_json(stored, stories)
            if json
            else replay_text.as_text(stored, stories, why)
        )


def verify(simulation: SimulationId = None, db: Db = None, json: Json = False) -> None:
    """Recompute a simulation from its dice. Exit 1 names the first row that differs.

    Example: craps-sql verify 3
    """
    from craps_sql.analysis.history.verification import verify
    from craps_sql.present.replay_text import verification_line

    with interrupts.session(db, read_only=True) as session:
        result = verify(session, simulation)
    output.show(result, json, [verification_line(result)])
    raise typer.Exit(0 if result.ok else 1)
