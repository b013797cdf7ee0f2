"""What the engine reads and changes: the house's book, the table and each player's seat.

Every place where a bet can lie, such as "come bet on the 5", is a numbered slot. A set of slots is
a few words of bits. Slot 0 is no bet at all and always stays empty. Money is in cents.
"""

from dataclasses import dataclass, field
from enum import IntEnum
from typing import Annotated

from craps_sql.game.kernel import Index

WORDS, WORD_BITS = 3, 63
SLOTS = WORDS * WORD_BITS
NO_SLOT = 0
ROLL_CODES = 48  # room for each code of dice.py
COLUMNS = 42  # the 21 pairs of faces, deciding the point or not
NEVER = 2**62  # a limit that is not reached
NO_FLOOR = -1

SlotSet = Annotated[list[int], WORDS]


class Made(IntEnum):
    """When a bet may be made."""

    ANY_TIME = 0
    COME_OUT = 1
    POINT_ON = 2
    NEW_SHOOTER = 3
    AFTER_SEVEN = 4
    BY_TRAVEL = 5


class Mode(IntEnum):
    """Bits that say when a bet is off. With neither, it always works."""

    WORKING = 0
    OFF_ON_COME_OUT = 1
    CALLED_OFF = 2


class Result(IntEnum):
    OPEN = 0
    WIN = 1
    LOSE = 2
    PUSH = 3
    TAKEN_DOWN = 4
    CHANGED = 5


class Event(IntEnum):
    """What a roll did to the round."""

    NOTHING = 0
    POINT_SET = 1
    NATURAL = 2
    CRAPS = 3
    POINT_MADE = 4
    SEVEN_OUT = 5


class Refusal(IntEnum):
    NONE = 0
    BANKROLL = 1
    WRONG_TIME = 2
    NO_FLAT_BET = 3
    UNDER_MINIMUM = 4
    OVER_MAXIMUM = 5
    OVER_ODDS_LIMIT = 6
    CONTRACT = 7
    ODDS_BEHIND = 8
    ALWAYS_WORKS = 9
    NO_FACES = 10


class Ending(IntEnum):
    """Why a player stopped making bets."""

    PLAYING = 0
    LIMIT = 1
    STOP_LOSS = 2
    GOAL = 3
    LEFT = 4
    RUIN = 5  # unable to go on, and behind
    STUCK = 6  # unable to go on, but level or ahead


class Wanted(IntEnum):
    """Bits that say what became of the bets that a player wanted in one turn."""

    NOTHING = 0
    POSSIBLE = 1  # noted only when the strategy is asked, and makes no bet
    TOO_DEAR = 2
    OUT_OF_LIMITS = 4


class Fault(IntEnum):
    NONE = 0
    DIVISION_BY_ZERO = 1
    OVERFLOW = 2
    NEGATIVE_AMOUNT = 3
    TOO_MUCH_MONEY = 4


@dataclass(slots=True)
class Spot:
    """The house rules for one slot."""

    bit: int = 0
    minimum: int = 1
    maximum: int = 0
    step: int = 1  # stakes that pay evenly are multiples of this
    limit_over: int = 0  # odds may be this fraction of the flat bet
    limit_under: int = 1
    vig_over: int = 0  # the vig is this fraction of the stake
    vig_under: int = 1
    word: Index = 0
    state: Index = 0  # of a fresh bet
    made: Index = Made.ANY_TIME
    mode: Index = Mode.WORKING
    flat: Index = NO_SLOT
    odds: Index = NO_SLOT
    origin: Index = NO_SLOT  # where a bet that lies here was made
    can_be_off: bool = False
    can_be_raised: bool = False  # even when a new one could not be made
    contract: bool = False
    stays_up: bool = False
    plays_out: bool = False  # a flat bet that stays when the player stops betting
    lacks_faces: bool = False


@dataclass(slots=True)
class Outcome:
    """A bet is settled and paid `over` / `under` of its stake, or goes on in a new state."""

    over: int = 0
    under: int = 1
    wins: int = 0  # 1 or 0, to multiply by: a branch on the dice is a guess that often fails
    loses: int = 0
    result: Index = Result.OPEN
    slot: Index = NO_SLOT
    state: Index = 0


@dataclass(slots=True)
class Throw:
    """A roll of the dice with the puck in one position."""

    touches: SlotSet  # the slots whose bets it may settle or move
    total: Index = 0
    column: Index = 0
    next_point: Index = 0
    event: Index = Event.NOTHING


@dataclass(slots=True)
class Book:
    """A rule set as lookup arrays."""

    chip: int  # payouts round down to a multiple of this
    table_min: int
    vig_up_front: bool
    dice_pass: bool
    spots: Annotated[list[Spot], SLOTS] = field(default_factory=list)
    # At point * ROLL_CODES + roll.
    throws: Annotated[list[Throw], 13 * ROLL_CODES] = field(default_factory=list)
    # The first is for a bet that stays as it is.
    outcomes: Annotated[list[Outcome], 4096] = field(default_factory=lambda: [Outcome()])
    # The number of an outcome, at state * COLUMNS + column.
    fates: Annotated[list[Index], 4096 * COLUMNS] = field(default_factory=list)


@dataclass(slots=True)
class Table:
    point: Index = 0
    last_total: Index = 0
    last_event: Index = Event.NOTHING
    shooter: Index = 0  # a seat
    rolls: int = 0
    rounds: int = 0  # finished ones
    shooters: int = 0  # who have sevened out
    round_start: int = 0  # the rolls before this round
    hand_start: int = 0  # the rolls before this shooter
    shooter_points: int = 0
    hits: Annotated[list[int], 13] = field(default_factory=lambda: [0] * 13)  # by this shooter


@dataclass(slots=True)
class Wager:
    """What one player has in one slot."""

    stake: int = 0
    vig: int = 0  # paid up front
    net: int = 0  # of the last decision here
    row: int = 0  # in the ledger
    wakes: int = 0  # the strategy's rules that depend on this slot, as bits
    state: Index = 0
    mode: Index = Mode.WORKING
    adjusted: bool = False  # pressed or regressed since it was made


@dataclass(slots=True)
class Stops:
    """When a player stops betting. `floor` and `goal` apply to bankroll plus money on the table."""

    floor: int = NO_FLOOR
    goal: int = NEVER
    rolls: int = NEVER
    rounds: int = NEVER
    shooters: int = NEVER
    ruin: bool = False  # otherwise a player who cannot pay sits out


def _no_slots() -> list[int]:
    return [0] * WORDS


@dataclass(slots=True)
class Seat:
    number: int
    start: int
    cash: int
    worth: int  # cash plus everything on the table
    peak: int
    lowest_cash: int
    stops: Stops = field(default_factory=Stops)
    drawdown: int = 0
    wagered: int = 0
    awake: int = -1  # the strategy's rules that may have something to do, as bits
    settled_at: int = -1  # the last roll that touched a bet
    wanted: int = Wanted.NOTHING  # in this turn
    poorer: int = 0  # how much less the player could have had, with a turn's choices the same
    richer: int = 0  # and how much more
    unusual: bool = False  # a bet was refused, or shrunk to what the player could pay
    ran_short: bool = False
    done: bool = False
    ending: Index = Ending.PLAYING
    fault: Index = Fault.NONE
    up: SlotSet = field(default_factory=_no_slots)
    won: SlotSet = field(default_factory=_no_slots)  # on the roll `settled_at`
    lost: SlotSet = field(default_factory=_no_slots)
    wagers: Annotated[list[Wager], SLOTS] = field(
        default_factory=lambda: [Wager() for _ in range(SLOTS)]
    )


def new_seat(number: int, bankroll: int, stops: Stops | None = None) -> Seat:
    return Seat(number, bankroll, bankroll, bankroll, bankroll, bankroll, stops or Stops())
