"""Playing by hand: one call for each thing that a player or the dice can do.

Every service checks first, then acts inside the caller's transaction, and never commits it.
"""

from collections.abc import Iterator
from contextlib import contextmanager

from sqlalchemy import select
from sqlalchemy.orm import Session

from craps_sql import limits
from craps_sql.errors import BetRefused, InvalidInput, OutOfDice, quoted
from craps_sql.game import engine, money, refusals, tomlfile
from craps_sql.game.players import PlayerSpec, check_money
from craps_sql.game.rules import RulesLike, load_rules
from craps_sql.game.setup import DiceLike, Setup, check_names, choose_dice, label
from craps_sql.game.state import Refusal, Seat
from craps_sql.models import Bet, DiceRoll, Player, Round, Simulation
from craps_sql.store import catalog, creating, encoding
from craps_sql.store.failures import constraints_explained
from craps_sql.store.history import missing_round
from craps_sql.store.saving import all_or_nothing, save
from craps_sql.store.sitting import Sitting, lock

_ROLLS_PER_SAVE = 16


def create_simulation(
    db: Session,
    *,
    seed: int | None = None,
    rng: str | None = None,
    rules: RulesLike = "simplified",
    dice: DiceLike | None = None,
    name: str | None = None,
) -> Simulation:
    """An empty table. `dice` are pairs of faces, totals or a file; otherwise a seed rolls them."""
    setup = Setup(load_rules(rules), choose_dice(dice, seed, rng), label(name))
    with _adding(db):
        return creating.new_simulation(db, setup)


def add_player(db: Session, simulation_id: int, name: str, bankroll: money.Amount) -> Player:
    spec = PlayerSpec(
        limits.name(name, "a player's name"), money.to_cents(bankroll, "the bankroll")
    )
    simulation = catalog.find(db, Simulation, simulation_id)
    lock(db, simulation.simulation_id)
    seated = catalog.players_of(db, simulation.simulation_id)
    check_names([*(player.player_name for player in seated), spec.name])
    db.expire(simulation, ["players"])
    with _adding(db):
        return creating.new_player(db, simulation.simulation_id, spec)


def place_bet(
    db: Session, player_id: int, bet_type: str, amount: money.Amount, *, working: bool | None = None
) -> Bet:
    """Moves `amount` from the bankroll to a bet, adding to it if it is already up.

    `working` says whether the bet is on for come-out rolls, in place of the house's default.
    """
    cents = money.to_cents(amount, "a bet")
    if not isinstance(bet_type, str):
        raise InvalidInput(f"a bet is named by text such as 'pass line', not {quoted(bet_type)}")
    with _seated(db, player_id) as (sitting, seat):
        slot = sitting.layout.slot(bet_type, sitting.table.point)
        return _stake(db, sitting, seat, slot, seat.wagers[slot].stake + cents, working, None)


def change_bet(
    db: Session,
    bet_id: int,
    amount: money.Amount | None = None,
    *,
    working: bool | None = None,
    called_off: bool | None = None,
) -> Bet:
    """Makes an open bet stand at `amount`, or calls it off or on. Returns its new row."""
    cents = None if amount is None else money.to_cents(amount, "a bet")
    with _open_bet(db, bet_id) as (sitting, seat, slot):
        return _stake(
            db, sitting, seat, slot, cents or seat.wagers[slot].stake, working, called_off
        )


def take_down(db: Session, bet_id: int) -> Bet:
    """Returns an open bet, its vig and any odds behind it to the bankroll."""
    with _open_bet(db, bet_id) as (sitting, seat, slot):
        reason = engine.take_down(sitting.layout.book, sitting.table, seat, slot, sitting.ledger)
        if reason != Refusal.NONE:
            raise refusals.explain(sitting.layout, sitting.table, seat, slot, 0, reason)
        save(db, sitting)
    return catalog.find(db, Bet, bet_id)


def roll_dice(db: Session, shooter_id: int) -> DiceRoll:
    """Stores one roll and settles what it decides."""
    with _seated(db, shooter_id, rolls=1) as (sitting, seat):
        _roll(sitting, seat, _next_rolls(sitting, 1)[0])
        return catalog.find(db, DiceRoll, save(db, sitting).first_roll_id)


def resolve_game(db: Session, shooter_id: int) -> Round:
    """Rolls until the round is decided. If it just was and nobody has bet since, returns it."""
    with _seated(db, shooter_id, rolls=_ROLLS_PER_SAVE) as (sitting, seat):
        table = sitting.table
        if table.rounds and not table.point and not _has_new_bets(db, sitting):
            last = select(Round).filter_by(
                simulation_id=sitting.simulation_id, round_no=table.rounds
            )
            if not (decided := catalog.all_rows(db, last)):
                raise missing_round(sitting.simulation_id, table.rounds)
            return decided[0]
        for roll in _rest_of_round(sitting):
            if len(sitting.ledger.rolls()) == _ROLLS_PER_SAVE:
                save(db, sitting)
                _make_room(sitting, _ROLLS_PER_SAVE)
            _roll(sitting, seat, roll)
        return catalog.find(db, Round, save(db, sitting).round_ids[0])


@contextmanager
def _adding(db: Session) -> Iterator[None]:
    """A row that the database refuses must not cost the caller the whole transaction."""
    db.flush()
    with constraints_explained(db), db.begin_nested():
        yield


@contextmanager
def _seated(db: Session, player_id: int, rolls: int = 0) -> Iterator[tuple[Sitting, Seat]]:
    """The player's table, locked. The session keeps it for the next call, unless this one fails."""
    player_id = catalog.as_id(player_id, "player")
    last: Sitting | None = db.info.pop("craps_sql.sitting", None)
    if last is None or player_id not in last.player_ids:
        simulation_id = catalog.find(db, Player, player_id).simulation_id
    else:
        simulation_id = last.simulation_id
    sitting = lock(db, simulation_id, last)
    if player_id not in sitting.player_ids:  # the player has been rolled back, deleted or moved
        sitting = lock(db, catalog.find(db, Player, player_id).simulation_id)
    _make_room(sitting, rolls)
    with constraints_explained(db), all_or_nothing(db):
        yield sitting, sitting.seats[sitting.player_ids.index(player_id)]
    db.info["craps_sql.sitting"] = sitting


def _make_room(sitting: Sitting, rolls: int) -> None:
    """Room for one new bet, and for each open one to win and stay up on every roll."""
    sitting.turn_page(1 + rolls * len(sitting.bet_ids), rolls)


@contextmanager
def _open_bet(db: Session, bet_id: int) -> Iterator[tuple[Sitting, Seat, int]]:
    bet_id = catalog.as_id(bet_id, "bet")
    with _seated(db, catalog.find(db, Bet, bet_id).player_id) as (sitting, seat):
        if bet_id not in (open_ids := sitting.bet_ids.tolist()):
            result = catalog.find(db, Bet, bet_id).bet_result
            successor = db.scalar(select(Bet.bet_id).filter_by(previous_bet_id=bet_id))
            follows = f"; it goes on as bet {successor}" if successor else ""
            raise BetRefused(f"bet {bet_id} is no longer open: its result is {result!r}{follows}")
        yield sitting, seat, int(sitting.ledger.bets()[open_ids.index(bet_id)]["slot"])


def _stake(
    db: Session,
    sitting: Sitting,
    seat: Seat,
    slot: int,
    stake: int,
    working: bool | None,
    called_off: bool | None,
) -> Bet:
    book, wager = sitting.layout.book, seat.wagers[slot]
    mode = wager.mode if wager.stake else book.spots[slot].mode
    working = encoding.WORKING[mode] if working is None else working
    called_off = encoding.CALLED_OFF[mode] if called_off is None else called_off
    mode = encoding.mode_of(
        tomlfile.flag(working, "working"), tomlfile.flag(called_off, "called_off")
    )
    if (stake, mode) != (wager.stake, wager.mode):
        reason = engine.place(book, sitting.table, seat, slot, stake, mode, sitting.ledger)
        if reason != Refusal.NONE:
            raise refusals.explain(sitting.layout, sitting.table, seat, slot, stake, reason)
        save(db, sitting)
    return catalog.find(db, Bet, sitting.bet_ids[wager.row])


def _has_new_bets(db: Session, sitting: Sitting) -> bool:
    if sitting.round_id is None:
        return False
    return db.scalar(select(Bet.bet_id).filter_by(round_id=sitting.round_id).limit(1)) is not None


def _next_rolls(sitting: Sitting, count: int, ahead: int = 0) -> list[int]:
    rolls: list[int] = sitting.dice.rolls(sitting.table.rolls + ahead, count).tolist()
    if not rolls:
        supplied = sitting.table.rolls + ahead
        short = " before the round is decided" if count > 1 else ""
        raise OutOfDice(f"the {supplied:,} supplied rolls run out{short}")
    return rolls


def _rest_of_round(sitting: Sitting) -> list[int]:
    """Looked at before any is played, so that dice which run out change nothing."""
    point, rolls = sitting.table.point, list[int]()
    while True:
        for roll in _next_rolls(sitting, _ROLLS_PER_SAVE, len(rolls)):
            rolls.append(roll)
            if not (point := sitting.layout.throw(point, roll).next_point):
                return rolls


def _roll(sitting: Sitting, shooter: Seat, roll: int) -> None:
    sitting.table.shooter = shooter.number
    engine.roll(sitting.layout.book, sitting.table, sitting.seats, roll, sitting.ledger)
    for seat in sitting.seats:
        check_money(seat)
