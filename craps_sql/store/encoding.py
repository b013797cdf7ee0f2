"""How the engine's enums and state are spelled in the database.

Stored text names bets and fields, never slots or numbers that a later version might change.
"""

import json
from dataclasses import fields
from typing import Any

from craps_sql.errors import StrategyError
from craps_sql.game.layout import Layout
from craps_sql.game.players import PlayerSpec
from craps_sql.game.state import Ending, Event, Mode, Refusal, Result, Seat, Stops, Table
from craps_sql.game.strategy.notes import notes_on
from craps_sql.game.strategy.plan import REASONS, Plan
from craps_sql.game.strategy.source import Strategy
from craps_sql.models import ComparedStrategy, Player

RESULTS = (None, "win", "lose", "push", "taken down", "changed")  # in the order of Result
ENDINGS = (None, "limit", "stop loss", "goal", "left", "ruin", "stuck")  # in the order of Ending
MODES = range(4)
WORKING = tuple(not mode & Mode.OFF_ON_COME_OUT for mode in MODES)
CALLED_OFF = tuple(bool(mode & Mode.CALLED_OFF) for mode in MODES)


def mode_of(working: bool, called_off: bool) -> int:
    return (not working) * Mode.OFF_ON_COME_OUT | called_off * Mode.CALLED_OFF


def dump_table(table: Table) -> str:
    state: dict[str, Any] = {
        field.name: int(getattr(table, field.name))
        for field in fields(Table)
        if field.name != "hits"
    }
    state["hits"] = [int(count) for count in table.hits]
    state["last_event"] = Event(table.last_event).name.lower()
    return json.dumps(state)


def load_table(text: str) -> Table:
    state = json.loads(text)
    return Table(**{**state, "last_event": Event[state["last_event"].upper()]})


def dump_stops(stops: Stops) -> str:
    values = {field: getattr(stops, field.name) for field in fields(Stops)}
    return json.dumps(
        {field.name: value for field, value in values.items() if value != field.default}
    )


def load_stops(text: str) -> Stops:
    stored = json.loads(text)
    ruin = bool(stored.pop("ruin", False))
    return Stops(**{name: int(value) for name, value in stored.items()}, ruin=ruin)


def strategy_columns(spec: PlayerSpec) -> dict[str, str | None]:
    stored = spec.strategy if isinstance(spec.strategy, Strategy) else None
    return {
        "strategy_name": spec.strategy_name if spec.strategy else None,
        "strategy_text": stored.text if stored else None,
        "strategy_bet": stored.main_bet if stored else None,
    }


def stored_strategy(row: Player | ComparedStrategy) -> Strategy:
    if row.strategy_name is None or row.strategy_text is None:
        raise StrategyError(f"{row.strategy_name} was a Python function, which is not stored")
    return Strategy(row.strategy_name, row.strategy_text, row.strategy_bet)


def dump_strategy_state(layout: Layout, seat: Seat, plan: Plan) -> str:
    """What a strategy knows that the rows of bets and rolls do not say."""
    decided, adjusted, wagers = [], [], seat.wagers
    up, won, lost = ([int(word) for word in bits] for bits in (seat.up, seat.won, seat.lost))
    for slot, bet in layout.bets.items():
        word, bit = layout.book.spots[slot].word, layout.book.spots[slot].bit
        if (won[word] | lost[word]) & bit:
            result = RESULTS[Result.WIN if won[word] & bit else Result.LOSE]
            decided.append([bet.kind.name, bet.number, result, int(wagers[slot].net)])
        if up[word] & bit and wagers[slot].adjusted:
            adjusted.append([bet.kind.name, bet.number])
    notes = notes_on(plan, layout)
    refused = [
        [rule, why.name.lower(), count.times, *sorted(count.bets)]
        for (rule, why), count in notes.refusals.items()
    ]
    return json.dumps(
        {
            "memory": [float(value) for value in plan.registers[: plan.memories]],
            "decided_at": int(seat.settled_at),
            "decided": decided,
            "adjusted": adjusted,
            "refused": refused,
            "idle": sorted(notes.idle),
        }
    )


def load_strategy_state(text: str, layout: Layout, seat: Seat, plan: Plan) -> None:
    state = json.loads(text)
    for register, value in zip(range(plan.memories), state["memory"], strict=True):
        plan.registers[register] = float(value)
    seat.settled_at = state["decided_at"]
    for kind, number, result, net in state["decided"]:
        slot = layout.slots[kind, number]
        spot, seat.wagers[slot].net = layout.book.spots[slot], net
        (seat.won if result == RESULTS[Result.WIN] else seat.lost)[spot.word] |= spot.bit
    for kind, number in state["adjusted"]:
        seat.wagers[layout.slots[kind, number]].adjusted = True
    spots = {bet.name: layout.book.spots[slot] for slot, bet in layout.bets.items()}
    for rule, why, times, *bets in state["refused"]:
        tally = plan.refused[(rule - 1) * REASONS + Refusal[why.upper()]]
        tally.times = times
        for name in bets:
            tally.slots[spots[name].word] |= spots[name].bit
    plan.fired = [rule + 1 not in state["idle"] for rule in range(plan.rules)]


def ending_of(text: str | None) -> Ending:
    return Ending(ENDINGS.index(text))
