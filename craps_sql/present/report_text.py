"""The probability report, as text."""

import textwrap
from collections.abc import Iterable, Iterator

from craps_sql.analysis.history.report import GamesReport, ProbabilityReport
from craps_sql.present import text


def report_lines(report: GamesReport) -> Iterator[str]:
    def places(value: float | None, lead: str = "") -> str:
        return "-" if value is None else f"{value:.3f}".removeprefix(lead)

    yield from ("Craps Simulation", "", f"Number of games in simulation: {report.games}", "")
    yield _row("", "Actual", "Simulated", "% Difference")
    for label, figure in (
        ("Win on first roll", report.win_first_roll),
        ("Lose on first roll", report.lose_first_roll),
        ("Total Win", report.total_win),
        ("Total Lose", report.total_lose),
    ):
        actual, simulated = places(figure.actual, "0"), places(figure.simulated, "0")
        yield _row(label, actual, simulated, places(figure.percent_difference))


def _row(*cells: str) -> str:
    """These columns have fixed widths, whatever is in them."""
    line = text.Line("{:<18}{:>10}{:>12}{:>15}".format(*cells))
    line.cells, line.align = cells, "<>>>"
    return line


def whole_report_lines(result: ProbabilityReport, details: Iterable[str]) -> Iterator[str]:
    for each in result.reports:
        yield from (*report_lines(each), "")
    yield from (*details, f"Simulation {result.simulation_id}")
    yield from text.origin(result.rules_in_force, result.rng, result.seed)
    yield from textwrap.wrap(result.caveat or "", 80)
