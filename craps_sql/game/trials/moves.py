"""Noting a move on the chart, and following those that are there. These run only compiled."""

import numpy as np

from craps_sql.game.dice.codes import Rolls
from craps_sql.game.engine.state import NEVER, Seat, Table
from craps_sql.game.house.book import Book
from craps_sql.game.jit.kernels import kernel, unsigned
from craps_sql.game.play.stop_rules import quiet_worths, ticks_left
from craps_sql.game.play.turns import step
from craps_sql.game.strategy.plan import Plan
from craps_sql.game.trials.chart import LARGEST_MOVE, Chart


@kernel
def measure_step(
    book: Book, table: Table, seat: Seat, plan: Plan, roll: int, move: np.void
) -> bool:
    """The engine takes a step. If it would be the same at other worths too, notes it in `move`."""
    worth, wagered, lowest = seat.worth, seat.wagered, seat.lowest_cash
    rounds, shooters, left = table.rounds, table.shooters, ticks_left(table, seat.stops)
    seat.lowest_cash, seat.poorer, seat.richer, seat.unusual = seat.cash, NEVER, NEVER, False
    step(book, table, seat, plan, roll)
    least, most = quiet_worths(plan, seat.stops)
    poorer = min(seat.poorer, seat.lowest_cash, seat.worth - least)
    richer = min(seat.richer, most - seat.worth)
    net, wagered, needs = seat.worth - worth, seat.wagered - wagered, worth - seat.lowest_cash
    seat.lowest_cash = min(seat.lowest_cash, lowest)
    move["ticks"] = left - ticks_left(table, seat.stops)
    if seat.unusual or min(poorer, richer) < 0 or max(needs, net, wagered) > LARGEST_MOVE:
        return False
    move["poorest"], move["richest"] = worth - poorer, worth + richer
    move["net"], move["wagered"], move["needs"] = net, wagered, needs
    move["rounds"], move["shooters"] = table.rounds - rounds, table.shooters - shooters
    return True


@kernel
def follow_chart(
    table: Table, seat: Seat, chart: Chart, position: int, draws: Rolls, at: int
) -> tuple[int, int]:
    """Makes charted moves, up to one that is missing, is not for this worth or ends the trial."""
    worth, wagered, lowest = seat.worth, seat.wagered, seat.lowest_cash
    peak, drawdown, exposure = seat.peak, seat.drawdown, seat.exposure
    rounds, shooters, left, start = table.rounds, table.shooters, ticks_left(table, seat.stops), at
    for draw in draws[at:]:
        way = unsigned(position * chart.kinds + chart.kind_of_draw[draw])
        move = chart.moves[way]
        if not move["poorest"] <= worth <= move["richest"]:  # a missing move has both at 0
            break
        if move["ticks"] >= left:
            break
        exposure += chart.exposures[unsigned(position)]
        wagered, lowest = wagered + move["wagered"], min(lowest, worth - move["needs"])
        position, at, worth = chart.leads_to[way], at + 1, worth + move["net"]
        peak = max(peak, worth)
        drawdown = max(drawdown, peak - worth)
        rounds, shooters = rounds + move["rounds"], shooters + move["shooters"]
        left -= move["ticks"]
    seat.worth, seat.wagered, seat.lowest_cash = worth, wagered, lowest
    seat.peak, seat.drawdown, seat.exposure = peak, drawdown, exposure
    table.rolls, table.rounds, table.shooters = table.rolls + at - start, rounds, shooters
    return position, at
