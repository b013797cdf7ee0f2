"""The probability report, as text."""

import textwrap
from collections.abc import Iterable, Iterator

from craps_sql.analysis.history.report import Figure, GamesReport, ProbabilityReport
from craps_sql.present import text


def report_lines(report: GamesReport) -> Iterator[str]:
    yield from ("Craps Simulation", "", f"Number of games in simulation: {report.games}", "")
    yield _row("", "Actual", "Simulated", "% Difference")
    for label, figure in _figures(report).items():
        actual, simulated = _places(figure.actual, "0"), _places(figure.simulated, "0")
        yield _row(label, actual, simulated, _places(figure.percent_difference))


def closing_in_lines(result: ProbabilityReport) -> Iterator[str]:
    """A row for each number of games, above the chances that they near."""
    rows = [
        (f"{each.games:,}", *(_places(f.simulated, "0") for f in _figures(each).values()))
        for each in result.reports
    ]
    last = _figures(result.reports[-1])
    actual = "Actual", *(_places(figure.actual, "0") for figure in last.values())
    return text.table(
        [("Games", *(label.replace(" ", "\n", 1) for label in last)), *rows, actual], ">"
    )


def _figures(report: GamesReport) -> dict[str, Figure]:
    return {
        "Win on first roll": report.win_first_roll,
        "Lose on first roll": report.lose_first_roll,
        "Total Win": report.total_win,
        "Total Lose": report.total_lose,
    }


def _places(value: float | None, lead: str = "") -> str:
    return "-" if value is None else f"{value:.3f}".removeprefix(lead)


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
