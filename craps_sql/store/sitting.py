"""A stored simulation, loaded into the engine so that play can go on."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from sqlalchemy import bindparam, select, update
from sqlalchemy.orm import Session

from craps_sql.game.dice import Dice
from craps_sql.game.layout import Layout
from craps_sql.game.ledger import BET, Ledger, Records, carry_forward, new_ledger
from craps_sql.game.play import is_finished
from craps_sql.game.state import Seat, Table, Wager, new_seat
from craps_sql.game.strategy.plan import Plan
from craps_sql.models import Player, Round, Simulation
from craps_sql.store import catalog, encoding, supplied
from craps_sql.store.columns import Numbers
from craps_sql.store.history import History


@dataclass
class Sitting:
    simulation_id: int
    write_token: int
    longest_bet: int
    layout: Layout
    dice: Dice
    table: Table
    seats: Sequence[Seat]
    player_ids: list[int]  # by seat
    round_id: int | None  # of the round in progress, once it has a row
    ledger: Ledger
    bet_ids: Numbers  # of the ledger's rows that are stored already, which come first
    plans: Sequence[Plan] = ()  # only a run has them
    # The state at the last save, from which the next one finds what has changed.
    stored_bets: Records = field(default_factory=lambda: np.empty(0, BET))
    stored_cash: list[int] = field(default_factory=list)
    stored_rounds: int = 0

    def turn_page(self, bets: int, rolls: int) -> None:
        """Starts a ledger with room for this many more bets and rolls, after a load or a save."""
        self.bet_ids = self.bet_ids[self.ledger.bets()["result"] == 0]
        self.ledger = carry_forward(self.ledger, self.seats, bets, rolls)
        self.stored_bets = self.ledger.bets().copy()
        self.stored_cash = [int(seat.cash) for seat in self.seats]
        self.stored_rounds = int(self.table.rounds)


_WAGER = ["seat", "slot", "state", "stake", "vig", "mode"]
_LOCK = (
    update(Simulation)
    .where(Simulation.simulation_id == bindparam("id"))
    .values(write_token=Simulation.write_token)
)
_LOCK_IF_UNCHANGED = _LOCK.where(Simulation.write_token == bindparam("token"))


def new_write_token() -> int:
    """Random, since a counter could come round to the same value after a rollback."""
    return secrets.randbits(62)


def lock(db: Session, simulation_id: int, last: Sitting | None = None) -> Sitting:
    """Locks a simulation until the commit. Returns `last` if nobody has written since its save."""
    connection = db.connection()
    if last is not None and last.simulation_id == simulation_id:
        unchanged = {"id": simulation_id, "token": last.write_token}
        if connection.execute(_LOCK_IF_UNCHANGED, unchanged).rowcount:
            return last
    connection.execute(_LOCK, {"id": simulation_id})
    simulation = catalog.find(db, Simulation, simulation_id)
    with catalog.decoding(f"simulation {simulation_id}"):
        return _load(db, simulation, catalog.players_of(db, simulation_id))


def _load(db: Session, simulation: Simulation, players: list[Player]) -> Sitting:
    layout, table = catalog.layout_of(simulation), encoding.load_table(simulation.table_state)
    if table.point not in (0, *layout.rules.points) or not 0 <= table.shooter <= len(players):
        raise ValueError("its table_state is impossible")
    seats = [_seat(number, player) for number, player in enumerate(players)]
    player_ids = [player.player_id for player in players]
    bet_ids, bets = History(db, simulation, player_ids).open_bets()
    ledger = new_ledger(len(bets), 0)
    ledger.all_bets[:], ledger.used[0]["bets"] = bets, len(bets)
    for number, slot, state, stake, vig, mode in bets[_WAGER].tolist():
        seat, spot = seats[number], layout.book.spots[slot]
        seat.wagers[slot] = Wager(stake, vig, state=state, mode=mode)
        seat.up[spot.word] |= spot.bit
        seat.worth += stake + vig
    for seat in seats:
        seat.done = is_finished(seat)
    current = select(Round.round_id).filter_by(
        simulation_id=simulation.simulation_id, round_no=table.rounds + 1
    )
    return Sitting(
        simulation.simulation_id,
        simulation.write_token,
        simulation.longest_bet_rounds,
        layout,
        supplied.dice_of(db, simulation),
        table,
        seats,
        player_ids,
        db.scalar(current),
        ledger,
        bet_ids,
    )


def _seat(number: int, player: Player) -> Seat:
    seat = new_seat(number, player.bankroll_cents, encoding.load_stops(player.stop_rules))
    seat.start, seat.ending = player.starting_bankroll_cents, encoding.ending_of(player.ending)
    return seat
