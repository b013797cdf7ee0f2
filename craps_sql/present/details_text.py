"""The details of a report, as text."""

import textwrap
from collections.abc import Callable, Iterator

from craps_sql.analysis.fairness import ROLLS_FOR_FACES, ROLLS_FOR_TOTALS, ChiSquare, Fairness
from craps_sql.analysis.history.details import Details, MeanRolls, Share
from craps_sql.errors import plural
from craps_sql.present.text import money, percent, table

_HEADINGS = "Exact", "Simulated", "95% interval"
_VERDICTS = {
    "fair": "The dice look fair: nothing here is beyond ordinary luck."
    " A bias too slight for this many rolls to show is not ruled out.",
    "doubtful": "The dice are in doubt: fair dice stray this far {rarely}."
    " That can be luck; test fresh rolls to settle it.",
    "unfair": "The dice look unfair: fair dice stray this far {rarely}.",
    "too few rolls": "There are too few rolls to test the dice:"
    f" it takes {ROLLS_FOR_FACES} with faces, or {ROLLS_FOR_TOTALS} totals.",
}


def detail_lines(details: Details) -> Iterator[str]:
    """Each section ends with a blank line."""
    for section in _scope, _shares, _lengths, _records, _totals, _dice, _each_die, _players:
        if lines := list(section(details)):
            yield from (*lines, "")


def _scope(details: Details) -> Iterator[str]:
    yield f"Details of {plural(details.games, 'game')} and {plural(details.rolls, 'roll')}"
    if details.round_open:
        yield "The last round is unfinished: its rolls count, but it is not a game."


def _shares(details: Details) -> Iterator[str]:
    shares = {
        "Win on first roll": details.win_first_roll,
        "Lose on first roll": details.lose_first_roll,
        "Total Win": details.total_win,
        "Total Lose": details.total_lose,
        **{f"Point of {each.point} made": each.made for each in details.points},
    }
    rows = [
        (label, f"{share.count:,}", f"{share.out_of:,}", *_against_exact(share, percent))
        for label, share in shares.items()
    ]
    return table([("", "Count", "Out of", *_HEADINGS), *rows])


def _lengths(details: Details) -> Iterator[str]:
    means = {"round": details.rolls_per_round, "shooter": details.rolls_per_shooter}
    rows = [
        (f"Rolls per {what}", f"{mean.count:,}", *_against_exact(mean, "{:.3f}".format))
        for what, mean in means.items()
    ]
    return table([("", "Finished", *_HEADINGS), *rows])


def _against_exact(figure: Share | MeanRolls, show: Callable[[float], str]) -> tuple[str, ...]:
    simulated = "-" if figure.simulated is None else show(figure.simulated)
    return show(figure.exact), simulated, " to ".join(map(show, figure.ci or ())) or "-"


def _records(details: Details) -> Iterator[str]:
    if hand := details.longest_hand:
        rolls = plural(hand.rolls, "roll") + ("" if hand.finished else " so far")
        yield f"Longest hand: {rolls}, by {hand.shooter}, from round {hand.first_round:,}"
        if hand.chance < 0.5:
            yield f"  A hand lasts that long {_rarely(hand.chance)}."
    streaks = {"winning": details.longest_win_streak, "losing": details.longest_lose_streak}
    for kind, streak in streaks.items():
        if streak:
            games, start = plural(streak.games, "game"), streak.first_round
            yield f"Longest {kind} streak on the pass line: {games}, from round {start:,}"


def _totals(details: Details) -> Iterator[str]:
    rows = [
        (str(t.total), f"{t.count:,}", f"{t.expected:,.1f}", f"{t.count - t.expected:+z,.1f}")
        for t in details.totals
    ]
    return table([("Total", "Rolled", "Expected", "Difference"), *rows], ">")


def _dice(details: Details) -> Iterator[str]:
    if details.dice.tests:
        yield from _tests(details.dice.tests)
    yield from textwrap.wrap(" ".join(_verdict(details.dice)), 80)


def _each_die(details: Details) -> Iterator[str]:
    if details.dice.each_die:
        yield "Not part of the verdict, as these depend on which face was written first:"
        yield from _tests(details.dice.each_die)


def _tests(tests: list[ChiSquare]) -> Iterator[str]:
    rows = [
        (t.of.capitalize(), f"{t.chi_square:,.2f}", str(t.degrees_of_freedom), _p(t.p_value))
        for t in tests
    ]
    return table([("Test of", "Chi-square", "Degrees of freedom", "p"), *rows])


def _verdict(dice: Fairness) -> Iterator[str]:
    yield _VERDICTS[dice.verdict].format(rarely=_rarely(dice.p_value or 0))
    tested = [test.of for test in dice.tests]
    if len(tested) > 1:
        yield f"The verdict allows for making {len(tested)} tests."
    if tested and "totals" not in tested:
        yield f"There are too few rolls to test the totals: it takes {ROLLS_FOR_TOTALS}."


def _players(details: Details) -> Iterator[str]:
    rows = [
        (p.name, money(p.wagered), money(p.net, signed=True), money(p.peak), money(p.drawdown))
        for p in details.players
    ]
    if rows:
        yield from table([("Player", "Wagered", "Net", "Peak", "Drawdown"), *rows])


def _p(chance: float) -> str:
    return "<0.0001" if chance < 0.0001 else f"{chance:.4f}"


def _rarely(chance: float) -> str:
    if chance < 1e-12:
        return "less than once in a trillion times"
    return f"about once in {float(f'{1 / chance:.2g}'):,.0f} times"
