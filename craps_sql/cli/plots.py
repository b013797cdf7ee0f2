"""The pictures of `report` and `compare`. Matplotlib loads only when one is drawn."""

import math
import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from craps_sql.analysis.distribution import Outcomes
from craps_sql.analysis.exact import ExactResult
from craps_sql.analysis.shapes import bins
from craps_sql.cli.canvas import cannot_write, canvas, name_lines, pen, wrapped
from craps_sql.game.money import show

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.axis import Axis

    from craps_sql.analysis.details import Details
    from craps_sql.analysis.summary import ComparisonResult

File = str | os.PathLike[str]
Compared = Sequence[tuple[str, Outcomes]]

BINS = 60
TAIL = 0.001  # of a strategy's results may be off each end of the scale
NAMES_PER_COLUMN = 20


def check_target(file: File) -> Path:
    """Where a picture will go. Call it before the work, so that a slip costs nothing."""
    path = Path(os.path.expanduser(file))  # noqa: PTH111 - Path's own raises at an unknown user
    if path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise cannot_write(file, "its name must end in .png, .svg or .pdf")
    try:
        if not path.parent.is_dir():
            raise cannot_write(file, "its folder does not exist")
        if path.is_dir():
            raise cannot_write(file, "it is a folder")
        if not os.access(path if path.exists() else path.parent, os.W_OK):
            raise cannot_write(file, "permission denied")
    except OSError as error:
        raise cannot_write(file, error.strerror) from None
    return path


def plot_report(details: "Details", file: File) -> None:
    """Draws bankrolls over the rounds, the win rate so far, and the totals against expectation."""
    dice = "supplied dice" if details.seed is None else f"seed {details.seed}"
    title = f"Simulation {details.simulation_id}: {details.rules} rules, {dice}"
    title += f"\nGames: {details.games:,}    Rolls: {details.rolls:,}"
    names = [player.name for player in details.players]
    width, height = 9.5, 7.3
    with canvas(check_target(file), (width, height), title, names) as figure:
        grid = figure.add_gridspec(2, height_ratios=(5, 4))
        above, below = figure.add_subfigure(grid[0]), figure.add_subfigure(grid[1])
        axes = above.subplots()
        _bankrolls(axes, details)
        if legend := axes.get_legend():  # it may hold a hundred long names
            across, down = np.divide(legend.get_window_extent().size, figure.dpi)
            figure.set_size_inches(width + across, max(height, 2 * down + 1))
        left, right = below.subplots(1, 2)
        _win_rate(left, details)
        _totals(right, details)


def _bankrolls(axes: "Axes", details: "Details") -> None:
    last, lines = max(details.games + details.round_open, 1), []
    for seat, player in enumerate(details.players):
        rounds, worth = player.worth.x, player.worth.y
        rounds, worth = np.append(rounds, last), np.append(worth, worth[-1])
        # Players who bet alike have the same line, so the one beneath is drawn wider.
        twins = sum(np.array_equal(player.worth.y, p.worth.y) for p in details.players[seat + 1 :])
        width = min(1.1 + 2 * twins, 7)
        lines += axes.plot(rounds, worth, drawstyle="steps-post", linewidth=width, **pen(seat))
    if lines:
        names = [player.name for player in details.players]
        columns = math.ceil(len(names) / NAMES_PER_COLUMN)
        name_lines(axes, lines, names, loc="upper left", bbox_to_anchor=(1, 1), ncols=columns)
    low, high = axes.get_ylim()
    axes.set_ylim(min(low, high - 100), max(high, low + 100))
    axes.set(title="Bankroll, with money on the table", xlabel="Round", xlim=(0, last))
    axes.grid()
    _count_scale(axes.xaxis)
    _money_scale(axes.yaxis)


def _win_rate(axes: "Axes", details: "Details") -> None:
    from scipy.special import ndtri

    exact, rate, last = details.total_win.exact, details.win_rate, max(details.games, 10)
    first = max(last // 1_000, 1)  # the wild first games would flatten all the rest
    games = np.geomspace(first, last, 200)
    reach = ndtri(0.975) * np.sqrt(exact * (1 - exact) / games)
    axes.fill_between(games, exact - reach, exact + reach, color="0.88", label="95% band")
    axes.axhline(exact, color="black", linewidth=0.8, label=f"Exact: {exact:.2%}")
    shown = rate.x >= first
    label = f"Simulated: {details.total_win.simulated:.2%}" if details.games else "No games"
    axes.plot(rate.x[shown], rate.y[shown], ".-" if last == 10 else "-", linewidth=1, label=label)
    axes.set(title="Pass line win rate so far", xlabel="Games", xscale="log", xlim=(first, last))
    axes.set_ylim(*np.clip(axes.get_ylim(), -0.01, 1.01))
    axes.xaxis.set_major_formatter("{x:,.0f}")
    axes.tick_params(axis="x", which="minor", labelbottom=False)
    axes.legend(loc="upper right" if (details.total_win.simulated or 0) < exact else "lower right")
    _percent_scale(axes.yaxis)


def _totals(axes: "Axes", details: "Details") -> None:
    totals, counts, expected = np.array([(t.total, t.count, t.expected) for t in details.totals]).T
    axes.bar(totals, counts, alpha=0.7, label="Rolled")
    axes.hlines(expected, totals - 0.45, totals + 0.45, color="black", label="Expected")
    axes.set(title="Totals", xlabel="Total of the dice", xticks=totals)
    axes.set_ylim(0, 1.15 * max(*counts, *expected, 1))
    axes.legend()
    _count_scale(axes.yaxis)


def plot_comparison(result: "ComparisonResult | ExactResult", file: File) -> None:
    """Draws each strategy's ruin and results, and how long each bankroll lasts."""
    how = "exact"
    if not isinstance(result, ExactResult):
        how = f"{result.trials:,} trials, seed {result.seed}"
    outcomes = [(each.name, each.outcomes) for each in result.strategies]
    draw_comparison(check_target(file), f"{result.terms}\n{result.rules} rules, {how}", outcomes)


def draw_comparison(path: Path, title: str, strategies: Compared) -> None:
    """A row for each strategy's ruin and results, beside how long each bankroll lasts."""
    names, (low, high, clipped) = [name for name, _ in strategies], _span(strategies)
    row_height = max(0.85, *(0.2 * len(wrapped(name).splitlines()) for name in names))
    with canvas(path, (10.5, max(3.4, 1.3 + row_height * len(names))), title, names) as figure:
        grid = figure.add_gridspec(len(names), 3, width_ratios=(1.2, 4.5, 3.2))
        for row, (name, outcomes) in enumerate(strategies):
            ruin, results = figure.add_subplot(grid[row, 0]), figure.add_subplot(grid[row, 1])
            _ruin(ruin, name, outcomes, pen(row)["color"])
            _results(results, outcomes, low, high, pen(row)["color"])
            results.tick_params(labelbottom=row == len(names) - 1)
            if row == 0:
                ruin.set_title("Ruined")
                results.set_title("Results of the rest")
        note = f" (up to {TAIL:.1%} at each end is off the scale)" if clipped else ""
        results.set_xlabel("Net result" + note)
        _lasting(figure.add_subplot(grid[:, 2]), strategies)


def _span(strategies: Compared) -> tuple[float, float, bool]:
    """The results to show, in cents, and whether that leaves any out."""
    survivors = [outcomes.survived for _, outcomes in strategies if outcomes.survived.total]
    low = min([-100, *(each.quantile(TAIL) for each in survivors)])
    high = max([100, *(each.quantile(1 - TAIL) for each in survivors)])
    margin = 0.04 * (high - low)
    left, right = low - margin, high + margin
    return left, right, any(each.values[0] < left or each.values[-1] > right for each in survivors)


def _ruin(axes: "Axes", name: str, outcomes: Outcomes, colour: str) -> None:
    share = outcomes.ruined.total / outcomes.net.total
    label = "<0.1%" if 0 < share < 0.001 else ">99.9%" if 0.999 < share < 1 else f"{share:.1%}"
    axes.barh(0, [1, share], height=0.3, color=["0.92", colour])
    axes.text(0, 0.22, label)
    # Without this, the results of the rest make the riskiest strategy look the best.
    mean = f"Mean of all: {show(round(outcomes.net.mean()), signed=True)}"
    axes.text(0, -0.24, mean, fontsize=7, verticalalignment="top")
    axes.set(xlim=(0, 1), ylim=(-0.8, 0.8), xticks=[], frame_on=False)
    axes.set_yticks([0], [wrapped(name)], fontweight="bold")
    axes.tick_params(length=0)


def _results(axes: "Axes", outcomes: Outcomes, low: float, high: float, colour: str) -> None:
    if outcomes.survived.total:
        centres, weights, width = bins(outcomes.survived, (high - low) / BINS)
        shown = (low < centres) & (centres < high)
        axes.bar(centres[shown], weights[shown] / outcomes.net.total, 0.9 * width, color=colour)
        _percent_scale(axes.yaxis, ticks=3)
    else:
        axes.set_yticks([])
    axes.axvline(0, color="black", linewidth=0.8)
    axes.set_xlim(low, high)
    axes.tick_params(axis="y", labelsize=7)
    _money_scale(axes.xaxis, signed=True)


def _lasting(axes: "Axes", strategies: Compared) -> None:
    everyone = [outcomes for _, outcomes in strategies]
    last = max(1, *(each.horizon for each in everyone))
    if ruins := [each.ruin_time.quantile(1 - TAIL) for each in everyone if each.ruin_time.total]:
        # Play to a goal has a horizon far beyond anything that happens.
        last = max(min(last, max(2 * max(ruins), 1_000)), *ruins)
    times, lines = np.unique(np.linspace(0, last, 1_001).round()), []
    for number, each in enumerate(everyone):
        ruined = np.append(0, each.ruin_time.weights.cumsum()) / each.net.total
        left = 1 - ruined[np.searchsorted(each.ruin_time.values, times, side="right")]
        lines += axes.plot(times, left, drawstyle="steps-post", **pen(number))
    if len(lines) <= 10:  # any more would hide the lines; the rows give their colours
        name_lines(axes, lines, [name for name, _ in strategies], fontsize=8)
    axes.set(title="How long the bankroll lasts", xlim=(0, last), ylim=(0, 1.02))
    axes.set(xlabel=everyone[0].time_unit.capitalize(), ylabel="Not yet ruined")
    axes.grid()
    _count_scale(axes.xaxis, ticks=5)
    _percent_scale(axes.yaxis)


def _count_scale(axis: "Axis", ticks: int = 8) -> None:
    from matplotlib.ticker import MaxNLocator

    axis.set_major_locator(MaxNLocator(ticks, integer=True, steps=[1, 2, 5, 10]))
    axis.set_major_formatter("{x:,.0f}")


def _money_scale(axis: "Axis", signed: bool = False) -> None:
    _count_scale(axis, ticks=6)
    axis.set_major_formatter(lambda cents, _: show(round(cents), signed=signed))


def _percent_scale(axis: "Axis", ticks: int = 6) -> None:
    from matplotlib.ticker import MaxNLocator

    axis.set_major_locator(MaxNLocator(ticks, steps=[1, 2, 5, 10]))
    axis.set_major_formatter(lambda share, _: f"{100 * share:zg}%")
